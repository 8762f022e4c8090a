"""`bayesgrader grade`: a rerun keeps manual scores, and leaves no stale score."""

from types import SimpleNamespace

import pytest

from bayesgrader.storage.gradebook import NOT_GRADED
from bayesgrader.workflows.grade import grade_course
from tests.bayesgrader.workflows.grade.helpers import (
    TEST_CELL_ID,
    create_course_with_submissions,
    open_nbgrader_gradebook,
    read_exercise_rows,
    set_manual_score,
)
from tests.support.submissions import (
    EXERCISE_NAME,
    LESSON,
    WRITTEN_QUESTION,
    load_results_by_student,
    make_solved_submission,
    requires_sandbox,
    write_submission,
)

pytestmark = requires_sandbox


@pytest.fixture(scope="module")
def rerun(tmp_path_factory):
    """A second run, after manual grading and with no changed submission."""
    course = create_course_with_submissions(tmp_path_factory.mktemp("rerun"))
    grade_course(course)
    set_manual_score(course, "incorrect", TEST_CELL_ID, 2, "Nearly: a square root too many.")
    set_manual_score(course, "incorrect", WRITTEN_QUESTION, 1.5)
    set_manual_score(course, "correct", WRITTEN_QUESTION, 3)
    summary = grade_course(course)
    return SimpleNamespace(course=course, summary=summary, rows=read_exercise_rows(course))


@pytest.fixture(scope="module")
def resubmission(rerun):
    """A third run, after the student "incorrect" has changed both manually graded answers."""
    course = rerun.course
    notebook = make_solved_submission().set(WRITTEN_QUESTION, "A better argument.")
    write_submission(course, "incorrect", notebook)
    result_before_run = load_results_by_student(course)["incorrect"]
    summary = grade_course(course)
    return SimpleNamespace(course=course, summary=summary, result_before_run=result_before_run)


def test_rerun_skips_unchanged_submissions(rerun):
    summary = rerun.summary
    assert (summary.graded_count, summary.unchanged_count, summary.score_changes) == (0, 2, [])


def test_rerun_writes_manual_scores_to_the_csv(rerun):
    assert rerun.rows["incorrect", WRITTEN_QUESTION] == ["1.5", "3", "failed", ""]


def test_rerun_requests_no_review_after_manual_grading(rerun):
    assert rerun.summary.reviews == []
    assert "Nothing needs review or manual grading." in rerun.summary.format_lines()


def test_resubmission_has_no_score_until_it_is_graded(resubmission):
    result = resubmission.result_before_run
    assert (result.points, result.error_message) == (None, NOT_GRADED)


def test_only_the_resubmission_is_regraded(resubmission):
    assert (resubmission.summary.graded_count, resubmission.summary.unchanged_count) == (1, 1)


def test_resubmission_reports_the_score_change(resubmission):
    assert f"  incorrect, {LESSON}, {EXERCISE_NAME}: 1 -> 3" in resubmission.summary.format_lines()


def test_resubmission_requests_a_review_of_stale_manual_scores(resubmission):
    exercise_names = [line.split(": ")[1] for line in resubmission.summary.reviews]
    assert exercise_names == [EXERCISE_NAME, WRITTEN_QUESTION]


def test_resubmission_keeps_the_manual_score_in_the_gradebook(resubmission):
    with open_nbgrader_gradebook(resubmission.course) as gradebook:
        assert gradebook.find_grade(TEST_CELL_ID, LESSON, LESSON, "incorrect").manual_score == 2
