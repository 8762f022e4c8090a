"""`bayesgrader build`."""

from typing import Annotated

import typer


def build(
    lessons: Annotated[
        list[str] | None, typer.Argument(help="Lessons, by name or number. The default is all.")
    ] = None,
    check: Annotated[bool, typer.Option("--check", help="Only fail if a file is stale.")] = False,
    rerun: Annotated[
        bool, typer.Option("--rerun", help="Run the worked notebooks even if they look current.")
    ] = False,
) -> None:
    """Regenerate the notebooks and the visible test suites from their sources."""
    from bayesgrader.authoring.assignment_source import find_lesson_sources, select_lessons
    from bayesgrader.workflows.build import build as build_files

    chosen = select_lessons(lessons) if lessons else list(find_lesson_sources())
    stale_count = 0
    for path in build_files(chosen, write=not check, rerun=rerun and not check):
        stale_count += 1
        typer.echo(f"{'stale' if check else 'updated'}: {path}")
    if stale_count and check:
        typer.echo("Run `bayesgrader build`, and commit the result.")
        raise typer.Exit(1)
    typer.echo("The generated files are up to date.")
