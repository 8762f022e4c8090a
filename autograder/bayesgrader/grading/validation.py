"""Validate an assignment's tests by grading the reference solution and the blank release."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from bayesgrader.files import write_atomically
from bayesgrader.grading.assignment import Assignment, list_support_files
from bayesgrader.grading.notebook_grading import grade_notebook
from bayesgrader.notebook.alignment import CellAlignment
from bayesgrader.notebook.template import NotebookTemplate
from bayesgrader.sandbox.pool import SandboxWorker
from bayeslab.checking.result import Status
from bayeslab.notebook import Notebook


def validate_assignment(
    assignment: Assignment,
    worker: SandboxWorker,
    source_directory: Path,
    release_directory: Path,
    cache_path: Path,
) -> None:
    """Set the `unreliable_tests` of `assignment`, and add to its `warnings`.

    The notebooks are executed on `worker`, with the files that students edit taken from
    `source_directory` and `release_directory`. If the reference passes, `cache_path` stores the
    warnings for later runs.
    """
    solution_files, blank_files = (
        {
            name: path
            for name, path in list_support_files(directory, assignment.options.nbgrader).items()
            if name in assignment.student_file_names
        }
        for directory in (source_directory, release_directory)
    )
    key = _compute_cache_key(assignment, [*solution_files.values(), *blank_files.values()])
    with suppress(OSError, ValueError, LookupError):
        assignment.warnings += json.loads(cache_path.read_bytes())[key]
        return
    warnings = []
    for template in assignment.templates:
        warnings += _grade_blank(template, blank_files, assignment, worker)
        warnings += _grade_reference(template, solution_files, assignment, worker)
    assignment.warnings += warnings
    if assignment.unreliable_tests:
        names = sorted(test.grade_id for test in assignment.unreliable_tests)
        assignment.fingerprint += hashlib.sha256(repr(names).encode()).hexdigest()
    else:
        write_atomically(cache_path, json.dumps({key: warnings}))


def _compute_cache_key(assignment: Assignment, paths: list[Path]) -> str:
    notebooks = [
        (template.solution_notebook, template.released_notebook)
        for template in assignment.templates
    ]
    inputs = (assignment.fingerprint, notebooks, [path.read_bytes() for path in paths])
    return hashlib.sha256(ascii(inputs).encode()).hexdigest()


def _grade_reference(
    template: NotebookTemplate,
    files: Mapping[str, Path],
    assignment: Assignment,
    worker: SandboxWorker,
) -> list[str]:
    if not template.solution_notebook:
        return []
    alignment = CellAlignment(
        _restore_released_tests(template.solution_notebook, template), template
    )
    warnings = []
    for test, grade in grade_notebook(alignment, files, assignment, worker).grades.items():
        if test in template.automatic_tests and grade.status != Status.PASSED:
            assignment.unreliable_tests.add(test)
            cause = " ".join(f"{grade.message} {grade.failure_details}".split())[:300]
            warnings.append(
                f"{template.assignment_id}: the solution in source/ fails {test.grade_id} here, so "
                f"students who fail it need review. {cause}".strip()
            )
    return warnings


def _grade_blank(
    template: NotebookTemplate,
    files: Mapping[str, Path],
    assignment: Assignment,
    worker: SandboxWorker,
) -> list[str]:
    if not template.released_notebook or not template.automatic_tests:
        return []
    alignment = CellAlignment(template.released_notebook, template)
    return [
        f"{template.assignment_id}: the blank release earns {grade.points:g} of {test.points:g} "
        f"points from {test.grade_id}, so that test does not need an answer."
        for test, grade in grade_notebook(alignment, files, assignment, worker).grades.items()
        if grade.points
    ]


def _restore_released_tests(solution: Notebook, template: NotebookTemplate) -> Notebook:
    """Remove the hidden tests from `solution`, where they would count as a student's edits."""
    sources = {test.grade_id: test.source for test in template.automatic_tests}
    cells = (
        replace(cell, source=sources.get(cell.grade_id, cell.source)) for cell in solution.cells
    )
    return replace(solution, cells=tuple(cells))
