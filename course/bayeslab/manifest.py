"""Load manifests and visible test suites: the running notebook's, or else the package's."""

import difflib
import json
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from bayeslab.checking import serialization
from bayeslab.checking.suite import TestSuite
from bayeslab.execution.limits import Limits
from bayeslab.syllabus import LESSONS

PACKAGE_DIRECTORY = Path(__file__).parent
GENERATED_DIRECTORY = PACKAGE_DIRECTORY / "generated"


class _LoadedAssignment(NamedTuple):
    manifest: dict[str, Any]
    suites: dict[str, str]


_loaded_assignment: _LoadedAssignment | None = None


class UnknownExerciseError(ValueError):
    """The notebook's assignment has no exercise of the requested name."""


def load_assignment(manifest: dict[str, Any], suites: dict[str, str]) -> None:
    """Make `check`, `hint`, `quiz` and `trace` use `manifest` and the serialized `suites`."""
    global _loaded_assignment
    _loaded_assignment = _LoadedAssignment(manifest, suites)


def get_limits() -> Limits:
    """Return the grader's limits when the running notebook was released, or else the defaults."""
    return (
        Limits(**_loaded_assignment.manifest.get("limits", {})) if _loaded_assignment else Limits()
    )


def get_lesson_title(lesson: str) -> str:
    """Return the title of `lesson`, or "" if the package has no such lesson."""
    if lesson in LESSONS or lesson not in list_lessons():
        return LESSONS.get(lesson, "")
    return str(load_manifest(lesson).get("title", ""))


def list_lessons() -> list[str]:
    """Return the ids of the package's lessons. In a bundle, they are the released assignments."""
    return sorted(path.stem for path in GENERATED_DIRECTORY.glob("lessons/*.json"))


def list_packaged_exercises() -> list[str]:
    """Return the exercises whose visible suites are in the package."""
    return [path.stem for path in GENERATED_DIRECTORY.glob("checks/*.json")]


def get_notebook_directory() -> Path:
    """Return the blank lessons' directory: inside the package, except in a checkout."""
    inside = PACKAGE_DIRECTORY / "notebooks"
    return inside if inside.is_dir() else PACKAGE_DIRECTORY.parent


def load_visible_suite(name: str) -> TestSuite:
    """Return the visible suite of the exercise `name`, or raise UnknownExerciseError."""
    if _loaded_assignment is None:
        return load_packaged_suite(name)
    _require_exercise(name, list(_loaded_assignment.suites))
    return _decode_suite(_loaded_assignment.suites[name])


@cache
def load_packaged_suite(name: str) -> TestSuite:
    """Return the suite that the package has for `name`, or raise UnknownExerciseError."""
    _require_exercise(name, list_packaged_exercises())
    path = GENERATED_DIRECTORY / "checks" / f"{name}.json"
    return serialization.loads(path.read_bytes(), TestSuite)


@cache
def load_manifest(lesson: str) -> dict[str, Any]:
    """Return the `exercises` (name to points), `quizzes`, `traces` and `banks` of `lesson`."""
    return json.loads((GENERATED_DIRECTORY / "lessons" / f"{lesson}.json").read_bytes())


def load_activity(kind: str, name: str) -> list[dict[str, Any]]:
    """Return the questions or steps of `name`. `kind` is "quizzes", "traces" or "banks"."""
    # An id starts with its assignment's name, which differs in a renamed copy of a lesson.
    for key, activity in _loaded_assignment.manifest[kind].items() if _loaded_assignment else ():
        if key.partition("-")[2] == name.partition("-")[2]:
            return activity
    for lesson in list_lessons():
        if name in load_manifest(lesson)[kind]:
            return load_manifest(lesson)[kind][name]
    raise ValueError(f"None of the course's {kind} is named {name!r}.")


@cache
def _decode_suite(text: str) -> TestSuite:
    return serialization.loads(text, TestSuite)


def _require_exercise(name: str, known_names: list[str]) -> None:
    if name not in known_names:
        matches = difflib.get_close_matches(name, known_names, n=1)
        suggestion = f" Did you mean {matches[0]!r}?" if matches else ""
        raise UnknownExerciseError(f"No exercise is named {name!r}.{suggestion}")
