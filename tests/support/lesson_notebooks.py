"""Blank and solved lessons, for tests that run them."""

import nbformat

from bayesgrader.authoring.answer_cells import get_reference_source
from bayesgrader.authoring.assignment_source import load_lesson_exercises
from bayeslab.manifest import get_notebook_directory

# A cell that draws every figure at both extremes of each control, and prints the longest duration.
MOVE_EVERY_CONTROL = """
import gc, time
from bayeslab.figures import Explorer
durations = [0]
for explorer in [instance for instance in gc.get_objects() if type(instance) is Explorer]:
    initial_values = {name: control.value for name, control in explorer.controls.items()}
    for name, control in explorer.controls.items():
        if hasattr(control, "base"):
            extremes = [control.base**control.min, control.base**control.max]
        elif hasattr(control, "min"):
            extremes = [control.min, control.max]
        elif hasattr(control, "options"):
            extremes = [control._options_values[0], control._options_values[-1]]
        else:
            extremes = [True, False] if type(control.value) is bool else ["", "$\\frac{ <b> war $"]
        for extreme in extremes:
            started_at = time.perf_counter()
            explorer.draw(**initial_values | {name: extreme})
            durations.append(time.perf_counter() - started_at)
print(max(durations))
"""


def make_blank_notebook(lesson):
    """Return the released notebook of `lesson`."""
    return nbformat.read(get_notebook_directory() / f"{lesson}.ipynb", as_version=4)


def make_solved_notebook(lesson, **answers):
    """Return `lesson` with every answer filled in. `answers` override reference solutions."""
    notebook = make_blank_notebook(lesson)
    sources = {
        name: get_reference_source(exercise)
        for name, exercise in load_lesson_exercises(lesson).items()
    } | answers
    for cell in notebook.cells:
        if cell.metadata.get("nbgrader", {}).get("solution"):
            cell.source = sources.get(cell.id, "A synthetic written answer.")
    return notebook


def find_cell(notebook, name):
    """Return the cell of `notebook` whose id is `name`."""
    return next(cell for cell in notebook.cells if cell.id == name)


def get_error_outputs(notebook):
    """Return the tracebacks and the stderr outputs of `notebook`."""
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return [o for o in outputs if o.output_type == "error" or o.get("name") == "stderr"]
