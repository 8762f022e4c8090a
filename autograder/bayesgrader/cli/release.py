"""`bayesgrader release`."""

from pathlib import Path
from typing import Annotated

import typer

from bayesgrader.cli.options import CourseOption
from bayesgrader.paths import Course


def release(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[NAME]...", help="Assignments or lessons. The default is all that you wrote."
        ),
    ] = None,
    directory: CourseOption = Path(),
    mutants: Annotated[
        bool, typer.Option("--mutants", help="List changed references that earn full points.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Validate and show the changes, but make none.")
    ] = False,
) -> None:
    """Validate an assignment, then build its notebooks and the student bundle."""
    from bayesgrader.workflows.release.run import release_assignments, resolve_assignment_name

    course = Course(directory.resolve())
    course.require_gradebook()
    selected = list(dict.fromkeys(resolve_assignment_name(course, name) for name in names or ()))
    lines = release_assignments(course, selected or None, dry_run=dry_run, mutants=mutants)
    typer.echo("\n".join(lines or [f"There is no assignment in {course.assignments}."]))
    typer.echo("\nNothing was changed." if dry_run else f"\nGive the class {course.bundle}")
