"""Read and write the progress file. A damaged or read-only file never raises in a notebook."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from bayeslab.checking.result import CheckResult, Status
from bayeslab.files import write_atomically

FILE_NAME = ".bayeslab-progress.json"
VERSION = 1


@dataclass
class Progress:
    """The contents of the progress file."""

    # By exercise name: the fraction of the points that its latest check earned.
    checks: dict[str, float] = field(default_factory=dict)
    # By question id: whether the first guess was correct when the question was last answered.
    questions: dict[str, bool] = field(default_factory=dict)
    # By question id: the ids of the options guessed in the current attempt at its quiz.
    guesses: dict[str, list[str]] = field(default_factory=dict)
    # By trace id: for each finished step, whether its value was predicted rather than shown.
    traces: dict[str, list[bool]] = field(default_factory=dict)


class NewerFormatError(ValueError):
    """The progress file was written by a later release, and must not be overwritten."""


def get_notebook_directory() -> Path:
    """Return the kernel's initial working directory, even if the notebook has since changed it."""
    from IPython.core.getipython import get_ipython

    return Path(getattr(get_ipython(), "starting_dir", None) or Path.cwd())


def read_progress(directory: Path) -> Progress:
    """Return the progress stored in `directory`, which is empty if there is no progress file.

    Raise ValueError if the file is damaged or has a later version.
    """
    try:
        stored = json.loads((directory / FILE_NAME).read_bytes())
        if stored["version"] > VERSION:
            raise NewerFormatError("it was written by a later release")
        progress = Progress(
            dict(stored["checks"]),
            dict(stored["questions"]),
            {key: list(value) for key, value in dict(stored.get("guesses", {})).items()},
            {key: list(value) for key, value in dict(stored.get("traces", {})).items()},
        )
        values = [*progress.checks.values(), *progress.questions.values()]
        if not all(0 <= value <= 1 for value in values):
            raise ValueError("a value is out of range")
    except FileNotFoundError:
        return Progress()
    except (OSError, LookupError, TypeError, RecursionError) as error:
        raise ValueError("it is not a progress file") from error
    return progress


def load_notebook_progress() -> Progress:
    """Return the running notebook's progress, which is empty if its file cannot be read."""
    try:
        return read_progress(get_notebook_directory())
    except ValueError:
        return Progress()


def record_check(result: CheckResult) -> None:
    """Store the fraction of its exercise's points that `result` earned."""
    # Running a blank copy of a lesson must not overwrite the results of earlier checks.
    if result.status != Status.NOT_ATTEMPTED:
        _merge_progress(Progress(checks={result.name: result.points / result.max_points}))


def record_answer(question_id: str, is_correct: bool) -> None:
    """Store whether the first guess at the question `question_id` was correct."""
    _merge_progress(Progress(questions={question_id: is_correct}))


def record_guesses(guesses: dict[str, list[str]]) -> None:
    """Store the ids of the guessed options, by question id. An empty list resets a question."""
    _merge_progress(Progress(guesses=guesses))


def record_trace(trace_id: str, step_results: list[bool]) -> None:
    """Store whether each finished step of the trace `trace_id` was predicted."""
    _merge_progress(Progress(traces={trace_id: step_results}))


def _merge_progress(update: Progress) -> None:
    # nbgrader sets this while it runs a notebook, and would copy the file into the course.
    if "NBGRADER_EXECUTION" in os.environ:
        return
    with suppress(OSError):
        path = get_notebook_directory() / FILE_NAME
        try:
            progress = read_progress(path.parent)
        except NewerFormatError:
            return
        except ValueError:
            path.replace(path.with_name(f"{FILE_NAME}.damaged"))
            progress = Progress()
        stored = {
            "version": VERSION,
            "checks": progress.checks | update.checks,
            "questions": progress.questions | update.questions,
        }
        optional = {
            "guesses": progress.guesses | update.guesses,
            "traces": progress.traces | update.traces,
        }
        stored |= {key: value for key, value in optional.items() if value}
        write_atomically(path, json.dumps(stored))
