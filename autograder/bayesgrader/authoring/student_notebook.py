"""Derive the students' notebook and its manifest from an nbgrader source notebook."""

import copy
import json
from typing import Any

from nbformat import NotebookNode
from nbgrader import preprocessors
from nbgrader.nbgraderformat import ValidationError

from bayesgrader.errors import UserError
from bayesgrader.notebook.check_cells import parse_check_cell
from bayesgrader.notebook.headings import list_headings
from bayeslab.execution.cells import ReleasedCell
from bayeslab.notebook import CellRole, CellType, read_notebook

# The steps of `nbgrader generate_assignment`, before and after it saves cells to the gradebook.
_STEPS_BEFORE_SAVING = (
    preprocessors.LockCells,
    preprocessors.ClearSolutions,
    preprocessors.ClearOutput,
    preprocessors.CheckCellMetadata,
    preprocessors.ComputeChecksums,
)
_STEPS_AFTER_SAVING = (
    preprocessors.ClearHiddenTests,
    preprocessors.ClearMarkScheme,
    preprocessors.ComputeChecksums,
)


def build_gradebook_notebook(source: NotebookNode) -> NotebookNode:
    """Return `source` as the gradebook stores it: with no solutions, but with its hidden tests."""
    return _apply_steps(source, _STEPS_BEFORE_SAVING)


def build_student_notebook(source: NotebookNode) -> NotebookNode:
    """Return `source` as `nbgrader generate_assignment` would release it."""
    return _apply_steps(source, _STEPS_BEFORE_SAVING + _STEPS_AFTER_SAVING)


def list_checked_exercises(source: NotebookNode) -> dict[str, float]:
    """Return the points of each exercise that a test cell of `source` checks, by name."""
    points: dict[str, float] = {}
    for cell in read_notebook(json.dumps(source).encode()).cells:
        if cell.role is CellRole.TEST and cell.kind is CellType.CODE:
            names = set(parse_check_cell(cell.source).exercise_names)
            if (
                len(names) > 1
                or names & points.keys()
                or (names and not cell.nbgrader.get("points"))
            ):
                raise UserError(
                    f"The test cell {cell.grade_id} must check one exercise that no other cell "
                    "checks, for more than 0 points."
                )
            points |= dict.fromkeys(names, cell.nbgrader.get("points", 0))
    return points


def list_notebook_headings(notebook: NotebookNode) -> list[str]:
    """Return the text of each heading in `notebook`."""
    return list_headings(cell.source for cell in notebook.cells if cell.cell_type == "markdown")


def build_manifest(
    source: NotebookNode, student: NotebookNode, activities: dict[str, dict[str, Any]]
) -> dict[str, Any]:
    """Return what the student package needs to know about `student`, the release of `source`."""
    cells = read_notebook(json.dumps(student).encode()).cells
    return {
        "exercises": list_checked_exercises(source),
        **activities,
        # `bayeslab verify` compares a notebook with these, to find what the student wrote.
        "code_cells": [
            ReleasedCell(cell.source, cell.grade_id, cell.role)
            for cell in cells
            if cell.kind is CellType.CODE
        ],
    }


def _apply_steps(source: NotebookNode, steps: tuple[Any, ...]) -> NotebookNode:
    notebook = copy.deepcopy(source)
    try:
        for step in steps:
            notebook, _ = step().preprocess(notebook, {"nbgrader": {}})
    except (RuntimeError, ValueError, ValidationError) as error:
        raise UserError(f"nbgrader cannot release the notebook: {error}") from None
    return notebook
