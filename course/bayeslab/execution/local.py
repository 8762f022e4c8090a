"""A kernel process without a sandbox, for a student's own machine and any operating system."""

import multiprocessing
import os
import shutil
import socket
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from unittest import mock

from bayeslab.execution.limits import Limits, set_resource_limits
from bayeslab.execution.preload import preload_modules
from bayeslab.execution.process import KERNEL_ENVIRONMENT, KernelProcess


class LocalProcess(KernelProcess):
    """A process that imports `modules`, and then runs under `limits` in a temporary directory.

    The directory holds copies of `files`, keyed by relative path, so the originals cannot change.
    """

    def __init__(self, limits: Limits, files: Mapping[str, Path], modules: Sequence[str]) -> None:
        with ExitStack() as cleanup:
            root = cleanup.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
            directory = Path(root, "notebook")
            directory.mkdir()
            for name, path in files.items():
                (directory / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, directory / name)
            channel, child_channel = socket.socketpair()
            cleanup.enter_context(channel)
            self._child = multiprocessing.get_context("spawn").Process(
                target=_run_kernel, args=(child_channel, directory, limits, modules)
            )
            # `Process` takes no environment, and libraries read theirs before the target runs.
            with child_channel, mock.patch.dict(os.environ, KERNEL_ENVIRONMENT):
                self._child.start()
            cleanup.callback(self._collect_exit_code)
            assert self._child.pid
            super().__init__(channel, self._child.pid, limits)
            self._cleanup = cleanup.pop_all()

    def close(self) -> None:
        """Kill the process, and delete its directory."""
        self._cleanup.close()

    def _collect_exit_code(self) -> int:
        self._child.kill()
        self._child.join()
        return self._child.exitcode or 0


def _run_kernel(
    channel: socket.socket, directory: Path, limits: Limits, modules: list[str]
) -> None:
    from bayeslab.execution.kernel import Kernel

    kernel = Kernel(directory.with_name("ipython"))
    preload_modules(modules)
    os.chdir(directory)
    for descriptor in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
    set_resource_limits(limits)
    channel.setblocking(True)
    kernel.serve(channel.makefile("rb"), channel.makefile("wb"))
