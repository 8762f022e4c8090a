"""Run the instructor's commands on a course, and build submissions to its own assignments."""

import csv
import io
import json
import shutil
import sqlite3
import tempfile
import zipfile
from contextlib import closing
from functools import cache
from pathlib import Path

from nbgrader.api import Gradebook
from typer.testing import CliRunner

from bayesgrader.cli import app
from bayesgrader.demo.sample import load_solutions, remove_solution_markers
from bayesgrader.paths import Course
from bayesgrader.workflows.init import create_course
from tests.support.submissions import NotebookBuilder, write_submission

HOMEWORK = "hw3"
OWN_EXERCISE = "compute_spread"


@cache
def _create_cached_course():
    directory = tempfile.TemporaryDirectory()
    create_course(Path(directory.name), [])
    return directory


def create_empty_course(directory):
    return Course(Path(shutil.copytree(_create_cached_course().name, directory / "course")))


def copy_course(course, directory):
    return Course(Path(shutil.copytree(course.root, directory / "course")))


def create_homework_course(directory):
    """Return a course with HOMEWORK released: two items of lesson 04, and OWN_EXERCISE."""
    course = create_empty_course(directory)
    run_command(course, "new", "exercise", OWN_EXERCISE)
    items = ["fit_gaussian=20", "own_or_shared=10", f"{OWN_EXERCISE}=2.5"]
    run_command(course, "new", "assignment", HOMEWORK, "--title", "Problem set 3", *items)
    run_command(course, "release", HOMEWORK)
    return course


def run_command(course, *arguments, exit_code=0):
    """Run `bayesgrader` on `course`, and return its output."""
    arguments = [*map(str, arguments), "--course", str(course.root)]
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return result.output


def replace_text(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def edit_assignment(course, old, new, name=HOMEWORK):
    replace_text(course.assignments / f"{name}.md", old, new)


def edit_exercise(course, old, new, name=OWN_EXERCISE):
    replace_text(course.exercises / f"{name}.py", old, new)


def load_reference_answers(course, name=HOMEWORK):
    solutions = load_solutions(course, name)
    return {key: remove_solution_markers(source) for key, source in solutions.items()}


def make_homework_submission(course, name=HOMEWORK, **answers):
    """Return the released notebook with the reference solutions, except for `answers`."""
    path = course.release / name / f"{name}.ipynb"
    return NotebookBuilder(path, load_reference_answers(course, name) | answers)


def submit_homework(course, student_id, name=HOMEWORK, **answers):
    notebook = make_homework_submission(course, name, **answers)
    write_submission(course, student_id, notebook, name, f"{name}.ipynb")


def read_scores(course, student_id, name=HOMEWORK):
    """Return each exercise's `points/max_points` in exercises.csv, by its name."""
    return {
        row["exercise"]: f"{row['points']}/{row['max_points']}"
        for row in read_exercise_rows(course)
        if (row["student"], row["lesson"]) == (student_id, name)
    }


def read_exercise_rows(course):
    return list(csv.DictReader(io.StringIO((course.results / "exercises.csv").read_text("utf-8"))))


def read_notebook_text(content):
    return "\n".join("".join(cell["source"]) for cell in json.loads(content)["cells"])


def read_released_text(course, name=HOMEWORK):
    return read_notebook_text((course.release / name / f"{name}.ipynb").read_bytes())


def read_bundle(course):
    """Return the bundle's files by their paths below its root, or its notebook directory."""
    with zipfile.ZipFile(course.bundle) as bundle:
        return {
            name.partition("/")[2].removeprefix("bayeslab/notebooks/"): bundle.read(name)
            for name in bundle.namelist()
        }


def read_course_files(course):
    """Return each file's content. For a database that is its rows, since a rollback moves pages."""

    def read_content(path):
        if path.suffix != ".db":
            return path.read_bytes()
        with closing(sqlite3.connect(path)) as database:
            return list(database.iterdump())

    return {path: read_content(path) for path in course.root.rglob("*") if path.is_file()}


def open_nbgrader_gradebook(course):
    return Gradebook(f"sqlite:///{course.gradebook}")
