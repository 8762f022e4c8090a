"""`bayesgrader grade`."""

from pathlib import Path
from typing import Annotated

import typer

from bayesgrader.cli.options import CourseOption


def grade(
    source: Annotated[
        Path | None,
        typer.Argument(
            metavar="[SOURCE]",
            help="An LMS download or a directory of notebooks. Without it, submitted/ is graded.",
        ),
    ] = None,
    directory: CourseOption = Path(),
    force: Annotated[
        bool, typer.Option("--force", help="Regrade unchanged submissions too.")
    ] = False,
    unconfined: Annotated[
        bool,
        typer.Option("--unconfined", help="Give students' code all of your rights. Not safe."),
    ] = False,
) -> None:
    """Grade submissions, and write the gradebook, the feedback and the class report."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from bayesgrader.ingest.pipeline import ingest_submissions
    from bayesgrader.paths import Course
    from bayesgrader.sandbox.pool import require_sandbox_support
    from bayesgrader.storage.lock import lock_course
    from bayesgrader.workflows.grade import grade_course

    course = Course(directory.resolve())
    course.require_gradebook()
    require_sandbox_support(confined=not unconfined)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    # With no refreshing thread, the process is safe to fork.
    bar = Progress(*columns, console=Console(stderr=True), auto_refresh=False)
    task = bar.add_task("Grading", total=None)
    with lock_course(course):
        ingest_lines = ingest_submissions(source, course).format_summary() if source else []
        with bar:
            summary = grade_course(
                course,
                not unconfined,
                force=force,
                private_paths=[source] if source else [],
                on_progress=lambda done, total: bar.update(
                    task, completed=done, total=total, visible=total > 0, refresh=True
                ),
            )
    report = course.results / "report.html"
    typer.echo("\n".join([*ingest_lines, *summary.format_lines()]))
    typer.echo(f"\nFeedback is in {course.feedback}\nThe class report is {report}")
    raise typer.Exit(1 if summary.failure_count else 0)
