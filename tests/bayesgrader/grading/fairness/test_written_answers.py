"""A written answer scores zero only if no cell of the notebook may hold it."""

import pytest

from tests.support.submissions import (
    EXERCISE_NAME,
    WRITTEN_QUESTION,
    get_exercise_result,
    make_code_cell,
    make_markdown_cell,
    make_solved_submission,
    requires_sandbox,
)

pytestmark = requires_sandbox

LONG_ANSWER = "Share the variances for five wines, and give each class its own for forty."


def make_blank_written_answer():
    return make_solved_submission().set(WRITTEN_QUESTION, "YOUR ANSWER HERE")


# By student id: a builder of the submission, the expected status, and the expected answer text.
CASES = {
    "blank": (
        lambda: make_solved_submission().set(WRITTEN_QUESTION, "YOUR ANSWER HERE\n"),
        "not_attempted",
        "",
    ),
    "in the next cell": (
        lambda: (
            make_solved_submission()
            .set(WRITTEN_QUESTION, "YOUR ANSWER HERE")
            .insert_below(WRITTEN_QUESTION, make_markdown_cell("Shared."))
        ),
        "needs_review",
        "Shared.",
    ),
    "without metadata": (
        lambda: make_solved_submission().remove_keys("metadata", "id"),
        "needs_review",
        "A synthetic argument.",
    ),
    "elsewhere": (
        lambda: (
            make_solved_submission()
            .delete(WRITTEN_QUESTION)
            .insert_above(EXERCISE_NAME, make_markdown_cell("Own."))
        ),
        "needs_review",
        "Own.",
    ),
    "above": (
        lambda: make_blank_written_answer().insert_above(
            WRITTEN_QUESTION, make_markdown_cell("Own.")
        ),
        "needs_review",
        "Own.",
    ),
    "in a comment": (
        lambda: make_blank_written_answer().insert_below(
            WRITTEN_QUESTION, make_code_cell("# Own.")
        ),
        "needs_review",
        "# Own.",
    ),
    "in the question": (
        lambda: make_blank_written_answer().set(f"rubric_{WRITTEN_QUESTION}", "Own."),
        "needs_review",
        "Own.",
    ),
    "at the end": (
        lambda: make_blank_written_answer().insert_below(
            "test_boundary_points", make_markdown_cell(LONG_ANSWER)
        ),
        "needs_review",
        LONG_ANSWER,
    ),
    "blank, with a name and an extra cell": (
        lambda: (
            make_blank_written_answer()
            .insert_above("setup", make_markdown_cell("Synthetic 1"))
            .insert_below(WRITTEN_QUESTION, make_code_cell("X[0]"))
        ),
        "not_attempted",
        "",
    ),
}


@pytest.mark.parametrize("student_id", CASES)
def test_a_written_answer_is_found_or_counts_as_blank(grading_run, student_id):
    _, status, text = CASES[student_id]
    result = get_exercise_result(grading_run.results[student_id], WRITTEN_QUESTION)
    assert (result.status, result.code) == (status, text)
