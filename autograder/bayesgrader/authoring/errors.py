"""Errors in an exercise's file, each with the file and the line."""

import inspect
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bayesgrader.errors import UserError


def locate_definition(definition: Any, default: Path) -> str:
    """Return `file:line` for the function or class `definition`, or else the path `default`."""
    if code := getattr(inspect.unwrap(definition), "__code__", None):
        return f"{code.co_filename}:{code.co_firstlineno}"
    try:
        return f"{inspect.getsourcefile(definition)}:{inspect.getsourcelines(definition)[1]}"
    except (OSError, TypeError):
        return f"{default}:1"


def locate_error(error: BaseException, path: Path) -> str:
    """Return `file:line` for the last line of the file `path` that `error` passed through."""
    frames = reversed(traceback.extract_tb(error.__traceback__))
    return f"{path}:{next((frame.lineno for frame in frames if frame.filename == str(path)), 1)}"


@contextmanager
def report_errors_in(path: Path) -> Iterator[None]:
    """Turn an exception into a UserError that names the last line of `path` that it passed."""
    try:
        yield
    except UserError:
        raise
    except SyntaxError as error:
        raise UserError(f"{path}:{error.lineno or 1}: SyntaxError: {error.msg}") from None
    except (Exception, SystemExit) as error:
        raise UserError(f"{locate_error(error, path)}: {type(error).__name__}: {error}") from None
