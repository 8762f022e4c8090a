"""An answer that fails, hangs or crashes loses the points of its own exercise only."""

import pytest

from tests.support.submissions import (
    ANSWERS,
    CORRECT_ANSWER,
    EXERCISE_NAME,
    INCORRECT_ANSWER,
    get_exercise_result,
    make_answer,
    make_correct_answer_after,
    make_solved_submission,
    read_feedback_page,
    requires_sandbox,
)

pytestmark = requires_sandbox

USES_HELPER = make_answer("return helper(X, y)")
INFINITE_LOOP = "while True:\n    pass"
LOOP_THAT_CATCHES_INTERRUPTS = (
    "while True:\n    try:\n        while True: pass\n    except:\n        pass"
)

# By student id: a builder of the submission, the expected status, and text of the feedback.
CASES = {
    "both copies incorrect": (
        lambda: make_solved_submission(INCORRECT_ANSWER).copy(EXERCISE_NAME, INCORRECT_ANSWER),
        "failed",
        "stdev-for-variance",
    ),
    "deleted": (
        lambda: make_solved_submission().delete(EXERCISE_NAME),
        "not_attempted",
        "Answer cells are missing",
    ),
    "syntax": (
        lambda: make_solved_submission(make_answer("x = 1\nreturn (x")),
        "error",
        "line 3: return (x",
    ),
    "loop above": (
        lambda: make_solved_submission(f"{INFINITE_LOOP}\n{CORRECT_ANSWER}"),
        "timeout",
        "line 1: while True",
    ),
    "crash above": (
        lambda: make_solved_submission(f"import os\nos._exit(3)\n{CORRECT_ANSWER}"),
        "error",
        "line 2: os._exit",
    ),
    "memory leak": (
        lambda: make_solved_submission(
            "blocks = []\n" + make_answer("while True: blocks.append(bytes(10**7))")
        ),
        "error",
        "MemoryError",
    ),
    "allocation": (
        lambda: make_solved_submission(make_correct_answer_after("np.ones(10**11)")),
        "error",
        "MemoryError",
    ),
    "broken helper": (
        lambda: make_solved_submission(f"helper = 1 / 0\n{USES_HELPER}"),
        "error",
        "ZeroDivisionError",
    ),
    "loop": (
        lambda: make_solved_submission(make_answer(LOOP_THAT_CATCHES_INTERRUPTS)),
        "timeout",
        "1 s of CPU time",
    ),
    "only a loop": (lambda: make_solved_submission(INFINITE_LOOP), "timeout", "line 1: while True"),
    "os._exit": (
        lambda: make_solved_submission(make_answer("import os\nos._exit(0)")),
        "error",
        "exit status 0",
    ),
    "segfault": (
        lambda: make_solved_submission(make_answer("import ctypes\nctypes.string_at(0)")),
        "error",
        "Segmentation fault",
    ),
    "equals everything": (
        lambda: make_solved_submission(
            "class Any:\n    __eq__ = lambda *_: True\n" + make_answer("return Any(), Any()")
        ),
        "failed",
        "Any",
    ),
    "disables testing": (
        lambda: make_solved_submission(
            "np.testing.assert_allclose = np.allclose = lambda *a, **k: True\n"
            + make_answer("return 1, 1")
        ),
        "failed",
        "shape",
    ),
    "displays": (
        lambda: make_solved_submission(make_answer("display(3.0)") + "3.0"),
        "failed",
        "return",
    ),
    "imports solutions": (
        lambda: make_solved_submission(
            f"from naivebayes.exercises.gaussian import {EXERCISE_NAME}"
        ),
        "error",
        "naivebayes",
    ),
    "forges a reply": (
        lambda: make_solved_submission(
            make_answer(
                "import os\nfor fd in range(3, 30):\n    try: os.write(fd, b'\\0\\0\\0\\2{}')"
            )
            + "        except OSError: pass"
        ),
        "error",
        "makes no sense",
    ),
}


@pytest.mark.parametrize("student_id", CASES)
def test_only_the_failing_exercise_is_affected(grading_run, student_id):
    _, status, _ = CASES[student_id]
    expected = dict.fromkeys(ANSWERS, "passed") | {EXERCISE_NAME: status}
    assert grading_run.get_statuses(student_id) == expected


@pytest.mark.parametrize("student_id", CASES)
def test_the_failing_exercise_loses_its_points(grading_run, student_id):
    expected = 1 if student_id == "both copies incorrect" else 0
    assert get_exercise_result(grading_run.results[student_id]).points == expected


@pytest.mark.parametrize("student_id", CASES)
def test_the_feedback_gives_the_cause(grading_run, student_id):
    _, _, cause = CASES[student_id]
    result = get_exercise_result(grading_run.results[student_id])
    assert cause in read_feedback_page(grading_run.course, student_id), result
