"""Abort a running answer, even if it catches every exception."""

import _thread
import dis
import signal
import sys
import threading
import weakref
from functools import partial
from types import FrameType
from typing import Any

from bayeslab.checking.runner import call_answer
from bayeslab.checking.source_lines import quote_line


class AnswerAborted(BaseException):
    """Unwinds the answer's frames. It is no Exception, so the runner does not record it."""


def list_answer_frames(frame: FrameType | None) -> list[FrameType]:
    """Return the frames from `frame` out to the answer's, or [] if no answer is running."""
    frames: list[FrameType] = []
    while frame:
        if frame.f_code is call_answer.__code__:
            return frames
        frames.append(frame)
        frame = frame.f_back
    return []


class Interrupter:
    """Within its block, aborts the answer in `namespace` on `abort` or on SIGINT.

    After SIGINT, the block raises KeyboardInterrupt with the `location` as its message.
    """

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.location = ""  # the student's line that was running
        self.thread_id = threading.get_ident()
        self._namespace = self._module_globals = namespace
        self._is_main_thread = threading.current_thread() is threading.main_thread()
        self._is_active = self._is_aborting = self._has_user_interrupt = False

    def __enter__(self) -> "Interrupter":
        if self._is_main_thread:
            self._previous_handler = signal.signal(signal.SIGINT, self._handle_signal)
        self._is_active = True
        return self

    def __exit__(self, error_type: type[BaseException] | None, *details: object) -> bool:
        self._is_active = False
        if self._is_main_thread:
            signal.signal(signal.SIGINT, self._previous_handler)
        if self._has_user_interrupt:
            raise KeyboardInterrupt(self.location) from None
        return error_type is AnswerAborted

    @property
    def is_aborting(self) -> bool:
        """Whether `abort` was called or SIGINT arrived."""
        return self._is_aborting or self._has_user_interrupt

    def abort(self) -> None:
        """From another thread, abort the current call of the answer."""
        if not self._is_active:
            return
        self._is_aborting = True
        if not self._is_main_thread:  # only the main thread handles signals
            self._trace_student_frames(sys._current_frames().get(self.thread_id))
        elif hasattr(signal, "pthread_kill"):  # a real signal also ends a blocking system call
            signal.pthread_kill(self.thread_id, signal.SIGINT)
        else:
            _thread.interrupt_main()

    def _handle_signal(self, signal_number: int, frame: FrameType | None) -> None:
        is_from_user = not self._is_aborting
        self._has_user_interrupt |= is_from_user
        # Outside the answer, an exception could skip the runner's cleanup, so `abort` raises none.
        if self._trace_student_frames(frame) or (is_from_user and self._is_active):
            raise AnswerAborted

    def _trace_student_frames(self, frame: FrameType | None) -> bool:
        """Make the student's frames around `frame` raise at their next line, if there are any."""
        frames = list_answer_frames(frame) if self._is_active else []
        is_imported = all(f.f_globals is not self._namespace for f in frames)
        if frames and is_imported and not self.location:  # from the student's own module
            self._module_globals = frames[-1].f_globals
        student_frames = [
            f
            for f in frames
            if f.f_globals is self._namespace or f.f_globals is self._module_globals
        ]
        if not student_frames:
            return False
        self.location = self.location or _locate_frame(student_frames[0])
        for student_frame in student_frames:
            if not isinstance(student_frame.f_trace, partial):
                student_frame.f_trace = trace = partial(_raise_at_line)
                student_frame.f_trace_opcodes = True
                # Python drops a trace function that raises, and an outer `except` may remain.
                weakref.finalize(trace, self._resume_tracing).atexit = False
        sys.settrace(lambda *arguments: None)  # the runner restores the previous function
        return True

    def _resume_tracing(self) -> None:
        self._trace_student_frames(sys._getframe())


def _raise_at_line(frame: FrameType, event: str, argument: Any) -> None:
    # In Python 3.11, `while True: pass` is a jump to itself, which gives no line event.
    is_loop = (
        event == "opcode" and dis.opname[frame.f_code.co_code[frame.f_lasti]] == "JUMP_BACKWARD"
    )
    # While the exception is being handled, `finally` and `with` blocks must be able to clean up.
    if (event == "line" or is_loop) and not isinstance(sys.exception(), AnswerAborted):
        raise AnswerAborted


def _locate_frame(frame: FrameType) -> str:
    code = frame.f_code
    # The jump at the end of a loop can have no line number.
    earlier = [line for start, _, line in code.co_lines() if line and start <= frame.f_lasti]
    line_number = frame.f_lineno or (earlier or [code.co_firstlineno])[-1]
    return f"{code.co_qualname.partition('.<')[0]}, {quote_line(code, line_number)}"
