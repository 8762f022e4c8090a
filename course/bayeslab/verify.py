"""Score a saved notebook as the grader will, on the visible test cases."""

import difflib
import os
import re
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from bayeslab.checking import serialization
from bayeslab.checking.result import CheckResult, Status
from bayeslab.checking.suite import TestSuite
from bayeslab.embedding import decode_assignment
from bayeslab.execution.attempts import ExerciseTests
from bayeslab.execution.cells import CHECK_CALL, ReleasedCell, classify_cells
from bayeslab.execution.errors import KernelError
from bayeslab.execution.evaluation import NotebookEvaluation
from bayeslab.execution.limits import MAX_SUBMISSION_BYTES, MAX_SUBMISSION_FILES, Limits
from bayeslab.execution.local import LocalProcess
from bayeslab.execution.results import SAVED_PASS_MESSAGE, build_check_results, describe_cell_errors
from bayeslab.execution.session import NotebookContext
from bayeslab.execution.statements import parse_statements
from bayeslab.manifest import (
    list_lessons,
    list_packaged_exercises,
    load_manifest,
    load_packaged_suite,
)
from bayeslab.notebook import (
    Cell,
    CellRole,
    InvalidNotebookError,
    Notebook,
    read_notebook,
    scan_defined_names,
)

_UNDEFINED_NAME = re.compile(r"NameError: name '(\w+)' is not defined")


class VerificationError(Exception):
    """The notebook could not be verified at all."""


class VerificationResult(NamedTuple):
    """The outcome for one exercise or written answer."""

    passed: bool
    text: str


class VerificationReport(NamedTuple):
    """The outcome for a whole notebook."""

    results: list[VerificationResult]
    notes: list[str]  # about failures that cost no points


def verify_notebook(path: Path) -> VerificationReport:
    """Execute and score the notebook at `path`, or raise VerificationError."""
    notebook = _read_notebook(path)
    try:
        manifest, suites = _load_assignment(notebook)
    except VerificationError as error:
        raise VerificationError(f"Cannot check {path}. {error}") from None
    template = [ReleasedCell(*cell) for cell in manifest["code_cells"]]
    tests = [ExerciseTests.from_suite(suite) for suite in suites]
    limits = Limits(**manifest.get("limits", {}))
    files = _list_nearby_files(path.resolve())
    context = NotebookContext(partial(LocalProcess, limits, files), limits, file_names=list(files))
    evaluation = NotebookEvaluation(classify_cells(notebook.cells, template), tests, context)
    try:
        evaluation.run()
    except (KernelError, OSError) as error:
        raise VerificationError(f"Cannot run {path}: {error}.") from None
    results = [
        VerificationResult(result.passed, _describe_result(result, evaluation))
        for result in build_check_results(evaluation, notebook.cells).values()
    ]
    results += [
        _verify_written_answer(cell)
        for cell in notebook.cells
        if cell.role is CellRole.ANSWER and cell.nbgrader.get("grade")
    ]
    notes = describe_cell_errors(evaluation)
    if notebook.lesson in list_lessons():
        latest = load_manifest(notebook.lesson)["exercises"]
        if latest != manifest["exercises"] and "name" in load_manifest(notebook.lesson):
            listed = ", ".join(f"{name} ({points:g})" for name, points in latest.items())
            notes.append(f"Your bundle has another release, with these exercises: {listed}.")
    return VerificationReport(results, notes)


def _verify_written_answer(cell: Cell) -> VerificationResult:
    if cell.source.strip() in ("", "YOUR ANSWER HERE"):
        return VerificationResult(False, f"{cell.grade_id}: this written answer is empty")
    return VerificationResult(True, f"{cell.grade_id}: written")


def _describe_result(result: CheckResult, evaluation: NotebookEvaluation) -> str:
    if result.status != Status.NEEDS_REVIEW:
        return result.text
    lines = [
        f"{result.name}: cannot be scored automatically",
        result.failure_details,
        result.message,
    ]
    if result.message == SAVED_PASS_MESSAGE and (name := _find_deleted_name(result, evaluation)):
        lines.append(f"No cell defines `{name}`. If its cell has since been deleted, restore it.")
    return "\n".join(filter(None, lines))


def _find_deleted_name(result: CheckResult, evaluation: NotebookEvaluation) -> str:
    """Return a name that the answer had when its saved check passed and now lacks, or ""."""
    answer_cells = evaluation.find_answer_cells(result.name)
    check_cells = [cell for cell in evaluation.cells if result.name in cell.checked_names]
    answer_count, check_count = (
        max((cell.execution_count or 0 for cell in cells), default=0)
        for cells in (answer_cells, check_cells)
    )
    if answer_count > check_count:
        return ""  # the saved pass is that of an earlier version
    defined_names = {
        name
        for cell in evaluation.cells
        for names in (
            scan_defined_names(cell.source),
            *(statement.bound_names for statement in parse_statements(cell.source)),
        )
        for name in names
    }
    words = {word for cell in answer_cells for word in re.findall(r"\w+", cell.source)}
    for name in _UNDEFINED_NAME.findall(result.failure_details):
        is_misspelled = difflib.get_close_matches(name, words - {name}, cutoff=0.85)
        if name not in defined_names and not is_misspelled:
            return str(name)
    return ""


def _read_notebook(path: Path) -> Notebook:
    try:
        return read_notebook(path.read_bytes())
    except OSError as error:
        raise VerificationError(f"Cannot read {path}: {error.strerror}.") from None
    except InvalidNotebookError as error:
        raise VerificationError(f"{path} is not a notebook that can be read: it {error}.") from None


def _load_assignment(notebook: Notebook) -> tuple[dict[str, Any], list[TestSuite]]:
    """Return the manifest and suites in the setup cell of `notebook`, or else its lesson's."""
    if data := notebook.embedded_data:
        try:
            manifest, texts, *_ = decode_assignment(data)
        except ValueError as error:
            raise VerificationError(str(error)) from None
        return manifest, [serialization.loads(text, TestSuite) for text in texts.values()]
    # Only a lesson's checks are in the package too.
    if not notebook.lesson or notebook.lesson in list_lessons():
        manifest = load_manifest(_identify_lesson(notebook))
        if manifest["exercises"].keys() <= set(list_packaged_exercises()):
            return manifest, [load_packaged_suite(name) for name in manifest["exercises"]]
    raise VerificationError(
        "This notebook has lost its setup cell. Copy it again from the blank notebook."
    )


def _identify_lesson(notebook: Notebook) -> str:
    """Return the lesson whose exercises best match `notebook`.

    Cell ids and `check` calls take precedence over definitions, because students paste in
    functions from earlier lessons.
    """
    checked_names = {name for cell in notebook.cells for name in CHECK_CALL.findall(cell.source)}
    match_counts = {
        lesson: [
            len(names & load_manifest(lesson)["exercises"].keys())
            for names in (notebook.grade_ids, checked_names, notebook.defined_names)
        ]
        for lesson in list_lessons()
    }
    if not any(map(any, match_counts.values())):
        raise VerificationError("This notebook holds none of the course's exercises.")
    return max(match_counts, key=lambda lesson: match_counts[lesson])


def _list_nearby_files(notebook_path: Path) -> dict[str, Path]:
    """Return the files in and below the notebook's directory, breadth first, up to the limits."""
    root, total_size = notebook_path.parent, 0
    files: dict[str, Path] = {}
    directories = [root]
    for directory in directories:  # this list grows during the loop
        # Modules come first, so that data files cannot use up the limits before them.
        for path in sorted(directory.glob("[!.]*"), key=lambda path: path.suffix != ".py"):
            if _is_searchable_directory(path) and len(directories) < MAX_SUBMISSION_FILES:
                directories.append(path)
            elif os.access(path, os.R_OK) and path.is_file() and len(files) < MAX_SUBMISSION_FILES:
                size = path.stat().st_size
                if total_size + size <= MAX_SUBMISSION_BYTES:
                    files[path.relative_to(root).as_posix()] = path
                    total_size += size
    return files


def _is_searchable_directory(path: Path) -> bool:
    """Return whether `path` is a directory other than a link, a cache or a virtual environment."""
    return (
        os.access(path, os.X_OK)
        and path.is_dir()
        and not path.is_symlink()
        and path.name != "__pycache__"
        and not os.access(path / "pyvenv.cfg", os.F_OK)
    )
