"""Hash the parts of an answer that are outside its cell, to detect a stale manual score."""

import hashlib
from collections.abc import Mapping
from pathlib import PurePosixPath

from bayesgrader.grading.written_answers import find_possible_answers
from bayesgrader.notebook.alignment import CellAlignment
from bayesgrader.notebook.template import TemplateCell
from bayeslab.execution.cells import ExecutionRole, classify_cells
from bayeslab.execution.dependencies import DependencyGraph
from bayeslab.execution.statements import parse_statements


def compute_answer_digest(
    graded_cell: TemplateCell, alignment: CellAlignment, files: Mapping[str, bytes]
) -> str:
    """Hash the images, other cells and files that the answer to `graded_cell` may depend on.

    `files` are those submitted with the notebook of `alignment`. The digest is stored.
    """
    answers = alignment.template.find_answer_cells(graded_cell)
    cells = [cell for answer in answers for cell in alignment.get_answer_cells(answer)]
    texts = [image for cell in cells for _, image in cell.images]
    if graded_cell.role == "answer":
        texts += find_possible_answers(graded_cell, alignment)
        if graded_cell.kind == "code":
            texts += _list_dependency_sources([cell.source for cell in cells], alignment)
    digest = hashlib.sha256(ascii(texts).encode())
    text = "\n".join([*(cell.source for cell in cells), *texts])
    for name, content in sorted(files.items()):
        if PurePosixPath(name).name in text or (
            graded_cell.kind == "code" and name.endswith(".py")
        ):
            digest.update(content)
    return digest.hexdigest()[:16]


def _list_dependency_sources(sources: list[str], alignment: CellAlignment) -> list[str]:
    cells = classify_cells(alignment.notebook.cells, alignment.template.code_cells)
    statements = (statement for source in sources for statement in parse_statements(source))
    names = [name for statement in statements for name in statement.read_names]
    dependencies = DependencyGraph(cells).find_dependencies(names).cells
    return [
        cell.source for cell in cells if cell in dependencies and cell.role is ExecutionRole.STUDENT
    ]
