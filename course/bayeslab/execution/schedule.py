"""The orders in which a notebook's cells are executed. Students do not always go top to bottom."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from bayeslab.execution.cells import CodeCell, ExecutionRole

# Each round of retries resolves one more link in a chain of cells that depend on later cells.
_MAX_RETRY_ROUNDS = 3


@dataclass(frozen=True)
class Run:
    """Cells to execute in one new namespace."""

    cells: tuple[CodeCell, ...]
    continue_on_error: bool
    end_index: int = -1  # where the notebook ends, if cells are repeated after that


def build_first_run(cells: Sequence[CodeCell]) -> Run:
    """Return a run of `cells` from top to bottom, without the lesson's cells.

    It continues after an error, since the failing line may use a variable that existed only in the
    student's kernel.
    """
    return Run(
        tuple(cell for cell in cells if cell.role is not ExecutionRole.LESSON),
        continue_on_error=True,
    )


def build_further_runs(
    cells: Sequence[CodeCell],
    failed_cells: Collection[CodeCell],
    answer_cells: Collection[CodeCell],
    *,
    include_lesson: bool,
) -> list[Run]:
    """Return other runs of `cells` that could reproduce the state of the student's kernel.

    They are, where they differ from the first run: the notebook followed by `failed_cells` and
    `answer_cells` again; the notebook with each cell stopping at its first error; the cells in
    their saved execution order; and `answer_cells` alone. The lesson's cells are executed only if
    `include_lesson` is true.
    """
    cells = [cell for cell in cells if include_lesson or cell.role is not ExecutionRole.LESSON]
    failed = [cell for cell in cells if cell in failed_cells]
    answers = [cell for cell in cells if cell in answer_cells]
    instructor_cells = [cell for cell in cells if cell.number == 0]

    retries = failed * min(len(failed), _MAX_RETRY_ROUNDS) + answers
    runs = [Run((*cells, *retries), continue_on_error=True, end_index=len(cells) - 1)]
    if failed:
        runs.append(Run(tuple(cells), continue_on_error=False))
    executed = sorted(
        (cell for cell in cells if cell.execution_count is not None),
        key=lambda cell: cell.execution_count or 0,
    )
    is_reordered = executed != sorted(executed, key=lambda cell: cell.number)
    if executed and (is_reordered or _list_student_cells(executed) != _list_student_cells(cells)):
        runs.append(Run((*instructor_cells, *executed), continue_on_error=False))
    if not include_lesson and answers != _list_student_cells(cells):
        runs.append(Run((*instructor_cells, *answers), continue_on_error=True))
    return runs


def build_isolated_run(cells: Sequence[CodeCell], required: Collection[CodeCell]) -> Run:
    """Return a run of the set-up and the `required` members of `cells`.

    Any other cell may have consumed or modified a value that the answer uses.
    """
    return build_first_run([cell for cell in cells if cell.number == 0 or cell in required])


def _list_student_cells(cells: Sequence[CodeCell]) -> list[CodeCell]:
    return [cell for cell in cells if cell.role is ExecutionRole.STUDENT]
