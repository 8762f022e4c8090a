"""Find what has changed in source/ since an assignment was released."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from bayesgrader.notebook.template import NotebookTemplate
from bayeslab.notebook import Cell

# nbgrader rewrites a cell from the first of these markers on, and delimiters can be configured.
_REWRITTEN_REGION = re.compile(r"^.*(BEGIN|AUTOTEST)(?s:.*)", re.MULTILINE)


def describe_source_changes(
    templates: Sequence[NotebookTemplate], source_directory: Path
) -> list[str]:
    """Return warnings on how `source_directory` differs from one assignment's `templates`."""
    assignment_id = templates[0].assignment_id
    released_names = {template.name for template in templates}
    paths = sorted(source_directory.glob("*.ipynb"))
    ignored = [f"{path.name} is new" for path in paths if path.stem not in released_names]
    ignored += [change for template in templates for change in _list_ignored_changes(template)]
    edited_tests = [
        cell.grade_id
        for template in templates
        for cell in template.cells
        if cell.role in ("test", "locked")
        if cell.full_source != template.generated_sources.get(cell.grade_id, cell.full_source)
    ]
    prefix = f"{assignment_id}: source/ has changed since release"
    warnings = []
    if ignored:
        warnings.append(
            f"{prefix}, and grading ignores these changes: {'; '.join(ignored[:10])}. "
            "Release the assignment again, or undo them."
        )
    if edited_tests:
        warnings.append(f"{prefix}, and grading uses the edited {', '.join(edited_tests)}.")
    return warnings


def _list_ignored_changes(template: NotebookTemplate) -> Iterator[str]:
    if not template.solution_notebook:
        yield f"{template.file_name} is missing"
        return
    released_cells = {cell.grade_id: cell for cell in template.cells if cell.grade_id}
    cells = {cell.grade_id: cell for cell in template.solution_notebook.cells if cell.grade_id}
    yield from (f"cell {name} is new" for name in cells if name not in released_cells)
    yield from (f"cell {name} was removed" for name in released_cells if name not in cells)
    for name, template_cell in released_cells.items():
        if name in cells and (points := _get_points(cells[name])) != (template_cell.points or 0):
            yield f"cell {name} has {points:g} points instead of {template_cell.points or 0:g}"
    for number, cell in enumerate(template.solution_notebook.cells, 1):
        if template.released_notebook and not cell.grade_id:
            start = _REWRITTEN_REGION.sub("", cell.source).strip()
            if not any(start in released.source for released in template.released_notebook.cells):
                yield f"cell {number} of {template.file_name} is new or edited"


def _get_points(cell: Cell) -> float:
    is_graded = cell.nbgrader.get("grade") or cell.nbgrader.get("task")
    return float(cell.nbgrader.get("points") or 0) if is_graded else 0
