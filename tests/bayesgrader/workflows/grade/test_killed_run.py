"""`bayesgrader grade`: a killed run leaves no process, and the next run finishes its work."""

import subprocess
import sys
import time
from types import SimpleNamespace

import psutil
import pytest

from bayesgrader.storage.gradebook import NOT_GRADED
from tests.bayesgrader.workflows.grade.helpers import (
    create_course_with_submissions,
    load_exercise_points,
)
from tests.support.submissions import (
    load_results_by_student,
    make_correct_answer_after,
    make_solved_submission,
    requires_sandbox,
    write_submission,
)

pytestmark = requires_sandbox


def start_grader(course):
    arguments = ["-c", "from bayesgrader.cli import app; app()", "grade", "--course", course.root]
    return psutil.Popen([sys.executable, *arguments], stdout=subprocess.PIPE, text=True)


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def list_feedback_pages(course):
    return list(course.feedback.glob("*/*/*.html"))


@pytest.fixture(scope="module")
def killed_run(tmp_path_factory):
    """A run on 12 submissions that is killed after its first feedback page."""
    course = create_course_with_submissions(tmp_path_factory.mktemp("killed"))
    for number in range(9):
        write_submission(course, f"student-{number}", make_solved_submission())
    # The last answer blocks while this file exists, so the run cannot finish before the kill.
    blocking_path = course.root / "block"
    blocking_path.touch()
    loop = f"import os, time\nwhile os.path.exists('{blocking_path}'): time.sleep(0.05)"
    write_submission(course, "z-last", make_solved_submission(make_correct_answer_after(loop)))

    with start_grader(course) as grader:
        while not list_feedback_pages(course):
            assert grader.poll() is None
            time.sleep(0.05)
        descendants = grader.children(recursive=True)
        grader.kill()
    deadline = time.monotonic() + 60
    while any(map(is_running, descendants)) and time.monotonic() < deadline:
        time.sleep(0.05)
    orphans = list(filter(is_running, descendants))
    blocking_path.unlink()
    return SimpleNamespace(course=course, orphans=orphans, results=load_results_by_student(course))


@pytest.fixture(scope="module")
def concurrent_reruns(killed_run):
    """Two runs that start at the same time, after the killed run."""
    graders = [start_grader(killed_run.course) for _ in range(2)]
    headlines = sorted(grader.communicate()[0].split(";")[0] for grader in graders)
    assert [grader.returncode for grader in graders] == [0, 0]
    return SimpleNamespace(course=killed_run.course, headlines=headlines)


def test_kill_leaves_no_running_process(killed_run):
    assert killed_run.orphans == []


def test_kill_leaves_the_unfinished_submission_ungraded(killed_run):
    assert killed_run.results["z-last"].error_message == NOT_GRADED


def test_only_one_concurrent_rerun_grades(concurrent_reruns):
    assert concurrent_reruns.headlines[0] == "Graded 0 submissions"


def test_rerun_after_a_kill_skips_the_finished_submissions(concurrent_reruns):
    assert concurrent_reruns.headlines[1] != "Graded 12 submissions"


def test_rerun_after_a_kill_scores_every_submission(concurrent_reruns):
    assert sorted(load_exercise_points(concurrent_reruns.course).values()) == [1] + [3] * 11


def test_rerun_after_a_kill_writes_every_feedback_page(concurrent_reruns):
    assert len(list_feedback_pages(concurrent_reruns.course)) == 12
