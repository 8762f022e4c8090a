"""Generate the synthetic class of the grading benchmarks. Its notebooks are all distinct."""

import json
import random
from collections.abc import Iterator

from bayesgrader.demo.sample import (
    JsonObject,
    fill_answers,
    format_synthetic_id,
    load_solutions,
    mutate_solution,
    remove_solution_markers,
)
from bayesgrader.paths import Course
from bayeslab.execution.statements import parse_statements

# Cells that a student might add. `{variable}` is one of the lesson's variables, and `{function}`
# is one of the answers.
EXTRA_CELLS = (
    "np.log(0.5) * {number}",
    "print({variable})",
    "values = np.arange({number} + 2)\nprint(values.mean(), values.var())",
    "# Try it on a small input.\n{function}(np.ones((3, 2)), np.array([0, 0, 1]))",
    "def square(x):\n    return x * x\n\n\n[square(i) for i in range({number})]",
    "type({variable}), {function}.__doc__",
    "import collections\n\ncollections.Counter('scratch {number}')",
    "%time np.sort(np.arange({number}))",
)


def generate_class(
    course: Course, lesson: str, class_size: int, extra_cell_count: int = 1
) -> Iterator[tuple[str, bytes]]:
    """Yield the id and the notebook of `class_size` students, for `lesson` of `course`.

    Every second student has one incorrect answer. Each adds `extra_cell_count` cells.
    """
    released = (course.release / lesson / f"{lesson}.ipynb").read_bytes()
    solutions = load_solutions(course, lesson)
    variable = _find_first_variable(json.loads(released))
    for number in range(1, class_size + 1):
        rng = random.Random(f"{lesson} {number}")
        answers = {name: remove_solution_markers(code) for name, code in solutions.items()}
        if number % 2 == 0:
            for name in rng.sample(list(solutions), len(solutions)):
                if incorrect_answer := mutate_solution(solutions[name], rng):
                    answers[name] = incorrect_answer
                    break
        notebook = json.loads(released)
        fill_answers(notebook, answers, number)
        cells = notebook["cells"]
        for index in range(extra_cell_count):
            source = rng.choice(EXTRA_CELLS).format(
                number=rng.randrange(100), variable=variable, function=rng.choice(list(answers))
            )
            cell = {"cell_type": "code", "id": f"scratch-{index}", "source": source}
            cell |= {"metadata": {}, "outputs": [], "execution_count": None}
            cells.insert(rng.randrange(3, len(cells) + 1), cell)
        yield format_synthetic_id(number), json.dumps(notebook, indent=1).encode()


def _find_first_variable(notebook: JsonObject) -> str:
    return next(
        name
        for cell in notebook["cells"]
        if cell["cell_type"] == "code" and "nbgrader" not in cell["metadata"]
        for statement in parse_statements("".join(cell["source"]))
        if not statement.is_import
        for name in sorted(statement.bound_names)
    )
