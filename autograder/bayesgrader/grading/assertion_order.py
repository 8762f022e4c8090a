"""The orders in which a notebook with assertion cells is executed.

Such a test can have side effects, so every order is run in a new process and includes it once.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from bayesgrader.notebook.alignment import AlignedCell, CellAlignment
from bayesgrader.notebook.check_cells import parse_check_cell
from bayesgrader.notebook.template import TemplateCell
from bayeslab.execution.cells import CodeCell, ExecutionRole
from bayeslab.execution.dependencies import Dependencies, DependencyGraph
from bayeslab.execution.statements import parse_statements

_SKIP_TAG = "skip-execution"
_MAX_EARLIER_VERSIONS = 3


class AssertionOrder:
    """The execution orders for `alignment`, with `test_sources` as the source of its tests.

    `cells` is the default order: the instructor's cells, with the student's answers and additions.
    """

    def __init__(self, alignment: CellAlignment, test_sources: Mapping[TemplateCell, str]) -> None:
        self._alignment, self._test_sources = alignment, test_sources
        self.cells: list[CodeCell] = []
        self.origins: dict[CodeCell, AlignedCell] = {}
        self.test_cells: dict[TemplateCell, CodeCell] = {}
        self._released_versions: dict[CodeCell, CodeCell] = {}
        for template_cell, aligned_cells in alignment.aligned_cells:
            if (
                template_cell
                and template_cell.role in ("test", "locked")
                and template_cell.kind == "code"
                and template_cell.source
            ):
                self._add_inserted_definitions(template_cell)
            for aligned_cell in aligned_cells:
                if aligned_cell.kind == "code" and self._is_executed(template_cell, aligned_cell):
                    self._add_cell(template_cell, aligned_cell)

    @property
    def has_hidden_tests(self) -> bool:
        """Whether any cell differs from its released version."""
        return bool(self._released_versions)

    def get_released_version(self, cell: CodeCell) -> CodeCell:
        """Return `cell` without its hidden tests."""
        return self._released_versions.get(cell, cell)

    def find_dependencies(self, test: TemplateCell) -> Dependencies:
        """Return the statements that define the names that `test` reads."""
        return self._graph.find_dependencies(_collect_read_names(self.test_cells[test]))

    def list_alternatives(self, test: TemplateCell) -> Iterator[list[CodeCell]]:
        """Yield other orders that the student may have used. Each one ends with `test`."""
        test_cell = self.test_cells[test]
        test_index = self.cells.index(test_cell)
        before, after = self.cells[:test_index], self.cells[test_index + 1 :]
        relevant = {cell for cell in self.find_dependencies(test).cells if _is_student_code(cell)}
        answers = self._alignment.template.find_answer_cells(test)
        answer_indices = (
            i for i, cell in enumerate(before) if self.origins[cell].template_cell in answers
        )
        start = next(answer_indices, test_index)

        defined_names = _collect_bound_names(before)
        later_helpers = [
            cell
            for cell in after
            if cell in relevant
            and (not self._is_answer(cell) or _binds_only_new_names(cell, defined_names))
        ]
        if later_helpers:
            yield [*before, *later_helpers, test_cell]
            yield [*before[:start], *later_helpers, *before[start:], test_cell]
        # A test can pass because an answer never ran, so only its later versions are omitted.
        first_versions = {
            self.origins[c].template_cell: c for c in reversed(before) if self._is_answer(c)
        }
        optional = [c for c in before[start:] if c in relevant and c not in first_versions.values()]
        tested_names = _collect_read_names(test_cell) & defined_names
        for count in range(len(optional))[-_MAX_EARLIER_VERSIONS:]:
            omitted = set(optional[count:])
            cells = [cell for cell in before if cell not in omitted]
            if tested_names <= _collect_bound_names(cells):
                yield [*cells, test_cell]

    @cached_property
    def _graph(self) -> DependencyGraph:
        return DependencyGraph([cell for cell in self.cells if cell.role is not ExecutionRole.TEST])

    def _is_answer(self, cell: CodeCell) -> bool:
        return self._alignment.is_answer_cell(cell.number)

    def _is_executed(self, template_cell: TemplateCell | None, aligned_cell: AlignedCell) -> bool:
        if template_cell is None:
            return True
        if template_cell.role == "test":
            return template_cell in self._test_sources
        if template_cell.role == "answer" and not aligned_cell.number:
            # An untouched stub must not replace a definition that the student made elsewhere.
            return template_cell.names.isdisjoint(
                _collect_bound_names([*filter(_is_student_code, self.cells)])
            )
        return _SKIP_TAG not in template_cell.tags

    def _add_inserted_definitions(self, template_cell: TemplateCell) -> None:
        """Keep the definitions that the student added to a cell that is about to be restored."""
        template_statements = {
            statement.text for statement in parse_statements(template_cell.source)
        }
        for aligned_cell in self._alignment.get_answer_cells(template_cell):
            texts = [
                statement.text
                for statement in parse_statements(aligned_cell.source)
                if statement.is_import or statement.is_definition or statement.is_constant
                if statement.text not in template_statements
            ]
            if texts:
                self._add_cell(
                    None, replace(aligned_cell, source="\n".join(texts), template_cell=None)
                )

    def _add_cell(self, template_cell: TemplateCell | None, aligned_cell: AlignedCell) -> None:
        source = released_source = aligned_cell.source
        if template_cell and template_cell.role == "test":
            role, source, released_source = (
                ExecutionRole.TEST,
                self._test_sources[template_cell],
                template_cell.source,
            )
            if self._alignment.template.uses_student_package:
                released_source = parse_check_cell(template_cell.source).assertion_source
        elif template_cell and (not aligned_cell.number or source == template_cell.source):
            role, released_source = ExecutionRole.SETUP, template_cell.source
        else:
            role = ExecutionRole.STUDENT
        is_hidden = source.split() != released_source.split()
        cell = CodeCell(
            source, role, aligned_cell.label, aligned_cell.number, has_hidden_tests=is_hidden
        )
        self.cells.append(cell)
        self.origins[cell] = aligned_cell
        if is_hidden:
            self._released_versions[cell] = CodeCell(released_source, role, aligned_cell.label)
        if template_cell and role is ExecutionRole.TEST:
            self.test_cells[template_cell] = cell


def _is_student_code(cell: CodeCell) -> bool:
    return cell.role is ExecutionRole.STUDENT


def _collect_bound_names(cells: Sequence[CodeCell]) -> set[str]:
    statements = (statement for cell in cells for statement in parse_statements(cell.source))
    return {name for statement in statements for name in statement.bound_names}


def _collect_read_names(cell: CodeCell) -> set[str]:
    return {name for statement in parse_statements(cell.source) for name in statement.read_names}


def _binds_only_new_names(cell: CodeCell, defined_names: set[str]) -> bool:
    """Whether a later answer rebinds none of `defined_names`, which earlier answers bound."""
    return all(
        statement.is_import
        or (statement.bound_names and defined_names.isdisjoint(statement.bound_names))
        for statement in parse_statements(cell.source)
    )
