"""Connect a notebook's sessions to the sandbox."""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from pathlib import Path

from bayesgrader.banks import list_private_packages
from bayesgrader.grading.assignment import Assignment
from bayesgrader.sandbox.pool import SandboxWorker
from bayeslab.execution.limits import Limits
from bayeslab.execution.preload import find_mentioned_modules
from bayeslab.execution.process import KernelProcess
from bayeslab.execution.session import NotebookContext


def create_context(
    worker: SandboxWorker,
    assignment: Assignment,
    student_files: Mapping[str, Path | bytes],
    limits: Limits,
    hidden_packages: Sequence[str] = (),
) -> NotebookContext:
    """Return a context that starts processes on `worker`, under `limits`.

    Each process gets `student_files`, overridden by the support files of `assignment`, and cannot
    read `hidden_packages`.
    """
    files = {**student_files, **assignment.files}
    imported_by_files = find_mentioned_modules(
        (content if isinstance(content, bytes) else content.read_bytes()).decode(errors="replace")
        for name, content in files.items()
        if name.endswith(".py")
    )

    def start_process(modules: Sequence[str]) -> KernelProcess:
        process = worker.start_process([*modules, *imported_by_files], hidden_packages, limits)
        try:
            process.write_files(files)
            if assignment.files:
                process.send_request("set_instructor_files", list(assignment.files))
        except BaseException:
            process.close()
            raise
        return process

    is_forbidden = partial(_mentions_private_resource, assignment.options.private_paths)
    return NotebookContext(start_process, limits, is_forbidden, list(files))


def _mentions_private_resource(private_paths: Collection[Path], message: str) -> bool:
    """Whether the error `message` is about the solutions, the course or another submission."""
    packages = "|".join(list_private_packages())
    # A package by its name, or one of its files. A missing file may be in a student's directory
    # of the same name.
    if re.search(rf"'(?:{packages})[.']|Permission denied.*/(?:{packages})/", message):
        return True
    for name in re.findall(r"'([^'\0]+)'", message):
        for root in private_paths:
            if Path(os.path.normpath(name)).is_relative_to(root):
                return True
            # Under nbgrader, the course is three directories above a notebook.
            course_relative_name = re.sub(r"^(\.\./){2,}", "", name)
            if course_relative_name != name and os.access(root / course_relative_name, os.F_OK):
                return True
    return False
