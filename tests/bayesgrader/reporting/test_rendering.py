import pytest
from bs4 import BeautifulSoup

from bayesgrader.reporting.highlighting import highlight_python
from bayesgrader.reporting.rendering import render_inline_code


def test_comments_strings_and_keywords_are_highlighted():
    soup = BeautifulSoup(highlight_python("if notify: x = 'a # b'  # or not"), "html.parser")
    spans = [(*span["class"], span.text) for span in soup.select("span")]
    assert spans == [("k", "if"), ("s", "'a # b'"), ("c", "# or not")]


@pytest.mark.parametrize(
    "code",
    ["<b>&amp;", "'<b>", '"""<b>\n<b>', "# <b>", "\n\nx", '"' * 50_000, "(" * 50_000],
    ids=["code", "string", "docstring", "comment", "blank lines", "quotes", "brackets"],
)
def test_highlighting_preserves_the_code_as_text(code):
    assert BeautifulSoup(highlight_python(code), "html.parser").text == f"{code}\n"


def test_inline_code_is_converted_and_escaped():
    assert render_inline_code("<b> `a < b` `") == "&lt;b&gt; <code>a &lt; b</code> `"
