"""Parse a notebook file leniently, or explain why it cannot be parsed."""

import json
import re
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any

from bayeslab.embedding import split_embedded_data

_DEFINING_LINE = re.compile(r"^(?:[ \t]*(?:def|class)[ \t]+(\w+)|(\w+)[ \t]*=(?!=))", re.MULTILINE)
MAX_BYTES = 100 * 2**20
MAX_CELLS = 2_000
MAX_CODE_LENGTH = 2_000_000
# JSON that consists of many small values takes far more memory when parsed than as text.
MAX_JSON_VALUES = 10_000_000
_CHUNK_BYTES = 2**20
_FILE_SIGNATURES = {
    b"%PDF": "a PDF",
    b"PK\x03\x04": "a zip archive or an Office document",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"<": "a web page",
}


class InvalidNotebookError(Exception):
    """A file is not a readable notebook. The message is a predicate, such as "is empty"."""


class CellType(StrEnum):
    """The cell types of nbformat."""

    CODE = "code"
    MARKDOWN = "markdown"
    RAW = "raw"


class CellRole(StrEnum):
    """What a cell is for, according to its nbgrader metadata. Lesson manifests store the values."""

    ANSWER = "answer"
    TASK = "task"
    TEST = "test"
    LOCKED = "locked"
    LESSON = "lesson"  # it has no nbgrader flag


# Any other type is read as Markdown.
_CELL_TYPES = {"code": CellType.CODE, "raw": CellType.RAW}
# In order of precedence: a manually graded answer has both `solution` and `grade`.
_ROLES_BY_FLAG = {
    "solution": CellRole.ANSWER,
    "task": CellRole.TASK,
    "grade": CellRole.TEST,
    "locked": CellRole.LOCKED,
}


@dataclass(frozen=True)
class Cell:
    """The parts of a saved cell that grading uses."""

    kind: CellType
    source: str
    id: str = ""
    nbgrader: dict[str, Any] = field(default_factory=dict)
    images: tuple[tuple[str, str], ...] = ()  # attached to Markdown: (MIME type, base64)
    tags: tuple[str, ...] = ()
    execution_count: int | None = None
    check_outputs: tuple[str, ...] = ()  # the saved plain-text results of a cell that calls `check`
    # What a setup cell carries. Its loader is left out of `source`: only a kernel needs it.
    embedded_data: str = field(default="", repr=False)

    @cached_property
    def grade_id(self) -> str:
        """The cell's nbgrader id, or "" if it has none."""
        return _to_text(self.nbgrader.get("grade_id"))

    @property
    def role(self) -> CellRole:
        """The role that the nbgrader flags give the cell. They count only with a `grade_id`."""
        flags = self.nbgrader if self.grade_id else {}
        roles = (role for flag, role in _ROLES_BY_FLAG.items() if flags.get(flag))
        return next(roles, CellRole.LESSON)


@dataclass(frozen=True)
class Notebook:
    """The parts of a saved notebook that grading uses."""

    cells: tuple[Cell, ...]
    lesson: str = ""  # from the notebook's metadata
    kernel: str = ""
    language: str = ""
    repairs: tuple[str, ...] = ()  # a sentence for each defect that was corrected while reading

    @cached_property
    def grade_ids(self) -> set[str]:
        """The `grade_id` of every cell."""
        return {cell.grade_id for cell in self.cells}

    @cached_property
    def defined_names(self) -> set[str]:
        """The names that the code cells appear to define."""
        sources = (cell.source for cell in self.cells if cell.kind is CellType.CODE)
        return scan_defined_names("\n".join(sources))

    @property
    def embedded_data(self) -> str:
        """The data in the setup cell, or "" if no cell has any."""
        return next(filter(None, (cell.embedded_data for cell in self.cells)), "")

    @cached_property
    def sources(self) -> set[str]:
        """The source of every cell, without surrounding whitespace."""
        return {cell.source.strip() for cell in self.cells}


def scan_defined_names(source: str) -> set[str]:
    """Return the names that `source` defines. Lines are matched, so it need not be valid Python."""
    return {function or variable for function, variable in _DEFINING_LINE.findall(source)}


def read_notebook(data: bytes) -> Notebook:
    """Parse the file contents `data`, or raise InvalidNotebookError."""
    _check_size(data)
    try:
        content = json.loads(data, strict=False)
    except (ValueError, RecursionError) as error:
        raise InvalidNotebookError(_describe_parse_error(data, error)) from None
    content = _to_dict(content)
    cells = _parse_cells(content)
    repairs = {
        "The file's byte-order mark was ignored.": not data.lstrip().startswith(b"{"),
        "Windows line endings were converted.": b"\r\n" in data[:200] or b'\\r\\n"' in data[:9999],
        "The notebook was converted from an older format.": "worksheets" in content,
    }
    metadata = _to_dict(content.get("metadata"))
    kernel = _to_dict(metadata.get("kernelspec"))
    return Notebook(
        cells,
        lesson=_to_text(_to_dict(metadata.get("bayeslab")).get("lesson")),
        kernel=_to_text(kernel.get("name"))[:60],
        language=_to_text(kernel.get("language")).lower(),
        repairs=tuple(repair for repair, is_applied in repairs.items() if is_applied),
    )


def _check_size(data: bytes) -> None:
    if len(data) > MAX_BYTES:
        raise InvalidNotebookError(
            f"is larger than the limit of {MAX_BYTES >> 20} MB: clear its outputs"
        )
    if _count_delimiters(data) <= MAX_JSON_VALUES:
        return
    if (encoding := json.detect_encoding(data)) != "utf-8":
        data = data.decode(encoding, errors="replace").encode()
    if _count_json_values(data) <= MAX_JSON_VALUES:
        return
    if not data.lstrip().startswith(b"{"):
        raise InvalidNotebookError("is not a notebook")
    raise InvalidNotebookError(
        f"has more than the limit of {MAX_JSON_VALUES:,} JSON values: clear its outputs"
    )


def _count_delimiters(data: bytes) -> int:
    return sum(map(data.count, (b",", b"[", b"{")))


def _count_json_values(data: bytes) -> int:
    """Count the delimiters outside strings, by chunks so that memory use stays bounded."""
    unescaped = data.replace(b"\\\\", b"").replace(b'\\"', b"")
    value_count = quote_count = 0
    for start in range(0, len(unescaped), _CHUNK_BYTES):
        segments = unescaped[start : start + _CHUNK_BYTES].split(b'"')
        value_count += _count_delimiters(b"".join(segments[quote_count % 2 :: 2]))
        quote_count += len(segments) - 1
    return value_count


def _parse_cells(content: dict[str, Any]) -> tuple[Cell, ...]:
    # nbformat 3 keeps the cells in worksheets.
    worksheets = [content, *map(_to_dict, _to_list(content.get("worksheets")))]
    raw_cells = [
        cell
        for worksheet in worksheets
        for cell in _to_list(worksheet.get("cells"))
        if _to_dict(cell)
    ]
    if not raw_cells:
        raise InvalidNotebookError(
            "has no cells" if "cells" in content else "is JSON, but not a notebook"
        )
    if len(raw_cells) > MAX_CELLS:
        raise InvalidNotebookError(f"has {len(raw_cells):,} cells, and the limit is {MAX_CELLS:,}")
    cells = tuple(map(_parse_cell, raw_cells))
    if sum(len(cell.source) for cell in cells if cell.kind is CellType.CODE) > MAX_CODE_LENGTH:
        raise InvalidNotebookError(f"has more than {MAX_CODE_LENGTH:,} characters of code")
    return cells


def _parse_cell(raw_cell: dict[str, Any]) -> Cell:
    metadata = _to_dict(raw_cell.get("metadata"))
    source = _to_text(raw_cell.get("source", raw_cell.get("input")))
    execution_count = raw_cell.get("execution_count")
    outputs = _to_list(raw_cell.get("outputs")) if "check(" in source else []
    source, embedded_data = split_embedded_data(source.replace("\r\n", "\n").replace("\r", "\n"))
    return Cell(
        kind=_CELL_TYPES.get(_to_text(raw_cell.get("cell_type")), CellType.MARKDOWN),
        source=source,
        embedded_data=embedded_data,
        id=_to_text(raw_cell.get("id", metadata.get("id"))),  # Colab keeps it in the metadata
        nbgrader=_to_dict(metadata.get("nbgrader")),
        images=tuple(
            (mime_type, _to_text(image))
            for attachment in _to_dict(raw_cell.get("attachments")).values()
            for mime_type, image in _to_dict(attachment).items()
            if mime_type in ("image/png", "image/jpeg")
        ),
        tags=tuple(map(_to_text, _to_list(metadata.get("tags")))),
        execution_count=execution_count if isinstance(execution_count, int) else None,
        check_outputs=tuple(
            _to_text(_to_dict(_to_dict(output).get("data")).get("text/plain")) for output in outputs
        ),
    )


def _describe_parse_error(data: bytes, error: Exception) -> str:
    start = data[:1000].removeprefix(b"\xef\xbb\xbf").lstrip()
    if not data.strip(b" \t\r\n\0\xef\xbb\xbf"):
        return "is empty"
    if re.search(rb"^(<{7}|>{7})( |\r?$)", data, re.MULTILINE):
        return "holds the conflict markers of an unfinished merge (<<<<<<<)"
    for signature, file_type in _FILE_SIGNATURES.items():
        if start.startswith(signature):
            return f"is {file_type}, not a notebook"
    if not start.startswith(b"{"):
        return "is not a notebook"
    if not data.rstrip().endswith(b"}") or getattr(error, "pos", 0) >= len(data.rstrip()) - 1:
        return "is truncated: it ends part-way through"
    if isinstance(error, UnicodeDecodeError):
        return "is not UTF-8 text: another program has saved it in some other encoding"
    return f"is damaged or truncated: its JSON is invalid ({error})"


def _to_text(value: Any) -> str:
    """Return the text of `value`, which nbformat stores as a string or a list of lines."""
    if value is None:
        return ""
    lines = value if isinstance(value, list) else [value]
    text = "".join(line for line in lines if isinstance(line, str))
    return text.encode(errors="replace").decode()  # JSON allows lone surrogates; UTF-8 does not


def _to_dict(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _to_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
