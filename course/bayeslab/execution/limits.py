"""The resource limits of a process that executes a student's code."""

import sys
from dataclasses import dataclass
from pathlib import Path

MEGABYTE = 2**20
MAX_OPEN_FILES = 64
MAX_THREADS = 64
# For the files of one submission, unpacked.
MAX_SUBMISSION_FILES = 500
MAX_SUBMISSION_BYTES = 200 * MEGABYTE


@dataclass(frozen=True)
class Limits:
    """The limits of a kernel process. The times apply to each request."""

    cpu_seconds: float = 5
    wall_seconds: float = 30
    memory_mb: float = 512
    disk_mb: float = 64


def set_resource_limits(limits: Limits) -> None:
    """Apply `limits` to this process. `memory_mb` is in addition to the memory already in use."""
    if sys.platform == "win32":
        return
    import resource

    values = {
        resource.RLIMIT_FSIZE: int(limits.disk_mb * MEGABYTE),
        resource.RLIMIT_NOFILE: MAX_OPEN_FILES,
        resource.RLIMIT_CORE: 0,
    }
    if sys.platform == "linux":
        page_count = int(Path("/proc/self/statm").read_bytes().split()[0])
        current_size = page_count * resource.getpagesize()
        values[resource.RLIMIT_AS] = current_size + int(limits.memory_mb * MEGABYTE)
    for resource_id, value in values.items():
        hard_limit = resource.getrlimit(resource_id)[1]
        if hard_limit != resource.RLIM_INFINITY:
            value = min(value, hard_limit)
        resource.setrlimit(resource_id, (value, value))
