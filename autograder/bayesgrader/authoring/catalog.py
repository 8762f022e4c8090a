"""Find exercises and written questions by name, in the banks and in a course's `exercises/`.

In a bank, `<topic>/<name>.py` is an exercise and `<topic>/<name>.md` a written question. Names that
start with an underscore are shared code. A course's file replaces a bank's of the same name.
"""

import difflib
import importlib
import inspect
import sys
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from types import ModuleType

from bayesgrader.authoring.errors import report_errors_in
from bayesgrader.authoring.exercise import Exercise, ExerciseOrigin
from bayesgrader.banks import Bank, list_banks
from bayesgrader.errors import UnknownExerciseError, UserError
from bayesgrader.files import read_user_text


@dataclass(frozen=True)
class CatalogEntry:
    """The file of an exercise or a written question. `bank` is None if it is a course's own."""

    path: Path
    bank: Bank | None = None

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def topic(self) -> str:
        return self.path.parent.name

    @property
    def is_written_question(self) -> bool:
        return self.path.suffix == ".md"


def list_entries(directory: Path | None = None) -> dict[str, CatalogEntry]:
    """Return the banks' entries by name, and those of a course's exercise `directory`."""
    paths = _list_files(directory, "") if directory else []
    return _index_banks() | _index_entries([CatalogEntry(path) for path in paths])


def find_entry(name: str, directory: Path | None = None) -> CatalogEntry:
    """Return the entry `name` of `list_entries(directory)`, or raise UnknownExerciseError."""
    entries = list_entries(directory)
    if name in entries:
        return entries[name]
    if not list_banks():
        raise UserError("No exercise bank is installed. Run `pip install` on the course again.")
    matches = difflib.get_close_matches(name, entries, n=1)
    suggestion = f"Did you mean {matches[0]}?" if matches else "`bayesgrader list` shows them all."
    raise UnknownExerciseError(f"No exercise is named {name!r}. {suggestion}")


def list_exercise_names() -> list[str]:
    """Return the name of every exercise of the banks, sorted by bank, topic and name."""
    return [name for name, entry in _index_banks().items() if not entry.is_written_question]


def load_exercise(name: str, directory: Path | None = None) -> Exercise:
    """Return the exercise `name` of `list_entries(directory)`, with its `origin`."""
    entry = find_entry(name, directory)
    if entry.is_written_question:
        raise UnknownExerciseError(f"{name} is a written question, which has no check.")
    with report_errors_in(entry.path):
        module = _import_module(entry)
    exercise = getattr(module, "EXERCISE", None)
    if not isinstance(exercise, Exercise) or exercise.name != name:
        raise UserError(f'{entry.path}:1: it must define EXERCISE = Exercise(name="{name}", ...).')
    if not (task := inspect.getdoc(module)):
        raise UserError(f"{entry.path}:1: start the file with a docstring that states the task.")
    if control_characters := set(task) & set("\a\b\f\v\r"):
        raise UserError(
            f"{entry.path}:1: the task contains {''.join(control_characters)!r}, from a backslash. "
            'Start the docstring with r""" to keep its backslashes.'
        )
    siblings = tuple(
        other
        for other in list_exercise_names()
        if other != name and _index_banks()[other].path.parent == entry.path.parent
    )
    return replace(exercise, origin=ExerciseOrigin(entry.path, task, entry.bank, siblings))


def _import_module(entry: CatalogEntry) -> ModuleType:
    if entry.bank:
        return importlib.import_module(f"{entry.bank.package}.{entry.topic}.{entry.name}")
    # Executed afresh and with no bytecode cache, since formgrader's process outlives many edits.
    module = ModuleType(f"_course_exercise_{entry.name}")
    module.__file__ = str(entry.path)
    sys.modules[module.__name__] = module  # for dataclasses and `inspect`
    exec(compile(read_user_text(entry.path), entry.path, "exec"), vars(module))
    return module


@cache
def _index_banks() -> dict[str, CatalogEntry]:
    return _index_entries(
        [
            CatalogEntry(path, bank)
            for bank in list_banks()
            for path in _list_files(bank.directory, "[!_.]*/")
        ]
    )


def _list_files(directory: Path, prefix: str) -> list[Path]:
    paths = sorted(directory.glob(f"{prefix}[!_.]*"))
    return [path for path in paths if path.suffix in (".py", ".md") and path.stem != "README"]


def _index_entries(entries: list[CatalogEntry]) -> dict[str, CatalogEntry]:
    index: dict[str, CatalogEntry] = {}
    for entry in entries:
        if index.setdefault(entry.name, entry) is not entry:
            raise UserError(f"{entry.path} has the same name as {index[entry.name].path}.")
    return index
