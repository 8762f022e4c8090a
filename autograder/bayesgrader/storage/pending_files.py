"""Change files as part of a database transaction.

New content is staged in the private directory, and the transaction lists it. Until the commit, no
file of the course has changed. After it, only renames remain, and if the process is killed among
them, the next one that locks the course finishes them.
"""

import errno
import os
import shutil
import sqlite3
from collections.abc import Mapping
from pathlib import Path

from bayesgrader.files import write_atomically
from bayesgrader.paths import Course
from bayesgrader.storage.database import open_database


def stage_files(
    course: Course, database: sqlite3.Connection, files: Mapping[Path, bytes | None]
) -> None:
    """Stage the content of `files`, in the open transaction of `database`. None deletes a file."""
    directory = _get_staging_directory(course)
    directory.mkdir()
    for index, (target, content) in enumerate(files.items()):
        if content == (target.read_bytes() if target.exists() else None):
            continue
        parent = next(path for path in target.parents if path.exists())
        if not (parent.is_dir() and os.access(parent, os.W_OK | os.X_OK)):
            raise OSError(errno.EACCES, "not a writable directory", str(parent))
        if content is not None:
            write_atomically(directory / str(index), content)
            if target == course.secret_file:
                (directory / str(index)).chmod(0o600)
        row = (os.path.relpath(target, course.root), None if content is None else str(index))
        database.execute("INSERT INTO pending_file VALUES (?, ?)", row)


def finish_pending_files(course: Course) -> None:
    """Move the staged files of `course` into place if their transaction was committed."""
    directory = _get_staging_directory(course)
    if not directory.exists():
        return
    with open_database(course) as database:
        for name, staged_name in database.execute("SELECT * FROM pending_file").fetchall():
            target = course.root / name
            if staged_name is None:
                target.unlink(missing_ok=True)
            elif (directory / staged_name).exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.move(directory / staged_name, target)
        database.execute("DELETE FROM pending_file")
    shutil.rmtree(directory)


def _get_staging_directory(course: Course) -> Path:
    return course.private / "pending"
