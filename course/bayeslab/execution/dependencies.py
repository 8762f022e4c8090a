"""Find the statements of a notebook that can affect a name's value.

The first run of a notebook does not depend on this analysis. It decides whether an answer that lost
points could score more in another run, and whether the answer needed a statement that failed.
"""

import builtins
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from bayeslab.execution.cells import CodeCell, ExecutionRole
from bayeslab.execution.statements import ANY_NAME, Statement, parse_statements


class CellStatement(NamedTuple):
    """A top-level statement, with its cell and its index in that cell."""

    cell: CodeCell
    statement_index: int
    statement: Statement


@dataclass(frozen=True)
class Dependencies:
    """The statements that can affect some names, each as (cell, statement index)."""

    named: frozenset[tuple[CodeCell, int]]  # the statements that write a required name
    dynamic: frozenset[tuple[CodeCell, int]]  # those that could write any name, such as `%run`
    is_order_independent: bool  # each required name has one possible value
    needs_lesson_cells: bool

    @cached_property
    def cells(self) -> set[CodeCell]:
        """The cells that contain any of the statements."""
        return {cell for cell, _ in self.named | self.dynamic}


class DependencyGraph:
    """An index of the statements in `cells`, by the names that they bind and read."""

    def __init__(self, cells: Sequence[CodeCell]) -> None:
        self._binders: dict[str, list[CellStatement]] = defaultdict(list)
        self._readers: dict[str, list[CellStatement]] = defaultdict(list)
        for cell in cells:
            for statement_index, statement in enumerate(parse_statements(cell.source)):
                entry = CellStatement(cell, statement_index, statement)
                names = statement.bound_names
                if cell.role is ExecutionRole.LESSON:
                    names |= statement.assigned_names
                else:
                    for name in statement.read_names:
                        self._readers[name].append(entry)
                for name in names:
                    self._binders[name].append(entry)

    def find_dependencies(self, names: Iterable[str]) -> Dependencies:
        """Return the statements that can affect `names`, directly or through other names."""
        required = set(names)
        named: list[CellStatement] = []
        is_order_independent = True
        dynamic = self._find_writers(ANY_NAME, set())
        required.update(*(entry.statement.read_names for entry in dynamic))
        pending = list(required)
        visited: set[str] = set()
        while pending:
            if (name := pending.pop()) == ANY_NAME:
                continue
            writers = self._find_writers(name, visited)
            versions = {entry.statement.text for entry in writers}
            # A built-in name has one value before any statement writes it.
            max_versions = 0 if hasattr(builtins, name) else 1
            is_order_independent &= len(versions) <= max_versions
            named += writers
            for entry in writers:
                pending += entry.statement.read_names - required
                required |= entry.statement.read_names
        needs_lesson_cells = ANY_NAME in required or any(
            entry.cell.role is ExecutionRole.LESSON for entry in (*named, *dynamic)
        )
        return Dependencies(
            frozenset((entry.cell, entry.statement_index) for entry in named),
            frozenset((entry.cell, entry.statement_index) for entry in dynamic),
            is_order_independent and not dynamic and not needs_lesson_cells,
            needs_lesson_cells,
        )

    def _find_writers(self, name: str, visited: set[str]) -> list[CellStatement]:
        """Return the statements that bind `name`, and those that may mutate its value.

        `visited` holds the functions whose callers have been returned already.
        """
        binders = self._binders.get(name, [])
        is_mutable = not all(
            statement.is_import or statement.is_function or statement.is_constant
            for _, _, statement in binders
        )
        mutators = [
            entry
            for entry in self._readers.get(name, ())
            if name in entry.statement.assigned_names
            or (is_mutable and name in entry.statement.exposed_names)
        ]
        # A function mutates the value whenever it is called.
        for entry in mutators:  # this list grows during the loop
            if entry.statement.is_definition:
                for function in entry.statement.bound_names - visited:
                    visited.add(function)
                    mutators += self._readers.get(function, ())
        return [*_remove_redundant_imports(binders), *mutators]


def _remove_redundant_imports(binders: list[CellStatement]) -> list[CellStatement]:
    """Drop a lesson's import that is also made in a cell that always runs."""
    imports = {
        entry.statement.text
        for entry in binders
        if entry.statement.is_import and entry.cell.role is not ExecutionRole.LESSON
    }
    return [
        entry
        for entry in binders
        if entry.cell.role is not ExecutionRole.LESSON or entry.statement.text not in imports
    ]
