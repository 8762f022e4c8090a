"""Process blocks on several cores. NumPy and SciPy release the GIL in their loops."""

import contextvars
import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, partial
from queue import SimpleQueue
from typing import TypeVar

from joblib import cpu_count
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

# Beyond this, the threads mostly wait for memory and for the GIL, and each holds a block.
MAX_THREADS = 8

# BLAS's thread limit belongs to the whole process, so only one call at a time may change it.
_pool_lock = threading.Lock()
# Idle workers are kept, because starting one takes a tenth as long as a medium-sized call.
_workers: list[threading.Thread] = []
_tasks: SimpleQueue[Callable[[], None] | None] = SimpleQueue()  # each None stops one worker


def get_thread_count() -> int:
    """Return the number of threads to use: no more than BLAS and OpenMP are each allowed.

    `OMP_NUM_THREADS`, threadpoolctl and joblib's worker processes all set those limits.
    """
    limits = (library.num_threads for library in _get_controller().lib_controllers)
    return min(MAX_THREADS, _count_cpus(), *filter(None, limits))


def map_in_threads(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Return `function(item)` for each of `items`, computed in parallel."""
    thread_count = min(len(items), get_thread_count()) if len(items) > 1 else 1
    if thread_count == 1 or not _pool_lock.acquire(blocking=False):
        return [function(item) for item in items]
    try:
        with _limit_blas_threads():
            return _map_from_shared_queue(function, items, thread_count)
    finally:
        _pool_lock.release()


@contextmanager
def _limit_blas_threads() -> Iterator[None]:
    """Allow BLAS one thread. threadpoolctl's `limit` is slower: it describes every library."""
    libraries = _get_controller().lib_controllers
    limits = [(library, library.num_threads) for library in libraries if library.user_api == "blas"]
    try:
        for library, _ in limits:
            library.set_num_threads(1)
        yield
    finally:
        for library, limit in limits:
            library.set_num_threads(limit)


def _map_from_shared_queue(
    function: Callable[[Item], Result], items: Sequence[Item], thread_count: int
) -> list[Result]:
    """Let the caller and `thread_count - 1` workers each take items until none is left.

    An executor would wake the caller after every item, and refuses work once the main thread ends.
    """
    results: dict[int, Result] = {}
    errors: dict[int, BaseException] = {}
    completions: SimpleQueue[None] = SimpleQueue()
    queue = deque([*range(len(items)), *[None] * thread_count])  # each None stops one thread

    def drain_queue() -> None:
        while not errors and (index := queue.popleft()) is not None:
            try:
                results[index] = function(items[index])
            except BaseException as error:
                errors[index] = error

    def drain_and_report() -> None:
        drain_queue()
        completions.put(None)

    worker_count = _start_workers(thread_count - 1)
    for _ in range(worker_count):
        # The context holds NumPy's handling of floating-point errors.
        _tasks.put(partial(contextvars.copy_context().run, drain_and_report))
    drain_queue()
    for _ in range(worker_count):
        completions.get()
    if errors:
        raise errors[min(errors)]
    return [results[index] for index in range(len(items))]


def _start_workers(count: int) -> int:
    """Return how many of `count` workers are running: the process may be unable to start all."""
    with suppress(RuntimeError):
        while len(_workers) < count:
            worker = threading.Thread(target=_run_tasks, name="naivebayes", daemon=True)
            worker.start()
            _workers.append(worker)
    return min(count, len(_workers))


def _run_tasks() -> None:
    while (task := _tasks.get()) is not None:
        task()
        del task  # or an idle worker would keep the user's data in memory


def _lock_and_stop_workers() -> None:
    """Prepare for a fork, whose child would otherwise wait for workers that it does not have."""
    _pool_lock.acquire()
    for _ in _workers:
        _tasks.put(None)
    while _workers:
        _workers.pop().join()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_lock_and_stop_workers,
        after_in_parent=_pool_lock.release,
        after_in_child=_pool_lock.release,
    )
_get_controller = cache(ThreadpoolController)
_count_cpus = cache(cpu_count)
