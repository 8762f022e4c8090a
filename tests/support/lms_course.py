"""A course and notebooks for it. Creating a course is slow, so each test gets a copy."""

import json
import shutil
import tempfile
from functools import cache
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_notebook
from nbgrader.converters import GenerateAssignment
from nbgrader.coursedir import CourseDirectory

from bayesgrader.demo.sample import SOLUTION_PATTERN
from bayesgrader.paths import Course
from bayesgrader.workflows.init import create_course

LESSON, OTHER = "04_gaussian", "01_warm_up"


@cache
def _create_cached_course():
    directory = tempfile.TemporaryDirectory()  # removed when the tests end
    course = create_course(Path(directory.name), [LESSON])
    _add_assert_assignment(course)
    return directory, course


def _add_assert_assignment(course):
    """Add to `course` a second assignment, whose tests are assert statements."""
    answer = "def double(x):\n    ### BEGIN SOLUTION\n    return 2 * x\n    ### END SOLUTION"
    cells = [new_code_cell(answer, id="double"), new_code_cell("assert double(2) == 4")]
    flags = {"schema_version": 3, "grade": False, "solution": False, "locked": False}
    cells[0].metadata.nbgrader = flags | {"grade_id": "double", "solution": True}
    cells[1].metadata.nbgrader = flags | {"grade_id": "test_double", "grade": True, "points": 4}
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    (course.source / OTHER).mkdir()
    source = new_notebook(cells=cells, metadata={"kernelspec": kernel})
    nbformat.write(source, course.source / OTHER / f"{OTHER}.ipynb")
    GenerateAssignment(
        coursedir=CourseDirectory(root=str(course.root), assignment_id=OTHER)
    ).start()


def create_lms_course(directory):
    """Create in `directory` a course with the assignments LESSON and OTHER."""
    return Course(Path(shutil.copytree(_create_cached_course()[1].root, directory / "course")))


def make_notebook(solve=None, *, lesson=LESSON, written=None, note=""):
    """Return a notebook for `lesson` with the exercises `solve` solved; by default, all of them.

    `written` is the answer to each written question. `note` is appended to each solution.
    """
    course = _create_cached_course()[1]
    notebook = json.loads((course.release / lesson / f"{lesson}.ipynb").read_bytes())
    source = json.loads((course.source / lesson / f"{lesson}.ipynb").read_bytes())
    solutions = {cell["id"]: "".join(cell["source"]) for cell in source["cells"]}
    for cell in notebook["cells"]:
        if not cell["metadata"].get("nbgrader", {}).get("solution"):
            continue
        if cell["cell_type"] == "markdown":
            cell["source"] = written or cell["source"]
        elif solve is None or cell["id"] in solve:
            cell["source"] = SOLUTION_PATTERN.sub(r"\2", solutions[cell["id"]]) + f"\n{note}"
    return json.dumps(notebook, indent=1).encode()


def read_submission(course, student, lesson=LESSON):
    """Return the contents of a submission's files, by relative path."""
    directory = course.submitted / student / lesson
    paths = (path for path in directory.rglob("*") if path.is_file())
    return {path.relative_to(directory).as_posix(): path.read_bytes() for path in paths}


def add_code_cell(content, source):
    """Return the notebook `content` with a last cell that contains `source`."""
    document = json.loads(content)
    document["cells"].append({"cell_type": "code", "metadata": {}, "source": source})
    return json.dumps(document).encode()
