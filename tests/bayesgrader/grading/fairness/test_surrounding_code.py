"""A correct answer gets full points whatever helpers, magics or failing code surround it."""

import pytest

from tests.support.submissions import (
    ANSWERS,
    CORRECT_ANSWER,
    EXERCISE_NAME,
    NOTEBOOK_NAME,
    get_exercise_result,
    make_answer,
    make_code_cell,
    make_correct_answer_after,
    make_solved_submission,
    read_feedback_page,
    requires_sandbox,
)

pytestmark = requires_sandbox

TEST_ID = f"test_{EXERCISE_NAME}"
HELPER_SOURCE = CORRECT_ANSWER.replace(EXERCISE_NAME, "helper")
USES_HELPER = make_answer("return helper(X, y)")
INFINITE_LOOP = "while True:\n    pass"
COLAB_SETUP = "from google.colab import drive\ndrive.mount('/content/drive')"


def make_constant_submission(setup):
    """Return a submission that is correct only if the `setup` cells set DDOF[0] to zero."""
    return make_solved_submission(
        CORRECT_ANSWER.replace(".var(axis=0)", ".var(axis=0, ddof=DDOF[0])")
    ).insert_above(EXERCISE_NAME, *setup)


def add_import_to_lesson_cell(notebook):
    cell = notebook.cells[notebook.find_index("setup") + 1]
    cell["source"] = "from numpy import unique\n" + "".join(cell["source"])


# By student id: a builder of a correct submission, and the text of its expected repair.
CASES = {
    "helper above": (
        lambda: make_solved_submission(USES_HELPER).insert_above(
            EXERCISE_NAME, make_code_cell(HELPER_SOURCE)
        ),
        None,
    ),
    "helper below": (
        lambda: make_solved_submission(USES_HELPER).insert_below(
            TEST_ID, make_code_cell(HELPER_SOURCE)
        ),
        None,
    ),
    "helper reused later": (
        lambda: make_solved_submission(f"{HELPER_SOURCE}\n{USES_HELPER}").insert_below(
            TEST_ID, make_code_cell("def helper(): pass")
        ),
        None,
    ),
    "import beside a missing package": (
        lambda: make_solved_submission(
            f"import not_installed, numpy as n\n{CORRECT_ANSWER.replace('np.', 'n.')}"
        ),
        "not_installed",
    ),
    "helper in a file": (
        lambda: {
            NOTEBOOK_NAME: make_solved_submission(f"from mine import helper\n{USES_HELPER}"),
            "mine.py": f"import numpy as np\n{HELPER_SOURCE}".encode(),
        },
        None,
    ),
    "writefile": (
        lambda: make_solved_submission(f"from mine import helper\n{USES_HELPER}").insert_above(
            EXERCISE_NAME,
            make_code_cell(f"%%writefile mine.py\nimport numpy as np\n{HELPER_SOURCE}"),
        ),
        None,
    ),
    "import in a lesson cell": (
        lambda: make_solved_submission(CORRECT_ANSWER.replace("np.unique", "unique")).edit(
            add_import_to_lesson_cell
        ),
        None,
    ),
    "star import": (
        lambda: make_solved_submission(CORRECT_ANSWER.replace("np.unique", "unique")).insert_above(
            EXERCISE_NAME, make_code_cell("from numpy import *")
        ),
        None,
    ),
    "pandas": (
        lambda: make_solved_submission(
            "import pandas as pd\n"
            + make_answer(
                "groups = pd.DataFrame(X).groupby(y)\nreturn groups.mean(), groups.var(0)"
            )
        ),
        None,
    ),
    "lesson variable": (
        lambda: make_solved_submission(make_correct_answer_after("assert len(flippers) == 151")),
        None,
    ),
    "filled by a method": (
        lambda: make_constant_submission(
            [make_code_cell("DDOF = []"), make_code_cell("DDOF.append(0)")]
        ),
        None,
    ),
    "filled by a call": (
        lambda: make_constant_submission(
            [make_code_cell("DDOF = [1]\ndef fix():\n    DDOF[0] = 0"), make_code_cell("fix()")]
        ),
        None,
    ),
    "bound by a call": (
        lambda: make_constant_submission(
            [make_code_cell("def make():\n    global DDOF\n    DDOF = [0]\nmake()")]
        ),
        None,
    ),
    "warns": (
        lambda: make_solved_submission(
            make_correct_answer_after("np.log(0); import warnings; warnings.warn('x')")
        ),
        None,
    ),
    "displays X": (
        lambda: make_solved_submission(
            make_correct_answer_after("display(X); get_ipython().system('ls')")
        ),
        None,
    ),
    "long output": (
        lambda: make_solved_submission(make_correct_answer_after("print('x' * 3_000_000)")),
        "output was cut",
    ),
    "pip": (
        lambda: make_solved_submission(f"!pip install x\n%pip install y\n{CORRECT_ANSWER}"),
        "shell commands",
    ),
    "matplotlib": (
        lambda: make_solved_submission(f"%matplotlib inline\n{CORRECT_ANSWER}\nnp.unique?"),
        None,
    ),
    "cell magic": (lambda: make_solved_submission(f"%%time\n{CORRECT_ANSWER}"), None),
    "timed line": (lambda: make_constant_submission([make_code_cell("%time DDOF = [0]")]), None),
    "colab": (lambda: make_solved_submission(f"{COLAB_SETUP}\n{CORRECT_ANSWER}"), "google"),
    "exit": (lambda: make_solved_submission(f"exit()\n{CORRECT_ANSWER}\nquit()"), None),
    "example call fails": (
        lambda: make_solved_submission(f"{CORRECT_ANSWER}\nprint({EXERCISE_NAME}(None, nothing))"),
        None,
    ),
    "example call hangs": (
        lambda: make_solved_submission(f"{CORRECT_ANSWER}\n{INFINITE_LOOP}"),
        None,
    ),
    "example call shadows": (
        lambda: make_solved_submission(
            f"{CORRECT_ANSWER}\n{EXERCISE_NAME} = {EXERCISE_NAME}(X, y)"
        ),
        None,
    ),
    "failing extra cells": (
        lambda: make_solved_submission().insert_above(
            EXERCISE_NAME,
            make_code_cell(INFINITE_LOOP),
            make_code_cell("1 / 0"),
            make_code_cell("def (:"),
            make_code_cell("input()"),
        ),
        "1 s of CPU time",
    ),
    "required cell hangs": (
        lambda: make_constant_submission(
            [make_code_cell("DDOF = [0]\nwhile True:\n    DDOF[0] = 0")]
        ),
        "CPU time",
    ),
}
EXPECTED_REPAIRS = {student_id: text for student_id, (_, text) in CASES.items() if text}


@pytest.mark.parametrize("student_id", CASES)
def test_correct_answers_get_full_points(grading_run, student_id):
    result = get_exercise_result(grading_run.results[student_id])
    assert grading_run.get_statuses(student_id) == dict.fromkeys(ANSWERS, "passed"), result


@pytest.mark.parametrize("student_id", EXPECTED_REPAIRS)
def test_the_repair_is_reported_to_the_student_and_to_staff(grading_run, student_id):
    course, results, summary = grading_run
    expected = EXPECTED_REPAIRS[student_id]
    assert expected in read_feedback_page(course, student_id), results[student_id].repairs
    assert any(line.startswith(student_id) and expected in line for line in summary.repairs)


@pytest.mark.parametrize("student_id", [name for name in CASES if name not in EXPECTED_REPAIRS])
def test_other_submissions_report_at_most_one_repair(grading_run, student_id):
    assert len(grading_run.results[student_id].repairs) <= 1


def test_long_output_is_truncated_in_feedback(grading_run):
    assert len(read_feedback_page(grading_run.course, "long output")) < 30_000
