"""The kernel's standard error stream."""

import io
import sys
from collections.abc import Callable
from types import FrameType

from bayeslab.checking.tracing import BoundedBuffer
from bayeslab.execution.protocol import MAX_OUTPUT_LENGTH


class ErrorStream(io.TextIOBase):
    """Forwards to `output`, and also records what the instructor's code writes.

    A test may report a failure on stderr, but a student's logging or progress bar must cost no
    points. `is_student_file` is given the file name of each frame on the stack to tell them apart.
    """

    encoding = "utf-8"

    def __init__(self, output: BoundedBuffer, is_student_file: Callable[[str], bool]) -> None:
        self._output, self._is_student_file = output, is_student_file
        self.buffer = output.buffer
        self.instructor_output = BoundedBuffer(MAX_OUTPUT_LENGTH)
        self.is_recording = False

    def write(self, text: str) -> int:
        if self.is_recording and self._is_instructor_call(sys._getframe(1)):
            self.instructor_output.write(text)
        return self._output.write(text)

    def fileno(self) -> int:
        return 2

    def close(self) -> None:
        """Stay open for later cells."""

    def _is_instructor_call(self, frame: FrameType | None) -> bool:
        while frame:
            is_warning = frame.f_globals.get("__name__") in ("warnings", "_py_warnings")
            if is_warning or self._is_student_file(frame.f_code.co_filename):
                return False
            frame = frame.f_back
        return True
