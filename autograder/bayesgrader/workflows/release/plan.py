"""Build and validate everything that releasing one assignment will write."""

from dataclasses import asdict, dataclass
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from bayesgrader.authoring.catalog import load_exercise
from bayesgrader.authoring.exercise import Exercise
from bayesgrader.authoring.student_notebook import (
    build_gradebook_notebook,
    build_manifest,
    build_student_notebook,
    list_checked_exercises,
    list_notebook_headings,
)
from bayesgrader.authoring.validation import check_generators, check_suite, limit_validation_time
from bayesgrader.errors import UserError
from bayesgrader.grading.assignment import list_support_files
from bayesgrader.notebook.template import read_course_notebook
from bayesgrader.paths import Course
from bayesgrader.storage.releases import ReleaseRecord, StoredSuite
from bayesgrader.workflows.bundle import read_manifest
from bayesgrader.workflows.release.source import ReleaseSource, choose_source, get_notebook_path
from bayesgrader.workflows.release.standalone import pack_assignment
from bayesgrader.workflows.suites import build_stored_suite
from bayeslab.execution.limits import Limits
from bayeslab.manifest import get_lesson_title, list_packaged_exercises
from bayeslab.notebook import Notebook, read_notebook


@dataclass(frozen=True)
class ReleasePlan:
    """The new release of the assignment `name`."""

    name: str
    source_path: Path
    record: ReleaseRecord
    notebook: Notebook  # as students get it
    previous_notebook: Notebook | None
    gradebook_notebook: NotebookNode
    exercises: dict[str, Exercise]
    suites: dict[str, StoredSuite]
    files: dict[Path, bytes | None]  # None deletes a file
    warnings: list[str]


def plan_release(
    course: Course, name: str, previous: ReleaseRecord | None, secret: str, limits: Limits
) -> ReleasePlan:
    """Return the release of `name` that follows `previous`, or raise UserError if it is invalid.

    `secret` draws the hidden cases, and `limits` are the grader's.
    """
    source = choose_source(course, name, previous)
    try:
        points = list_checked_exercises(source.notebook)
        exercises = {key: load_exercise(key, course.exercises) for key in points}
        blank = build_student_notebook(source.notebook)
    except UserError as error:
        raise UserError(f"{source.path}: {error}") from None
    if not any(cell.metadata.get("nbgrader", {}).get("points") for cell in blank.cells):
        raise UserError(f"{source.path}:1: the assignment has no exercise and no written question.")
    headings, warnings, suites = list_notebook_headings(source.notebook), [], {}
    for exercise in exercises.values():
        # `bayesgrader build` made a packaged suite, and the package's own tests validate it.
        is_new = not (exercise.origin.bank and exercise.name in list_packaged_exercises())
        with limit_validation_time(exercise, limits.cpu_seconds if is_new else 0):
            if is_new:
                check_generators(exercise)
            suites[exercise.name] = build_stored_suite(exercise, secret, points, headings)
            if is_new:
                warnings += check_suite(exercise, suites[exercise.name].parse_suite())

    support_paths = list_support_files(course.source / name, course.nbgrader_config)
    support_files = {key: path.read_bytes() for key, path in support_paths.items()}
    for key, data in support_files.items():
        if b"### BEGIN SOLUTION" in data or b"from bayesgrader.authoring" in data:
            raise UserError(
                f"{support_paths[key]} holds a solution, and every file in its directory goes to "
                "students. Move it elsewhere."
            )
    title = get_lesson_title(name) if source.is_unedited_lesson else source.title
    manifest = build_manifest(source.notebook, blank, source.activities)
    manifest |= {"name": name, "title": title, "files": sorted(support_files)}
    manifest["limits"] = asdict(limits)
    warnings += pack_assignment(source.notebook, manifest, suites, support_files)
    student_notebook = _serialize_notebook(build_student_notebook(source.notebook))

    released_path = get_notebook_path(course.release, name)
    notebook = read_notebook(student_notebook)
    previous_notebook = read_course_notebook(released_path) if released_path.is_file() else None
    earlier_sources = previous.earlier_sources if previous else frozenset()
    earlier_sources |= previous_notebook.sources if previous_notebook else set()
    previous_files = read_manifest(previous_notebook).get("files", ())
    files: dict[Path, bytes | None] = {released_path.parent / file: None for file in previous_files}
    files |= {released_path.parent / key: data for key, data in support_files.items()}
    files |= {released_path: student_notebook, **_list_source_files(course, name, source)}
    record = ReleaseRecord(title, source.built_digest, earlier_sources - notebook.sources)
    return ReleasePlan(
        name,
        source.path,
        record,
        notebook,
        previous_notebook,
        build_gradebook_notebook(source.notebook),
        exercises,
        suites,
        files,
        warnings + _describe_backup(course, name, source),
    )


def _list_source_files(course: Course, name: str, source: ReleaseSource) -> dict[Path, bytes]:
    path = get_notebook_path(course.source, name)
    backup = {_get_backup_path(course, name): path.read_bytes()} if source.needs_backup else {}
    return backup | {path: _serialize_notebook(source.notebook)}


def _describe_backup(course: Course, name: str, source: ReleaseSource) -> list[str]:
    backup_path = _get_backup_path(course, name)
    message = f"The source notebook may have had manual edits. It is kept as {backup_path}."
    return [message] if source.needs_backup else []


def _get_backup_path(course: Course, name: str) -> Path:
    return course.assignments / f"{name}.backup.ipynb"


def _serialize_notebook(notebook: NotebookNode) -> bytes:
    return (nbformat.writes(notebook) + "\n").encode()
