"""Build an exercise's tests for an assignment, or load those that it was released with."""

from collections.abc import Collection, Mapping

from bayesgrader.authoring.catalog import load_exercise
from bayesgrader.authoring.exercise import Exercise
from bayesgrader.authoring.suites import build_grading_suite, fit_suite
from bayesgrader.notebook.check_cells import parse_check_cell
from bayesgrader.notebook.headings import list_headings
from bayesgrader.paths import Course
from bayesgrader.storage.database import open_database
from bayesgrader.storage.nbgrader_db import load_templates
from bayesgrader.storage.releases import ReleaseStore, StoredSuite
from bayeslab.checking import serialization
from bayeslab.execution.attempts import ExerciseTests


def build_stored_suite(
    exercise: Exercise, secret: str, points: Mapping[str, float], headings: Collection[str]
) -> StoredSuite:
    """Return the tests of `exercise` for an assignment with these `points` and `headings`."""
    tests = ExerciseTests.from_suite(
        fit_suite(build_grading_suite(exercise, secret), points, headings)
    )
    held_out = exercise.held_out_data
    return StoredSuite(
        serialization.dumps(tests.suite),
        tests.visible_request,
        tests.hidden_request,
        held_out.packages if held_out else (),
        held_out.make_files() if held_out else {},
    )


def load_released_suite(course: Course, assignment_id: str, name: str) -> StoredSuite:
    """Return the tests of the exercise `name` as `assignment_id` of `course` was released.

    If none are stored, or the secret has been replaced, they are built now and kept from then on.
    """
    secret = course.read_secret()
    with open_database(course) as database:
        store = ReleaseStore(database)
        if suite := store.load_suite(assignment_id, name, secret):
            return suite
        exercise, templates = (
            load_exercise(name, course.exercises),
            load_templates(course, assignment_id),
        )
        points = {
            checked_name: test.points or 0
            for template in templates
            for test in template.automatic_tests
            for checked_name in parse_check_cell(test.full_source).exercise_names
        }
        prose = (c.source for t in templates for c in t.cells if c.kind == "markdown")
        suite = build_stored_suite(
            exercise, secret, {name: exercise.max_points} | points, list_headings(prose)
        )
        if name in points:
            store.save_suite(assignment_id, name, secret, suite)
        return suite
