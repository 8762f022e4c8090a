"""`bayesgrader grade`: the changes that cause a regrade."""

from dataclasses import fields, replace
from types import SimpleNamespace

import grimp
import pytest

from bayesgrader.files import compute_code_digest
from bayesgrader.grading import assignment, fingerprint
from bayesgrader.storage.nbgrader_db import load_templates
from bayesgrader.workflows.grade import grade_course
from bayesgrader.workflows.preparation import load_grading_options
from bayesgrader.workflows.suites import load_released_suite
from bayeslab.execution.limits import Limits
from tests.bayesgrader.workflows.grade.helpers import load_exercise_points
from tests.support.submissions import (
    EXERCISE_NAME,
    LESSON,
    NOTEBOOK_NAME,
    NotebookBuilder,
    create_test_course,
    make_correct_answer_after,
    make_solved_submission,
    requires_sandbox,
    write_submission,
)

pytestmark = requires_sandbox


def test_change_of_secret_regrades_to_the_same_scores(graded_course):
    graded_course.secret_file.write_text("other hidden cases")
    summary = grade_course(graded_course)
    assert (summary.graded_count, summary.score_changes) == (2, [])


def test_change_of_limits_regrades(graded_course):
    (graded_course.root / "course.toml").write_text("[limits]\ncpu_seconds = 6\n")
    assert grade_course(graded_course).graded_count == 2


def test_change_of_grader_code_regrades(course, tmp_path, monkeypatch):
    # A temporary package is added to the grader's, since a test must not edit the installed code.
    package_directory = tmp_path / "site" / "extra_grading_package"
    package_directory.mkdir(parents=True)
    (package_directory / "__init__.py").touch()
    (package_directory / "rules.py").write_text("MAX_POINTS = 1\n")
    monkeypatch.syspath_prepend(package_directory.parent)
    packages = (*fingerprint.GRADING_PACKAGES, package_directory.name)
    monkeypatch.setattr(fingerprint, "GRADING_PACKAGES", packages)
    grade_course(course)

    (package_directory / "rules.py").write_text("MAX_POINTS = 2\n")
    compute_code_digest.cache_clear()
    assert grade_course(course).graded_count == 2


def compute_fingerprint(course, options):
    def load_suite(name):
        return load_released_suite(course, LESSON, name).prepare()

    return assignment.prepare_assignment(load_templates(course), options, load_suite).fingerprint


@pytest.mark.parametrize("option_name", ["check_limits", "assertion_limits"])
def test_fingerprint_depends_on_every_limit(course, option_name):
    options = load_grading_options(course, confined=True)
    original_fingerprint = compute_fingerprint(course, options)
    assert compute_fingerprint(course, options) == original_fingerprint
    for limit in fields(Limits):
        changed_limits = replace(getattr(options, option_name), **{limit.name: 1234})
        changed_options = replace(options, **{option_name: changed_limits})
        assert compute_fingerprint(course, changed_options) != original_fingerprint, limit.name


# Modules that grading imports, but whose code need not be in the fingerprint.
MODULES_WITHOUT_SCORING_LOGIC = {
    "bayesgrader.students",
    "bayeslab.display",
    "bayesgrader.banks",  # finds the installed banks
    "bayesgrader.errors",  # exception classes
    "bayesgrader.files",  # atomic writes, and the code digest itself
    "bayesgrader.formatting",  # the text of messages
    "bayesgrader.models",  # records; totals and penalties are recomputed in every run
    "bayesgrader.nbgrader_config",  # the values that it loads are in the fingerprint
}


def test_grading_packages_cover_the_modules_that_decide_a_score():
    graph = grimp.build_graph("bayesgrader", "bayeslab", cache_dir=None)
    entry_module = "bayesgrader.grading.submission"
    modules = {entry_module, *graph.find_upstream_modules(entry_module)}
    prefixes = tuple(f"{package}." for package in fingerprint.GRADING_PACKAGES)
    uncovered_modules = {module for module in modules if not f"{module}.".startswith(prefixes)}
    assert uncovered_modules <= MODULES_WITHOUT_SCORING_LOGIC


def remove_ungraded_cells(notebook):
    """An assertion runs the cells above it, and the lesson's ungraded cells are slow."""
    notebook.cells[:] = [cell for cell in notebook.cells if "nbgrader" in cell["metadata"]]
    return notebook


@pytest.fixture(scope="module")
def added_assertion(tmp_path_factory):
    """A second run, after a test cell gains the assertion that the answer has a docstring."""
    course = create_test_course(tmp_path_factory.mktemp("assertion"), "cpu_seconds = 5")
    for directory in (course.source, course.release):
        path = directory / LESSON / NOTEBOOK_NAME
        path.write_bytes(bytes(remove_ungraded_cells(NotebookBuilder(path, {}))))
    undocumented = make_solved_submission(make_correct_answer_after("pass"))
    write_submission(course, "undocumented", remove_ungraded_cells(undocumented))
    write_submission(course, "documented", remove_ungraded_cells(make_solved_submission()))
    grade_course(course)

    source_path = course.source / LESSON / NOTEBOOK_NAME
    check_line = f'"check(\\"{EXERCISE_NAME}\\")"'
    new_lines = f'"assert {EXERCISE_NAME}.__doc__\\n", {check_line}'
    source_path.write_text(source_path.read_text("utf-8").replace(check_line, new_lines), "utf-8")
    return SimpleNamespace(course=course, summary=grade_course(course))


def test_added_assertion_regrades(added_assertion):
    assert added_assertion.summary.graded_count == 2


def test_added_assertion_affects_the_score(added_assertion):
    assert load_exercise_points(added_assertion.course) == {"undocumented": 0, "documented": 3}
