"""Create a course directory."""

import os
import shutil
import sysconfig
import tempfile
from collections.abc import Sequence
from pathlib import Path

from nbgrader.api import Gradebook
from sqlalchemy.exc import OperationalError

from bayesgrader.authoring.assignment_source import find_lesson_sources
from bayesgrader.errors import UserError
from bayesgrader.paths import Course
from bayesgrader.workflows.release.run import release_assignments

_TEMPLATES = Path(__file__).with_name("templates")


def create_course(directory: Path, lessons: Sequence[str] | None = None) -> Course:
    """Create a course in the new or empty `directory`, with `lessons` released: by default, all."""
    root, lessons = directory.resolve(), list(find_lesson_sources()) if lessons is None else lessons
    if root.exists() and (not root.is_dir() or any(root.iterdir())):
        raise UserError(f"{root} already exists and is not empty. Choose a new directory.")
    try:
        root.mkdir(parents=True, exist_ok=True)
        # Built in a temporary directory, so that a failure leaves no partial course.
        with tempfile.TemporaryDirectory() as temporary_directory:
            _populate_course(Course(Path(temporary_directory).resolve()), lessons)
            for path in Path(temporary_directory).iterdir():
                shutil.move(path, root)
    except OSError as error:
        raise UserError(f"Cannot make a course in {root}: {error.strerror}.") from error
    except OperationalError as error:
        raise UserError(
            f"Cannot make a course in {root}: its gradebook could not be written. Check this "
            "computer's free disk space and file size limit, then run the same command again."
        ) from error
    return Course(root)


def _populate_course(course: Course, lessons: Sequence[str]) -> None:
    for name in ("nbgrader_config.py", "course.toml"):
        shutil.copyfile(_TEMPLATES / name, course.root / name)
    for directory in (course.source, course.submitted, course.assignments, course.exercises):
        directory.mkdir()
    # nbgrader runs `alembic` by name, which fails in an environment that is not activated.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    Gradebook(f"sqlite:///{course.gradebook}").close()
    release_assignments(course, lessons)
