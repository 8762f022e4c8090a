"""List and hash what is under `submitted/`."""

import hashlib
import os
from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from bayesgrader.errors import UserError

TIMESTAMP_FILE = "timestamp.txt"
METADATA_FILES = (TIMESTAMP_FILE, "submission_secret.txt")  # which nbgrader's exchange adds
_IGNORED_NAMES = ("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")

SubmissionKey = tuple[str, str]  # a student id, and an assignment id


def scan_submissions(
    submitted: Path, assignment_ids: Collection[str]
) -> tuple[list[SubmissionKey], list[str]]:
    """Return the submissions under `submitted`, sorted by assignment, and every other path."""
    submissions, unmatched_paths = [], []
    for student in _list_children(submitted):
        is_student = student.is_dir() and decode_file_name(student.name) == student.name
        for path in _list_children(student) if is_student else [student]:
            if is_student and path.name in assignment_ids and path.is_dir():
                submissions.append((student.name, path.name))
            else:
                unmatched_paths.append(str(path.relative_to(submitted.parent)))
    return sorted(submissions, key=lambda key: key[::-1]), unmatched_paths


def list_files(directory: Path) -> dict[str, Path]:
    """Return the regular files below `directory`, by relative name.

    Links are left out: one could lead to the solutions, or to another student's submission.
    """
    paths = []
    for parent, subdirectories, names in os.walk(directory):
        subdirectories[:] = [name for name in subdirectories if not is_ignored_name(name)]
        paths += [Path(parent, name) for name in names if not is_ignored_name(name)]
    regular = (path for path in sorted(paths) if path.is_file() and not path.is_symlink())
    return {path.relative_to(directory).as_posix(): path for path in regular}


def compute_submission_digest(directory: Path) -> str:
    """Return a hash of the names and contents of the files below `directory`. It is stored."""
    digest = hashlib.sha256()
    for name, path in list_files(directory).items():
        digest.update(os.fsencode(name) + b"\0")
        try:
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        except OSError as error:
            digest.update(repr(error.errno).encode())
    return digest.hexdigest()


def read_timestamp(path: Path, label: str) -> datetime:
    """Read nbgrader's `timestamp.txt`, in UTC unless it has an offset. Errors call it `label`."""
    text = path.read_text(encoding="utf-8-sig", errors="replace").strip()
    with suppress(ValueError):
        timestamp = datetime.fromisoformat(text.removesuffix("UTC").strip())
        return timestamp if timestamp.tzinfo else timestamp.replace(tzinfo=UTC)
    raise UserError(f"{label} should hold a time like 2027-02-05 23:59:00 UTC, not {text[:60]!r}.")


def decode_file_name(name: str) -> str:
    """Return `name` with any bytes that are not UTF-8 replaced."""
    return os.fsencode(name).decode(errors="replace")


def is_ignored_name(name: str) -> bool:
    """Whether `name` is a hidden file, or one that an operating system or Python adds."""
    return name.startswith(".") or name in _IGNORED_NAMES


def _list_children(directory: Path) -> list[Path]:
    return sorted(path for path in directory.glob("*") if not is_ignored_name(path.name))
