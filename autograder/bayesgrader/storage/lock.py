"""Allow one writer at a time in a course directory."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from bayesgrader.paths import Course
from bayesgrader.storage.pending_files import finish_pending_files


@contextmanager
def lock_course(course: Course) -> Iterator[None]:
    """Wait for any other writer of `course`. The lock is re-entrant, and ends with its process."""
    course.private.mkdir(mode=0o700, exist_ok=True)
    lock = FileLock((course.private / "lock").resolve(), is_singleton=True)
    try:
        acquired = lock.acquire(blocking=False)
    except Timeout:
        print("Another bayesgrader is running on this course. Waiting...", file=sys.stderr)
        acquired = lock.acquire()
    with acquired:
        if lock.lock_counter == 1:
            finish_pending_files(course)
        yield
