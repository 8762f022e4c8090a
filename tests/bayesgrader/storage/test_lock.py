import subprocess
import sys

from bayesgrader.paths import Course
from bayesgrader.storage.lock import lock_course

LOCK_AND_PRINT = """
import pathlib, sys
from bayesgrader.paths import Course
from bayesgrader.storage.lock import lock_course
with lock_course(Course(pathlib.Path(sys.argv[1]))):
    print("locked", file=sys.stderr, flush=True)
    sys.stdin.read()
"""


def start_locking_process(directory):
    command = [sys.executable, "-c", LOCK_AND_PRINT, directory]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_a_second_process_waits_until_the_outermost_block_ends(tmp_path):
    with lock_course(Course(tmp_path)):
        with lock_course(Course(tmp_path)):
            pass
        process = start_locking_process(tmp_path)
        first_line = process.stderr.readline()
    assert "Waiting" in first_line
    assert process.communicate()[1] == "locked\n"


def test_a_killed_process_releases_the_lock(tmp_path):
    with start_locking_process(tmp_path) as process:
        process.stderr.readline()
        process.kill()
    assert start_locking_process(tmp_path).communicate()[1] == "locked\n"
