import csv
from types import SimpleNamespace

import pytest

from bayesgrader.demo import sample
from bayesgrader.demo.canvas import FIRST_USER_ID
from bayesgrader.demo.run import MARKER_FILE, UNGRADED_COUNT, run_demo
from bayesgrader.demo.sample import DAMAGED_KINDS, SubmissionKind, generate_class
from bayesgrader.errors import UserError
from bayesgrader.paths import Course
from bayeslab.checking.result import Status
from tests.support.lms_course import LESSON, create_lms_course
from tests.support.submissions import load_results_by_student

SAMPLE_SIZE = 60
DEMO_SIZE = 16


@pytest.fixture(scope="module")
def sample_course(tmp_path_factory):
    return create_lms_course(tmp_path_factory.mktemp("sample"))


@pytest.fixture(scope="module")
def submissions(sample_course):
    return list(generate_class(sample_course, LESSON, SAMPLE_SIZE))


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """A demo that has run in the directory of an earlier one."""
    directory = tmp_path_factory.mktemp("demo")
    (directory / "course" / "old").mkdir(parents=True)
    (directory / MARKER_FILE).touch()
    lines = list(run_demo(directory, DEMO_SIZE))
    return SimpleNamespace(course=Course(directory / "course"), lines=lines)


@pytest.fixture(scope="module")
def kinds_and_results(demo):
    results = load_results_by_student(demo.course)
    return [
        (submission.kind, results[str(FIRST_USER_ID + submission.number)])
        for submission in generate_class(demo.course, LESSON, DEMO_SIZE)
    ]


def test_a_sample_class_is_deterministic(sample_course, submissions):
    assert submissions == list(generate_class(sample_course, LESSON, SAMPLE_SIZE))


def test_sample_submissions_are_distinct(submissions):
    assert len({submission.content for submission in submissions}) == SAMPLE_SIZE


def test_a_sample_class_has_every_submission_kind(submissions):
    assert {submission.kind for submission in submissions} == set(SubmissionKind)


def test_the_demo_replaces_an_earlier_course(demo):
    assert not (demo.course.root / "old").exists()


def test_the_demo_ends_with_the_path_of_the_report(demo):
    assert demo.lines[-1] == f"Class report: {demo.course.results / 'report.html'}"


def test_an_undamaged_submission_passes_only_if_it_is_correct(kinds_and_results):
    for kind, result in kinds_and_results:
        if kind not in DAMAGED_KINDS:
            automatic = [
                exercise for exercise in result.exercises if not exercise.is_manually_graded
            ]
            has_passed = all(exercise.status == Status.PASSED for exercise in automatic)
            assert has_passed == (kind == SubmissionKind.CORRECT)


def test_only_the_truncated_submission_has_an_error(kinds_and_results):
    for kind, result in kinds_and_results:
        assert bool(result.error_message) == (kind == SubmissionKind.TRUNCATED)


def test_the_demo_exports_all_but_ungraded_and_truncated_submissions(demo):
    with (demo.course.results / "gradebook-filled.csv").open(encoding="utf-8") as file:
        student_rows = list(csv.reader(file))[2:]
    assert len([row for row in student_rows if row[-1]]) == DEMO_SIZE - UNGRADED_COUNT - 1


def test_the_demo_rejects_a_directory_that_it_did_not_create(tmp_path):
    (tmp_path / "course").mkdir()
    with pytest.raises(UserError, match="no demo made"):
        list(run_demo(tmp_path))
    assert [path.name for path in tmp_path.iterdir()] == ["course"]


def test_the_demo_requires_a_bank_with_a_demo_table(tmp_path, monkeypatch):
    monkeypatch.setattr(sample, "list_banks", lambda: [SimpleNamespace(demo={})])
    with pytest.raises(UserError, match=r"\[demo\] table"):
        list(run_demo(tmp_path))
