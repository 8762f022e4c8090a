"""Highlight students' Python code with Pygments."""

import keyword
from typing import Any, ClassVar

import pygments
from markupsafe import Markup
from pygments.formatters.html import HtmlFormatter
from pygments.lexer import RegexLexer, words
from pygments.token import Comment, Keyword, String, Text


class _MinimalPythonLexer(RegexLexer):
    """Comments, strings and keywords only, in about a ninth of `PythonLexer`'s CPU time.

    Closing quotes are optional, so that no rule scans ahead and then fails. That keeps the time
    linear in the length of the code.
    """

    tokens: ClassVar[dict[str, list[Any]]] = {
        "root": [
            (r"#.*", Comment),
            (r"""(?s)("{3}|'{3}).*?(\1|\Z)""", String),
            (r'"[^"\n]*"?', String),
            (r"'[^'\n]*'?", String),
            (words(keyword.kwlist, suffix=r"\b"), Keyword),
            # A name and the punctuation after it are one token, since each token costs time.
            (r"""\w+[^\w#'"]*|[^\w#'"]+""", Text),
        ]
    }


_LEXER = _MinimalPythonLexer(stripnl=False)
_FORMATTER = HtmlFormatter(nowrap=True)


def highlight_python(code: str) -> Markup:
    """Return `code` as escaped HTML, with Pygments' CSS classes `c`, `s` and `k` on its tokens."""
    return Markup(pygments.highlight(code, _LEXER, _FORMATTER))
