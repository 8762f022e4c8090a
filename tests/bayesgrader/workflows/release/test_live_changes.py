"""Releasing again after grading has begun."""

import errno
import multiprocessing
import os
import signal

import pytest

from bayesgrader.storage import pending_files
from bayesgrader.workflows.release import run
from tests.support.homework import (
    HOMEWORK,
    OWN_EXERCISE,
    copy_course,
    edit_assignment,
    edit_exercise,
    open_nbgrader_gradebook,
    read_bundle,
    read_course_files,
    read_notebook_text,
    read_scores,
    run_command,
    submit_homework,
)
from tests.support.submissions import read_feedback_page, requires_sandbox

pytestmark = requires_sandbox

SCORES = {"fit_gaussian": "15/20", "own_or_shared": "7/10", OWN_EXERCISE: "2.5/2.5"}
QUESTION_BLOCK = '```python question="own_or_shared" points=10\n```'
EXERCISE_BLOCK = '```python exercise="fit_gaussian" points=20\n```'
NEW_BLOCK = '```python exercise="posterior" points=4\n```'
# Wrong only for more values than any case has.
FRAGILE_ANSWER = f"def {OWN_EXERCISE}(values):\n    return np.ptp(values[:30])"


@pytest.fixture(scope="module")
def graded_course(released_course, tmp_path_factory):
    """`ann` has an override, a manual score and two comments. `bob` left the question blank."""
    course = copy_course(released_course, tmp_path_factory.mktemp("graded"))
    submit_homework(course, "ann", own_or_shared="A synthetic argument.")
    submit_homework(course, "bob", **{OWN_EXERCISE: FRAGILE_ANSWER})
    run_command(course, "grade")
    with open_nbgrader_gradebook(course) as gradebook:
        for name, score in (("test_fit_gaussian", 15), ("own_or_shared", 7)):
            grade = gradebook.find_grade(name, HOMEWORK, HOMEWORK, "ann")
            grade.manual_score, grade.needs_manual_grade = score, False
            comment = gradebook.find_comment(name.removeprefix("test_"), HOMEWORK, HOMEWORK, "ann")
            comment.manual_comment = f"A comment on {name}."
        gradebook.db.commit()
    run_command(course, "grade")
    return course


@pytest.fixture
def course(graded_course, tmp_path):
    return copy_course(graded_course, tmp_path)


def release_and_grade(course):
    return run_command(course, "release", HOMEWORK) + run_command(course, "grade")


def count_comments(course):
    return read_feedback_page(course, "ann", HOMEWORK).count("A comment on")


def test_a_typo_fix_is_shown_reaches_the_bundle_and_moves_no_score(course):
    edit_assignment(course, "in order", "from the top")
    assert "+ Run the cells from the top" in release_and_grade(course)
    assert "from the top" in read_notebook_text(read_bundle(course)[f"{HOMEWORK}.ipynb"])
    assert (read_scores(course, "ann"), count_comments(course)) == (SCORES, 2)


def test_new_points_scale_automatic_scores(course):
    edit_assignment(course, "points=2.5", "points=5")
    assert f"{OWN_EXERCISE}: 2.5 -> 5 points" in release_and_grade(course)
    assert read_scores(course, "ann") == SCORES | {OWN_EXERCISE: "5/5"}


def test_scores_on_the_old_scale_are_not_exported(course):
    edit_assignment(course, "points=2.5", "points=5")
    run_command(course, "release", HOMEWORK)
    assert "Run `bayesgrader grade`" in run_command(course, "export")
    assert read_scores(course, "bob")[OWN_EXERCISE] == "/5"


@pytest.mark.parametrize(
    ("name", "cell", "points", "score"),
    [("own_or_shared", "own_or_shared", 10, 7), ("fit_gaussian", "test_fit_gaussian", 20, 15)],
)
def test_a_manual_score_for_other_points_is_kept_and_held_until_resolved(
    course, name, cell, points, score
):
    edit_assignment(course, f"points={points}", "points=40")
    assert f"a manual score of {score}" in release_and_grade(course)
    assert read_scores(course, "ann") == SCORES | {name: "/40"}
    with open_nbgrader_gradebook(course) as gradebook:
        gradebook.find_grade(cell, HOMEWORK, HOMEWORK, "ann").needs_manual_grade = False
        gradebook.db.commit()
    run_command(course, "grade")
    assert read_scores(course, "ann") == SCORES | {name: f"{score}/40"}


def test_an_added_exercise_is_graded_in_old_and_new_notebooks(course):
    edit_assignment(course, EXERCISE_BLOCK, f"{NEW_BLOCK}\n\n{EXERCISE_BLOCK}")
    assert "added posterior: 4 points" in run_command(course, "release", HOMEWORK)
    submit_homework(course, "cy")
    assert "Scores that moved" not in run_command(course, "grade")
    assert (read_scores(course, "ann"), count_comments(course)) == (
        SCORES | {"posterior": "0/4"},
        2,
    )
    assert read_scores(course, "cy")["posterior"] == "4/4"


@pytest.mark.parametrize(
    ("block", "name"), [(QUESTION_BLOCK, "own_or_shared"), (EXERCISE_BLOCK, "fit_gaussian")]
)
def test_manual_values_of_a_dropped_item_return_with_it(course, block, name):
    edit_assignment(course, block, "Withdrawn.")
    assert f"dropped {name}" in release_and_grade(course)
    assert read_scores(course, "ann") == {key: SCORES[key] for key in SCORES if key != name}
    edit_assignment(course, "Withdrawn.", block)
    release_and_grade(course)
    assert (read_scores(course, "ann"), count_comments(course)) == (SCORES, 2)


def test_the_text_of_a_dropped_exercise_is_not_taken_for_a_written_answer(course):
    path = course.assignments / f"{HOMEWORK}.md"
    path.write_text(path.read_text().partition("## Exercise 3")[0])
    release_and_grade(course)
    assert read_scores(course, "bob") == {"fit_gaussian": "20/20", "own_or_shared": "0/10"}
    assert "restored" not in read_feedback_page(course, "bob", HOMEWORK)


def test_nbgrader_reads_the_migrated_gradebook(course):
    edit_assignment(course, EXERCISE_BLOCK, NEW_BLOCK)
    run_command(course, "release", HOMEWORK)
    with open_nbgrader_gradebook(course) as gradebook:
        notebook = gradebook.find_submission_notebook(HOMEWORK, HOMEWORK, "ann")
        assert (notebook.score, notebook.max_score) == (9.5, 16.5)
        assert {c.name for c in notebook.comments} == {"posterior", "own_or_shared", OWN_EXERCISE}


def test_a_repaired_test_applies_only_once_it_is_released(course):
    edit_exercise(course, "(1, 5, 20)", "(1, 5, 20, 500, 500, 500)")
    run_command(course, "grade", "--force")
    assert read_scores(course, "bob")[OWN_EXERCISE] == "2.5/2.5"
    output = release_and_grade(course)
    assert "its tests have changed" in output
    assert f"bob, {HOMEWORK}, {OWN_EXERCISE}: 2.5 -> 0" in output
    assert read_scores(course, "ann") == SCORES


def test_grading_needs_neither_the_exercises_file_nor_the_bank(course, monkeypatch):
    (course.exercises / f"{OWN_EXERCISE}.py").unlink()
    monkeypatch.setattr("bayesgrader.authoring.catalog._index_banks", dict)
    run_command(course, "grade", "--force")
    assert read_scores(course, "ann") == SCORES


def test_a_dry_run_changes_nothing(course):
    edit_assignment(course, EXERCISE_BLOCK, NEW_BLOCK)
    files = read_course_files(course)
    assert "dropped fit_gaussian" in run_command(course, "release", HOMEWORK, "--dry-run")
    assert read_course_files(course) == files


def test_a_full_disk_changes_nothing(course, monkeypatch):
    def write_all_but_the_bundle(path, content):
        if content.startswith(b"PK"):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        path.write_bytes(content)

    edit_assignment(course, EXERCISE_BLOCK, NEW_BLOCK)
    files = read_course_files(course)
    monkeypatch.setattr(pending_files, "write_atomically", write_all_but_the_bundle)
    assert "No space left" in run_command(course, "release", HOMEWORK, exit_code=2)
    assert read_course_files(course) == files


def release_until_killed(course, module, function_name):
    """Release in a child process that is killed when `function_name` of `module` first returns."""

    def release():
        function = getattr(module, function_name)

        def call_and_die(*arguments):
            function(*arguments)
            os.kill(os.getpid(), signal.SIGKILL)

        setattr(module, function_name, call_and_die)
        run.release_assignments(course, [HOMEWORK])

    process = multiprocessing.get_context("fork").Process(target=release)
    process.start()
    process.join()
    assert process.exitcode == -signal.SIGKILL


def test_a_kill_before_the_commit_changes_nothing(course):
    edit_assignment(course, EXERCISE_BLOCK, NEW_BLOCK)
    bundle = course.bundle.read_bytes()
    release_until_killed(course, run, "stage_files")
    assert "Graded 0 submissions" in run_command(course, "grade")
    assert (course.bundle.read_bytes(), read_scores(course, "ann")) == (bundle, SCORES)


def test_a_kill_after_the_commit_is_finished_by_the_next_command(course):
    edit_assignment(course, EXERCISE_BLOCK, NEW_BLOCK)
    release_until_killed(course, pending_files.shutil, "move")
    assert "Warnings" not in run_command(course, "grade")
    assert "def posterior" in read_notebook_text(read_bundle(course)[f"{HOMEWORK}.ipynb"])
    assert read_scores(course, "ann")["posterior"] == "0/4"
