"""Run the demo: create a course, then grade and export a synthetic class."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from bayesgrader.demo import canvas
from bayesgrader.demo.sample import generate_class, get_demo_settings
from bayesgrader.errors import UserError
from bayesgrader.ingest.pipeline import ingest_submissions
from bayesgrader.sandbox.pool import get_unsupported_reason
from bayesgrader.storage.lock import lock_course
from bayesgrader.workflows.export import ExportOptions, export_course
from bayesgrader.workflows.grade import grade_course
from bayesgrader.workflows.init import create_course

UNGRADED_COUNT = 3  # written answers that are left for the user to grade
MARKER_FILE = "SYNTHETIC.txt"
_NOTICE = (
    "`bayesgrader demo` made this directory, and will replace it. Its students are synthetic.\n"
)


def run_demo(directory: Path, class_size: int = 60) -> Iterator[str]:
    """Run the demo for `class_size` students in `directory`, and yield its output line by line."""
    assignment_id = get_demo_settings()["lesson"]
    course_directory = directory / "course"
    _prepare_directory(directory, course_directory)
    course = create_course(course_directory, [assignment_id])
    download, gradebook = directory / "submissions.zip", directory / "gradebook.csv"
    canvas.write_download(
        download, assignment_id, generate_class(course, assignment_id, class_size)
    )
    # The extra student has no submission.
    canvas.write_gradebook(gradebook, assignment_id, class_size + 1)
    yield (
        f"Made a course, and a Canvas download from {class_size} synthetic students, in {directory}"
    )

    yield f"\n$ bayesgrader grade {download} --course {course_directory}"
    with lock_course(course):
        yield from ingest_submissions(download, course).format_summary()
        # The notebooks hold only the bank's own code, so they are safe to run without a sandbox.
        grade_course(course, confined=not get_unsupported_reason())
    canvas.grade_written_answers(course, skip_count=UNGRADED_COUNT)
    yield f"Graded them, and gave random scores to all the written answers but {UNGRADED_COUNT}."

    yield f"\n$ bayesgrader export {gradebook} --course {course_directory}"
    yield from export_course(course, ExportOptions(gradebook)).format_summary()


def _prepare_directory(directory: Path, course_directory: Path) -> None:
    """Label `directory` as a demo's, and remove only an earlier demo's `course_directory`."""
    try:
        directory.mkdir(parents=True, exist_ok=True)
        if any(directory.iterdir()) and not (directory / MARKER_FILE).is_file():
            raise UserError(f"{directory} holds files that no demo made. Choose a new directory.")
        if course_directory.exists():
            shutil.rmtree(course_directory)
    except OSError as error:
        reason = error.strerror or error
        raise UserError(f"Cannot make the demo in {directory}: {reason}.") from None
    (directory / MARKER_FILE).write_text(_NOTICE, encoding="utf-8")
