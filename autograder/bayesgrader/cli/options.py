"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

CourseOption = Annotated[
    Path, typer.Option("--course", metavar="DIR", help="The course directory.", show_default="here")
]
