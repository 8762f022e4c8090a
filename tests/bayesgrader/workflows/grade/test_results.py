"""`bayesgrader grade`: what a run reports and stores."""

from types import SimpleNamespace

import pytest

from bayesgrader.workflows.grade import grade_course
from tests.bayesgrader.workflows.grade.helpers import (
    create_course_with_submissions,
    invoke_grade,
    open_nbgrader_gradebook,
    read_exercise_rows,
    set_manual_score,
    write_timestamp,
)
from tests.support.submissions import (
    EXERCISE_NAME,
    LESSON,
    WRITTEN_QUESTION,
    load_results_by_student,
    make_solved_submission,
    read_feedback_page,
    requires_sandbox,
    write_submission,
)

pytestmark = requires_sandbox


def read_submitted_files(course):
    """Return the content and the modification time of each file in submitted/, by path."""
    paths = course.submitted.rglob("*.*")
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in paths}


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    course = create_course_with_submissions(tmp_path_factory.mktemp("first_run"))
    write_timestamp(course, "correct", "2027-02-05 10:00:00.5 UTC")
    (course.submitted / "unmatched.ipynb").write_text("")
    original_files = read_submitted_files(course)
    result = invoke_grade(course)
    assert result.exit_code == 0, result.output
    return SimpleNamespace(course=course, output=result.output, original_files=original_files)


def test_output_counts_the_graded_submissions(first_run):
    assert "Graded 2 submissions" in first_run.output


def test_output_lists_an_unmatched_file(first_run):
    assert "submitted/unmatched.ipynb" in first_run.output


def test_submitted_files_are_not_modified(first_run):
    assert read_submitted_files(first_run.course) == first_run.original_files


@pytest.mark.parametrize(
    ("exercise_name", "expected_row"),
    [
        (EXERCISE_NAME, ["1", "3", "failed", "stdev-for-variance"]),
        (WRITTEN_QUESTION, ["", "3", "needs_review", ""]),
    ],
)
def test_exercise_csv_has_the_result(first_run, exercise_name, expected_row):
    assert read_exercise_rows(first_run.course)["incorrect", exercise_name] == expected_row


@pytest.mark.parametrize(("student_id", "missing_points"), [("correct", 3), ("incorrect", 5)])
def test_nbgrader_reads_the_total_score(first_run, student_id, missing_points):
    with open_nbgrader_gradebook(first_run.course) as gradebook:
        submission = gradebook.find_submission(LESSON, student_id)
        assert submission.score == submission.max_score - missing_points


def test_nbgrader_reads_the_timestamp(first_run):
    with open_nbgrader_gradebook(first_run.course) as gradebook:
        submission = gradebook.find_submission(LESSON, "correct")
        assert str(submission.timestamp) == "2027-02-05 10:00:00.500000"


def test_only_the_written_question_requires_a_manual_grade(first_run):
    with open_nbgrader_gradebook(first_run.course) as gradebook:
        cells = gradebook.find_submission(LESSON, "correct").notebooks[0].grades
        assert [cell.name for cell in cells if cell.needs_manual_grade] == [WRITTEN_QUESTION]


@pytest.fixture(scope="module")
def late_course(tmp_path_factory):
    """A course that is graded again after a manual score and a due date were added."""
    course = create_course_with_submissions(tmp_path_factory.mktemp("late"))
    write_timestamp(course, "correct", "2027-02-06 10:00:00 UTC")
    write_timestamp(course, "incorrect", "last week")
    write_submission(course, "=1+1", make_solved_submission())
    grade_course(course)
    set_manual_score(course, "correct", WRITTEN_QUESTION, 3)
    with (course.root / "course.toml").open("a") as settings:
        settings.write(f"[late]\npenalty_per_day = 50\n[lessons.{LESSON}]\n")
        settings.write("due = 2027-02-05 23:59:00Z\n")
    grade_course(course)
    return course


def test_feedback_shows_the_total_after_manual_scores_and_the_late_penalty(late_course):
    expected_points = load_results_by_student(late_course)["correct"].max_points / 2
    page = read_feedback_page(late_course, "correct")
    assert f"Your grade after the penalty is {expected_points:g}." in page


def test_feedback_quotes_an_invalid_timestamp(late_course):
    assert "last week" in read_feedback_page(late_course, "incorrect")


def test_exercise_csv_escapes_a_formula_in_a_student_id(late_course):
    assert ("'=1+1", EXERCISE_NAME) in read_exercise_rows(late_course)
