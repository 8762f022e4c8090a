"""Randomly disordered notebooks get at least the score that a real kernel gives them."""

import random
from contextlib import chdir

import pytest
from jupyter_client.manager import run_kernel

from bayesgrader.workflows.grade import grade_course
from tests.support.submissions import (
    LESSON,
    NOTEBOOK_NAME,
    NotebookBuilder,
    create_test_course,
    get_exercise_result,
    load_results_by_student,
    make_code_cell,
    requires_sandbox,
    write_submission,
)

pytestmark = requires_sandbox

NOTEBOOK_COUNT = 48
NAME = "sample_log_likelihood"
CORRECT_CONSTANT, INCORRECT_CONSTANT = "np.log(2 * np.pi)", "np.log(np.pi)"
ANSWER = f"""def {NAME}(x, mu, variance):
    return -len(x) / 2 * ({{}} + np.log(variance)) - np.sum((x - mu) ** 2) / (2 * variance)"""
# Each has a cell that runs first, a cell that stores the constant, and the answer that reads it.
HELPERS = [
    ("", "CONSTANT = {}", ANSWER.format("CONSTANT")),
    ("", "def mean():\n    return {}", ANSWER.format("mean()")),
    ("", "%time CONSTANT = {}", "COPY = CONSTANT\n" + ANSWER.format("COPY")),
    ("", "%%capture\nCONSTANT = {}", "%%time\n" + ANSWER.format("CONSTANT")),
    ("", "exec('CONSTANT = {}')", ANSWER.format("globals()['CONSTANT']")),
    ("", "async def load():\n    return {}\nCONSTANT = await load()", ANSWER.format("CONSTANT")),
    ("rows = [{}]", "for row in rows:\n    row['c'] = {}", ANSWER.format("rows[0]['c']")),
    ("class Model: pass", "setattr(Model, 'c', {})", ANSWER.format("Model.c")),
    ("def store(v):\n    global C\n    C = v", "store({})", ANSWER.format("C")),
    ("stack = []\npush = stack.append", "push({})", ANSWER.format("stack[-1]")),
]
UNRELATED_CELLS = [
    "print(deleted_variable)",
    "def broken(:",
    "1 / 0",
    f"{NAME}(np.ones(3), 0, 1)",
    "import not_installed",
    "%matplotlib agg",
    "x = variance = mu = None",
    "np.log?",
    f"{NAME} = None",
    "len = 3",
    ANSWER.format(INCORRECT_CONSTANT),
    "import sys; print('progress', file=sys.stderr)",
]


def generate_notebook(course, rng):
    """Return the notebook, its cells in the order they are run, and whether it can be correct."""
    notebook = NotebookBuilder(course.release / LESSON / NOTEBOOK_NAME, {})
    preparation, helper, answer = rng.choice(HELPERS)
    constants = rng.choices([CORRECT_CONSTANT, INCORRECT_CONSTANT], [2, 1], k=rng.randint(1, 2))
    failing_line = rng.choice(["", "", "\nprint(deleted_variable)"])
    notebook.set(NAME, answer + failing_line)
    sources = [*map(helper.format, constants), *rng.sample(UNRELATED_CELLS, rng.randint(0, 3))]
    first, added = make_code_cell(preparation), [make_code_cell(source) for source in sources]
    for cell in (first, *added):
        notebook.cells.insert(
            rng.randint(notebook.find_index("setup") + 1, len(notebook.cells)), cell
        )
    setup, answer_cell, test = (
        notebook.cells[notebook.find_index(n)] for n in ("setup", NAME, f"test_{NAME}")
    )
    shuffled = rng.sample([answer_cell, *added], len(added) + 1)
    shuffled.insert(rng.randint(len(shuffled) - 1, len(shuffled)), test)
    run_order = [setup, first, *shuffled]
    for count, cell in enumerate(run_order, 1):
        cell["execution_count"] = count
    return notebook, run_order, CORRECT_CONSTANT in constants


def score_in_kernel(client, cells):
    """Return the points that the test cell displays."""
    client.execute_interactive("%reset -f", output_hook=lambda message: None)
    for cell in cells:
        messages = []
        client.execute_interactive(
            "".join(cell["source"]), output_hook=messages.append, stop_on_error=False, timeout=60
        )
        if cell.get("id") == f"test_{NAME}":
            (result,) = (m for m in messages if m["msg_type"] == "execute_result")
            return float(result["content"]["data"]["text/plain"])
    raise AssertionError("the test cell was not run")


@pytest.fixture(scope="module")
def scores(tmp_path_factory):
    course = create_test_course(tmp_path_factory.mktemp("course"))
    expected = {}
    with chdir(tmp_path_factory.mktemp("kernel")), run_kernel() as client:
        for seed in range(NOTEBOOK_COUNT):
            notebook, run_order, can_be_correct = generate_notebook(course, random.Random(seed))
            write_submission(course, f"seed-{seed}", notebook)
            expected[f"seed-{seed}"] = score_in_kernel(client, run_order), can_be_correct
    grade_course(course)
    return {
        student_id: (get_exercise_result(result, NAME), *expected[student_id])
        for student_id, result in load_results_by_student(course).items()
    }


def test_no_notebook_scores_less_than_in_the_kernel(scores):
    assert sum(points == result.max_points for result, points, _ in scores.values()) >= 10
    lower_scores = {
        student_id: result
        for student_id, (result, kernel_points, _) in scores.items()
        if (result.points or 0) < kernel_points
    }
    assert lower_scores == {}


def test_a_notebook_with_no_correct_version_gets_a_definite_lower_score(scores):
    statuses = [
        result.status for result, _, can_be_correct in scores.values() if not can_be_correct
    ]
    assert len(statuses) >= 5
    assert set(statuses) <= {"failed", "error", "not_attempted"}
