"""Match each cell of a student's notebook to the instructor's, and describe the repairs."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from bayesgrader.notebook.template import NotebookTemplate, TemplateCell
from bayeslab.notebook import Cell, Notebook, scan_defined_names

_MIN_WORD_OVERLAP = 0.5  # for a cell to match by its position


@dataclass(frozen=True, eq=False)
class AlignedCell:
    """A cell to execute or display. `template_cell` is None if the student added it."""

    number: int  # its position in the student's notebook, from 1; 0 for one of the instructor's
    kind: str
    source: str
    template_cell: TemplateCell | None = None
    images: tuple[tuple[str, str], ...] = ()

    @property
    def label(self) -> str:
        """The cell's name in error messages."""
        grade_id = self.template_cell.grade_id if self.template_cell else ""
        return f"cell {self.number or grade_id or 'of the lesson'}"


def create_instructor_cell(template_cell: TemplateCell) -> AlignedCell:
    """Return the instructor's version of `template_cell`, with any hidden tests."""
    return AlignedCell(0, template_cell.kind, template_cell.full_source, template_cell)


class CellAlignment:
    """The correspondence between the cells of a student's `notebook` and those of `template`.

    `cells` are the student's cells in order, and `repairs` are messages about the differences.
    """

    def __init__(self, notebook: Notebook, template: NotebookTemplate) -> None:
        notebook = template.update_released_cells(notebook)
        self.notebook, self.template = notebook, template
        self._submitted_cells = dict(enumerate(notebook.cells, 1))
        # The matches in both directions. One submitted cell can answer several template cells.
        self._numbers: dict[TemplateCell, list[int]] = defaultdict(list)
        self._template_cells: dict[int, TemplateCell] = {}
        self._match_cells()
        self.cells = [self._align_cell(n, cell) for n, cell in self._submitted_cells.items()]
        self.repairs = [*notebook.repairs, *self._describe_repairs()]
        if notebook.kernel and template.kernel and notebook.kernel != template.kernel:
            self.repairs.append(f"The course's Python was used, not the kernel {notebook.kernel}.")

    def get_matching_cells(self, template_cell: TemplateCell) -> list[AlignedCell]:
        """Return the student's cells that match `template_cell`, in notebook order."""
        return [self.cells[number - 1] for number in sorted(self._numbers[template_cell])]

    def get_answer_cells(self, template_cell: TemplateCell) -> list[AlignedCell]:
        """Return the cells that match `template_cell`, except empty and unedited ones."""
        cells = self.get_matching_cells(template_cell)
        return [c for c in cells if c.source.split() not in (template_cell.source.split(), [])]

    def is_answer_cell(self, number: int) -> bool:
        """Whether the student's cell `number` matches one of the template's answer cells."""
        return number in self._template_cells and self._template_cells[number].role == "answer"

    @cached_property
    def answer_count(self) -> int:
        """The number of the template's answer cells that the student has answered."""
        return sum(bool(self.get_answer_cells(answer)) for answer in self.template.answer_cells)

    def join_answer_text(self, answers: Iterable[TemplateCell]) -> str:
        """Return the source of the student's cells for `answers`, each cell once."""
        cells = dict.fromkeys(cell for answer in answers for cell in self.get_answer_cells(answer))
        return "\n\n".join(cell.source.strip("\n") for cell in cells)

    @cached_property
    def aligned_cells(self) -> list[tuple[TemplateCell | None, list[AlignedCell]]]:
        """Each template cell with the cells that fill it. An added cell is listed under None."""
        added_cells = self._group_added_cells()
        groups: list[tuple[TemplateCell | None, list[AlignedCell]]] = []
        for template_cell in (*self.template.cells, None):
            groups += [(None, [cell]) for cell in added_cells[template_cell]]
            if template_cell:
                groups.append((template_cell, self._select_cells(template_cell)))
        return groups

    def _group_added_cells(self) -> dict[TemplateCell | None, list[AlignedCell]]:
        """Return the added cells by the template cell that they precede, or None at the end."""
        groups: dict[TemplateCell | None, list[AlignedCell]] = defaultdict(list)
        pending: list[AlignedCell] = []
        previous: TemplateCell | None = None
        for cell in self.cells:
            if current := cell.template_cell:
                if pending:
                    successor = current if current.role == "answer" else self._find_next(previous)
                    groups[successor] += pending
                pending, previous = [], current
            elif cell.source.strip():
                pending.append(cell)
        groups[self._find_next(previous)] += pending
        return groups

    def _find_next(self, previous: TemplateCell | None) -> TemplateCell | None:
        """Return the first template cell after `previous` that is matched or is a test.

        Restored cells are skipped, so that an added cell runs after them and overrides them.
        """
        cells = self.template.cells
        later_cells = cells[cells.index(previous) + 1 :] if previous else cells
        return next((c for c in later_cells if self._numbers[c] or c.role == "test"), None)

    def _select_cells(self, template_cell: TemplateCell) -> list[AlignedCell]:
        """Return the student's version of an answer or unlocked cell, or else the instructor's."""
        cells = self.get_matching_cells(template_cell) if template_cell.role == "lesson" else []
        if template_cell.role == "answer":
            cells = self.get_answer_cells(template_cell)
        return cells or [create_instructor_cell(template_cell)]

    def _align_cell(self, number: int, cell: Cell) -> AlignedCell:
        kind = self._template_cells[number].kind if self.is_answer_cell(number) else cell.kind
        return AlignedCell(number, kind, cell.source, self._template_cells.get(number), cell.images)

    def _match_cells(self) -> None:
        """Match by grade_id, cell id, source, defined name and position, in that order."""
        by_grade_id = {cell.grade_id: cell for cell in self.template.cells if cell.grade_id}
        for number, cell in self._submitted_cells.items():
            if cell.grade_id in by_grade_id:
                self._add_match(number, by_grade_id[cell.grade_id])
        self._match_by_key(lambda cell: (cell.id, cell.kind) if cell.id else None)
        counts = Counter(cell.source.strip() for cell in self.template.cells)
        self._match_by_key(lambda c: c.source.strip() if counts[c.source.strip()] == 1 else None)
        self._match_by_defined_name()
        self._match_by_position()

    def _add_match(self, number: int, template_cell: TemplateCell) -> None:
        if not self.is_answer_cell(number):
            self._template_cells[number] = template_cell
        if number not in self._numbers[template_cell]:
            self._numbers[template_cell].append(number)

    def _match_by_key(self, key: Callable[[Cell | TemplateCell], object]) -> None:
        """Match the unmatched cells for which `key` is equal and is not None."""
        unmatched = {key(cell): cell for cell in self.template.cells if not self._numbers[cell]}
        unmatched.pop(None, None)
        for number, cell in self._submitted_cells.items():
            if number not in self._template_cells and key(cell) in unmatched:
                self._add_match(number, unmatched.pop(key(cell)))

    def _match_by_defined_name(self) -> None:
        """Match each answer that its cell does not define to the student's cells that do."""
        for answer in self.template.answer_cells:
            edited_numbers = self._list_edited_numbers(answer)
            if answer.names and not any(self._has_definition(n, answer) for n in edited_numbers):
                for number in self._submitted_cells:
                    if self._is_student_code(number) and self._has_definition(number, answer):
                        self._add_match(number, answer)

    def _match_by_position(self) -> None:
        """Match each unmatched template cell to the cell below its predecessor's match."""
        last_number = 0
        for cell in self.template.cells:
            number = last_number + 1
            if not self._numbers[cell] and self._is_unmatched(number, cell.kind):
                overlap = _compute_word_overlap(self._submitted_cells[number].source, cell.source)
                if overlap >= _MIN_WORD_OVERLAP or (cell.role == "answer" and not cell.names):
                    self._add_match(number, cell)
            last_number = max(self._numbers[cell], default=last_number)
        for answer in self.template.answer_cells:
            # A written answer often continues in cells that were added below it.
            number = max(self._numbers[answer], default=-1) + 1
            while answer.kind == "markdown" and self._is_unmatched(number, "markdown", "raw"):
                self._add_match(number, answer)
                number += 1

    def _is_unmatched(self, number: int, *kinds: str) -> bool:
        """Whether cell `number` exists, is of one of `kinds`, and has no match yet."""
        cell = self._submitted_cells.get(number)
        return cell is not None and cell.kind in kinds and number not in self._template_cells

    def _list_edited_numbers(self, template_cell: TemplateCell) -> list[int]:
        return [
            number
            for number in self._numbers[template_cell]
            if self._submitted_cells[number].source.split() != template_cell.source.split()
        ]

    def _is_student_code(self, number: int) -> bool:
        template_cell = self._template_cells.get(number)
        return self._submitted_cells[number].kind == "code" and (
            not template_cell or number in self._list_edited_numbers(template_cell)
        )

    def _has_definition(self, number: int, answer: TemplateCell) -> bool:
        return not answer.names.isdisjoint(scan_defined_names(self._submitted_cells[number].source))

    def _describe_repairs(self) -> Iterator[str]:
        grade_ids: dict[str, list[str]] = defaultdict(list)
        for cell in self.template.cells:
            if cell.grade_id and (message := self._describe_cell_repair(cell)):
                grade_ids[message].append(cell.grade_id)
        for test in self.template.graded_cells:
            test_number = max(self._numbers[test], default=len(self.cells))
            for answer in self.template.find_answer_cells(test):
                if max(self._numbers[answer], default=0) > test_number:
                    grade_ids["Answers were found below their tests"].append(answer.grade_id)
        for message, names in grade_ids.items():
            yield f"{message}: {', '.join(dict.fromkeys(names))}."

    def _describe_cell_repair(self, template_cell: TemplateCell) -> str:
        cells = [self._submitted_cells[number] for number in self._numbers[template_cell]]
        if template_cell.role != "answer":
            if not cells:
                return "Missing cells were restored"
            if self._list_edited_numbers(template_cell) and template_cell.source:
                return "Edited tests and locked cells were restored"
            return "Duplicated cells were counted once" if len(cells) > 1 else ""
        if not cells:
            return "Answer cells are missing"
        grade_id_count = sum(cell.grade_id == template_cell.grade_id for cell in cells)
        if grade_id_count > 1:
            return "Answer cells were duplicated, and the best definition stands"
        if grade_id_count < len(cells):
            return "Answers were found in cells that were not marked as theirs"
        return "Answer cells had changed type" if cells[0].kind != template_cell.kind else ""


def _compute_word_overlap(first: str, second: str) -> float:
    """Return the fraction of the shorter text's distinct words that the other text has too."""
    first_words, second_words = set(first.split()), set(second.split())
    return len(first_words & second_words) / max(1, min(len(first_words), len(second_words)))
