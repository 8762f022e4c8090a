"""`bayesgrader init`."""

from pathlib import Path
from typing import Annotated

import typer

from bayesgrader.errors import UserError


def init(
    arguments: Annotated[
        list[str], typer.Argument(metavar="DIR", help="A new or empty directory.")
    ],
    lessons: Annotated[
        list[str] | None,
        typer.Option(metavar="LESSON...", help="Release only these, as in --lessons 04 05."),
    ] = None,
    empty: Annotated[bool, typer.Option("--empty", help="Release no lesson.")] = False,
) -> None:
    """Make an nbgrader course with its lessons released, and the student bundle."""
    from bayesgrader.authoring.assignment_source import select_lessons
    from bayesgrader.workflows.init import create_course

    if lessons and empty:
        raise UserError("Give --lessons or --empty, and not both.")
    # An option takes one value, so the lessons after the first arrive as arguments.
    directory, *more_lessons = sorted(arguments, key=lambda text: bool(lessons) and text.isdigit())
    if more_lessons and not lessons:
        raise UserError(f"init takes one directory. To choose lessons: --lessons {more_lessons[0]}")
    prefixes = " ".join([*(lessons or ()), *more_lessons]).replace(",", " ").split()
    course = create_course(Path(directory), select_lessons(prefixes) if lessons or empty else None)
    typer.echo(
        f"Made the course in {course.root}\n"
        "  student-bundle.zip  is all that students need; keep the rest from them\n"
        "  course.toml         holds due dates, the late policy and limits\n"
        f"To set your own homework: bayesgrader new assignment --help\n"
        f"When submissions arrive: bayesgrader grade DOWNLOAD.zip --course {directory}"
    )
