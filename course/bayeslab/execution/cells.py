"""Classify a notebook's code cells by comparing them with the released notebook's."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from bayeslab.notebook import Cell, CellRole, CellType

CHECK_CALL = re.compile(r"""\bcheck\(\s*(?:name\s*=\s*)?["']?(\w+)""")


class ExecutionRole(Enum):
    """How the evaluation treats a code cell."""

    STUDENT = auto()  # added or edited by the student
    SETUP = auto()  # released, and always executed
    LESSON = auto()  # released, and executed only if an answer may depend on it
    TEST = auto()


class ReleasedCell(NamedTuple):
    """A code cell of the released notebook."""

    source: str
    grade_id: str
    role: str  # a value of CellRole


@dataclass(frozen=True, eq=False)
class CodeCell:
    """A cell to execute. Two cells are equal only if they are the same object."""

    source: str
    role: ExecutionRole
    label: str  # how messages refer to the cell, such as "cell 12"
    number: int = 0  # its position in the student's notebook; 0 if it is the instructor's copy
    grade_id: str = ""
    execution_count: int | None = None
    has_hidden_tests: bool = False

    @cached_property
    def checked_names(self) -> list[str]:
        """The names, quoted or not, that the cell passes to `check`. Some may be no exercise."""
        return CHECK_CALL.findall(self.source)


def classify_cells(cells: Sequence[Cell], template: Sequence[ReleasedCell]) -> list[CodeCell]:
    """Return the cells to execute: the set-up, any missing lesson cells, and then the notebook.

    `cells` is the student's notebook, and `template` holds the released notebook's code cells.
    Unedited stubs are part of the set-up, so that they never replace an answer.
    """
    introduction = takewhile(lambda cell: cell.role != CellRole.ANSWER, template)
    setup = [cell for cell in introduction if cell.role == CellRole.LOCKED]
    released_by_source = {cell.source.strip(): cell for cell in template}
    code_cells = [cell for cell in cells if cell.kind == CellType.CODE]
    sources = {cell.source.strip() for cell in code_cells}
    edited_ids = {
        cell.grade_id for cell in code_cells if cell.source.strip() not in released_by_source
    }
    stubs = [
        cell
        for cell in template
        if cell.role == CellRole.ANSWER and cell.grade_id not in edited_ids
    ]
    unanswered_ids = {cell.grade_id for cell in stubs}
    missing = [
        cell
        for cell in template
        if cell.role in (CellRole.LESSON, CellRole.LOCKED) and cell not in setup
        if cell.source.strip() not in sources
    ]
    classified = [
        CodeCell(cell.source, role, f"cell {cell.grade_id or 'of the lesson'}", 0, cell.grade_id)
        for role, group in ((ExecutionRole.SETUP, setup + stubs), (ExecutionRole.LESSON, missing))
        for cell in group
    ]
    for number, cell in enumerate(cells, 1):
        source = cell.source.strip()
        # An answer cell whose type was changed by accident still holds the answer.
        is_code = cell.kind == CellType.CODE or cell.grade_id in unanswered_ids
        role = _choose_role(released_by_source.get(source), setup)
        if source and is_code and role is not None:
            label = f"cell {number}"
            classified.append(
                CodeCell(cell.source, role, label, number, cell.grade_id, cell.execution_count)
            )
    return classified


def _choose_role(
    released: ReleasedCell | None, setup: Sequence[ReleasedCell]
) -> ExecutionRole | None:
    """Return the role of a cell whose source is that of `released`, or None to skip the cell."""
    if released is None:
        return ExecutionRole.STUDENT
    if released.role == CellRole.ANSWER:
        return None  # an unedited stub
    if released in setup:
        return ExecutionRole.SETUP  # executed again, since a cell above it may reset the namespace
    return ExecutionRole.TEST if released.role == CellRole.TEST else ExecutionRole.LESSON
