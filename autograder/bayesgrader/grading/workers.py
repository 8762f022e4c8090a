"""Run jobs in parallel processes. If a process dies, only its current job is lost."""

import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

from bayesgrader.sandbox.pool import SandboxWorker

Job = TypeVar("Job")
Result = TypeVar("Result")

# These processes run no student code, so this much CPU time on one job means that one is stuck.
MAX_WORKER_SECONDS = 60


def count_usable_cores() -> int:
    """Return the number of cores that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_in_parallel(
    run_job: Callable[[Job, SandboxWorker], Result],
    jobs: Iterable[Job],
    workers: Sequence[SandboxWorker],
) -> Generator[tuple[Job, Result | None], None, None]:
    """Call `run_job` on each of `jobs`, in one forked process for each of `workers`.

    Yields each job as it finishes, with its result, or with None if its process died.
    """
    context, pending = multiprocessing.get_context("fork"), deque(jobs)
    busy: dict[Any, tuple[Job, SandboxWorker]] = {}
    processes = []

    def assign_job(worker: SandboxWorker, connection: Connection | None = None) -> None:
        """Send the next job over `connection`, or to a new process if there is none."""
        if connection is None:
            connection, child_connection = context.Pipe()
            arguments = (run_job, worker, child_connection, os.getpid())
            processes.append(context.Process(target=_serve_jobs, args=arguments, daemon=True))
            processes[-1].start()
            child_connection.close()
        busy[connection] = (pending[0], worker)
        connection.send(pending.popleft())

    try:
        for worker in workers[: len(pending)]:
            assign_job(worker)
        while busy:
            connection: Any = wait(list(busy))[0]
            job, worker = busy.pop(connection)
            try:
                result = connection.recv()  # safe to unpickle: the sender runs no student code
            except (EOFError, OSError):
                connection.close()
                result, connection = None, None
            if pending:
                assign_job(worker, connection)
            elif connection:
                connection.close()
            yield job, result
    finally:
        for process in processes:
            process.kill()
            process.join()
        for connection in busy:
            connection.close()


def _serve_jobs(
    run_job: Callable[[Job, SandboxWorker], Result],
    worker: SandboxWorker,
    connection: Connection,
    parent_pid: int,
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, args=(parent_pid,), daemon=True).start()
    try:
        while True:
            job = connection.recv()
            signal.setitimer(signal.ITIMER_PROF, MAX_WORKER_SECONDS)
            connection.send(run_job(job, worker))
    except (EOFError, OSError):
        os._exit(0)


def _exit_with_parent(parent_pid: int) -> None:
    while os.getppid() == parent_pid:
        time.sleep(0.2)
    os._exit(1)
