import pytest

from bayesgrader.authoring.activities import parse_quiz


def parse_question(ask):
    toml = f"[[question]]\nask = '{ask}'\nright = ['a', 'b']\nwrong = [['c', 'd']]"
    return parse_quiz(toml)[0]


@pytest.mark.parametrize("latex", [r"$\frac{a}{b}$", r"$$\frac{a}{b}$$"])
def test_latex_is_rendered_as_mathml(latex):
    assert "<mfrac>" in parse_question(f"Is {latex} large?")["ask"]["html"]


def test_the_name_of_a_function_is_spaced():
    assert 'rspace="0.15em">log</mo>' in parse_question(r"$\log n$")["ask"]["html"]


def test_dollar_signs_in_code_are_kept():
    assert parse_question("`$a$`")["ask"]["html"] == "<code>$a$</code>"


def test_an_unknown_latex_command_is_an_error():
    with pytest.raises(ValueError, match=r"\\fracc in"):
        parse_question(r"$\fracc{a}{b}$")


def test_the_id_of_a_question_is_the_hash_that_progress_files_hold():
    assert parse_question("Is $x$ large?")["id"] == "cb4a5084650d"
