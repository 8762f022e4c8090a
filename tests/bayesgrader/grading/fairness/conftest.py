"""One grading run for this directory: starting a run costs more than grading a submission."""

from pathlib import Path
from typing import NamedTuple

import pytest

from bayesgrader.models import SubmissionResult
from bayesgrader.paths import Course
from bayesgrader.reporting.summary import GradingSummary
from bayesgrader.workflows.grade import grade_course
from tests.support.submissions import create_test_course, load_results_by_student, write_submission


class GradingRun(NamedTuple):
    course: Course
    results: dict[str, SubmissionResult]
    summary: GradingSummary

    def get_statuses(self, student_id):
        """Return the status of each automatically graded exercise of `student_id`, by name."""
        exercises = self.results[student_id].exercises
        return {e.name: e.status for e in exercises if not e.is_manually_graded}


@pytest.fixture(scope="session")
def grading_run(request, tmp_path_factory):
    """Grade the `CASES` of every selected test module in this directory.

    `CASES` maps a student id to a tuple that starts with a function that builds the submission.
    """
    course = create_test_course(tmp_path_factory.mktemp("course"))
    tests = (test for test in request.session.items if test.path.parent == Path(__file__).parent)
    for module in dict.fromkeys(test.module for test in tests):
        for student_id, (make_submission, *_) in module.CASES.items():
            assert not (course.submitted / student_id).exists(), f"two cases are named {student_id}"
            write_submission(course, student_id, make_submission())
    summary = grade_course(course)
    return GradingRun(course, load_results_by_student(course), summary)
