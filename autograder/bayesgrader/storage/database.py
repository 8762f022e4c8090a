"""Open `results.db`, and migrate it if it has an earlier format."""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from bayesgrader.errors import UserError
from bayesgrader.paths import Course
from bayesgrader.storage.migrations import MIGRATIONS

_BUSY_TIMEOUT_SECONDS = 120


@contextmanager
def open_database(course: Course, with_gradebook: bool = False) -> Iterator[sqlite3.Connection]:
    """Yield a connection on which the `results.db` of `course` is attached as `results`.

    With `with_gradebook`, `gradebook.db` is the main database, so one transaction covers both.
    """
    course.private.mkdir(mode=0o700, exist_ok=True)
    main_path = course.gradebook if with_gradebook else ":memory:"
    try:
        connection = sqlite3.connect(main_path, _BUSY_TIMEOUT_SECONDS, isolation_level=None)
        with closing(connection) as database:
            database.row_factory = sqlite3.Row
            database.execute("ATTACH ? AS results", (str(course.private / "results.db"),))
            _migrate(database, course)
            yield database
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_IOERR", "SQLITE_FULL")):
            raise OSError(errno.EIO, f"a database write failed ({error})", course.root) from error
        raise UserError(f"The gradebook of {course.root} cannot be used: {error}.") from error


@contextmanager
def begin_transaction(database: sqlite3.Connection) -> Iterator[None]:
    """Commit the block's changes to `database` together, or roll them back if it raises."""
    with database:
        database.execute("BEGIN IMMEDIATE")
        yield


def _migrate(database: sqlite3.Connection, course: Course) -> None:
    if _read_version(database) > len(MIGRATIONS):
        raise UserError(f"{course.root} was graded by a later release. Upgrade this one.")
    if _read_version(database) == len(MIGRATIONS):
        return
    with begin_transaction(database):
        # Read again: another process may have migrated while this one waited for the lock.
        for migrate in MIGRATIONS[_read_version(database) :]:
            migrate(database, course.private)
        database.execute(f"PRAGMA results.user_version = {len(MIGRATIONS)}")
    # Version 3 holds these files' content. They go only once that is committed.
    for path in (*course.private.glob("received/*.json"), course.private / "exported.json"):
        path.unlink(missing_ok=True)
    with suppress(OSError):
        (course.private / "received").rmdir()


def _read_version(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA results.user_version").fetchone()[0])
