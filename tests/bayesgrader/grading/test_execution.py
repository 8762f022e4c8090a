"""Notebooks that depend on the order of cells, on IPython, or on the student's machine."""

import json

import pytest

from bayesgrader.workflows.grade import grade_course
from tests.support.submissions import (
    ANSWERS,
    CORRECT_ANSWER,
    EXERCISE_NAME,
    INCORRECT_ANSWER,
    NOTEBOOK_NAME,
    create_test_course,
    get_exercise_result,
    load_results_by_student,
    make_code_cell,
    make_correct_answer_after,
    make_solved_submission,
    read_feedback_page,
    requires_sandbox,
    write_submission,
)

pytestmark = requires_sandbox

TEST, LAST_TEST = f"test_{EXERCISE_NAME}", "test_boundary_points"
USES_DDOF = CORRECT_ANSWER.replace(".var(axis=0)", ".var(axis=0, ddof=DDOF)")
HELPER_NOTEBOOK = json.dumps(
    {
        "cells": [make_code_cell("DDOF = 0") | {"id": "a", "execution_count": None}],
        "metadata": {},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
).encode()


def make_submission_with_cells(*sources, answer=USES_DDOF):
    return make_solved_submission(answer).insert_above(EXERCISE_NAME, *map(make_code_cell, sources))


def set_execution_counts(notebook, *sources):
    for cell in notebook.cells:
        if cell["source"] in sources:
            cell["execution_count"] = sources.index(cell["source"]) + 1
    return notebook


def add_passing_output(notebook):
    output = {
        "output_type": "display_data",
        "data": {"text/plain": f"{EXERCISE_NAME}: 3 of 3 points"},
    }
    notebook.cells[notebook.find_index(TEST)]["outputs"] = [output]
    return notebook


FULL_POINTS = {
    "corrected below the test": lambda: make_submission_with_cells("DDOF = 1").insert_below(
        TEST, make_code_cell("DDOF = 0")
    ),
    "corrected before a check without quotes": lambda: make_submission_with_cells(
        "DDOF = 1"
    ).insert_below(TEST, *map(make_code_cell, ["DDOF = 0", f"check({EXERCISE_NAME})", "DDOF = 1"])),
    "experiment at the end": lambda: make_solved_submission().insert_below(
        LAST_TEST, make_code_cell(INCORRECT_ANSWER)
    ),
    "name rebound by an import": lambda: make_solved_submission().insert_below(
        TEST, make_code_cell(f"import os as {EXERCISE_NAME}")
    ),
    "helper named like a lesson variable": lambda: make_solved_submission(
        "def mean(rows):\n    return rows.sum(axis=0) / len(rows)\n"
        + make_correct_answer_after("assert mean(X).shape == X.shape[1:]")
    ),
    "raw copy of an old attempt": lambda: (
        make_solved_submission()
        .copy(EXERCISE_NAME, INCORRECT_ANSWER)
        .edit(
            lambda notebook: notebook.cells[notebook.find_index(EXERCISE_NAME) + 1].update(
                cell_type="raw"
            )
        )
    ),
    "cell stops before it rebinds": lambda: make_submission_with_cells(
        "DDOF = 0", "print(gone)\nDDOF = 1"
    ),
    "deleted variable above the definition": lambda: make_solved_submission(
        f"print(gone)\n{CORRECT_ANSWER}"
    ),
    "decorator defined at the end": lambda: make_solved_submission(
        f"@logged\n{CORRECT_ANSWER}"
    ).insert_below(LAST_TEST, make_code_cell("def logged(f):\n    return f")),
    "earlier cell run last": lambda: set_execution_counts(
        make_solved_submission(USES_DDOF).insert_above(
            "sample_log_likelihood", make_code_cell("DDOF = 0"), make_code_cell("DDOF = 1")
        ),
        *("DDOF = 1", "DDOF = 0", USES_DDOF),
    ),
    "builtin shadowed by an extra cell": lambda: make_submission_with_cells(
        "len = 3", answer=make_correct_answer_after("len(X)")
    ),
    "module patched": lambda: make_submission_with_cells("np.ddof = 0", "DDOF = np.ddof"),
    "await": lambda: make_submission_with_cells(
        "async def load():\n    return 0\nDDOF = await load()"
    ),
    "last output": lambda: make_submission_with_cells("1 - 1", "DDOF = _"),
    "writefile appends": lambda: make_submission_with_cells(
        "%%writefile a.py\nONE = 1", "%%writefile -a a.py\n\nDDOF = ONE - 1", "from a import DDOF"
    ),
    "module in a subdirectory": lambda: {
        NOTEBOOK_NAME: make_submission_with_cells(
            "import sys\nsys.path.append('utils')\nfrom a import DDOF"
        ),
        "utils/a.py": b"DDOF = 0",
    },
    "runs a notebook": lambda: {
        NOTEBOOK_NAME: make_submission_with_cells("%run a.ipynb"),
        "a.ipynb": HELPER_NOTEBOOK,
    },
    "input above the definition": lambda: make_solved_submission(
        f"name = input('Name: ')\nprint(name)\n{CORRECT_ANSWER}"
    ),
    "slow statement above the definition": lambda: make_solved_submission(
        f"sum(range(10**11))\n{CORRECT_ANSWER}"
    ),
    "large array above the definition": lambda: make_solved_submission(
        f"big = np.ones(10**9)\n{CORRECT_ANSWER}"
    ),
    "slow statement in a timed cell": lambda: make_solved_submission(
        f"%%time\n{CORRECT_ANSWER}\nsum(range(10**11))"
    ),
    "reset above the setup": lambda: make_submission_with_cells("DDOF = 0").insert_above(
        "setup", make_code_cell("%reset -f")
    ),
    "unused array uses up the memory": lambda: make_submission_with_cells(
        "big = bytearray(400 * 2**20)",
        "DDOF = 0",
        answer=make_correct_answer_after("bytes(200 * 2**20 + DDOF)"),
    ),
    "timeit": lambda: make_solved_submission(f"%timeit np.ones(3)\n{CORRECT_ANSWER}"),
    "print loop": lambda: make_solved_submission(
        make_correct_answer_after("for i in range(20_000): print(i)")
    ),
    "incorrect copy beside a correct one": lambda: {
        NOTEBOOK_NAME: make_solved_submission(INCORRECT_ANSWER),
        "final.ipynb": make_solved_submission(),
    },
}
# A builder of exercise submission, and the cause that the feedback and the summary must give.
NEEDS_REVIEW = {
    "input in the answer": (
        lambda: make_solved_submission(make_correct_answer_after("input()")),
        "nobody is there",
    ),
    "constant from input": (
        lambda: make_submission_with_cells("n = input()", "DDOF = int(n)"),
        "input()",
    ),
    "missing package": (
        lambda: make_submission_with_cells(
            "from student_only import bar", answer=make_correct_answer_after("bar(X)")
        ),
        "student_only",
    ),
    "optional package": (
        lambda: make_submission_with_cells(
            "try:\n    from student_only import DDOF\nexcept: DDOF = 1"
        ),
        "student_only",
    ),
    "file on a Colab drive": (
        lambda: make_submission_with_cells(
            "DDOF = int(open('/content/drive/naivebayes/d.txt').read())"
        ),
        "/content/drive",
    ),
    "shell output": (
        lambda: make_submission_with_cells("out = !echo 0\nDDOF = int(out[0])"),
        "shell",
    ),
    "subprocess in the answer": (
        lambda: make_solved_submission(
            make_correct_answer_after("import subprocess; subprocess.run(['true'])")
        ),
        "PermissionError",
    ),
    "other library version": (
        lambda: add_passing_output(
            make_solved_submission(make_correct_answer_after("np.removed_function(X)"))
        ),
        "removed_function",
    ),
}
# A builder of exercise submission, and its expected points.
DEFINITE_SCORES = {
    "code under the raise": (
        lambda: make_solved_submission(make_correct_answer_after("raise NotImplementedError()")),
        0,
    ),
    "incorrect beside a missing package": (
        lambda: make_solved_submission(f"import student_only\n{INCORRECT_ANSWER}"),
        1,
    ),
    "incorrect beside a silenced install": (
        lambda: make_submission_with_cells(
            "%%capture\n!pip install x\nimport numpy as np", answer=INCORRECT_ANSWER
        ),
        1,
    ),
    "incorrect beside input": (
        lambda: make_submission_with_cells("n = eval(input())", answer=INCORRECT_ANSWER),
        1,
    ),
    "incorrect with a saved pass": (
        lambda: add_passing_output(make_solved_submission(INCORRECT_ANSWER)),
        1,
    ),
    "correct only in a disabled cell": (
        lambda: make_solved_submission(INCORRECT_ANSWER).insert_below(
            EXERCISE_NAME, make_code_cell(f"%%script false\n{CORRECT_ANSWER}")
        ),
        1,
    ),
    "opens the source by a relative path": (
        lambda: make_solved_submission(
            make_correct_answer_after(f"open('../../../source/04_gaussian/{NOTEBOOK_NAME}')")
        ),
        0,
    ),
    "reads lesson variables": (
        lambda: make_solved_submission(CORRECT_ANSWER.replace("(X: np.ndarray, y", "(A, b")),
        0,
    ),
}
# The first answer records its hidden inputs, and the second prints and raises them.
LEAKING_ANSWERS = (
    "seen = []\n" + make_correct_answer_after("seen.append(X.tolist())"),
    "def gaussian_scores(*arguments):\n    print(seen[::-1])\n    raise ValueError(seen[::-1])",
)


@pytest.fixture(scope="module")
def grading_run(tmp_path_factory):
    course = create_test_course(tmp_path_factory.mktemp("course"))
    for student_id, make_submission in FULL_POINTS.items():
        write_submission(course, student_id, make_submission())
    for student_id, (make_submission, _) in (NEEDS_REVIEW | DEFINITE_SCORES).items():
        write_submission(course, student_id, make_submission())
    summary = grade_course(course)
    return course, load_results_by_student(course), summary


def list_other_statuses(result):
    return [
        exercise.status
        for exercise in result.exercises
        if exercise.name in ANSWERS.keys() - {EXERCISE_NAME}
    ]


@pytest.mark.parametrize("student_id", FULL_POINTS)
def test_an_answer_that_passes_in_a_kernel_gets_full_points(grading_run, student_id):
    result = grading_run[1][student_id]
    assert get_exercise_result(result).status == "passed", get_exercise_result(result)
    assert set(list_other_statuses(result)) == {"passed"}


@pytest.mark.parametrize("student_id", NEEDS_REVIEW)
def test_an_answer_that_depends_on_the_students_machine_needs_review(grading_run, student_id):
    _, results, _ = grading_run
    result = get_exercise_result(results[student_id])
    assert (result.points, result.status) == (None, "needs_review")
    assert set(list_other_statuses(results[student_id])) == {"passed"}


@pytest.mark.parametrize("student_id", NEEDS_REVIEW)
def test_the_cause_of_a_review_is_reported(grading_run, student_id):
    course, _, summary = grading_run
    _, cause = NEEDS_REVIEW[student_id]
    assert cause in read_feedback_page(course, student_id)
    assert any(line.startswith(f"{student_id},") and cause in line for line in summary.reviews)


@pytest.mark.parametrize("student_id", DEFINITE_SCORES)
def test_an_incorrect_answer_gets_a_definite_score(grading_run, student_id):
    assert get_exercise_result(grading_run[1][student_id]).points == DEFINITE_SCORES[student_id][1]


def test_code_under_the_raise_is_pointed_out_in_the_feedback(grading_run):
    assert "never runs" in read_feedback_page(grading_run[0], "code under the raise")


def test_reading_a_lesson_variable_is_diagnosed(grading_run):
    assert get_exercise_result(grading_run[1]["reads lesson variables"]).mistake == "uses-global"


def test_one_exercises_hidden_inputs_do_not_reach_anothers_feedback(tmp_path):
    course = create_test_course(tmp_path)
    write_submission(
        course,
        "student",
        make_solved_submission(LEAKING_ANSWERS[0]).set("gaussian_scores", LEAKING_ANSWERS[1]),
    )
    grade_course(course)
    first_page = read_feedback_page(course, "student")
    course.secret_file.write_text("other hidden cases")
    assert grade_course(course).graded_count == 1
    assert read_feedback_page(course, "student") == first_page


def test_a_notebook_that_crashes_repeatedly_needs_review(tmp_path):
    course = create_test_course(tmp_path)
    crashes = (make_code_cell(f"import os; os._exit({number})") for number in range(45))
    write_submission(
        course, "student", make_solved_submission().insert_above(EXERCISE_NAME, *crashes)
    )
    grade_course(course)
    assert (
        "crashed over 40 times"
        in get_exercise_result(load_results_by_student(course)["student"]).message
    )
