"""A course with one assignment, and builders for submissions to it."""

import json
import shutil
import tempfile
from functools import cache
from pathlib import Path

import pytest

from bayesgrader.authoring.answer_cells import get_reference_source
from bayesgrader.authoring.assignment_source import load_lesson_exercises
from bayesgrader.paths import Course
from bayesgrader.sandbox.pool import get_unsupported_reason
from bayesgrader.storage.gradebook import load_results
from bayesgrader.workflows.init import create_course

LESSON = "04_gaussian"
NOTEBOOK_NAME = f"{LESSON}.ipynb"
EXERCISE_NAME = "fit_gaussian"
ANSWERS = {
    name: get_reference_source(exercise) for name, exercise in load_lesson_exercises(LESSON).items()
}
CORRECT_ANSWER = ANSWERS[EXERCISE_NAME]
INCORRECT_ANSWER = CORRECT_ANSWER.replace(".var(axis=0)", ".std(axis=0)")
WRITTEN_QUESTION = "own_or_shared"

requires_sandbox = pytest.mark.skipif(
    bool(get_unsupported_reason()), reason=get_unsupported_reason()
)


@cache
def _create_base_course():
    directory = tempfile.TemporaryDirectory()
    create_course(Path(directory.name), [LESSON])
    return directory


def get_base_course():
    """Return a course with LESSON released. It is shared, so a test must not change it."""
    return Course(Path(_create_base_course().name))


def create_test_course(directory, limits="cpu_seconds = 1"):
    """Copy the base course to `directory`, with `limits` as its [limits] table."""
    shutil.copytree(_create_base_course().name, directory, dirs_exist_ok=True)
    (directory / "course.toml").write_text(f"[limits]\n{limits}\n")
    return Course(directory)


def make_code_cell(source):
    return {"cell_type": "code", "metadata": {}, "source": source, "outputs": []}


def make_markdown_cell(source):
    return {"cell_type": "markdown", "metadata": {}, "source": source}


def make_new_notebook(*sources):
    """Return the bytes of a notebook with no metadata, and a code cell for each of `sources`."""
    cells = [make_code_cell(source) for source in sources]
    return json.dumps({"cells": cells, "nbformat": 4}).encode()


def make_answer(body):
    return f"def {EXERCISE_NAME}(X, y):\n" + "".join(f"    {line}\n" for line in body.split("\n"))


def make_correct_answer_after(body):
    """Return a correct answer that executes `body` first."""
    return (
        CORRECT_ANSWER.replace(EXERCISE_NAME, "_correct")
        + "\n"
        + make_answer(f"{body}\nreturn _correct(X, y)")
    )


class NotebookBuilder:
    """Edits the notebook at `path`. Methods can be chained, and a cell's `name` is its grade_id."""

    def __init__(self, path, answers):
        self.notebook = json.loads(path.read_bytes())
        self.cells = self.notebook["cells"]
        for name, source in answers.items():
            self.set(name, source)

    def find_index(self, name):
        ids = [cell["metadata"].get("nbgrader", {}).get("grade_id") for cell in self.cells]
        return ids.index(name)

    def set(self, name, source):
        self.cells[self.find_index(name)]["source"] = source
        return self

    def insert_above(self, name, *cells):
        self.cells[self.find_index(name) : self.find_index(name)] = cells
        return self

    def insert_below(self, name, *cells):
        self.cells[self.find_index(name) + 1 : self.find_index(name) + 1] = cells
        return self

    def copy(self, name, source, below=None):
        return self.insert_below(
            below or name, self.cells[self.find_index(name)] | {"source": source}
        )

    def delete(self, name):
        del self.cells[self.find_index(name)]
        return self

    def move(self, name, below):
        return self.insert_below(below, self.cells.pop(self.find_index(name)))

    def remove_keys(self, *keys):
        for cell in self.cells:
            cell.update({key: {"metadata": {}, "id": None}[key] for key in keys})
        self.notebook["metadata"] = {}
        return self

    def edit(self, edit_notebook):
        edit_notebook(self)
        return self

    def __bytes__(self):
        return json.dumps(self.notebook, indent=1).encode()


def make_solved_submission(answer=CORRECT_ANSWER):
    answers = ANSWERS | {EXERCISE_NAME: answer, WRITTEN_QUESTION: "A synthetic argument."}
    return NotebookBuilder(
        Path(_create_base_course().name, "release", LESSON, NOTEBOOK_NAME), answers
    )


def write_submission(course, student_id, submission, assignment_id=LESSON, name=NOTEBOOK_NAME):
    """Write `submission`, which is one notebook to save as `name` or a dict of files."""
    directory = course.submitted / student_id / assignment_id
    directory.mkdir(parents=True, exist_ok=True)
    files = submission if isinstance(submission, dict) else {name: submission}
    for file_name, content in files.items():
        (directory / file_name).parent.mkdir(exist_ok=True)
        (directory / file_name).write_bytes(bytes(content))


def load_results_by_student(course):
    return {result.student_id: result for result in load_results(course)}


def get_exercise_result(result, name=EXERCISE_NAME):
    return next(exercise for exercise in result.exercises if exercise.name == name)


def read_feedback_page(course, student_id, assignment_id=LESSON):
    return (course.feedback / student_id / assignment_id / f"{assignment_id}.html").read_text(
        encoding="utf-8"
    )
