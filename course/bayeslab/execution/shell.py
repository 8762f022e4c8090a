"""IPython's shell, adapted to run without user input, a network or subprocesses."""

import ast
import base64
import builtins
import getpass
import numbers
import re
import sys
import traceback
import warnings
from collections.abc import Callable, Collection
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from bayeslab.checking.tracing import BoundedBuffer
from bayeslab.execution.errors import ENVIRONMENT_ERRORS
from bayeslab.execution.protocol import (
    MAX_ERRORS,
    MAX_MESSAGE_LENGTH,
    MAX_OUTPUT_LENGTH,
    MAX_RESPONSE_BYTES,
    CellError,
    CellRequest,
    CellResult,
)
from bayeslab.execution.statements import (
    format_location,
    split_imports,
    strip_leading_blank_lines,
    unwrap_cell,
)
from bayeslab.execution.streams import ErrorStream

_BLOCKED_COMMAND_MESSAGE = "shell commands are not run during grading"


class _SilentDisplayHook(DisplayHook):
    """Sets `_` and `Out` as usual, and keeps the text of the value instead of printing it."""

    text = ""

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        self.text = format_dict.get("text/plain", "")

    def log_output(self, format_dict: Any) -> None:
        pass


class _FigurePublisher(DisplayPublisher):
    """Collects displayed PNG images, and prints the text of any other displayed value."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.figures: list[str] = []

    def publish(self, data: Any, *arguments: Any, **options: Any) -> None:
        image = data.get("image/png")
        if isinstance(image, bytes):
            image = base64.b64encode(image).decode()
        if not isinstance(image, str):
            print(data.get("text/plain", ""))
        elif len(image) + sum(map(len, self.figures)) < MAX_RESPONSE_BYTES // 2:
            self.figures.append(image)


class NotebookShell(InteractiveShell):
    """Executes cells as Jupyter does, except that an environment error does not end its cell.

    `ipython_dir` is the directory for IPython's profile. Every public method other than `attach`,
    `set_instructor_files` and `execute_cell` overrides one of InteractiveShell.
    """

    displayhook: Any
    display_pub: Any
    display_formatter: Any

    def __init__(self, ipython_dir: str) -> None:
        config = Config()
        config.HistoryManager.enabled = False  # it would start a thread, which a fork loses
        config.InteractiveShell.separate_out2 = ""
        super().__init__(
            ipython_dir=ipython_dir,
            config=config,
            displayhook_class=_SilentDisplayHook,
            display_pub_class=_FigurePublisher,
        )
        self._request = CellRequest("", "")
        self._errors: list[CellError] = []
        self._last_error: BaseException | None = None
        self._has_environment_error = False
        self._statement_index, self._nesting_depth = 0, 0
        self._requests: dict[str, CellRequest] = {}  # by the file name that IPython gave the cell
        self._student_files: set[str] = set()
        self._on_statement: Callable[[int], None] = lambda index: None
        self._output = BoundedBuffer(MAX_OUTPUT_LENGTH + 1)
        self._stderr = ErrorStream(self._output, self._is_student_file)
        self._instructor_files: Collection[Path] = ()
        self._working_directory = Path()

    def attach(self, on_statement: Callable[[int], None]) -> None:
        """Redirect this process's streams. `on_statement` is called with each statement's index."""
        self._on_statement = on_statement
        self._working_directory = Path.cwd()
        self.starting_dir = self.home_dir = str(self._working_directory)
        vars(sys).update(stdout=self._output, stderr=self._stderr, __stderr__=self._stderr)
        builtins.input = getpass.getpass = _reject_input

    def set_instructor_files(self, names: Collection[str]) -> None:
        """Treat the files `names`, in the working directory, as the instructor's code."""
        self._instructor_files = {self._working_directory / name for name in names}

    def execute_cell(self, request: CellRequest) -> CellResult:
        """Execute the cell in `request`, and return its errors and output."""
        self._request, self._errors, self._statement_index = request, [], 0
        self.execution_count = request.execution_count or self.execution_count
        self._last_error = None
        self.displayhook.text, self.display_pub.figures = "", []
        self._stderr.is_recording = request.is_test
        mime_types = ["text/plain", "image/png"] if request.capture_display else []
        self.display_formatter.active_types = mime_types
        previous_values = [self.user_ns.get(name) for name in request.watched_names]
        self._clear_import_cache()
        source = unwrap_cell(request.source) if request.is_student_code else request.source
        if request.is_test:  # a student's settings must not hide a test's outcome
            sys.stderr, self.ast_node_interactivity = self._stderr, "last_expr"
        result = self.run_cell(source, store_history=True)
        self._record_result_error(result)
        return CellResult(
            errors=tuple(self._errors[:MAX_ERRORS]),
            output=self._output.take(),
            value=_format_number(result.result) or self.displayhook.text[:MAX_OUTPUT_LENGTH],
            instructor_stderr=self._stderr.instructor_output.take(),
            figures=tuple(self.display_pub.figures),
            rebound_names=tuple(
                name
                for name, previous in zip(request.watched_names, previous_values, strict=True)
                if self.user_ns.get(name) is not previous
            ),
        )

    def _clear_import_cache(self) -> None:
        """Python caches directory listings by timestamp, and could miss a newly written module."""
        for path in list(sys.path_importer_cache):
            if path.startswith(self.starting_dir) or not Path(path).is_absolute():
                del sys.path_importer_cache[path]

    def transform_cell(self, raw_cell: str) -> str:
        """Skip IPython's search for magics if `raw_cell` is valid Python, since it is slow."""
        source = strip_leading_blank_lines(raw_cell)
        # On a line of its own, a name such as `pwd` can be a magic.
        if "\n" in source.strip():
            with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
                compile(source, "", "exec", dont_inherit=True)
                return f"{source}\n"
        return super().transform_cell(raw_cell)

    async def run_ast_nodes(
        self,
        nodelist: list[ast.stmt],
        cell_name: str,
        interactivity: str = "last_expr",
        compiler: Any = compile,
        result: Any = None,
    ) -> bool:
        """Execute `nodelist` one statement at a time. Return whether one ended the cell."""
        request, nodes = self._request, split_imports(nodelist)
        is_outermost = self._nesting_depth == 0  # `%%capture` and `%run` execute nested cells
        if request.is_student_code:
            self._student_files.add(cell_name)
        if is_outermost:
            self._requests[cell_name] = request
        self._nesting_depth += 1
        try:
            for index, node in enumerate(nodes):
                if is_outermost:
                    if index == request.stop_index:
                        return True
                    if index in request.skipped_statements:
                        continue
                    self._statement_index = index
                    self._on_statement(index)
                mode = interactivity if node is nodes[-1] else "none"
                if await super().run_ast_nodes([node], cell_name, mode, compiler, result):
                    self._record_result_error(result)
                    if not self._can_continue():
                        return True
                    result.error_in_exec = result.error_before_exec = None
            return False
        finally:
            self._nesting_depth -= 1

    def _can_continue(self) -> bool:
        if self._request.is_test or not self._errors:
            return False
        error = self._errors[-1]
        if error.type_name == "MemoryError":
            return False
        # `drive.mount(...)` raises NameError only because `drive` could not be imported.
        is_consequence = error.type_name == "NameError" and self._has_environment_error
        return (
            self._request.continue_on_error
            or error.is_environment_error
            or is_consequence
            or error.type_name == "SystemExit"
        )

    def showtraceback(self, exc_tuple: Any = None, *arguments: Any, **options: Any) -> None:
        """Record the exception. IPython's formatting would take longer than the cell."""
        if (error := (exc_tuple or sys.exc_info())[1]) is not None:
            self._record_error(error)

    def showsyntaxerror(self, *arguments: Any, **options: Any) -> None:
        self.showtraceback()

    def showindentationerror(self) -> None:
        self.showtraceback()

    def show_usage_error(self, exc: Any) -> None:
        self._record_error(exc)

    def _record_result_error(self, result: Any) -> None:
        """Record the error in `result`, in case a library such as rich replaced `showtraceback`."""
        for error in (result.error_before_exec, result.error_in_exec):
            if error is not None:
                self._record_error(error)

    def _record_error(self, error: BaseException) -> None:
        if error is self._last_error:
            return
        self._last_error = error
        type_name = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
        message, location = str(error), self._request.label
        for frame, line_number in traceback.walk_tb(error.__traceback__):
            if (filename := frame.f_code.co_filename) in self._requests:
                request = self._requests[filename]
                location = format_location(request.label, request.source, line_number)
        if isinstance(error, SyntaxError) and location == self._request.label:
            message = error.msg
            location = format_location(location, self._request.source, error.lineno or 1)
        causes = (error, error.__cause__)
        is_environment_error = any(
            isinstance(cause, (*ENVIRONMENT_ERRORS, UsageError)) for cause in causes
        )
        self._has_environment_error |= is_environment_error
        self._errors.append(
            CellError(
                type_name,
                str(message)[:MAX_MESSAGE_LENGTH],
                location,
                self._statement_index,
                is_environment_error,
            )
        )

    def _is_student_file(self, filename: str) -> bool:
        if filename in self._student_files:
            return True
        path = self._working_directory / filename
        is_beside_notebook = filename.endswith(".py") and self._working_directory in path.parents
        return is_beside_notebook and path not in self._instructor_files

    def system(self, cmd: str) -> None:
        """Record `!command` and `%pip` as blocked, without interrupting the code around them."""
        frames = (frame for frame, _ in traceback.walk_stack(None))
        is_student_call = any(self._is_student_file(frame.f_code.co_filename) for frame in frames)
        if len(self._errors) < MAX_ERRORS and not (self._request.is_test and is_student_call):
            # The statement index is -1, because the statement with the command does not fail.
            location = self._request.label
            self._errors.append(
                CellError("PermissionError", _BLOCKED_COMMAND_MESSAGE, location, -1, True)
            )

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> NoReturn:
        raise PermissionError(_BLOCKED_COMMAND_MESSAGE)

    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        line = _limit_repetitions(magic_name, line)
        return super().run_line_magic(magic_name, line, _stack_depth + 1)

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> Any:
        return super().run_cell_magic(magic_name, _limit_repetitions(magic_name, line), cell)

    def enable_matplotlib(self, gui: str | None = None) -> Any:
        return super().enable_matplotlib("inline")

    def enable_gui(self, gui: str | None = None) -> None:
        pass

    def ask_exit(self) -> None:
        """`exit()` does nothing, so that the remaining cells run."""

    def _tee(self, channel: str) -> Any:
        """IPython 9 would keep all printed text in memory, at several times the cost of `print`."""
        return nullcontext()

    def _format_exception_for_storage(self, *arguments: Any, **options: Any) -> dict[str, Any]:
        return {}


def _limit_repetitions(magic_name: str, line: str) -> str:
    """Make `%timeit` run its statement once. By default it repeats it for several seconds."""
    has_counts = re.match(r"\s*(-\w+\s+)*-\w*[nr]", line)
    return f"-n1 -r1 {line}" if magic_name == "timeit" and not has_counts else line


def _format_number(value: object) -> str:
    """Format `value` for nbgrader, which cannot parse `np.float64(1.5)`; "" for a non-number."""
    if isinstance(value, np.ndarray | np.generic) and value.ndim == 0:
        value = value.item()
    if isinstance(value, bool):
        return repr(value)
    with suppress(OverflowError):
        return repr(float(value)) if isinstance(value, numbers.Real) else ""
    return ""


def _reject_input(*arguments: object, **options: object) -> NoReturn:
    raise EOFError("input() waits for someone to type, and nobody is there during grading")
