"""The request loop of the process that executes a student's code."""

import marshal
import random
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import IO

import numpy as np

from bayeslab.checking import serialization
from bayeslab.checking.protocol import RunRequest
from bayeslab.checking.runner import run_test_cases
from bayeslab.execution.protocol import (
    FRAME_HEADER,
    READY,
    STATEMENT_PREFIX,
    CellRequest,
    encode_cell_result,
    encode_frame,
)
from bayeslab.execution.shell import NotebookShell

# IPython imports much of itself on first use.
_WARM_UP_CELLS = ("1 + 1", "%time pass", "%pwd", "1 / 0", "def (", "import numpy.ma")


class Kernel:
    """An IPython shell that keeps its profile in `ipython_directory`, and serves requests.

    Create at most one in a process. The process can then be forked for each notebook.
    """

    def __init__(self, ipython_directory: Path) -> None:
        self._shell = NotebookShell.instance(str(ipython_directory))
        with redirect_stdout(None):
            for source in _WARM_UP_CELLS:
                self._shell.run_cell(source)
        self._shell.reset()
        np.random.default_rng()  # NumPy imports `numpy.random` on first use

    def serve(self, requests: IO[bytes], responses: IO[bytes]) -> None:
        """Read `requests` until end of file, and write a frame to `responses` for each.

        The working directory must already be the notebook's.
        """

        def send_frame(payload: bytes) -> None:
            responses.write(encode_frame(payload))
            responses.flush()

        def report_statement(index: int) -> None:
            if index:
                send_frame(STATEMENT_PREFIX + b"%d" % index)

        # As in Jupyter, the working directory comes between the standard library and site-packages.
        site_indices = (index for index, path in enumerate(sys.path) if path.endswith("-packages"))
        sys.path.insert(next(site_indices, len(sys.path)), "")
        sys.dont_write_bytecode = True
        random.seed(0)
        np.random.seed(0)  # noqa: NPY002
        self._shell.attach(report_statement)
        handlers = {
            "execute_cell": self._execute_cell,
            "run_test_cases": self._run_test_cases,
            "set_instructor_files": self._set_instructor_files,
        }
        send_frame(READY)
        while header := requests.read(FRAME_HEADER.size):
            action, *arguments = marshal.loads(requests.read(*FRAME_HEADER.unpack(header)))
            send_frame(handlers[action](*arguments))  # type: ignore[operator]

    def _execute_cell(self, fields: dict[str, object]) -> bytes:
        request = CellRequest(**fields)  # type: ignore[arg-type]
        return encode_cell_result(self._shell.execute_cell(request))

    def _run_test_cases(self, request: bytes, should_repeat: bool) -> bytes:
        with self._shell.builtin_trap:
            decoded = serialization.loads(request, RunRequest)
            return serialization.dumps(run_test_cases(self._shell.user_ns, decoded, should_repeat))

    def _set_instructor_files(self, names: list[str]) -> bytes:
        self._shell.set_instructor_files(names)
        return b""
