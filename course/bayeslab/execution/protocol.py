"""The messages between a kernel process and its client.

A request is marshalled, since the client is trusted. A response is JSON, and is validated.
"""

import json
import struct
from dataclasses import dataclass, fields
from typing import Any, TypeVar

FRAME_HEADER = struct.Struct("!I")
MAX_RESPONSE_BYTES = 4_000_000
MAX_OUTPUT_LENGTH = 4_000
MAX_MESSAGE_LENGTH = 500
MAX_ERRORS = 100
READY = b"ready"
# Precedes a statement's index, so that the client knows which statement hung or crashed.
STATEMENT_PREFIX = b"#"
_STRING_LIST_FIELDS = ("figures", "rebound_names")

Record = TypeVar("Record")


@dataclass(frozen=True)
class CellRequest:
    """A cell to execute, and how to execute it."""

    source: str
    label: str  # how messages refer to the cell, such as "cell 12"
    execution_count: int | None = None  # the saved one, since code may refer to `Out[3]`
    is_student_code: bool = True
    is_test: bool = False  # any error stops a test, even an environment error
    continue_on_error: bool = False
    skipped_statements: tuple[int, ...] = ()
    stop_index: int | None = None  # execute only the statements before this one
    capture_display: bool = False  # format the cell's value and its figures
    watched_names: tuple[str, ...] = ()


@dataclass(frozen=True)
class CellError:
    """An exception or termination in one statement of a cell."""

    type_name: str
    message: str
    location: str  # the innermost line of the notebook that raised
    statement_index: int
    is_environment_error: bool = False

    @property
    def description(self) -> str:
        """The location on one line, and the type and message on the next."""
        summary = ": ".join(filter(None, (self.type_name, self.message)))
        return f"{self.location}\n{summary}"


@dataclass(frozen=True)
class CellResult:
    """The outcome of executing a cell."""

    errors: tuple[CellError, ...] = ()
    output: str = ""  # the start of stdout and stderr
    value: str = ""  # the displayed value; a number of any type is formatted as a float
    instructor_stderr: str = ""  # written with no student code on the stack, and not a warning
    figures: tuple[str, ...] = ()  # PNG images in base64
    rebound_names: tuple[str, ...] = ()  # the watched names whose value the cell replaced


def encode_frame(payload: bytes) -> bytes:
    """Return `payload`, prefixed with its length."""
    return FRAME_HEADER.pack(len(payload)) + payload


def encode_cell_result(result: CellResult) -> bytes:
    """Return `result` as JSON."""
    return json.dumps(result, default=vars).encode()


def decode_cell_result(data: bytes) -> CellResult:
    """Return the CellResult that `data` encodes, or raise ValueError."""
    try:
        values = json.loads(data)
        errors = tuple(
            _build_record(CellError, item, MAX_MESSAGE_LENGTH)
            for item in values["errors"][:MAX_ERRORS]
        )
        # Unlike `str`, `str.__str__` raises TypeError for a value of another type.
        lists = {name: tuple(map(str.__str__, values[name])) for name in _STRING_LIST_FIELDS}
        return _build_record(CellResult, values | lists | {"errors": errors}, MAX_OUTPUT_LENGTH + 1)
    except (TypeError, LookupError, RecursionError) as error:
        raise ValueError("malformed cell result") from error


def _build_record(record_type: type[Record], values: dict[str, Any], max_length: int) -> Record:
    """Check the types of `values`, and truncate their strings to `max_length`."""
    arguments = {}
    for field in fields(record_type):  # type: ignore[arg-type]
        value = values[field.name]
        if field.type in (str, int, bool) and type(value) is not field.type:
            raise TypeError(field.name)
        if isinstance(value, str):
            value = value[:max_length].encode(errors="replace").decode()
        arguments[field.name] = value
    return record_type(**arguments)
