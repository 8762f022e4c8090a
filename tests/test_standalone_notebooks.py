"""A released notebook runs by itself, on Colab's library versions and without this project."""

import os
import subprocess
from pathlib import Path

import nbformat
import pytest
from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpec
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

from bayeslab.manifest import list_lessons, load_manifest
from tests.answers.registry import list_correct_answers
from tests.support.homework import (
    HOMEWORK,
    OWN_EXERCISE,
    create_empty_course,
    create_homework_course,
    make_homework_submission,
    run_command,
)
from tests.support.lesson_notebooks import MOVE_EVERY_CONTROL, get_error_outputs

COLAB_PYTHON = Path(__file__).parents[1] / ".venv-colab" / "bin" / "python"
MAX_NOTEBOOK_BYTES = 500_000
# Without this MIME type, figures are built but not rendered. nbval renders them all already.
DISABLE_IMAGES = "get_ipython().display_formatter.active_types.remove('image/png')"
ENABLE_IMAGES = "get_ipython().display_formatter.active_types.append('image/png')"


@pytest.fixture(autouse=True)
def colab_environment(monkeypatch):
    if not COLAB_PYTHON.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("`make setup` makes .venv-colab")
    monkeypatch.delenv("PYTHONPATH", raising=False)


def execute_on_colab_versions(notebook, directory):
    """Execute `notebook` in the empty `directory`, and return the plain text of its outputs."""
    directory.mkdir()
    manager = KernelManager()
    command = [str(COLAB_PYTHON), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    manager._kernel_spec = KernelSpec(argv=command, language="python")
    resources = {"metadata": {"path": str(directory)}}
    NotebookClient(notebook, manager, timeout=300, resources=resources).execute(cleanup_kc=True)
    assert not get_error_outputs(notebook)
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", ()))
    return "\n".join(o.get("text") or o.get("data", {}).get("text/plain", "") for o in outputs)


def read_notebook(builder):
    return nbformat.reads(bytes(builder).decode(), as_version=4)


def test_the_environment_lacks_this_project():
    assert subprocess.run([COLAB_PYTHON, "-I", "-c", "import bayeslab"], check=False).returncode


# This is one test, not a fixture and several: pytest-xdist could run a fixture in each worker.
@pytest.mark.parametrize("lesson", list_lessons())
def test_a_lesson_runs_blank_and_then_solved(tmp_path, lesson):
    course, points = create_empty_course(tmp_path), load_manifest(lesson)["exercises"]
    run_command(course, "release", lesson)
    path = course.release / lesson / f"{lesson}.ipynb"
    # The worked notebooks run the reference solutions, so this uses other correct answers.
    answers = {name: list_correct_answers(name)[0].source for name in points}
    notebook = read_notebook(make_homework_submission(course, lesson, **answers))
    blank_cells = [new_code_cell(c.source) for c in nbformat.read(path, 4).cells if "outputs" in c]
    notebook.cells[:0] = [new_code_cell(DISABLE_IMAGES), *blank_cells]
    notebook.cells += [new_code_cell(ENABLE_IMAGES), new_code_cell(MOVE_EVERY_CONTROL)]

    text = execute_on_colab_versions(notebook, tmp_path / "colab")

    assert path.stat().st_size < MAX_NOTEBOOK_BYTES
    for name, value in points.items():
        assert f"{name}: {value} of {value} points" in text
    assert float(text.split()[-1]) > 0, "no interactive figure was redrawn"


def test_a_homework_carries_its_own_exercise_and_its_data_file(tmp_path):
    course = create_homework_course(tmp_path)
    (course.source / HOMEWORK / "values.txt").write_text("4 1 6")
    run_command(course, "release", HOMEWORK)
    notebook = read_notebook(make_homework_submission(course))
    notebook.cells.append(new_code_cell(f"print({OWN_EXERCISE}(np.loadtxt('values.txt')))"))
    text = execute_on_colab_versions(notebook, tmp_path / "colab")
    assert f"{OWN_EXERCISE}: 2.5 of 2.5 points" in text
    assert text.split()[-1] == "5.0"
