"""`bayesgrader demo`."""

from pathlib import Path
from typing import Annotated

import typer


def demo(
    directory: Annotated[
        Path,
        typer.Argument(metavar="DIR", help="A new directory, or an earlier demo's to replace."),
    ] = Path("demo"),
) -> None:
    """Grade and export a synthetic class of 60, and say where its report is."""
    from bayesgrader.demo.run import run_demo

    for line in run_demo(directory):
        typer.echo(line)
