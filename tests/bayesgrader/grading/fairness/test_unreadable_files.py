"""A submission that cannot be read needs review, with its cause, and is never a zero."""

import io
import json
import zipfile

import pytest

from tests.support.archives import make_zip, set_zip_flags
from tests.support.submissions import (
    CORRECT_ANSWER,
    EXERCISE_NAME,
    NOTEBOOK_NAME,
    make_new_notebook,
    make_solved_submission,
    read_feedback_page,
    requires_sandbox,
)

pytestmark = requires_sandbox

TEST_ID = f"test_{EXERCISE_NAME}"
TEST_METADATA = json.dumps({"nbgrader": {"grade_id": TEST_ID}}).encode()


def make_bzip2_zip():
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr(NOTEBOOK_NAME, bytes(make_solved_submission()))
    return buffer.getvalue()


def add_blank_notebook(name, content):
    blank = make_new_notebook(f'check("{EXERCISE_NAME}")').replace(b"{}", TEST_METADATA)
    return {NOTEBOOK_NAME: blank, name: content}


# By student id: a builder of the submission, and text of the expected error message.
CASES = {
    "word": (lambda: make_zip({"[Content_Types].xml": b"<Types/>"}), "an Office document"),
    "bzip2": (
        make_bzip2_zip,
        "unusual method",
    ),
    "empty": (lambda: b"", "is empty"),
    "no cells": (lambda: b'{"cells": []}', "has no cells"),
    "truncated": (lambda: bytes(make_solved_submission())[:9000], "is truncated"),
    "conflict": (
        lambda: bytes(make_solved_submission()).replace(b"\n", b"\n<<<<<<< HEAD\n", 1),
        "conflict",
    ),
    "pdf": (lambda: {"hw.pdf": b"%PDF-1.4\n"}, "hw.pdf is a PDF"),
    "deeply nested JSON": (lambda: b"[" * 100_000, "not a notebook"),
    "unrelated": (lambda: make_new_notebook("print('hello')"), "none of this lesson's exercises"),
    "truncated zip": (
        lambda: {"hw.zip": make_zip({NOTEBOOK_NAME: bytes(make_solved_submission())})[:500]},
        "damaged or encrypted",
    ),
    "blank beside a pdf": (lambda: add_blank_notebook("a.pdf", b"%PDF"), "a.pdf may hold"),
    "blank beside a photo": (lambda: add_blank_notebook("a.JPG", b"\xff"), "a.JPG may hold"),
    "blank beside a rar": (lambda: add_blank_notebook("a.rar", b"Rar!"), "a.rar may hold"),
    "blank beside a script": (
        lambda: add_blank_notebook("a.py", CORRECT_ANSWER.encode()),
        "a.py may hold",
    ),
    "blank beside an encrypted zip": (
        lambda: add_blank_notebook("a.zip", set_zip_flags(make_zip({NOTEBOOK_NAME: b"{}"}), 1)),
        "a.zip may hold",
    ),
    "no files": (dict, "No file"),
}


@pytest.mark.parametrize("student_id", CASES)
def test_every_exercise_needs_review(grading_run, student_id):
    exercises = grading_run.results[student_id].exercises
    assert {(e.points, e.status) for e in exercises} == {(None, "needs_review")}


@pytest.mark.parametrize("student_id", CASES)
def test_the_error_message_gives_the_cause(grading_run, student_id):
    _, cause = CASES[student_id]
    assert cause in grading_run.results[student_id].error_message


@pytest.mark.parametrize("student_id", CASES)
def test_the_summary_lists_the_submission_for_review(grading_run, student_id):
    assert any(line.startswith(f"{student_id},") for line in grading_run.summary.reviews)


@pytest.mark.parametrize("student_id", CASES)
def test_the_feedback_shows_no_score(grading_run, student_id):
    assert "No grade yet" in read_feedback_page(grading_run.course, student_id)
