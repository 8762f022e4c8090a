"""Each assignment's last release, and the tests that it keeps until the next."""

import hashlib
import json
import sqlite3
import zlib
from base64 import b64decode, b64encode
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from bayesgrader.errors import UserError
from bayesgrader.models import GradingSuite
from bayesgrader.paths import Course
from bayesgrader.storage.database import open_database
from bayeslab.checking import serialization
from bayeslab.checking.suite import TestSuite
from bayeslab.manifest import get_lesson_title, list_lessons


@dataclass(frozen=True)
class ReleaseRecord:
    """What `bayesgrader release` last did for one assignment."""

    title: str = ""
    # Of the source notebook that its Markdown last gave. A manual edit makes the file differ.
    built_digest: str = ""
    earlier_sources: frozenset[str] = frozenset()  # of the cells that only earlier releases had


@dataclass(frozen=True)
class StoredSuite:
    """An exercise's visible and hidden tests, serialized. See `GradingSuite` for the fields."""

    suite: bytes
    visible_request: bytes
    hidden_request: bytes
    hidden_packages: tuple[str, ...]
    files: dict[str, bytes]

    def encode(self) -> bytes:
        """Return the stored form, which the Gradescope zip holds too."""
        content = {
            "suite": self.suite.decode(),
            "visible_request": self.visible_request.decode(),
            "hidden_request": self.hidden_request.decode(),
            "hidden_packages": self.hidden_packages,
            "files": {name: b64encode(data).decode() for name, data in self.files.items()},
        }
        return zlib.compress(json.dumps(content).encode(), level=1)

    @classmethod
    def decode(cls, data: bytes) -> Self:
        """Return the suite that `encode` turned into `data`, or raise UserError."""
        try:
            content = json.loads(zlib.decompress(data))
            return cls(
                content["suite"].encode(),
                content["visible_request"].encode(),
                content["hidden_request"].encode(),
                tuple(content["hidden_packages"]),
                {name: b64decode(text) for name, text in content["files"].items()},
            )
        except (zlib.error, ValueError, LookupError):
            raise UserError("Its stored tests are damaged. Release it again.") from None

    def parse_suite(self) -> TestSuite:
        return self._parsed_suite

    @cached_property
    def _parsed_suite(self) -> TestSuite:
        return serialization.loads(self.suite, TestSuite)

    def prepare(self) -> GradingSuite:
        """Return the suite, ready to run."""
        from bayeslab.execution.attempts import ExerciseTests  # `export` starts faster without it

        return GradingSuite(
            ExerciseTests(self.parse_suite(), self.visible_request, self.hidden_request),
            hashlib.sha256(self.suite + self.visible_request + self.hidden_request).digest(),
            self.hidden_packages,
            self.files,
        )


class ReleaseStore:
    """The releases in the `results.db` that is attached to the connection `database`."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def list_assignment_ids(self) -> list[str]:
        return [name for (name,) in self._database.execute("SELECT lesson FROM release")]

    def has_suites(self) -> bool:
        return bool(self._database.execute("SELECT 1 FROM released_suite").fetchone())

    def load_record(self, assignment_id: str) -> ReleaseRecord | None:
        """Return None unless `bayesgrader release` or `init` has released `assignment_id`."""
        query = "SELECT * FROM release WHERE lesson = ?"
        if not (row := self._database.execute(query, (assignment_id,)).fetchone()):
            return None
        earlier_sources = frozenset(json.loads(row["earlier_sources"]))
        return ReleaseRecord(row["title"], row["built_digest"], earlier_sources)

    def save_record(self, assignment_id: str, record: ReleaseRecord) -> None:
        """Store `record`, and delete the suites of the previous release of `assignment_id`."""
        earlier_sources = json.dumps(sorted(record.earlier_sources))
        self._database.execute(
            "INSERT OR REPLACE INTO release VALUES (?, ?, ?, ?)",
            (assignment_id, record.title, record.built_digest, earlier_sources),
        )
        self._database.execute("DELETE FROM released_suite WHERE lesson = ?", (assignment_id,))

    def load_suite(self, assignment_id: str, name: str, secret: str) -> StoredSuite | None:
        """Return the suite of the exercise `name`, if `secret` drew its cases."""
        query = "SELECT secret_digest, data FROM released_suite WHERE lesson = ? AND exercise = ?"
        row = self._database.execute(query, (assignment_id, name)).fetchone()
        if row and row["secret_digest"] == _hash_secret(secret):
            return StoredSuite.decode(row["data"])
        return None

    def save_suite(self, assignment_id: str, name: str, secret: str, suite: StoredSuite) -> None:
        row = (assignment_id, name, _hash_secret(secret), suite.encode())
        self._database.execute("INSERT OR REPLACE INTO released_suite VALUES (?, ?, ?, ?)", row)


def load_titles(course: Course) -> dict[str, str]:
    """Return the title of each assignment of `course` that has one, by assignment id."""
    with open_database(course) as database:
        titles = dict(database.execute("SELECT lesson, title FROM release").fetchall())
    return {lesson: get_lesson_title(lesson) for lesson in list_lessons()} | titles


def load_earlier_sources(course: Course) -> dict[str, frozenset[str]]:
    """Return the `earlier_sources` of each release of `course`, by assignment id."""
    with open_database(course) as database:
        rows = database.execute("SELECT lesson, earlier_sources FROM release")
        return {assignment_id: frozenset(json.loads(text)) for assignment_id, text in rows}


def load_released_suites(course: Course, assignment_id: str) -> dict[str, StoredSuite]:
    """Return the suites that `course` has stored for `assignment_id`, by exercise name."""
    with open_database(course) as database:
        query = "SELECT exercise, data FROM released_suite WHERE lesson = ?"
        rows = database.execute(query, (assignment_id,))
        return {name: StoredSuite.decode(data) for name, data in rows}


def _hash_secret(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
