"""A course's own homework, stored in format 4, opens whole. See fixtures/format_4/README.md."""

import shutil
import tarfile
from pathlib import Path

import pytest

from bayesgrader.paths import Course
from bayeslab.verify import verify_notebook
from tests.support.homework import HOMEWORK, edit_assignment, read_scores, run_command
from tests.support.submissions import requires_sandbox

ARCHIVE = Path(__file__).parents[2] / "fixtures" / "format_4" / "course.tar.xz"
SCORES = {"fit_gaussian": "15/20", "compute_spread": "2.5/2.5"}


@pytest.fixture
def course(tmp_path):
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(tmp_path, filter="data")
    return Course(tmp_path / "course")


@requires_sandbox
def test_its_stored_tests_give_the_same_scores(course):
    shutil.rmtree(course.exercises)
    run_command(course, "grade", "--force")
    assert read_scores(course, "201") == SCORES


@requires_sandbox
def test_the_score_of_its_dropped_question_returns(course):
    edit_assignment(course, "Withdrawn.", '```python question="own_or_shared" points=10\n```')
    run_command(course, "release", HOMEWORK)
    run_command(course, "grade")
    assert read_scores(course, "201") == SCORES | {"own_or_shared": "7/10"}


def test_its_submitted_notebook_verifies(course):
    report = verify_notebook(course.submitted / "201" / HOMEWORK / f"{HOMEWORK}.ipynb")
    assert [result.passed for result in report.results] == [True] * 3
