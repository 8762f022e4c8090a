"""`bayesgrader build --check` detects stale generated files, and ignores rounding errors."""

import os
import platform
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import nbformat
import numpy as np
import pytest

from bayesgrader.authoring import solution_notebook
from bayesgrader.authoring.assignment_source import AssignmentSource, find_lesson_sources
from bayesgrader.workflows.build import _is_suite_current
from bayeslab.checking import serialization
from bayeslab.checking.protocol import CallResult
from bayeslab.manifest import load_visible_suite
from tests.support.lesson_notebooks import find_cell

SOLUTION_PATH = Path(__file__).parents[3] / "solutions" / "notebooks" / "04_gaussian.ipynb"


@pytest.fixture(scope="module")
def expected_notebook():
    return AssignmentSource(find_lesson_sources()["04_gaussian"]).build_solution_notebook()


def test_unmodified_solution_notebook_is_current(expected_notebook):
    assert solution_notebook.is_current(nbformat.read(SOLUTION_PATH, 4), expected_notebook)


@pytest.mark.parametrize("change", [{"outputs": []}, {"source": "check('fit_gaussian')"}])
def test_edited_or_cleared_solution_notebook_is_stale(expected_notebook, change):
    stored_notebook = nbformat.read(SOLUTION_PATH, 4)
    find_cell(stored_notebook, "test_fit_gaussian").update(change)
    assert not solution_notebook.is_current(stored_notebook, expected_notebook)


@pytest.fixture
def suite():
    return load_visible_suite("pooled_variances")


@pytest.fixture
def stored_json(suite):
    return serialization.dumps(suite).decode()


def scale_first_expected_value(suite, factor):
    first_case, *other_cases = suite.cases
    expected = CallResult((first_case.expected.parts[0] * factor,))
    return replace(suite, cases=(replace(first_case, expected=expected), *other_cases))


def test_suite_that_differs_by_a_rounding_error_is_current(suite, stored_json):
    assert _is_suite_current(stored_json, scale_first_expected_value(suite, 1 + 1e-14))


def test_suite_with_a_different_expected_value_is_stale(suite, stored_json):
    assert not _is_suite_current(stored_json, scale_first_expected_value(suite, 1 + 1e-8))


def test_suite_with_different_hints_is_stale(suite, stored_json):
    assert not _is_suite_current(stored_json, replace(suite, hints=("another",)))


def test_empty_suite_file_is_stale(suite):
    assert not _is_suite_current("", suite)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the test disables x86 instructions")
def test_generated_files_are_current_on_an_older_processor():
    """Logarithms and sums round differently there, which must not change the selected cases."""
    simd_extensions = np.show_config("dicts")["SIMD Extensions"].get("found", [])
    environment = os.environ | {
        "NPY_DISABLE_CPU_FEATURES": " ".join(simd_extensions),
        "OPENBLAS_CORETYPE": "Nehalem",
        "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA",
    }
    command = [sys.executable, "-c", "from bayesgrader.cli import app; app()", "build", "--check"]
    process = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert process.returncode == 0, process.stdout + process.stderr
