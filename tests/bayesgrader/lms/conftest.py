import pytest

from bayesgrader.lms.registry import read_grade_file


@pytest.fixture
def parse_grade_file(tmp_path):
    """Write `text` to a file in `encoding`, and read it as a grade file."""

    def parse_grade_file(text, encoding="utf-8"):
        (tmp_path / "grades.csv").write_bytes(text.encode(encoding))
        return read_grade_file(tmp_path / "grades.csv")

    return parse_grade_file
