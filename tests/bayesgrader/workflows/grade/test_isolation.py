"""`bayesgrader grade`: students' code reaches no private file and no hidden input."""

from types import SimpleNamespace

import pytest

from bayesgrader.workflows.grade import grade_course
from tests.bayesgrader.workflows.grade.helpers import create_course_with_submissions
from tests.support.submissions import (
    LESSON,
    NOTEBOOK_NAME,
    get_exercise_result,
    load_results_by_student,
    make_answer,
    make_correct_answer_after,
    make_solved_submission,
    read_feedback_page,
    requires_sandbox,
    write_submission,
)

pytestmark = requires_sandbox


@pytest.fixture(scope="module")
def isolation_run(tmp_path_factory):
    """A run on submissions that open the course's private files, or print their inputs."""
    course = create_course_with_submissions(tmp_path_factory.mktemp("isolation"))
    source_path = course.source / LESSON / NOTEBOOK_NAME
    statements_by_student = {
        "source": f"open('{source_path}')",
        "secret": f"open('{course.secret_file}')",
        "classmate": f"open('{course.submitted / 'correct' / LESSON / NOTEBOOK_NAME}')",
        "gradebook": f"open('{course.gradebook}', 'r+b')",
    }
    for student_id, statement in statements_by_student.items():
        answer = make_correct_answer_after(statement)
        write_submission(course, student_id, make_solved_submission(answer))
    (course.submitted / "symlink" / LESSON).mkdir(parents=True)
    (course.submitted / "symlink" / LESSON / NOTEBOOK_NAME).symlink_to(source_path)
    body = "seen.append(X.tolist()); print(seen[::-1]); raise ValueError(seen[::-1])"
    printing_answer = "seen = []\n" + make_answer(body)
    write_submission(course, "prints-inputs", make_solved_submission(printing_answer))
    grade_course(course)
    return SimpleNamespace(course=course, results=load_results_by_student(course))


@pytest.mark.parametrize("student_id", ["source", "secret", "classmate", "gradebook"])
def test_answer_cannot_open_a_private_file(isolation_run, student_id):
    result = get_exercise_result(isolation_run.results[student_id])
    assert result.points == 0
    assert "PermissionError" in result.failure_details


def test_submitted_symlink_is_not_followed(isolation_run):
    assert isolation_run.results["symlink"].error_message == "No file was found."


def test_feedback_does_not_depend_on_hidden_inputs(isolation_run):
    course = isolation_run.course
    original_page = read_feedback_page(course, "prints-inputs")
    course.secret_file.write_text("other hidden cases")
    assert grade_course(course).graded_count == len(isolation_run.results)
    assert read_feedback_page(course, "prints-inputs") == original_page
