"""List the exercises and written questions that a course can use."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from bayesgrader.authoring.assignment_source import read_written_question
from bayesgrader.authoring.catalog import CatalogEntry, list_entries, load_exercise
from bayesgrader.errors import UserError

_FIRST_SENTENCE = re.compile(r".*?[.?!](?= [A-Z*`]|$)|.*")


class ListedEntry(NamedTuple):
    """One line of `bayesgrader list`. `points` is None if the file has an error."""

    name: str
    topic: str
    is_written_question: bool
    points: float | None
    summary: str


def list_catalog(exercise_directory: Path) -> Iterator[ListedEntry]:
    """Yield the entries of the banks and of a course's `exercise_directory`."""
    for entry in list_entries(exercise_directory).values():
        points: float | None
        try:
            points, text = _read_entry(entry, exercise_directory)
            paragraph = " ".join(text.strip().split("\n\n")[0].replace("**", "").split())
            summary = _FIRST_SENTENCE.findall(paragraph)[0]
        except UserError as error:
            points, summary = None, f"Error: {error}"
        yield ListedEntry(entry.name, entry.topic, entry.is_written_question, points, summary)


def _read_entry(entry: CatalogEntry, exercise_directory: Path) -> tuple[float, str]:
    if entry.is_written_question:
        blocks, points = read_written_question(entry)
        return points, next((b.source for b in blocks if "rubric" in b.metadata), blocks[0].source)
    exercise = load_exercise(entry.name, exercise_directory)
    # A bank's docstring is its one-line summary. The task often starts with the return type.
    docstring = exercise.reference.__doc__ if entry.bank else ""
    return exercise.max_points, docstring or exercise.origin.task
