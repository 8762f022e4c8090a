"""Observe an answer while it runs: what it calls, how many lines it runs, what it prints."""

import io
import logging
import sys
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from types import CodeType, FrameType
from typing import Any

import numpy as np

from bayeslab.checking.protocol import RunRequest

MAX_PRINTED = 400


class _BoundedSink(io.RawIOBase):
    def __init__(self, capacity: int) -> None:
        self.data, self._capacity = bytearray(), capacity

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.data += data[: self._capacity - len(self.data)]
        return len(data)

    def fileno(self) -> int:
        return 1

    def close(self) -> None:
        """Stay open for later output."""


class BoundedBuffer(io.TextIOWrapper):
    """Keeps the first `max_length` characters. `write` is C code, so a print loop stays fast."""

    def __init__(self, max_length: int) -> None:
        self._sink, self._max_length = _BoundedSink(4 * max_length), max_length
        super().__init__(self._sink, "utf-8", "replace", newline="\n")  # type: ignore[arg-type]

    def take(self) -> str:
        self.flush()
        text = self._sink.data.decode(errors="ignore")[: self._max_length]
        self._sink.data.clear()
        return text


@contextmanager
def capture_output() -> Iterator[BoundedBuffer]:
    """Capture stdout and discard the rest: nbgrader gives 0 to a cell that writes to stderr."""
    printed, level = BoundedBuffer(MAX_PRINTED), logging.root.manager.disable
    logging.disable()
    try:
        with (
            redirect_stdout(printed),
            redirect_stderr(BoundedBuffer(MAX_PRINTED)),
            warnings.catch_warnings(action="ignore"),
            np.errstate(all="ignore"),
        ):
            yield printed
    finally:
        logging.disable(level)


class CallTracer:
    """Records which forbidden modules and sibling exercises of `request` an answer calls."""

    def __init__(self, namespace: dict[str, Any], request: RunRequest) -> None:
        self.forbidden_call = ""
        self.called_exercises: list[str] = []
        self.student_code: list[CodeType] = []
        self.line_counts: Counter[tuple[int, int]] = Counter()  # how often each line ran
        self._namespace = namespace
        self._request = request
        self._seen: dict[int, CodeType] = {}
        self._is_counting = False

    @contextmanager
    def trace_calls(self, count_lines: bool = False) -> Iterator[None]:
        previous = sys.gettrace()
        self.line_counts, self._is_counting = Counter(), count_lines
        sys.settrace(self._trace_call)
        try:
            yield
        finally:
            sys.settrace(previous)

    def _trace_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        if id(frame.f_code) not in self._seen:
            self._inspect_new_code(frame)
        return self._trace_line if self._is_counting else None

    def _trace_line(self, frame: FrameType, event: str, argument: Any) -> Any:
        if event == "line":
            self.line_counts[id(frame.f_code), frame.f_lineno] += 1
        return self._trace_line

    def _inspect_new_code(self, frame: FrameType) -> None:
        code = frame.f_code
        if frame.f_globals is self._namespace:
            self.student_code.append(code)
            owner = code.co_qualname.partition(".")[0]
            if owner in self._request.sibling_exercises and owner not in self.called_exercises:
                self.called_exercises.append(owner)
        elif entry := self._find_forbidden_entry(frame):
            # Importing a library runs some of it, and an unused import costs nothing.
            if _is_inside_import(frame):
                return
            self.forbidden_call = self.forbidden_call or entry
        self._seen[id(code)] = code

    def _find_forbidden_entry(self, frame: FrameType) -> str:
        module = f"{frame.f_globals.get('__name__')}."
        for entry in self._request.forbidden_modules:
            package, _, function = entry.partition(":")
            owner = frame.f_code.co_qualname.partition(".")[0]
            if module.startswith(f"{package}.") and function in ("", owner):
                return entry
        return ""


def _is_inside_import(frame: FrameType | None) -> bool:
    while frame and frame.f_globals.get("__name__") != "bayeslab.checking.runner":
        if frame.f_code.co_filename.startswith("<frozen importlib"):
            return True
        frame = frame.f_back
    return False
