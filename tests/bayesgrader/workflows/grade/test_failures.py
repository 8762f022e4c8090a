"""`bayesgrader grade`: a failure of the grader loses no data, and leaves no stale score."""

import os
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from bayesgrader.cli import app
from bayesgrader.sandbox import pool
from bayesgrader.workflows import grade
from bayesgrader.workflows.grade import grade_course
from bayeslab.execution import attempts
from tests.bayesgrader.workflows.grade.helpers import (
    TEST_CELL_ID,
    create_course_with_submissions,
    invoke_grade,
    load_exercise_points,
    open_nbgrader_gradebook,
    read_exercise_rows,
)
from tests.support.submissions import (
    EXERCISE_NAME,
    LESSON,
    make_answer,
    make_solved_submission,
    requires_sandbox,
    write_submission,
)

pytestmark = requires_sandbox


def raise_internal_error():
    raise ZeroDivisionError


def terminate_process():
    os._exit(1)


@pytest.fixture(scope="module", params=[raise_internal_error, terminate_process])
def crashed_run(request, tmp_path_factory):
    """A second run, in which the scorer crashes on the resubmission of the student "incorrect"."""
    course = create_course_with_submissions(tmp_path_factory.mktemp("crash"))
    grade_course(course)
    write_submission(course, "incorrect", make_solved_submission(make_answer("return 'crash'")))
    write_submission(course, "next-student", make_solved_submission())
    crash, score_results = request.param, attempts.score_results

    def score_or_crash(suite, visible_response, *arguments):
        if "crash" in repr(visible_response):
            crash()
        return score_results(suite, visible_response, *arguments)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(grade, "count_usable_cores", lambda: 1)
        patch.setattr(attempts, "score_results", score_or_crash)
        result = invoke_grade(course)
    with open_nbgrader_gradebook(course) as gradebook:
        auto_score = gradebook.find_grade(TEST_CELL_ID, LESSON, LESSON, "incorrect").auto_score
    rows = read_exercise_rows(course)
    return SimpleNamespace(course=course, result=result, rows=rows, auto_score=auto_score)


def test_crash_is_reported_with_exit_code_1(crashed_run):
    assert crashed_run.result.exit_code == 1
    assert "The grader failed" in crashed_run.result.output


def test_crash_replaces_the_old_score_with_a_review(crashed_run):
    assert crashed_run.rows["incorrect", EXERCISE_NAME] == ["", "3", "needs_review", ""]
    assert crashed_run.auto_score is None


def test_crash_does_not_affect_the_next_submission(crashed_run):
    assert crashed_run.rows["next-student", EXERCISE_NAME][0] == "3"


def test_crashed_submission_is_retried_by_the_next_run(crashed_run):
    assert grade_course(crashed_run.course).graded_count == 1
    assert read_exercise_rows(crashed_run.course)["incorrect", EXERCISE_NAME][0] == "0"


@pytest.fixture(scope="module")
def run_without_secret(tmp_path_factory):
    course = create_course_with_submissions(tmp_path_factory.mktemp("no_secret"))
    grade_course(course)
    course.secret_file.unlink()
    return SimpleNamespace(course=course, result=invoke_grade(course))


def test_missing_secret_is_reported_with_exit_code_1(run_without_secret):
    assert run_without_secret.result.exit_code == 1
    assert "secret" in run_without_secret.result.output


def test_missing_secret_invalidates_old_scores(run_without_secret):
    assert set(load_exercise_points(run_without_secret.course).values()) == {None}


@pytest.fixture
def unsupported_sandbox(monkeypatch):
    monkeypatch.setattr(pool, "get_unsupported_reason", lambda: "there is no Landlock")


def test_grading_is_refused_without_a_sandbox(course, unsupported_sandbox):
    result = invoke_grade(course)
    assert result.exit_code == 2
    assert "--unconfined" in result.output
    assert not course.autograded.exists()


def test_unconfined_flag_grades_without_a_sandbox(course, unsupported_sandbox):
    assert invoke_grade(course, "--unconfined").exit_code == 0
    assert read_exercise_rows(course)["correct", EXERCISE_NAME][0] == "3"


def test_directory_that_is_not_a_course_is_refused(tmp_path):
    result = CliRunner().invoke(app, ["grade", "--course", str(tmp_path)])
    assert result.exit_code == 2
    assert "is not a course" in result.output
    assert not list(tmp_path.iterdir())


@pytest.fixture(scope="module")
def unwritable_run(tmp_path_factory):
    course = create_course_with_submissions(tmp_path_factory.mktemp("unwritable"))
    course.results.write_text("a file at the path of the results directory")
    return SimpleNamespace(course=course, result=invoke_grade(course))


def test_write_failure_is_reported_with_exit_code_2(unwritable_run):
    assert unwritable_run.result.exit_code == 2
    assert "`bayesgrader grade` failed" in unwritable_run.result.output


def test_scores_are_kept_after_a_write_failure(unwritable_run):
    unwritable_run.course.results.unlink()
    assert "Graded 0 submissions; 2 unchanged" in invoke_grade(unwritable_run.course).output
