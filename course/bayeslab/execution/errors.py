"""The ways in which executing a student's code can fail."""

import builtins

from bayeslab.checking.result import Status

# A missing package or file, a blocked system call, or `input()`: none shows that code is wrong.
ENVIRONMENT_ERRORS = (ImportError, OSError, EOFError)


class KernelError(Exception):
    """A kernel process failed for a reason other than the student's code."""


class ProcessTerminatedError(Exception):
    """The student's code ended its process or reached a limit.

    `cause` is a predicate, such as "ended the Python process". `detail` follows it in parentheses.
    """

    def __init__(self, status: Status, cause: str, detail: str = "") -> None:
        super().__init__(f"{cause} ({detail})" if detail else cause)
        self.status = status  # ERROR or TIMEOUT
        self.cause = cause  # without the exit status, which the student's code can choose


class BudgetExceededError(Exception):
    """A notebook exceeded its total time or number of restarts. The message is a sentence."""


def is_environment_error(builtin_type_name: str) -> bool:
    """Return whether `builtin_type_name` names a subclass of one of ENVIRONMENT_ERRORS."""
    error_type = getattr(builtins, builtin_type_name, None)
    return isinstance(error_type, type) and issubclass(error_type, ENVIRONMENT_ERRORS)
