"""`bayesgrader gradescope`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from bayesgrader.cli.options import CourseOption
from bayesgrader.paths import Course


class Visibility(StrEnum):
    visible = "visible"
    after_due_date = "after_due_date"
    after_published = "after_published"


def gradescope(
    lesson: Annotated[str, typer.Argument(metavar="LESSON", help="Such as 04_gaussian or hw3.")],
    course: CourseOption = Path(),
    visibility: Annotated[
        Visibility, typer.Option(help="When students see their scores and feedback.")
    ] = Visibility.visible,
) -> None:
    """Build a Gradescope autograder zip for one assignment."""
    from bayesgrader.workflows.gradescope.package import build_autograder

    built = build_autograder(Course(course.resolve()), lesson, visibility.value)
    typer.echo(
        f"Wrote {built.path}\n"
        f"Upload it under Configure Autograder. The autograder's points are {built.points:g}.\n"
        "It holds the hidden tests, so keep it from students."
    )
