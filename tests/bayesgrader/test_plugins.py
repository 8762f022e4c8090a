"""nbgrader's commands, and the API behind formgrader, in a course created by `init`."""

import codecs
import subprocess
import sys
from types import SimpleNamespace

import pytest
from nbgrader.apps import NbGraderAPI
from traitlets.config import PyFileConfigLoader

from bayesgrader.workflows.grade import grade_course
from tests.support.submissions import (
    CORRECT_ANSWER,
    EXERCISE_NAME,
    INCORRECT_ANSWER,
    LESSON,
    create_test_course,
    get_exercise_result,
    load_results_by_student,
    make_correct_answer_after,
    make_solved_submission,
    read_feedback_page,
    requires_sandbox,
    write_submission,
)

pytestmark = requires_sandbox


@pytest.fixture(scope="module")
def autograde_run(tmp_path_factory):
    """The state after `nbgrader autograde` on four irregular submissions."""
    course = create_test_course(tmp_path_factory.mktemp("autograde"))
    duplicated = make_solved_submission(INCORRECT_ANSWER).copy(EXERCISE_NAME, CORRECT_ANSWER)
    write_submission(course, "duplicated", duplicated)
    notebook_bytes = bytes(make_solved_submission())
    write_submission(course, "renamed", codecs.BOM_UTF8 + notebook_bytes, name="hw (1).ipynb")
    write_submission(course, "truncated", notebook_bytes[:500])
    overwriting_answer = make_correct_answer_after(f"open('{course.gradebook}', 'w')")
    write_submission(course, "overwrites-gradebook", make_solved_submission(overwriting_answer))

    command = [sys.executable, "-m", "nbgrader", "autograde", LESSON]
    process = subprocess.run(command, cwd=course.root, capture_output=True, text=True, check=False)
    assert process.returncode == 0, process.stderr
    return SimpleNamespace(
        course=course,
        log=process.stderr,
        results=load_results_by_student(course),
        exercise_csv=(course.results / "exercises.csv").read_text(),
    )


@pytest.mark.parametrize(
    ("student_id", "expected_points"), [("duplicated", 3), ("renamed", 3), ("truncated", None)]
)
def test_autograde_handles_an_irregular_notebook(autograde_run, student_id, expected_points):
    assert get_exercise_result(autograde_run.results[student_id]).points == expected_points


def test_autograde_runs_answers_in_the_sandbox(autograde_run):
    assert get_exercise_result(autograde_run.results["overwrites-gradebook"]).points == 0


def test_autograde_logs_repairs(autograde_run):
    assert "best definition stands" in autograde_run.log


def test_autograde_writes_the_exercise_csv(autograde_run):
    assert f"renamed,{LESSON},{EXERCISE_NAME},3" in autograde_run.exercise_csv


def test_grade_reuses_the_results_of_autograde(autograde_run):
    assert grade_course(autograde_run.course).unchanged_count == len(autograde_run.results) == 4


def create_formgrader_api(course):
    config = PyFileConfigLoader("nbgrader_config.py", str(course.root)).load_config()
    config.CourseDirectory.root = str(course.root)
    config.Exchange.root = str(course.root / "exchange")
    return NbGraderAPI(config=config)


@pytest.fixture(scope="module")
def formgrader_run(tmp_path_factory):
    """The state after formgrader autogrades an incorrect answer and generates its feedback."""
    course = create_test_course(tmp_path_factory.mktemp("formgrader"))
    write_submission(course, "student", make_solved_submission(INCORRECT_ANSWER))
    (course.submitted / "student" / LESSON / "timestamp.txt").write_text("2027-02-05 10:00:00 UTC")
    api = create_formgrader_api(course)
    for response in (api.autograde(LESSON, "student"), api.generate_feedback(LESSON, "student")):
        assert response["success"], response
    return SimpleNamespace(
        course=course,
        api=api,
        autograded_students=api.get_autograded_students(LESSON),
        feedback_page=read_feedback_page(course, "student"),
    )


def test_formgrader_lists_the_student_as_autograded(formgrader_run):
    assert formgrader_run.autograded_students == {"student"}


def test_formgrader_feedback_names_the_mistake(formgrader_run):
    assert "Likely mistake: stdev-for-variance" in formgrader_run.feedback_page


def test_formgrader_autograde_without_the_secret_fails_and_leaves_no_score(formgrader_run):
    course = formgrader_run.course
    course.secret_file.unlink()
    assert not formgrader_run.api.autograde(LESSON, "student")["success"]
    assert get_exercise_result(load_results_by_student(course)["student"]).points is None
