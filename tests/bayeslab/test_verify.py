"""`bayeslab verify` applies the grader's rule and limits."""

import subprocess
import sys
from functools import partial

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_output
from typer.testing import CliRunner

from bayeslab import verify
from bayeslab.cli import app
from bayeslab.execution.cells import CodeCell, ExecutionRole
from tests.support.lesson_notebooks import find_cell, make_blank_notebook, make_solved_notebook

EXERCISE_NAME = "pooled_variances"
SIGNATURE = f"def {EXERCISE_NAME}(variances, counts):\n"
CORRECT_BODY = "    return np.average(variances, axis=0, weights=counts)"


def run_verify(directory, notebook):
    nbformat.write(notebook, directory / "submission.ipynb")
    return CliRunner().invoke(app, ["verify", str(directory / "submission.ipynb")])


def test_a_helper_named_like_a_lesson_variable_passes(tmp_path):
    answer = (
        f"def mean(v, n):\n    return n @ v / n.sum()\n"
        f"{SIGNATURE}    return mean(variances, counts)"
    )
    result = run_verify(tmp_path, make_solved_notebook("04_gaussian", pooled_variances=answer))
    assert (result.exit_code, result.output.splitlines()[-1]) == (0, "Ready to hand in.")


def test_a_timeout_fails_only_its_exercise(tmp_path, monkeypatch):
    monkeypatch.setattr(verify, "Limits", partial(verify.Limits, cpu_seconds=1))
    answer = f"{SIGNATURE}    sum(range(10**11))\n{CORRECT_BODY}"
    result = run_verify(tmp_path, make_solved_notebook("04_gaussian", pooled_variances=answer))
    assert "was stopped after 1 s of CPU time" in result.output
    assert (result.exit_code, result.output.splitlines()[-1]) == (1, "Still to fix: 1.")


def test_a_crash_in_an_unrelated_cell_is_only_a_note(tmp_path):
    notebook = make_solved_notebook("04_gaussian")
    notebook.cells.insert(3, new_code_cell("import os\nos._exit(7)"))
    result = run_verify(tmp_path, notebook)
    assert result.exit_code == 0
    assert "cell 4, line 2: os._exit(7)" in result.output


def make_notebook_with_saved_pass(body):
    notebook = make_solved_notebook("04_gaussian", pooled_variances=f"{SIGNATURE}    {body}")
    saved_pass = new_output("display_data", {"text/plain": f"{EXERCISE_NAME}: 2 of 2 points"})
    find_cell(notebook, f"test_{EXERCISE_NAME}").update(outputs=[saved_pass], execution_count=2)
    return notebook


def test_an_answer_that_depends_on_a_deleted_cell_is_reported(tmp_path):
    result = run_verify(tmp_path, make_notebook_with_saved_pass("return helper(variances)"))
    assert result.exit_code == 1
    assert "No cell defines `helper`. If its cell has since been deleted" in result.output


@pytest.mark.parametrize(
    ("body", "execution_count"),
    [("return 1 / 0", 1), ("return varainces", 1), ("return helper(variances)", 3)],
)
def test_an_edit_after_a_saved_pass_is_not_blamed_on_a_deleted_cell(
    tmp_path, body, execution_count
):
    notebook = make_notebook_with_saved_pass(body)
    find_cell(notebook, EXERCISE_NAME).execution_count = execution_count
    output = run_verify(tmp_path, notebook).output
    assert "passed when you last ran its check" in output
    assert "been deleted" not in output


def test_code_under_the_raise_is_reported(tmp_path):
    answer = f"{SIGNATURE}    raise NotImplementedError()\n{CORRECT_BODY}"
    result = run_verify(tmp_path, make_solved_notebook("04_gaussian", pooled_variances=answer))
    assert "never runs (`pooled_variances`, line 2)" in result.output


@pytest.mark.parametrize("argument", ["f", "'f'", 'name="f"', " name = f "])
def test_a_check_call_is_recognised_with_or_without_quotes(argument):
    assert CodeCell(f"check({argument})", ExecutionRole.STUDENT, "").checked_names == ["f"]


def test_functions_pasted_from_another_lesson_do_not_change_the_lesson(tmp_path):
    notebook = make_blank_notebook("11_project")
    notebook.cells += [
        new_code_cell(cell.source) for cell in make_blank_notebook("05_multinomial").cells
    ]
    assert "split_words: not answered yet" in run_verify(tmp_path, notebook).output


def test_files_beside_the_notebook_are_read_and_never_changed(tmp_path):
    module = f"import numpy as np\n{SIGNATURE}{CORRECT_BODY}\n"
    (tmp_path / "helpers.py").write_text(module)
    notebook = make_solved_notebook(
        "04_gaussian", pooled_variances=f"from helpers import {EXERCISE_NAME}"
    )
    notebook.cells.insert(3, new_code_cell("%%writefile -a helpers.py\n# appended"))
    assert run_verify(tmp_path, notebook).exit_code == 0
    assert (tmp_path / "helpers.py").read_text() == module
    assert sorted(path.name for path in tmp_path.iterdir()) == ["helpers.py", "submission.ipynb"]


def test_the_absolute_path_is_printed_first(tmp_path):
    nbformat.write(make_blank_notebook("01_bayes_rule"), "a.ipynb")
    output = CliRunner().invoke(app, ["verify", "a.ipynb"]).output
    assert output.splitlines()[0] == f"Checked {tmp_path.resolve() / 'a.ipynb'}"


def test_output_is_readable_in_a_legacy_encoding(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    notebook = make_solved_notebook(
        "04_gaussian", pooled_variances=f"{SIGNATURE}    raise ValueError('é − σ₁ ≤ 2ᵈ 字')"
    )
    nbformat.write(notebook, tmp_path / "č.ipynb")
    command = [sys.executable, "-m", "bayeslab", "verify", "č.ipynb"]
    result = subprocess.run(command, capture_output=True, check=False)
    assert (result.returncode, result.stderr) == (1, b"")
    assert r"ValueError: é - sigma1 <= 2^d \u5b57" in result.stdout.decode("cp1252")


def test_an_error_is_readable_in_a_legacy_encoding(tmp_path):
    result = CliRunner(charset="cp1252").invoke(app, ["verify", "a−b.ipynb"])
    assert f"Cannot read {tmp_path.resolve() / 'a-b.ipynb'}" in result.output


@pytest.mark.parametrize("content", [b"", b"%PDF-1.7\xff", b"[]", b'{"cells": 3}'])
def test_a_file_that_is_not_a_notebook_is_rejected(tmp_path, content):
    (tmp_path / "submission.ipynb").write_bytes(content)
    result = CliRunner().invoke(app, ["verify", str(tmp_path / "submission.ipynb")])
    assert result.exit_code == 2
    assert "not a notebook" in result.output
