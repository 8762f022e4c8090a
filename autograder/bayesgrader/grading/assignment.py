"""Prepare, once for all students, an assignment's tests, support files and fingerprint."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path

from bayesgrader.errors import InvalidTestError, UnknownExerciseError
from bayesgrader.grading.fingerprint import compute_fingerprint
from bayesgrader.models import GradingSuite
from bayesgrader.nbgrader_config import NbgraderConfig
from bayesgrader.notebook.check_cells import CheckCell, parse_check_cell
from bayesgrader.notebook.template import NotebookTemplate, TemplateCell
from bayesgrader.storage.submitted import list_files
from bayeslab.execution.limits import Limits


@dataclass(frozen=True)
class GradingOptions:
    """The settings that can change a score."""

    check_limits: Limits
    assertion_limits: Limits
    confined: bool = True
    nbgrader: NbgraderConfig = field(default_factory=NbgraderConfig)
    # Paths that no answer may access. Trying to is the student's error, not the environment's.
    private_paths: tuple[Path, ...] = field(default=(), repr=False)


@dataclass
class Assignment:
    """Everything that grading a submission needs, apart from the submission."""

    id: str
    templates: list[NotebookTemplate]
    options: GradingOptions
    suites: dict[TemplateCell, GradingSuite] = field(default_factory=dict)
    # The test cells that are executed, each with its source: any that is more than a `check`.
    assertions: dict[TemplateCell, str] = field(default_factory=dict)
    files: dict[str, Path] = field(default_factory=dict)  # these replace a student's copies
    fingerprint: str = ""  # changes with anything that could change a score
    error_message: str = ""  # why no submission can be graded
    # The tests that the reference solution fails.
    unreliable_tests: set[TemplateCell] = field(default_factory=set)
    warnings: list[str] = field(default_factory=list)

    @property
    def student_file_names(self) -> set[str]:
        """The files in source/ that students edit and submit."""
        names = self.options.nbgrader.exclude_overwriting.get(self.id, ())
        return {Path(name).as_posix() for name in names}


def prepare_assignment(
    templates: Sequence[NotebookTemplate],
    options: GradingOptions,
    load_suite: Callable[[str], GradingSuite],
    source_directory: Path | None = None,
) -> Assignment:
    """Return the assignment that consists of `templates`, to be graded with `options`.

    `load_suite` returns an exercise's tests by its name, and `source_directory` holds the support
    files. Raises InvalidTestError for a test that cannot run.
    """
    assignment = Assignment(templates[0].assignment_id, list(templates), options)
    if source_directory:
        files = list_support_files(source_directory, options.nbgrader)
        excluded = assignment.student_file_names
        assignment.files = {name: path for name, path in files.items() if name not in excluded}
    for template in templates:
        if template.language not in ("python", ""):
            assignment.error_message = f"{template.name} is in {template.language}, not Python"
        _load_tests(assignment, template, load_suite)
    assignment.fingerprint = compute_fingerprint(
        repr(options), templates, assignment.files, assignment.suites.values()
    )
    return assignment


def list_support_files(directory: Path, config: NbgraderConfig) -> dict[str, Path]:
    """Return the files that nbgrader copies from `directory` under `config`, by relative name."""
    links = {p.name: p for p in directory.glob("[!.]*") if p.is_symlink() and p.is_file()}
    patterns = (*config.ignore_patterns, "*.ipynb")
    return {
        name: path
        for name, path in (list_files(directory.resolve()) | links).items()
        if not any(fnmatch(part, pattern) for part in name.split("/") for pattern in patterns)
    }


def _load_tests(
    assignment: Assignment, template: NotebookTemplate, load_suite: Callable[[str], GradingSuite]
) -> None:
    """Add the test cells of `template` to the `assertions` and `suites` of `assignment`."""
    for test in template.automatic_tests:
        cell = CheckCell((), test.full_source)
        if template.uses_student_package:
            cell = parse_check_cell(test.full_source)
        if cell.assertion_source or not cell.exercise_names:
            assignment.assertions[test] = cell.assertion_source
        if cell.exercise_names:
            assignment.suites[test] = _load_cell_suite(
                cell.exercise_names, template, test, load_suite
            )


def _load_cell_suite(
    names: Sequence[str],
    template: NotebookTemplate,
    test: TemplateCell,
    load_suite: Callable[[str], GradingSuite],
) -> GradingSuite:
    location = f"The test cell {test.grade_id} of {template.assignment_id}/{template.file_name}"
    for name in names:
        try:
            suite = load_suite(name)
        except UnknownExerciseError:
            raise InvalidTestError(
                f'{location} calls check("{name}"), but no exercise has that name. '
                "Correct the name in source/, or remove the call."
            ) from None
    if len(set(names)) > 1:
        raise InvalidTestError(
            f"{location} checks {' and '.join(dict.fromkeys(names))}, but a cell has one score. "
            "Give each call of check its own test cell."
        )
    return suite
