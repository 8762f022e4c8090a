"""Write a synthetic class's files in Canvas's formats, and simulate manual grading."""

import csv
import random
import zipfile
from collections.abc import Iterable
from pathlib import Path

from bayesgrader.demo.sample import (
    SubmissionKind,
    SyntheticSubmission,
    format_synthetic_id,
    format_synthetic_name,
)
from bayesgrader.paths import Course

FIRST_USER_ID = 100_000
_FIRST_ATTACHMENT_ID = 5_000_000
_LATE_INTERVAL = 19  # every 19th student is late
_RENAMED_INTERVAL = 11  # every 11th file has the suffix that a browser adds to a second download


def write_download(
    path: Path, assignment_id: str, submissions: Iterable[SyntheticSubmission]
) -> None:
    """Write to `path` the zip that Canvas would give for the `submissions` to `assignment_id`."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as download:
        for submission in submissions:
            download.writestr(_format_file_name(assignment_id, submission), submission.content)


def write_gradebook(path: Path, assignment_id: str, class_size: int) -> None:
    """Write to `path` a gradebook of `class_size` students, with no grades for `assignment_id`."""
    # Export matches "Homework 4" to an assignment whose id starts with "04_".
    column = f"Homework {assignment_id.partition('_')[0].lstrip('0')} (9002)"
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["Student", "ID", "SIS Login ID", "Section", "Quiz 1 (9001)", column])
        writer.writerow(["    Points Possible", "", "", "", "10.00", "100.00"])
        for number in range(1, class_size + 1):
            name, login = format_synthetic_name(number), format_synthetic_id(number)
            quiz_score = f"{5 + number % 6}.00"
            writer.writerow(
                [name, FIRST_USER_ID + number, login, "Synthetic class", quiz_score, ""]
            )


def grade_written_answers(course: Course, skip_count: int = 0) -> None:
    """Give random scores to the written answers in `course`, except the first `skip_count`.

    The scores are stored as formgrader stores them.
    """
    from nbgrader.api import Grade, Gradebook

    rng = random.Random(0)
    with Gradebook(f"sqlite:///{course.gradebook}") as gradebook:
        pending_grades = gradebook.db.query(Grade).filter(Grade.needs_manual_grade).all()
        written_grades = [grade for grade in pending_grades if grade.cell_type == "markdown"]
        for grade in written_grades[skip_count:]:
            grade.manual_score = max(0, grade.max_score - rng.choice((0, 0, 1, 1, 2)))
            grade.needs_manual_grade = False
        gradebook.db.commit()


def _format_file_name(assignment_id: str, submission: SyntheticSubmission) -> str:
    number = submission.number
    late_flag = "LATE_" if number % _LATE_INTERVAL == 0 else ""
    ids = f"{FIRST_USER_ID + number}_{_FIRST_ATTACHMENT_ID + number}"
    stem = f"{assignment_id} (1)" if number % _RENAMED_INTERVAL == 0 else assignment_id
    extension = "pdf" if submission.kind == SubmissionKind.PDF else "ipynb"
    return f"synthetic{number:03}_{late_flag}{ids}_{stem}.{extension}"
