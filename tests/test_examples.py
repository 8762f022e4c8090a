"""The example homework, released and graded with the documented commands alone."""

import re
import shutil
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from tests.support.homework import (
    create_empty_course,
    make_homework_submission,
    read_exercise_rows,
    run_command,
    submit_homework,
)
from tests.support.submissions import requires_sandbox

ROOT = Path(__file__).parents[1]
EXAMPLE = ROOT / "examples" / "logistic_regression"
NAME = "logistic"
# Written differently from the references, and from the mistakes' own functions.
CORRECT_ANSWERS = {
    "compute_sigmoid": "def compute_sigmoid(z):\n    return 1 / (1 + np.exp(-z))",
    "predict_probabilities": "def predict_probabilities(X, w, b):\n"
    "    return compute_sigmoid((X * w).sum(axis=1) + b)",
    "compute_log_loss": "def compute_log_loss(y, p):\n"
    "    return -sum(math.log(q if t else 1 - q) for t, q in zip(y, p)) / len(y)",
    "compute_gradient": "def compute_gradient(X, y, w, b):\n"
    "    e = predict_probabilities(X, w, b) - y\n"
    "    return (X * e[:, None]).mean(axis=0), e.sum() / len(y)",
    "fit_by_descent": "def fit_by_descent(X, y, rate, steps):\n"
    "    w, b = np.zeros(X.shape[1]), 0\n"
    "    for step in range(steps):\n"
    "        dw, db = compute_gradient(X, y, w, b)\n"
    "        w, b = w - rate * dw, b - rate * db\n"
    "    return w, b",
}
# By mistake: the exercise, and an edit of its correct answer.
MISTAKES = {
    "overflow": ("compute_sigmoid", "1 / (1 + np.exp(-z))", "np.e**z / (np.e**z + 1)"),
    "no-bias": ("predict_probabilities", " + b)", ")"),
    "sum-for-mean": ("compute_log_loss", " / len(y)", ""),
    "wrong-sign": ("compute_gradient", "w, b) - y", "w, b) * -1 + y"),
    "one-step-short": ("fit_by_descent", "range(steps)", "range(1, steps)"),
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = create_empty_course(tmp_path_factory.mktemp("example"))
    shutil.copytree(EXAMPLE, course.root, dirs_exist_ok=True)
    assert "Warning" not in run_command(course, "release", NAME)
    return course


@pytest.fixture(scope="module")
def rows(course):
    submit_homework(course, "correct", NAME, **CORRECT_ANSWERS)
    for mistake, (name, old, new) in MISTAKES.items():
        answers = CORRECT_ANSWERS | {name: CORRECT_ANSWERS[name].replace(old, new)}
        submit_homework(course, mistake, NAME, **answers)
    run_command(course, "grade")
    return {(row["student"], row["exercise"]): row for row in read_exercise_rows(course)}


@requires_sandbox
def test_correct_answers_earn_full_points(rows):
    assert [rows["correct", name]["points"] for name in CORRECT_ANSWERS] == list("23345")


@requires_sandbox
@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_loses_points_and_is_named(rows, mistake):
    row = rows[mistake, MISTAKES[mistake][0]]
    assert (row["status"], row["mistake"]) == ("failed", mistake)


def test_the_model_answer_has_the_lowest_test_loss(course, tmp_path):
    notebook = nbformat.reads(bytes(make_homework_submission(course, NAME)).decode(), 4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    printed = "".join(out.get("text", "") for c in notebook.cells for out in c.get("outputs", ()))
    losses = dict(re.findall(r"(\d+) steps: .* test loss (.+)", printed))
    assert min(losses, key=lambda step_count: float(losses[step_count])) == "100"


def test_the_tutorial_quotes_the_example():
    source = (EXAMPLE / "exercises" / "compute_sigmoid.py").read_text(encoding="utf-8")
    assert source in (ROOT / "docs" / "authors.md").read_text(encoding="utf-8")
