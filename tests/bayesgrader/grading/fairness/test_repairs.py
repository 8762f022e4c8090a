"""A correct notebook gets full points whatever happened to its cells or its file."""

import codecs
import json

import pytest

from bayesgrader.models import FinalGrade, SubmissionMetadata
from bayesgrader.reporting.summary import GradingSummary
from tests.support.archives import make_zip
from tests.support.submissions import (
    ANSWERS,
    CORRECT_ANSWER,
    EXERCISE_NAME,
    INCORRECT_ANSWER,
    NOTEBOOK_NAME,
    get_exercise_result,
    make_answer,
    make_code_cell,
    make_new_notebook,
    make_solved_submission,
    read_feedback_page,
    requires_sandbox,
)

pytestmark = requires_sandbox

TEST_ID = f"test_{EXERCISE_NAME}"


def make_nbformat_3_notebook():
    cells = [
        {"cell_type": cell["cell_type"], "metadata": cell["metadata"]}
        | {"input" if cell["cell_type"] == "code" else "source": cell["source"]}
        for cell in make_solved_submission().cells
    ]
    return json.dumps({"nbformat": 3, "worksheets": [{"cells": cells}]}).encode()


def convert_answer_to_markdown(notebook):
    notebook.cells[notebook.find_index(EXERCISE_NAME)]["cell_type"] = "markdown"


# By student id: a builder of a correct submission, and the text of its expected repair.
CASES = {
    "clean": (make_solved_submission, None),
    "duplicated": (
        lambda: make_solved_submission(INCORRECT_ANSWER).copy(EXERCISE_NAME, CORRECT_ANSWER),
        "best definition stands",
    ),
    "later copy incorrect": (
        lambda: make_solved_submission().copy(EXERCISE_NAME, INCORRECT_ANSWER),
        "best definition stands",
    ),
    "duplicated below test": (
        lambda: make_solved_submission(INCORRECT_ANSWER).copy(
            EXERCISE_NAME, CORRECT_ANSWER, TEST_ID
        ),
        "duplicated",
    ),
    "test duplicated": (
        lambda: make_solved_submission().copy(TEST_ID, f'check("{EXERCISE_NAME}")'),
        "counted once",
    ),
    "no metadata": (
        lambda: make_solved_submission().remove_keys("metadata"),
        "not marked as theirs",
    ),
    "no ids": (
        lambda: make_solved_submission().remove_keys("metadata", "id"),
        "not marked as theirs",
    ),
    "pasted": (lambda: make_new_notebook(*ANSWERS.values()), "not marked as theirs"),
    "pasted in one cell": (lambda: make_new_notebook("\n".join(ANSWERS.values())), "restored"),
    "beside the stub": (
        lambda: make_solved_submission(make_answer("raise NotImplementedError")).insert_below(
            EXERCISE_NAME, make_code_cell(CORRECT_ANSWER)
        ),
        None,
    ),
    "test deleted": (lambda: make_solved_submission().delete(TEST_ID), "Missing cells"),
    "setup deleted": (lambda: make_solved_submission().delete("setup"), "Missing cells"),
    "test edited": (lambda: make_solved_submission().set(TEST_ID, "assert False"), "Edited tests"),
    "moved": (
        lambda: make_solved_submission().move(EXERCISE_NAME, below=TEST_ID),
        "below their tests",
    ),
    "as markdown": (
        lambda: make_solved_submission().edit(convert_answer_to_markdown),
        "changed type",
    ),
    "renamed": (
        lambda: {"Copy_of_hw (1).ipynb": make_solved_submission()},
        "recognised by its content",
    ),
    "json": (
        lambda: {f"{NOTEBOOK_NAME}.json": make_solved_submission()},
        "recognised by its content",
    ),
    "an older copy in a zip": (
        lambda: {
            NOTEBOOK_NAME: make_solved_submission(),
            "old.zip": make_zip({NOTEBOOK_NAME: bytes(make_solved_submission(INCORRECT_ANSWER))}),
        },
        "and not old (zip)/",
    ),
    "a newer copy in a zip": (
        lambda: {
            NOTEBOOK_NAME: make_solved_submission(INCORRECT_ANSWER),
            "a.zip": make_zip({NOTEBOOK_NAME: bytes(make_solved_submission())}),
        },
        f"a (zip)/{NOTEBOOK_NAME} was graded",
    ),
    "a zip with the notebook's name": (
        lambda: make_zip({NOTEBOOK_NAME: bytes(make_solved_submission())}),
        "recognised by its content",
    ),
    "zip": (
        lambda: {
            "hw.zip": make_zip(
                {
                    "hw/notebook.ipynb": bytes(make_solved_submission()),
                    "__MACOSX/._work.ipynb": b"\0",
                }
            )
        },
        "recognised by its content",
    ),
    "beside a blank": (
        lambda: {
            NOTEBOOK_NAME: make_new_notebook(make_answer("pass")),
            "final.ipynb": make_solved_submission(),
        },
        "final.ipynb was graded",
    ),
    "bom": (lambda: codecs.BOM_UTF8 + bytes(make_solved_submission()), "byte-order mark"),
    "utf-16": (
        lambda: bytes(make_solved_submission()).decode().encode("utf-16"),
        "byte-order mark",
    ),
    "crlf": (
        lambda: bytes(make_solved_submission(CORRECT_ANSWER.replace("\n", "\r\n"))).replace(
            b"\n", b"\r\n"
        ),
        "Windows",
    ),
    "kernel": (
        lambda: bytes(make_solved_submission()).replace(b'"python3"', b'"conda-env"'),
        "conda-env",
    ),
    "nbformat 3": (make_nbformat_3_notebook, "older format"),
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


def test_a_clean_notebook_has_no_repairs(grading_run):
    assert grading_run.results["clean"].repairs == ()


def test_no_submission_makes_the_grader_fail(grading_run):
    _, results, summary = grading_run
    assert (summary.graded_count, summary.failure_count) == (len(results), 0)


@pytest.fixture
def later_summary(grading_run):
    """The summary of a later run, in which only the submission "moved" is graded."""
    summary = GradingSummary()
    summary.add_graded(grading_run.results["moved"])
    for result in grading_run.results.values():
        summary.add_final_grade(FinalGrade(result, SubmissionMetadata(result.student_id)))
    return summary


def test_the_terminal_summary_shows_only_the_repairs_of_this_run(later_summary):
    lines = later_summary.format_lines()
    assert "below their tests" in lines[3]
    assert "duplicated" not in "\n".join(lines)


def test_the_full_summary_shows_the_repairs_of_earlier_runs(later_summary):
    assert "duplicated" in "\n".join(later_summary.format_lines(include_all_repairs=True))
