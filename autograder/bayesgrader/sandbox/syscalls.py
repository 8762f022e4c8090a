"""The system calls that student code may make. Every other call fails.

Landlock controls which files can be opened. This filter controls everything else, so that no
restriction needs a recent Landlock: it denies network sockets, signals, new processes, and calls
such as `chmod` and `truncate` that modify a file by its path.
"""

import errno
import os
import socket
import tempfile

_UNCONDITIONAL_CALLS = """
    read readv pread64 preadv write writev pwrite64 pwritev lseek close dup dup2 dup3 ftruncate
    fsync fdatasync fadvise64 stat lstat fstat newfstatat statx statfs fstatfs access faccessat
    faccessat2 readlink readlinkat getdents getdents64 getcwd chdir fchdir umask
    mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    brk mmap munmap mremap mprotect madvise msync membarrier
    futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity getcpu
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack alarm setitimer getitimer pause
    restart_syscall nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times
    getpid getppid gettid getuid geteuid getgid getegid getrusage getrlimit sysinfo uname getrandom
    pipe pipe2 poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
    sendto recvfrom getsockname exit exit_group
"""
_CLONE_THREAD = 0x10000
_SOCKET_TYPE_MASK = 0xF
_INT_MASK = 0xFFFFFFFF


def compile_filter() -> bytes:
    """Return the seccomp filter as a BPF program, which a process loads with one system call."""
    import fcntl
    import termios

    import pyseccomp as seccomp

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))

    def add_rule(action: int, name: str, *conditions: tuple[int, int, int]) -> None:
        """Each condition is (index, mask, value), and holds if `args[index] & mask == value`."""
        # A call that this architecture or this libseccomp lacks has a negative number.
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:
            comparisons = (
                seccomp.Arg(index, seccomp.MASKED_EQ, mask, value)
                for index, mask, value in conditions
            )
            rules.add_rule(action, name, *comparisons)

    for name in _UNCONDITIONAL_CALLS.split():
        add_rule(seccomp.ALLOW, name)
    # Before Landlock ABI 3, O_TRUNC truncates a file even if it is opened read-only.
    write_modes = (os.O_WRONLY, os.O_RDWR)
    for mode in (os.O_RDONLY, *write_modes, *(mode | os.O_TRUNC for mode in write_modes)):
        add_rule(seccomp.ALLOW, "open", (1, os.O_ACCMODE | os.O_TRUNC, mode))
        add_rule(seccomp.ALLOW, "openat", (2, os.O_ACCMODE | os.O_TRUNC, mode))
    # Other commands, such as F_SETOWN, could send signals.
    for command in ("DUPFD", "DUPFD_CLOEXEC", "GETFD", "SETFD", "GETFL", "SETFL", "GETLK", "SETLK"):
        add_rule(seccomp.ALLOW, "fcntl", (1, _INT_MASK, getattr(fcntl, f"F_{command}")))
    for request in ("TCGETS", "FIOCLEX", "FIONCLEX", "FIONBIO", "FIONREAD"):
        add_rule(seccomp.ALLOW, "ioctl", (1, _INT_MASK, getattr(termios, request)))
    add_rule(
        seccomp.ALLOW, "prlimit64", (0, _INT_MASK, 0), (2, 2**64 - 1, 0)
    )  # to read its own limits
    # asyncio needs a socket pair. Unlike a datagram pair, a stream pair can reach no other address.
    stream = (1, _SOCKET_TYPE_MASK, socket.SOCK_STREAM)
    add_rule(seccomp.ALLOW, "socketpair", (0, _INT_MASK, socket.AF_UNIX), stream)
    add_rule(seccomp.ALLOW, "clone", (0, _CLONE_THREAD, _CLONE_THREAD))
    # The flags of these two cannot be inspected. On ENOSYS, libc uses the older calls.
    for name in ("clone3", "openat2"):
        add_rule(seccomp.ERRNO(errno.ENOSYS), name)

    with tempfile.TemporaryFile() as program:
        rules.export_bpf(program)
        program.seek(0)
        return program.read()
