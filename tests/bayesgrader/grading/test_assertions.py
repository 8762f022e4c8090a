"""An instructor's own nbgrader course, whose test cells are assertions."""

import json
import shutil

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from nbgrader.api import Gradebook
from nbgrader.converters import Autograde
from nbgrader.coursedir import CourseDirectory

from bayesgrader.paths import Course
from bayesgrader.workflows.grade import grade_course
from tests.support.assertion_course import generate_assignments, make_cell
from tests.support.submissions import (
    NotebookBuilder,
    get_exercise_result,
    load_results_by_student,
    make_code_cell,
    requires_sandbox,
    write_submission,
)

pytestmark = requires_sandbox

STUB = "### BEGIN SOLUTION\n{}\n### END SOLUTION"
ANSWERS = {
    "double": "def double(x):\n    return 2 * x",
    "total": "total = sum(numbers)",
    "sign": "def sign(x):\n    return (x > 0) - (x < 0)",
    "why": "Because.",
}
HIDDEN = "### BEGIN HIDDEN TESTS\nassert double(-731) == -1462, 'minus 1462'\n### END HIDDEN TESTS"
INFINITE_LOOP = "while True: pass"


def make_source_notebooks():
    first = [
        make_cell(
            "%time import math\nnumbers = eval(open('data.txt').read())", "load", locked=True
        ),
        make_cell(STUB.format(ANSWERS["double"]), "double", solution=True),
        make_cell(f"assert double(2) == 4\n{HIDDEN}", "test_double", points=3),
        new_code_cell("numbers = numbers * 2"),
        make_cell(STUB.format(ANSWERS["total"]), "total", solution=True),
        make_cell("assert total == 12", "cell-0a1b", points=3),
        make_cell(STUB.format(ANSWERS["sign"]), "sign", solution=True),
        make_cell("2 * (sign(5) == 1) + 2 * (sign(-5) == -1)", "test_sign", points=4),
        make_cell(STUB.format("Because."), "why", new_markdown_cell, solution=True, points=1),
    ]
    second = [
        make_cell(STUB.format("x = 1"), "x", solution=True),
        make_cell("import subprocess; subprocess.run(['true']); assert x == 1", "shell", points=1),
    ]
    return {"ps1/first": first, "ps2/one": first[1:3], "ps2/two": second}


def make_submission(course, **answers):
    return NotebookBuilder(course.release / "ps1" / "first.ipynb", ANSWERS | answers)


@pytest.fixture(scope="module")
def blank_course(tmp_path_factory):
    root = tmp_path_factory.mktemp("plain")
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    for name, cells in make_source_notebooks().items():
        path = root / "source" / f"{name}.ipynb"
        path.parent.mkdir(parents=True, exist_ok=True)
        nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)
    (root / "source/ps1/data.txt").write_text("[1, 2, 3]")
    return generate_assignments(root)


def copy_course(course, directory):
    return Course(shutil.copytree(course.root, directory / "course"))


def read_gradebook_scores(course):
    with Gradebook(f"sqlite:///{course.gradebook}") as gradebook:
        return {
            (submission.student.id, grade.name): (grade.auto_score, grade.needs_manual_grade)
            for submission in gradebook.assignment_submissions("ps1")
            for grade in submission.notebooks[0].grades
        }


@pytest.fixture(scope="module")
def comparison(blank_course, tmp_path_factory):
    """The same submissions in two courses: one grading_run by bayesgrader, and one by nbgrader."""
    course = copy_course(blank_course, tmp_path_factory.mktemp("bayesgrader"))
    submissions = {
        "correct": make_submission(course),
        "partial": make_submission(
            course,
            double="def double(x):\n    return x * x",
            total="raise NotImplementedError()\ntotal = 12",
            sign="def sign(x):\n    return 1",
        ),
        "blank": (course.release / "ps1" / "first.ipynb").read_bytes(),
    }
    for student_id, notebook in submissions.items():
        write_submission(course, student_id, notebook, "ps1", "first.ipynb")
    stock_course = copy_course(course, tmp_path_factory.mktemp("nbgrader"))
    Autograde(coursedir=CourseDirectory(root=str(stock_course.root), assignment_id="ps1")).start()
    assert grade_course(course).failure_count == 0
    return course, stock_course


def test_scores_equal_those_of_nbgrader(comparison):
    course, stock_course = comparison
    assert read_gradebook_scores(course) == read_gradebook_scores(stock_course)


def test_scores_of_nbgrader_are_loaded_without_a_stored_result(comparison):
    _, stock_course = comparison
    assert load_results_by_student(stock_course)["partial"].exercises[2].points == 2


def test_regrading_after_nbgrader_changes_no_score(comparison, tmp_path):
    _, stock_course = comparison
    assert grade_course(copy_course(stock_course, tmp_path)).score_changes == []


def test_feedback_reports_a_failed_hidden_test_without_revealing_it(comparison):
    course, _ = comparison
    page = (course.feedback / "partial/ps1/first.html").read_text(encoding="utf-8")
    assert "fails a hidden test" in page
    assert "731" not in page and "1462" not in page and "(x &gt; 0)" not in page


def edit_lesson_cell(notebook):
    notebook.cells[3]["source"] = "numbers = numbers * 2  # twice"


USES_HELPER = "def double(x):\n    return twice(x)"
HELPER_SOURCE = "def twice(x):\n    return add(x, x)"
# By student_id id: an edit of a correct notebook, and the expected status of the first exercise.
CASES = {
    "duplicated": (
        lambda notebook: notebook.set("double", "double = abs").copy("double", ANSWERS["double"]),
        "passed",
    ),
    "stripped": (
        lambda notebook: notebook.edit(edit_lesson_cell).remove_keys("metadata", "id"),
        "passed",
    ),
    "test deleted": (lambda notebook: notebook.delete("test_double").delete("load"), "passed"),
    "moved": (lambda notebook: notebook.move("double", below="test_double"), "passed"),
    "pasted": (
        lambda notebook: json.dumps(
            {"cells": [*map(make_code_cell, ANSWERS.values())][:3]}
        ).encode(),
        "passed",
    ),
    "late helper": (
        lambda notebook: notebook.set("double", USES_HELPER).insert_below(
            "why", make_code_cell(f"from operator import add\n{HELPER_SOURCE}")
        ),
        "passed",
    ),
    "warns": (
        lambda notebook: notebook.set(
            "double", "import warnings\ndouble = lambda x: warnings.warn('!') or 2 * x"
        ),
        "passed",
    ),
    "colab": (
        lambda notebook: notebook.set(
            "double",
            "!pip install x\nfrom google.colab import drive\ndrive.mount('/d')\nexit()\n"
            + ANSWERS["double"],
        ),
        "passed",
    ),
    "failing extra cells": (
        lambda notebook: notebook.insert_above(
            "double", make_code_cell(INFINITE_LOOP), make_code_cell("import os; os._exit(0)")
        ),
        "passed",
    ),
    "large allocation": (
        lambda notebook: notebook.set("double", f"{ANSWERS['double']}\nbytearray(10**11)"),
        "passed",
    ),
    "plots": (
        lambda notebook: notebook.insert_below(
            "why", make_code_cell("import matplotlib.pyplot as plt\nplt.plot([1, 2])")
        ),
        "passed",
    ),
    "deleted": (lambda notebook: notebook.delete("double"), "not_attempted"),
    "syntax": (lambda notebook: notebook.set("double", "def double(x)\n    return 2 * x"), "error"),
    "loop": (
        lambda notebook: notebook.set("double", f"def double(x):\n    {INFINITE_LOOP}"),
        "timeout",
    ),
    "crashes": (lambda notebook: notebook.set("double", "import os\ndouble = os._exit"), "error"),
    "displays": (
        lambda notebook: notebook.set(
            "double", "import sys\ndouble = lambda x: sys.displayhook(3)"
        ),
        "failed",
    ),
    "prints inputs": (
        lambda notebook: notebook.set(
            "double", "def double(x):\n    print(x)\n    assert x == 2, x\n    return 4"
        ),
        "failed",
    ),
}


@pytest.fixture(scope="module")
def grading_run(blank_course, tmp_path_factory):
    course = copy_course(blank_course, tmp_path_factory.mktemp("course"))
    (course.root / "course.toml").write_text("[limits]\ncpu_seconds = 1\n")
    (course.root / "nbgrader_config.py").write_text("c.CourseDirectory.submitted_directory = 'in'")
    course = Course(course.root)
    for student_id, (edit_notebook, _) in CASES.items():
        write_submission(
            course, student_id, edit_notebook(make_submission(course)), "ps1", "first.ipynb"
        )
    one = NotebookBuilder(course.release / "ps2/one.ipynb", {"double": ANSWERS["double"]})
    two = NotebookBuilder(course.release / "ps2/two.ipynb", {"x": "x = 1"})
    write_submission(course, "both", {"a.ipynb": two, "b.ipynb": one}, "ps2")
    write_submission(course, "only one", {"one.ipynb": one}, "ps2")
    write_submission(
        course, "one truncated", {"one.ipynb": one, "two.ipynb": bytes(two)[:99]}, "ps2"
    )
    assert grade_course(course).failure_count == 0
    return course, load_results_by_student(course)


@pytest.mark.parametrize("student_id", CASES)
def test_an_edit_affects_at_most_its_own_exercise(grading_run, student_id):
    _, results = grading_run
    first, *others, _ = results[student_id].exercises
    _, status = CASES[student_id]
    assert (first.points, first.status) == (3 if status == "passed" else 0, status), first
    assert [exercise.points for exercise in others] == [3, 4]


def test_hidden_inputs_do_not_reach_feedback(grading_run):
    course, results = grading_run
    assert get_exercise_result(results["prints inputs"], "double").printed == "2\n"
    page = course.feedback / "prints inputs/ps1/first.html"
    assert "731" not in page.read_text(encoding="utf-8")


def test_figures_reach_formgrader(grading_run):
    course, _ = grading_run
    notebook = nbformat.read(course.autograded / "plots/ps1/first.ipynb", 4)
    assert "image/png" in notebook.cells[-1].outputs[-1].data


@pytest.mark.parametrize(
    ("student_id", "expected"),
    [
        ("both", (None, "needs_review")),  # its test starts a process, which the sandbox forbids
        ("one truncated", (None, "needs_review")),
        ("only one", (0, "not_attempted")),
    ],
)
def test_each_notebook_of_an_assignment_is_graded_separately(grading_run, student_id, expected):
    _, results = grading_run
    actual = {
        exercise.name: (exercise.points, exercise.status)
        for exercise in results[student_id].exercises
    }
    assert actual == {"one/double": (3, "passed"), "two/shell": expected}
