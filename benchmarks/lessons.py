"""Time each worked lesson, its slowest check and its slowest redraw, in a real kernel.

python -m benchmarks.lessons [LESSON ...]
"""

import sys
import tempfile
import time
from datetime import datetime

import nbformat
from nbclient import NotebookClient

from bayeslab.manifest import list_lessons
from tests.support.lesson_notebooks import MOVE_EVERY_CONTROL, make_solved_notebook


def get_execution_seconds(cell: nbformat.NotebookNode) -> float:
    """Return how long the kernel was busy with the executed `cell`."""
    timestamps = cell.metadata.execution
    start = datetime.fromisoformat(timestamps["iopub.status.busy"])
    end = datetime.fromisoformat(timestamps["iopub.status.idle"])
    return (end - start).total_seconds()


def measure_lesson(lesson: str) -> str:
    """Execute the solved notebook of `lesson`, and return its row of the table."""
    notebook = make_solved_notebook(lesson)
    redraw_cell = nbformat.v4.new_code_cell(MOVE_EVERY_CONTROL)
    notebook.cells.append(redraw_cell)
    start = time.perf_counter()
    with tempfile.TemporaryDirectory() as directory:
        NotebookClient(
            notebook,
            extra_arguments=["--log-level=ERROR"],
            resources={"metadata": {"path": directory}},
        ).execute()
    total = time.perf_counter() - start - get_execution_seconds(redraw_cell)
    test_cells = [cell for cell in notebook.cells if cell.id.startswith("test_")]
    check = max(map(get_execution_seconds, test_cells))
    redraw = float(redraw_cell.outputs[-1].text)
    return f"| `{lesson}` | {total:.1f} s | {check * 1000:.0f} ms | {redraw * 1000:.0f} ms |"


if __name__ == "__main__":
    print("| lesson | whole notebook | slowest check | slowest redraw |\n|---|--:|--:|--:|")
    for lesson in list_lessons():
        if lesson.startswith(tuple(sys.argv[1:] or [""])):
            print(measure_lesson(lesson), flush=True)
