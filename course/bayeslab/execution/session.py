"""Execute cells one after another, and recover when a statement hangs or crashes."""

import ast
import time
from collections import ChainMap
from collections.abc import Callable, MutableMapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from bayeslab.checking import serialization
from bayeslab.checking.protocol import RunResponse
from bayeslab.checking.result import Status
from bayeslab.execution.cells import CodeCell, ExecutionRole
from bayeslab.execution.errors import BudgetExceededError, ProcessTerminatedError
from bayeslab.execution.limits import Limits
from bayeslab.execution.preload import find_mentioned_modules
from bayeslab.execution.process import KernelProcess
from bayeslab.execution.protocol import CellError, CellRequest, CellResult, decode_cell_result
from bayeslab.execution.statements import Statement, format_location, parse_statements

MAX_RESTARTS = 40
# One notebook, with all of its runs, may take this many times the limit for one cell.
NOTEBOOK_TIME_FACTOR = 10
# The `type_name` of a CellError for a statement whose process was terminated.
TIMEOUT, CRASH = "Timeout", "Crash"

_OUT_OF_MEMORY = "ran out of memory (MemoryError)"
_MALFORMED_RESPONSE = "sent the grader a response that makes no sense"
Terminations = MutableMapping[CodeCell, tuple[CellError, ...]]


@dataclass
class NotebookContext:
    """The settings and the resource usage that all sessions of one notebook share."""

    start_process: Callable[[Sequence[str]], KernelProcess]  # given the modules to preload
    limits: Limits
    # Whether an error message is about something that no answer may access, such as the solutions.
    is_forbidden_access: Callable[[str], bool] = lambda message: False
    file_names: Sequence[str] = ()  # the files in the working directory
    terminations: Terminations = field(default_factory=dict)
    restart_count: int = 0
    elapsed_seconds: float = 0

    @property
    def local_modules(self) -> set[str]:
        """The names of the modules and packages in the working directory."""
        paths = (name.removesuffix(".py") for name in self.file_names if name.endswith(".py"))
        return {part for path in paths for part in path.split("/")}

    def check_budget(self) -> None:
        """Raise BudgetExceededError if the notebook has used too much time or too many restarts."""
        limit = NOTEBOOK_TIME_FACTOR * max(self.limits.wall_seconds, self.limits.cpu_seconds)
        if self.restart_count > MAX_RESTARTS:
            raise BudgetExceededError(f"The notebook hung or crashed over {MAX_RESTARTS} times.")
        if self.elapsed_seconds > limit:
            raise BudgetExceededError(f"The notebook ran for over {limit:g} s in total.")


class Session:
    """One namespace. After a termination, a new process replays the cells up to that point.

    `context` starts the processes. `sources` is all the code that may run, and determines which
    modules are preloaded. `options` are fields of CellRequest.
    """

    def __init__(self, context: NotebookContext, sources: Sequence[str], **options: Any) -> None:
        self._context, self._options = context, options
        self._sources = sources
        self._process: KernelProcess | None = None
        self._history: list[CodeCell] = []
        self._terminations = context.terminations
        self.has_terminated_cell = False

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *exception: object) -> None:
        self._close_process()

    def execute_cell(self, cell: CodeCell) -> CellResult:
        """Execute `cell`. A statement that hangs or crashes becomes one of the result's errors."""
        if cell.has_hidden_tests:
            self._detach_terminations()
        result = None
        while result is None:
            result = self._try_execute_cell(self._get_process(), cell)
        self._history.append(cell)
        return replace(result, errors=(*result.errors, *self._terminations.get(cell, ())))

    def run_test_cases(self, request: bytes, *, hidden: bool) -> RunResponse:
        """Call an answer with the encoded `request`, or raise ProcessTerminatedError.

        `hidden` must be true if `request` holds hidden cases.
        """
        if hidden:
            self._detach_terminations()
        try:
            data = self._send_request(self._get_process(), "run_test_cases", request, not hidden)
            response = serialization.loads(data, RunResponse)
        except ValueError:
            self._discard_process()
            raise ProcessTerminatedError(Status.ERROR, _MALFORMED_RESPONSE) from None
        except ProcessTerminatedError:
            self._discard_process()
            raise
        if any(call_result.error_type == "MemoryError" for call_result in response.call_results):
            self._discard_process()  # the answer may still hold the memory
        return response

    def _detach_terminations(self) -> None:
        """Stop sharing terminations with the notebook's other sessions.

        Code that has received a hidden input could leak it by choosing where to crash.
        """
        if self._terminations is self._context.terminations:
            self._terminations = ChainMap({}, self._context.terminations)

    def _get_process(self) -> KernelProcess:
        while self._process is None:
            self._context.check_budget()
            modules = find_mentioned_modules(self._sources)
            process = self._process = self._context.start_process(modules)
            for cell in self._history:
                if self._try_execute_cell(process, cell) is None:
                    break
        return self._process

    def _try_execute_cell(self, process: KernelProcess, cell: CodeCell) -> CellResult | None:
        """Return None if the process was terminated, after recording the statement that did it."""
        limits = self._context.limits
        is_released = cell.role in (ExecutionRole.SETUP, ExecutionRole.LESSON)
        cpu_seconds = max(limits.cpu_seconds, limits.wall_seconds if is_released else 0)
        request = self._build_request(cell)
        if request.stop_index == 0:
            return CellResult()
        try:
            response = self._send_request(
                process, "execute_cell", vars(request), cpu_seconds=cpu_seconds
            )
            result = decode_cell_result(response)
        except ValueError:
            type_name, cause = CRASH, _MALFORMED_RESPONSE
        except ProcessTerminatedError as error:
            type_name = TIMEOUT if error.status == Status.TIMEOUT else CRASH
            cause = str(error)
        else:
            if all(error.type_name != "MemoryError" for error in result.errors):
                return result
            type_name, cause = CRASH, _OUT_OF_MEMORY
        index = process.statement_index
        termination = CellError(type_name, f"It {cause}.", _locate_statement(cell, index), index)
        self._terminations[cell] = (*self._terminations.get(cell, ()), termination)
        self.has_terminated_cell = True
        self._discard_process()
        return None

    def _build_request(self, cell: CodeCell) -> CellRequest:
        request = CellRequest(
            cell.source,
            cell.label,
            cell.execution_count,
            is_student_code=cell.role is ExecutionRole.STUDENT,
            is_test=cell.role is ExecutionRole.TEST,
            **self._options,
        )
        if terminations := self._terminations.get(cell):
            skipped = tuple(
                error.statement_index
                for error in terminations
                if request.continue_on_error and _can_have_finished(cell, error)
            )
            # A statement that terminates the process although it is skipped also ends its cell.
            indices = [error.statement_index for error in terminations]
            fatal_indices = (
                index for index in indices if index not in skipped or indices.count(index) > 1
            )
            return replace(
                request, skipped_statements=skipped, stop_index=min(fatal_indices, default=None)
            )
        return request

    def _send_request(self, process: KernelProcess, *request: Any, **options: Any) -> bytes:
        self._context.check_budget()
        started_at = time.monotonic()
        try:
            return process.send_request(*request, **options)
        finally:
            self._context.elapsed_seconds += time.monotonic() - started_at

    def _discard_process(self) -> None:
        self._context.restart_count += 1
        self._close_process()

    def _close_process(self) -> None:
        if self._process:
            self._process.close()
            self._process = None


def _can_have_finished(cell: CodeCell, error: CellError) -> bool:
    """Return whether the statement of `error` can have finished in a kernel without limits."""
    if cell.execution_count is not None or _OUT_OF_MEMORY in error.message:
        return True
    match parse_statements(cell.source)[error.statement_index :]:
        case [Statement(node=ast.While(test=ast.Constant())), *_]:
            return False
    return error.type_name == TIMEOUT


def _locate_statement(cell: CodeCell, index: int) -> str:
    statements = parse_statements(cell.source)
    if index < len(statements):
        return format_location(cell.label, cell.source, statements[index].node.lineno)
    return cell.label
