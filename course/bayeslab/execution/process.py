"""The client's end of a kernel process: send requests, and enforce the limits on each."""

import marshal
import signal
import socket
import sys
import time
from abc import ABC, abstractmethod
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

import psutil

from bayeslab.checking.result import Status
from bayeslab.execution.errors import KernelError, ProcessTerminatedError
from bayeslab.execution.limits import MAX_THREADS, MEGABYTE, Limits
from bayeslab.execution.protocol import (
    FRAME_HEADER,
    MAX_RESPONSE_BYTES,
    READY,
    STATEMENT_PREFIX,
    encode_frame,
)

# One thread for each library keeps CPU time comparable between machines.
KERNEL_ENVIRONMENT = {
    "PYTHONUTF8": "1",
    "PYTHONHASHSEED": "0",
    "PYTHONBREAKPOINT": "0",
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "NBGRADER_EXECUTION": "autograde",
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "1",
    "JOBLIB_MULTIPROCESSING": "0",
    "OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES",
}
POLL_SECONDS = 0.05
# However little CPU time the process gets, a request ends after this many wall-clock limits.
_MAX_WALL_FACTOR = 20


class KernelProcess(ABC):
    """A connection to a kernel process, whose requests are subject to `limits`.

    A subclass starts the process, and passes its `pid` and a connected `channel`.
    """

    def __init__(self, channel: socket.socket, pid: int, limits: Limits) -> None:
        self.limits = limits
        self.statement_index = 0  # of the statement that the current request has reached
        self._channel = channel
        handshake = channel.recv(4096)[FRAME_HEADER.size :]
        if handshake != READY:
            raise KernelError(f"a process did not start ({handshake.decode() or 'it died'})")
        channel.settimeout(POLL_SECONDS)
        self._process = psutil.Process(pid)
        self._initial_memory = 0 if sys.platform == "linux" else self._process.memory_info().rss

    @abstractmethod
    def close(self) -> None:
        """End the process."""

    @abstractmethod
    def _collect_exit_code(self) -> int:
        """End the process, and return its exit status or the negated number of a signal."""

    def send_request(self, *request: Any, cpu_seconds: float | None = None) -> bytes:
        """Send `request`, an action and its arguments, and return the untrusted response.

        `cpu_seconds` overrides the CPU limit. Raise ProcessTerminatedError if the process exits or
        reaches a limit.
        """
        self._start_timers(cpu_seconds or self.limits.cpu_seconds)
        unsent, received = memoryview(encode_frame(marshal.dumps(request))), bytearray()
        while (response := self._take_response(received)) is None:
            try:
                if unsent:
                    unsent = unsent[self._channel.send(unsent) :]
                elif chunk := self._channel.recv(2**16):
                    received += chunk
                else:
                    self._raise_for_exit()
            except TimeoutError:
                pass
            except ConnectionError:
                self._raise_for_exit()
            if time.monotonic() - self._polled_at >= POLL_SECONDS:
                self._enforce_limits()
        return response

    def _take_response(self, received: bytearray) -> bytes | None:
        """Consume the complete frames in `received`, and return the response if it has arrived."""
        while len(received) >= FRAME_HEADER.size:
            (size,) = FRAME_HEADER.unpack_from(received)
            if size > MAX_RESPONSE_BYTES:
                raise ProcessTerminatedError(Status.ERROR, "sent the grader more than it accepts")
            end = FRAME_HEADER.size + size
            if len(received) < end:
                break
            payload = bytes(received[FRAME_HEADER.size : end])
            del received[:end]
            if not (payload.startswith(STATEMENT_PREFIX) and payload[1:10].isdigit()):
                return payload
            self.statement_index = int(payload[1:10])
        return None

    def _start_timers(self, cpu_seconds: float) -> None:
        self.statement_index, self._cpu_limit = 0, cpu_seconds
        self._elapsed, self._polled_at = 0.0, time.monotonic()
        # Most requests end before the first poll, so that poll takes the initial readings.
        self._initial_times: tuple[float, float] | None = None

    def _enforce_limits(self) -> None:
        now = time.monotonic()
        # A long interval means that the client was suspended, so it counts as at most one second.
        self._elapsed += min(now - self._polled_at, 1.0)
        self._polled_at = now
        try:
            cpu_time, queued_time = sum(self._process.cpu_times()[:2]), self._read_queued_time()
            thread_count, memory = self._process.num_threads(), self._process.memory_info().rss
        except psutil.Error:
            return  # it has exited, which the next read will show
        self._initial_times = self._initial_times or (cpu_time, queued_time)
        if cpu_time - self._initial_times[0] > self._cpu_limit:
            cause = f"was stopped after {self._cpu_limit:g} s of CPU time"
            raise ProcessTerminatedError(Status.TIMEOUT, cause)
        wall_limit = max(self.limits.wall_seconds, self._cpu_limit)
        if self._elapsed - (queued_time - self._initial_times[1]) > wall_limit:
            cause = f"was stopped after waiting for {wall_limit:g} s"
            raise ProcessTerminatedError(Status.TIMEOUT, cause)
        if self._elapsed > _MAX_WALL_FACTOR * wall_limit:
            raise KernelError("the machine is too busy to run this notebook")
        if thread_count > MAX_THREADS:
            cause = f"was stopped for starting over {MAX_THREADS} threads"
            raise ProcessTerminatedError(Status.ERROR, cause)
        # Only Linux enforces RLIMIT_AS.
        memory_limit = self._initial_memory + self.limits.memory_mb * MEGABYTE
        if sys.platform != "linux" and memory > memory_limit:
            cause = f"was stopped for using over {self.limits.memory_mb:g} MB of memory"
            raise ProcessTerminatedError(Status.ERROR, cause)

    def _read_queued_time(self) -> float:
        """Return the seconds spent waiting for a core, which do not count towards the limit."""
        with suppress(OSError):
            return int(Path(f"/proc/{self._process.pid}/schedstat").read_bytes().split()[1]) / 1e9
        return 0.0

    def _raise_for_exit(self) -> NoReturn:
        # A process that closes its channel and keeps running gets SIGKILL from the client itself.
        has_exited = self._wait_for_exit()
        exit_code = self._collect_exit_code()
        if has_exited and sys.platform != "win32" and exit_code == -signal.SIGKILL:
            raise KernelError("something else killed a process: is the machine out of memory?")
        detail = signal.strsignal(-exit_code) if exit_code < 0 else f"exit status {exit_code}"
        raise ProcessTerminatedError(Status.ERROR, "ended the Python process", detail or "")

    def _wait_for_exit(self) -> bool:
        for _ in range(20):
            try:
                if self._process.status() == psutil.STATUS_ZOMBIE:
                    return True
            except psutil.Error:
                return True
            time.sleep(POLL_SECONDS / 5)
        return False
