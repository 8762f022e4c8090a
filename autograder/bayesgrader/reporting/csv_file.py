"""Write CSV files that are safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from bayesgrader.files import write_atomically
from bayesgrader.formatting import escape_formula

CsvValue = str | float | None


def write_csv(
    path: Path,
    rows: Iterable[Sequence[CsvValue]],
    *,
    format_number: Callable[[float], str],
    line_terminator: str,
) -> None:
    """Write `rows` to `path`, and end each with `line_terminator`.

    Text is escaped so that it cannot be read as a formula. Numbers are formatted by
    `format_number`, and None is written as an empty cell.
    """

    def format_value(value: CsvValue) -> str:
        if value is None:
            return ""
        return escape_formula(value) if isinstance(value, str) else format_number(value)

    text = io.StringIO()
    writer = csv.writer(text, lineterminator=line_terminator)
    writer.writerows(map(format_value, row) for row in rows)
    write_atomically(path, text.getvalue())
