"""Run nbgrader's commands, and formgrader's buttons, with this engine.

These are exporters rather than preprocessors, because nbgrader parses a file, and gives up on a
damaged one, before any preprocessor sees it.
"""

import weakref
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from nbconvert.exporters import Exporter, NotebookExporter
from nbgrader.converters.base import NbGraderException
from traitlets import Bool, Unicode

from bayesgrader.errors import UserError
from bayesgrader.grading.assignment import Assignment
from bayesgrader.grading.result_writer import CompletedJob, save_results
from bayesgrader.grading.submission import grade_submission
from bayesgrader.paths import Course
from bayesgrader.reporting.feedback import FeedbackWriter, write_exercise_csv
from bayesgrader.reporting.final_grade import compute_final_grade, load_final_grades
from bayesgrader.reporting.late_penalty import LatePenaltyCalculator
from bayesgrader.sandbox.pool import SandboxWorker, start_sandbox
from bayesgrader.storage.gradebook import open_gradebook
from bayesgrader.storage.lock import lock_course
from bayesgrader.storage.nbgrader_db import load_templates
from bayesgrader.storage.submission_index import SubmissionIndex
from bayesgrader.storage.submitted import compute_submission_digest
from bayesgrader.workflows.preparation import load_grading_options, prepare_course_assignment


def expect_any_name(assignment: str, student: str, notebooks: list[str]) -> None:
    """A `pre_convert_hook`. nbgrader drops a renamed notebook, so list the expected `notebooks`."""
    directory = Path(notebooks[0]).parent
    source = Course(directory.parents[2]).source / directory.name
    expected = [str(directory / path.name) for path in sorted(source.glob("*.ipynb"))]
    notebooks[:] = expected or notebooks


class Release(NotebookExporter):
    """The `GenerateAssignment.exporter_class` that does what `bayesgrader release` does.

    nbgrader creates its exporter before it deletes anything, so the work is done then. Plain
    nbgrader assignments are left to nbgrader.
    """

    parent: Any  # the nbgrader converter

    def __init__(self, **options: Any) -> None:
        from bayesgrader.workflows.release.run import release_assignments
        from bayesgrader.workflows.release.source import has_releasable_notebook

        super().__init__(**options)
        course, directories = Course(Path(self.parent.coursedir.root)), self.parent.assignments
        try:
            names = [Path(directory).name for directory in directories]
            names = [name for name in names if has_releasable_notebook(course, name)]
            self.parent.assignments = {
                key: paths for key, paths in directories.items() if Path(key).name not in names
            }
            selected = [n for n in names if self.parent.force or not (course.release / n).exists()]
            for name in sorted({*names} - {*selected}):
                self.log.info("Skipping existing assignment %s: add --force to release it.", name)
            for line in release_assignments(course, selected) if selected else ():
                self.log.info("%s", line)
        except UserError as error:
            self.log.error("%s", error)
            raise NbGraderException(str(error)) from None


class _CourseExporter(Exporter):
    parent: Any  # the nbgrader converter

    def _locate_submission(self, resources: Any) -> tuple[Course, str, str]:
        ids = resources["nbgrader"]
        return Course(Path(self.parent.coursedir.root)), ids["student"], ids["assignment"]

    def _read_output(self, path: Path, resources: Any) -> tuple[str, Any]:
        """nbgrader writes the returned text over `path`, which already holds it."""
        resources["output_extension"] = self.file_extension
        return path.read_text(encoding="utf-8"), resources


class ConfinedAutograde(_CourseExporter):
    """The `Autograde.exporter_class` that grades as `bayesgrader grade` does."""

    file_extension = Unicode(".ipynb").tag(config=True)
    unconfined = Bool(False, help="Give students' code all of your rights.").tag(config=True)

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._worker: SandboxWorker | None = None
        self._assignments: dict[str, Assignment] = {}
        self._last_graded = ("", "")
        self._cleanup = ExitStack()
        weakref.finalize(self, self._cleanup.close)

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> Any:
        course, student_id, assignment_id = self._locate_submission(resources)
        # nbgrader calls this twice for each notebook: once to sanitise it, and once to run it.
        if (student_id, assignment_id) != self._last_graded:
            try:
                with lock_course(course):
                    self._grade_submission(course, student_id, assignment_id)
            except UserError as error:
                raise NbGraderException(str(error)) from None
            self._last_graded = (student_id, assignment_id)
        path = course.autograded / student_id / assignment_id / Path(filename).name
        return self._read_output(path, resources)

    def _grade_submission(self, course: Course, student_id: str, assignment_id: str) -> None:
        options = load_grading_options(course, confined=not self.unconfined)
        if self._worker is None:
            self._templates = load_templates(course)
            private_paths = course.list_private_paths()
            sandbox = start_sandbox(options.check_limits, private_paths, confined=options.confined)
            (self._worker,) = self._cleanup.enter_context(sandbox)
            self._cleanup.callback(_update_exercise_csv, course)
        if assignment_id not in self._assignments:
            self._assignments[assignment_id] = prepare_course_assignment(
                course, self._templates, assignment_id, options, self._worker
            )
            for warning in self._assignments[assignment_id].warnings:
                self.log.warning("%s", warning)
        assignment = self._assignments[assignment_id]
        directory = course.submitted / student_id / assignment_id
        digest = compute_submission_digest(directory)
        output = grade_submission(student_id, directory, assignment, self._templates, self._worker)
        with open_gradebook(course) as gradebook:
            job = CompletedJob(output, assignment, digest)
            save_results(course, gradebook, SubmissionIndex(course), [job])
        if len(self.parent.assignments) == 1:  # as from formgrader, whose process does not exit
            self._cleanup.close()
            self._worker = None
        for note in filter(None, (*output.result.repairs, output.result.error_message)):
            self.log.warning("%s, %s: %r", student_id, assignment_id, note)
        if output.result.is_internal_error:
            raise UserError(output.result.error_message)


class FeedbackPage(_CourseExporter):
    """The `GenerateFeedback.exporter_class` that writes the page that `bayesgrader grade` does."""

    file_extension = Unicode(".html").tag(config=True)

    # nbgrader calls `from_filename` for each student, and these read the whole class's records.
    _readers: tuple[FeedbackWriter, SubmissionIndex, LatePenaltyCalculator] | None = None

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> Any:
        course, student_id, assignment_id = self._locate_submission(resources)
        with lock_course(course), open_gradebook(course) as gradebook:
            if self._readers is None:
                index = SubmissionIndex(course)
                self._readers = FeedbackWriter(course), index, LatePenaltyCalculator(course, index)
            feedback, index, penalties = self._readers
            result = gradebook.load_result(student_id, assignment_id)
            feedback.write(compute_final_grade(result, index, penalties))
        path = course.feedback / student_id / assignment_id / f"{Path(filename).stem}.html"
        return self._read_output(path, resources)


def _update_exercise_csv(course: Course) -> None:
    with lock_course(course):
        write_exercise_csv(course, load_final_grades(course))
