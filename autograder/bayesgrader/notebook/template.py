"""The instructor's version of a notebook: its cells, its tests and their points."""

import heapq
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from bayesgrader.errors import UserError
from bayeslab.execution.cells import ReleasedCell
from bayeslab.execution.statements import parse_statements
from bayeslab.notebook import (
    Cell,
    CellType,
    InvalidNotebookError,
    Notebook,
    read_notebook,
    scan_defined_names,
)

# A notebook with no answer or test of a template must have more than this fraction of its cells.
_MIN_SHARED_FRACTION = 0.3
# Documents, photographs and archives, whose content the grader does not read.
_OPAQUE_SUFFIXES = (
    *(".pdf", ".htm", ".html", ".doc", ".docx", ".odt", ".rtf", ".pages", ".ppt", ".pptx", ".tex"),
    *(".png", ".jpg", ".jpeg", ".heic", ".heif", ".webp", ".avif", ".gif", ".bmp", ".tif", ".tiff"),
    *(".zip", ".7z", ".rar", ".tar", ".gz", ".tgz", ".xz", ".bz2"),
)
_SOURCE_SUFFIXES = (".py", ".txt", ".md")


@dataclass(frozen=True, eq=False)
class TemplateCell:
    """One cell of the instructor's notebook."""

    kind: str
    source: str  # as released to students
    full_source: str  # with any hidden tests
    id: str
    grade_id: str
    role: str  # a bayeslab.notebook.CellRole
    points: float | None  # on a test, a task, or a manually scored answer
    names: frozenset[str]  # the names that identify an answer cell by their definition
    nbgrader: dict[str, Any]
    tags: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class NotebookTemplate:
    """One notebook of an assignment, against which submissions are aligned and scored."""

    assignment_id: str
    name: str  # the notebook's file name, without .ipynb
    cells: tuple[TemplateCell, ...]
    kernel: str = ""
    language: str = ""
    solution_notebook: Notebook | None = field(default=None, repr=False)
    released_notebook: Notebook | None = field(default=None, repr=False)
    # By grade_id: the sources that `nbgrader generate_assignment` stored in the gradebook.
    generated_sources: Mapping[str, str] = field(default_factory=dict, repr=False)
    # The stripped sources of the cells that only earlier releases had.
    earlier_sources: frozenset[str] = field(default=frozenset(), repr=False)

    @property
    def file_name(self) -> str:
        """The name under which the notebook is released."""
        return f"{self.name}.ipynb"

    @cached_property
    def graded_cells(self) -> tuple[TemplateCell, ...]:
        """The cells that carry points."""
        return tuple(cell for cell in self.cells if cell.points is not None)

    @cached_property
    def answer_cells(self) -> tuple[TemplateCell, ...]:
        """The cells that students fill in."""
        return tuple(cell for cell in self.cells if cell.role == "answer")

    @cached_property
    def answer_names(self) -> set[str]:
        """The `names` of all answer cells."""
        return {name for cell in self.answer_cells for name in cell.names}

    @cached_property
    def uses_student_package(self) -> bool:
        """Whether a call of `check` in this notebook is the `check` of bayeslab."""
        sources = (cell.full_source for cell in self.cells if cell.kind == "code")
        return any("bayeslab" in source or "bayesgrader.hidden" in source for source in sources)

    @cached_property
    def automatic_tests(self) -> tuple[TemplateCell, ...]:
        """The test cells that are scored by execution."""
        return tuple(
            cell for cell in self.graded_cells if cell.role == "test" and cell.kind == "code"
        )

    @cached_property
    def code_cells(self) -> tuple[ReleasedCell, ...]:
        """The code cells as released, in the form that `classify_cells` takes."""
        code = (cell for cell in self.cells if cell.kind == "code")
        return tuple(ReleasedCell(cell.source, cell.grade_id, cell.role) for cell in code)

    def is_original_of(self, notebook: Notebook) -> bool:
        """Whether `notebook` has this template's name or title, and half of its answers.

        Assignments can share exercises, so the answers alone do not tell which one it is.
        """
        title = self.cells[0].source.strip() if self.cells[0].kind == "markdown" else None
        if notebook.lesson != self.assignment_id and title not in notebook.sources:
            return False
        found_count = sum(
            cell.grade_id in notebook.grade_ids or bool(cell.names & notebook.defined_names)
            for cell in self.answer_cells
        )
        return 2 * found_count >= max(1, len(self.answer_cells))

    def update_released_cells(self, notebook: Notebook) -> Notebook:
        """Return `notebook` with the unedited cells of earlier releases brought up to date.

        Otherwise the instructor's old text would count as the student's. Old code stays, since an
        answer may use it.
        """
        sources = {cell.grade_id: cell.source for cell in self.cells if cell.grade_id}

        def update_cell(cell: Cell) -> Cell:
            if cell.source.strip() not in self.earlier_sources:
                return cell
            if cell.grade_id in sources:
                return replace(cell, source=sources[cell.grade_id])
            is_kept = cell.kind == "code" and cell.role != "test"
            return cell if is_kept else Cell(CellType.CODE, "")

        if not self.earlier_sources:
            return notebook
        return replace(notebook, cells=tuple(map(update_cell, notebook.cells)))

    def can_be_answered_in(self, file_name: str, content: bytes) -> bool:
        """Whether the file `file_name`, which is not a notebook, may hold answers to this one."""
        if file_name.lower().endswith(_SOURCE_SUFFIXES):
            return bool(self.answer_names & scan_defined_names(content.decode(errors="replace")))
        return file_name.lower().endswith(_OPAQUE_SUFFIXES)

    def find_answer_cells(self, graded_cell: TemplateCell) -> tuple[TemplateCell, ...]:
        """Return the answer cells that `graded_cell` scores.

        For a test `test_NAME` that is the cell NAME, or else the code answers just above the test.
        """
        if graded_cell.role != "test":
            return (graded_cell,)
        if named := [
            cell for cell in self.answer_cells if graded_cell.grade_id == f"test_{cell.grade_id}"
        ]:
            return (named[0],)
        answers: list[TemplateCell] = []
        for cell in reversed(self.cells[: self.cells.index(graded_cell)]):
            if cell.role == "answer" and cell.kind == "code":
                answers.insert(0, cell)
            elif cell.role == "test" and answers:
                break
        return tuple(answers)

    def get_exercise_name(self, graded_cell: TemplateCell) -> str:
        """Return the name of `graded_cell` in results: NAME for the test of an answer NAME."""
        name = graded_cell.grade_id.removeprefix("test_")
        has_answer = any(
            cell.grade_id == name and cell.points is None for cell in self.answer_cells
        )
        return name if has_answer else graded_cell.grade_id


@dataclass(frozen=True)
class GeneratedCell:
    """What `nbgrader generate_assignment` put in the gradebook for one cell."""

    source: str
    points: float | None


def read_course_notebook(path: Path) -> Notebook:
    """Read the instructor's notebook at `path`. Raises UserError if it is invalid."""
    try:
        return read_notebook(path.read_bytes())
    except InvalidNotebookError as error:
        raise UserError(f"The course's notebook {path} {error}.") from None


def find_template(
    notebook: Notebook, templates: Iterable[NotebookTemplate]
) -> NotebookTemplate | None:
    """Return the one of `templates` most similar to `notebook`, or None for a tie or no match."""
    scores = {t: (t.is_original_of(notebook), compute_similarity(notebook, t)) for t in templates}
    best_score, second_score = heapq.nlargest(2, [*scores.values(), (False, 0), (False, 0)])
    return max(scores, key=lambda t: scores[t]) if best_score > second_score else None


def compute_similarity(notebook: Notebook, template: NotebookTemplate) -> float:
    """Return how closely `notebook` matches `template`, or 0 if they are unrelated.

    Defined answers have the highest weight, because they earn the points.
    """
    cells = (*template.answer_cells, *template.graded_cells)
    grade_id_count = sum(cell.grade_id in notebook.grade_ids for cell in cells)
    definition_count = sum(bool(c.names & notebook.defined_names) for c in template.answer_cells)
    shared_count = sum(cell.source.strip() in notebook.sources for cell in template.cells)
    shared_fraction = shared_count / len(template.cells)
    if not (grade_id_count or definition_count or shared_fraction > _MIN_SHARED_FRACTION):
        return 0
    metadata_score = 0.5 if notebook.lesson == template.assignment_id else 0
    return grade_id_count + 2 * definition_count + shared_fraction + metadata_score


def build_template(
    assignment_id: str,
    name: str,
    released: Notebook | None,
    solution: Notebook | None,
    generated_cells: Mapping[str, GeneratedCell],
) -> NotebookTemplate:
    """Return the template of the notebook `name` of `assignment_id`.

    `released` and `solution` are its versions in release/ and source/, and at least one is
    required. `generated_cells` are the gradebook's cells by grade_id; if there are any, they decide
    which nbgrader cells exist and their points.
    """
    base = released or solution
    assert base
    solution_cells = {c.grade_id: c for c in solution.cells if c.grade_id} if solution else {}
    cells = [
        _build_cell(
            cell,
            solution_cells.get(cell.grade_id),
            generated_cells.get(cell.grade_id),
            is_released=released is not None,
        )
        for cell in base.cells
        if not (generated_cells and cell.grade_id and cell.grade_id not in generated_cells)
    ]
    return NotebookTemplate(
        assignment_id,
        name,
        _keep_identifying_names(cells),
        base.kernel,
        base.language,
        solution,
        released,
        {grade_id: cell.source for grade_id, cell in generated_cells.items()},
    )


def _build_cell(
    cell: Cell, solution: Cell | None, generated: GeneratedCell | None, is_released: bool
) -> TemplateCell:
    role, flags = cell.role, cell.nbgrader if cell.grade_id else {}
    full_source = generated.source if generated else cell.source
    if role in ("test", "locked") and solution and "AUTOTEST" not in solution.source:
        full_source = solution.source
    source = cell.source
    if not is_released:
        # Without the released notebook, any line of a test may be hidden.
        source = "" if role in ("test", "task") else full_source
    points = float(flags.get("points", 0)) if flags.get("grade") or role == "task" else None
    names: frozenset[str] = frozenset()
    if role == "answer" and cell.kind == "code":
        names = _find_answer_names([source, solution.source if solution else ""])
    return TemplateCell(
        kind=cell.kind,
        source=source,
        full_source=full_source,
        id=cell.id,
        grade_id=cell.grade_id,
        role=role,
        points=generated.points if generated else points,
        names=names,
        nbgrader=flags,
        tags=cell.tags,
    )


def _keep_identifying_names(cells: Sequence[TemplateCell]) -> tuple[TemplateCell, ...]:
    """Keep in each cell's `names` those that a test uses and no other answer defines."""
    test_source = "\n".join(cell.full_source for cell in cells if cell.role == "test")
    counts = Counter(name for cell in cells for name in cell.names)
    unique_names = {name for name in re.findall(r"\w+", test_source) if counts[name] == 1}
    return tuple(replace(cell, names=cell.names & unique_names) for cell in cells)


def _find_answer_names(sources: Sequence[str]) -> frozenset[str]:
    """Return the functions and classes of the first of `sources` with any, or else variables."""
    for is_definition in (True, False):
        for source in sources:
            statements = (s for s in parse_statements(source) if not s.is_import)
            names = [s.bound_names for s in statements if s.is_definition == is_definition]
            if any(names):
                return frozenset().union(*names)
    return frozenset()
