"""Build an nbgrader course whose tests are assertions, with no use of the student package."""

import os
import sysconfig

import nbformat
from nbformat.v4 import new_code_cell, new_notebook
from nbgrader.converters import GenerateAssignment
from nbgrader.coursedir import CourseDirectory

from bayesgrader.paths import Course

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def make_cell(source, name, create_cell=new_code_cell, **flags):
    """Return a cell with grade_id `name` and the nbgrader metadata `flags`."""
    flags = {"grade": "points" in flags, "solution": False, "locked": False} | flags
    return create_cell(
        source, metadata={"nbgrader": {"schema_version": 3, "grade_id": name} | flags}
    )


def make_answer_cell(solution, name="answer"):
    return make_cell(f"### BEGIN SOLUTION\n{solution}\n### END SOLUTION", name, solution=True)


def write_source(directory, assignment_id, cells, files=None):
    (directory / assignment_id).mkdir(parents=True, exist_ok=True)
    notebook = new_notebook(cells=cells, metadata={"kernelspec": KERNEL})
    nbformat.write(notebook, directory / assignment_id / f"{assignment_id}.ipynb")
    for name, text in (files or {}).items():
        (directory / assignment_id / name).write_text(text)


def generate_assignments(root, **directories):
    """Release every assignment_id of the course at `root` with nbgrader, and return the course."""
    # nbgrader runs `alembic` by name.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    coursedir = CourseDirectory(root=str(root), assignment_id="*", **directories)
    GenerateAssignment(coursedir=coursedir, force=True).start()
    return Course(root)
