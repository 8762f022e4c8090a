import subprocess
import sys

import pytest

from bayesgrader.ingest.pipeline import ingest_submissions
from bayesgrader.storage.database import open_database
from tests.support.archives import make_zip, read_tree
from tests.support.lms_course import LESSON, make_notebook, read_submission
from tests.support.submissions import requires_sandbox

pytestmark = requires_sandbox
COMMAND = """
import resource
from bayesgrader.cli import app
resource.setrlimit(resource.RLIMIT_FSIZE, ({0}, {0}))
app()
"""


@pytest.fixture(params=["zip", "nested zip", "notebook"])
def source(request, tmp_path):
    name, content = {
        "zip": ("download.zip", make_zip({"7.ipynb": make_notebook()})),
        "nested zip": (
            "download.zip",
            make_zip({"7.zip": make_zip({"hw.ipynb": make_notebook()})}),
        ),
        "notebook": ("7.ipynb", make_notebook()),
    }[request.param]
    (tmp_path / name).write_bytes(content)
    return tmp_path / name


def run_with_size_limit(max_bytes, *arguments):
    command = [sys.executable, "-B", "-c", COMMAND.format(max_bytes), *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def grade_with_size_limit(course, source):
    return run_with_size_limit(4096, "grade", source, "--course", course.root)


def test_a_gradebook_that_init_cannot_write_gives_no_traceback(tmp_path):
    result = run_with_size_limit(100 * 1024, "init", tmp_path / "new")
    assert result.returncode == 2
    assert result.stderr.startswith("Error: Cannot make a course")


@pytest.fixture
def course(course):
    with open_database(course):
        return course


def test_a_write_failure_is_not_attributed_to_a_submission(course, source):
    result = grade_with_size_limit(course, source)
    assert result.returncode == 2
    assert result.stderr.startswith("Error: `bayesgrader grade` failed")
    assert "File too large. No submission is at fault" in result.stderr


def test_a_write_failure_leaves_no_partial_file(course, source):
    before = read_tree(course.root)
    grade_with_size_limit(course, source)
    assert read_tree(course.root).keys() - before.keys() <= {course.private / "lock"}


def test_a_rerun_stores_the_submission(course, source):
    grade_with_size_limit(course, source)
    ingest_submissions(source, course)
    assert read_submission(course, "7") == {f"{LESSON}.ipynb": make_notebook()}
