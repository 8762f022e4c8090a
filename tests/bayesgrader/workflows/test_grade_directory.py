"""Grading each lesson in the sandbox, with its released notebook as the only template."""

import nbformat
import pytest

from bayesgrader.authoring.assignment_source import load_lesson_exercises
from bayesgrader.notebook.template import build_template, read_course_notebook
from bayesgrader.workflows.grade_directory import grade_directory
from bayesgrader.workflows.suites import build_stored_suite
from bayeslab.checking.result import Status
from bayeslab.execution.limits import Limits
from bayeslab.manifest import get_notebook_directory, list_lessons, load_manifest
from tests.answers.registry import list_correct_answers
from tests.support.lesson_notebooks import make_solved_notebook
from tests.support.submissions import requires_sandbox

pytestmark = requires_sandbox


@pytest.fixture(scope="module", params=list_lessons())
def lesson(request):
    return request.param


@pytest.fixture(scope="module")
def result(lesson, tmp_path_factory):
    """The result of a notebook with correct answers to `lesson`, saved as renamed.ipynb."""
    directory = tmp_path_factory.mktemp("submission")
    answers = {name: list_correct_answers(name)[0].source for name in load_lesson_exercises(lesson)}
    nbformat.write(make_solved_notebook(lesson, **answers), directory / "renamed.ipynb")
    released = read_course_notebook(get_notebook_directory() / f"{lesson}.ipynb")
    template = build_template(lesson, lesson, released, None, {})
    points = load_manifest(lesson)["exercises"]
    suites = {
        name: build_stored_suite(exercise, "a secret", points, headings=())
        for name, exercise in load_lesson_exercises(lesson).items()
    }
    return grade_directory(directory, template, suites, Limits())


def test_correct_answers_pass_under_the_default_limits(lesson, result):
    statuses = {
        exercise.name: exercise.status
        for exercise in result.exercises
        if not exercise.is_manually_graded
    }
    assert statuses == dict.fromkeys(load_lesson_exercises(lesson), Status.PASSED)


def test_file_name_is_the_only_repair(lesson, result):
    assert result.repairs == (f"renamed.ipynb was recognised by its content as {lesson}.ipynb.",)
