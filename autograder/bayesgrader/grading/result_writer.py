"""Save results to autograded/ and then to the gradebook. No other grading step writes them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from bayesgrader.errors import UserError
from bayesgrader.files import write_atomically
from bayesgrader.grading.assignment import Assignment
from bayesgrader.grading.submission import GradingOutput
from bayesgrader.models import SubmissionResult
from bayesgrader.paths import Course
from bayesgrader.storage.gradebook import Gradebook
from bayesgrader.storage.submission_index import SubmissionIndex
from bayesgrader.storage.submitted import METADATA_FILES, TIMESTAMP_FILE, read_timestamp

_IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".svg")


@dataclass(frozen=True)
class CompletedJob:
    """The output of grading one submission, ready to be saved."""

    output: GradingOutput
    assignment: Assignment
    digest: str  # of the submission, taken before it was read


def save_results(
    course: Course, gradebook: Gradebook, index: SubmissionIndex, batch: Sequence[CompletedJob]
) -> None:
    """Save `batch` to the autograded/ directory of `course`, and to `gradebook`.

    `index` gives the original names of files for error messages. A submission counts as graded only
    once the transaction commits, so an interrupted run grades it again.
    """
    results = [_restore_ingest_error(_write_files(course, job), index) for job in batch]
    with gradebook.begin_transaction():
        for result, job in zip(results, batch, strict=True):
            gradebook.save_result(result, job.digest, job.assignment.fingerprint)


def _restore_ingest_error(result: SubmissionResult, index: SubmissionIndex) -> SubmissionResult:
    """Report the file that the student sent, which may be only a placeholder under submitted/."""
    if not result.error_message or result.is_internal_error:
        return result
    message = index.describe_file_error(
        result.student_id, result.assignment_id, result.error_message
    )
    exercises = tuple(
        replace(exercise, message=message) if exercise.message == result.error_message else exercise
        for exercise in result.exercises
    )
    return replace(result, error_message=message, exercises=exercises)


def _write_files(course: Course, job: CompletedJob) -> SubmissionResult:
    """Write the files for formgrader, and return the result with its submission's timestamp."""
    result = job.output.result
    submitted = course.submitted / result.student_id / result.assignment_id
    output_directory = course.autograded / result.student_id / result.assignment_id
    for name, text in job.output.notebooks.items():
        write_atomically(output_directory / f"{name}.ipynb", text)
    for name, path in job.assignment.files.items():
        if path.suffix.lower() in _IMAGE_SUFFIXES:  # for the instructor's Markdown, in formgrader
            write_atomically(output_directory / name, path.read_bytes())
    for name in METADATA_FILES:
        (output_directory / name).unlink(missing_ok=True)
        if (submitted / name).is_file() and not (submitted / name).is_symlink():
            with suppress(PermissionError), (submitted / name).open("rb") as file:
                write_atomically(output_directory / name, file.read(1000))
    if not (output_directory / TIMESTAMP_FILE).exists():
        return result
    try:
        return replace(
            result, timestamp=read_timestamp(output_directory / TIMESTAMP_FILE, TIMESTAMP_FILE)
        )
    except UserError as error:
        return replace(result, repairs=(*result.repairs, str(error)))
