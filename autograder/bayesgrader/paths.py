"""The paths in a course directory."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from bayesgrader.errors import UserError
from bayesgrader.nbgrader_config import NbgraderConfig, load_nbgrader_config


@dataclass(frozen=True)
class Course:
    """A course directory, laid out as its `nbgrader_config.py` says."""

    root: Path

    @property
    def source(self) -> Path:
        return self._get_directory("source")

    @property
    def release(self) -> Path:
        return self._get_directory("release")

    @property
    def submitted(self) -> Path:
        return self._get_directory("submitted")

    @property
    def autograded(self) -> Path:
        return self._get_directory("autograded")

    @property
    def feedback(self) -> Path:
        return self._get_directory("feedback")

    @property
    def assignments(self) -> Path:
        """The Markdown sources of the instructor's assignments."""
        return self.root / "assignments"

    @property
    def exercises(self) -> Path:
        """The instructor's own exercises and written questions."""
        return self.root / "exercises"

    @property
    def bundle(self) -> Path:
        return self.root / "student-bundle.zip"

    @property
    def results(self) -> Path:
        return self.root / "results"

    @property
    def gradebook(self) -> Path:
        url = self.nbgrader_config.db_url or "sqlite:///gradebook.db"
        if not url.startswith("sqlite:///"):
            raise UserError(
                "CourseDirectory.db_url must name an SQLite file, as it does by default."
            )
        return self.root / url.removeprefix("sqlite:///")

    @property
    def private(self) -> Path:
        """The grader's own files, which students never get."""
        return self.root / ".bayesgrader"

    @property
    def secret_file(self) -> Path:
        return self.private / "secret"

    def read_secret(self) -> str:
        """Return the seed of this course's hidden cases."""
        secret = self.secret_file.read_text().strip() if self.secret_file.is_file() else ""
        if not secret:
            raise UserError(
                f"The course's secret, {self.secret_file}, is missing or empty. Restore it from "
                "a backup, or write any long random text to it to draw new hidden cases."
            )
        return secret

    def list_private_paths(self) -> list[Path]:
        """Return every path where the course keeps files. Its subdirectories may be links."""
        steps = (self.source, self.release, self.submitted, self.autograded, self.feedback)
        sources = (self.assignments, self.exercises, *self.exercises.glob("*"))
        return [self.root, self.private, self.results, self.gradebook, *steps, *sources]

    def require_gradebook(self) -> None:
        if not self.gradebook.is_file():
            raise UserError(
                f"{self.root.resolve()} is not a course: it has no {self.gradebook.name}. Give "
                "--course a directory made by `bayesgrader init`, or by nbgrader."
            )

    @cached_property
    def nbgrader_config(self) -> NbgraderConfig:
        return load_nbgrader_config(self.root)

    def _get_directory(self, step: str) -> Path:
        return self.root / self.nbgrader_config.directories.get(step, step)
