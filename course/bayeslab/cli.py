"""The `bayeslab` command. Each command's docstring is its help text."""

import os
import sys
from pathlib import Path
from typing import Annotated, NoReturn

import typer
from rich.console import Console
from rich.markup import escape
from rich.table import Table

from bayeslab.manifest import list_lessons
from bayeslab.progress import store
from bayeslab.progress.completion import write_completion_page
from bayeslab.progress.status import (
    ProgressLevel,
    TopicStatus,
    compute_topic_statuses,
    find_next_topic,
)
from bayeslab.workspace import copy_notebooks, find_default_directory

app = typer.Typer(
    help="Work through the Naive Bayes course.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

DirectoryArgument = Annotated[
    Path | None, typer.Argument(metavar="[DIR]", help="Your lessons. The default is my-lessons.")
]
_LEVEL_STYLES = {
    ProgressLevel.NEW: "dim",
    ProgressLevel.IN_PROGRESS: "yellow",
    ProgressLevel.STRONG: "green",
}


@app.command("learn")
def open_lessons(
    directory: DirectoryArgument = None,
    launch: Annotated[bool, typer.Option(help="Start JupyterLab after copying.")] = True,
) -> None:
    """Copy the lessons to DIR, never over your work, and open JupyterLab."""
    directory = (directory or find_default_directory()).resolve()
    try:
        for message in copy_notebooks(directory):
            typer.echo(message)
    except OSError as error:
        _exit_with_error(f"Cannot put the lessons in {directory}: {error.strerror}.")
    if not list_lessons():
        _exit_with_error("This bundle has no assignment yet. Ask your instructor for a new one.")
    typer.echo(f"Your lessons are in {directory}")
    if launch:
        _launch_jupyterlab(directory)


@app.command("progress")
def show_progress(
    directory: DirectoryArgument = None,
    name: Annotated[str, typer.Option(help="Your name, for the completion page.")] = "",
) -> None:
    """Show each topic as new, shaky or strong, and the next thing to do."""
    if directory and not directory.is_dir():
        _exit_with_error(f"There is no directory {directory}.")
    directory = directory or find_default_directory()
    topics = _load_topic_statuses(directory)
    table = Table("topic", "standing", "exercises", "quiz", box=None)
    for topic in topics:
        table.add_row(
            escape(topic.label),
            f"[{_LEVEL_STYLES[topic.level]}]{topic.level}",
            f"{topic.passed_count} of {len(topic.exercise_scores)}",
            topic.quiz_summary,
        )
    Console().print(table)
    if next_topic := find_next_topic(topics):
        typer.echo(f"\nNext, in {next_topic.lesson}.ipynb: {next_topic.next_task}.")
    else:
        path = write_completion_page(directory, topics, name)
        typer.echo(f"\nYou have finished the course's checks. Your page to print: {path}")
        typer.echo("Written answers are not counted here: `bayeslab verify` finds an empty one.")


@app.command("verify")
def show_verification(notebook: Annotated[Path, typer.Argument(help="A saved lesson.")]) -> None:
    """Score a saved notebook as the grader will, before you hand it in."""
    from bayeslab.transliteration import transliterate_text
    from bayeslab.verify import VerificationError, verify_notebook

    if not notebook.exists() and (find_default_directory() / notebook).exists():
        notebook = find_default_directory() / notebook
    notebook = Path(os.path.realpath(notebook))
    try:
        results, notes = verify_notebook(notebook)
    except VerificationError as error:
        _exit_with_error(transliterate_text(str(error), sys.stderr.encoding))
    lines = [f"{'ok  ' if result.passed else 'FIX '} {result.text}" for result in results]
    for line in (f"Checked {notebook}", "", *lines, *(f"note {note}" for note in notes)):
        # A pipe on Windows cannot encode every character.
        typer.echo(transliterate_text(line.replace("\n", "\n     "), sys.stdout.encoding))
    if failures := [result for result in results if not result.passed]:
        typer.echo(f"\nStill to fix: {len(failures)}.")
        raise typer.Exit(1)
    typer.echo("\nReady to hand in.")


def _launch_jupyterlab(directory: Path) -> None:
    from jupyterlab.labapp import LabApp

    next_topic = find_next_topic(_load_topic_statuses(directory))
    lesson = next_topic.lesson if next_topic else list_lessons()[0]
    options = [
        f"--ServerApp.root_dir={directory}",
        f"--LabApp.default_url=/lab/tree/{lesson}.ipynb",
    ]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.append("--allow-root")
    LabApp.launch_instance(options)


def _load_topic_statuses(directory: Path) -> list[TopicStatus]:
    try:
        progress = store.read_progress(directory)
    except ValueError as error:
        typer.echo(
            f"Cannot use {directory / store.FILE_NAME}: {error}. Your notebooks are not affected.",
            err=True,
        )
        progress = store.Progress()
    return compute_topic_statuses(progress)


def _exit_with_error(message: str) -> NoReturn:
    typer.echo(f"Error: {message}", err=True)
    raise typer.Exit(2)
