import pytest

from bayesgrader.formatting import escape_formula


@pytest.mark.parametrize("cell", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " \r=1", "a;=1", "a; =1"])
def test_text_never_becomes_a_formula(cell):
    assert all(part.strip(" ")[0] not in "=+-@\t\r" for part in escape_formula(cell).split(";"))
