"""The messages between the scorer and the runner."""

from dataclasses import dataclass
from typing import Annotated, Any

from bayeslab.checking.normalization import is_normalized

# A count of lines is taken before and after adding this many rows.
ADDED_ROWS = 256


@dataclass(frozen=True)
class MethodCall:
    """A method call on what the answer built, for exercises whose answer is a class."""

    method: str
    arguments: dict[str, Any]
    is_chained: bool = False  # call it on what the previous call returned


@dataclass(frozen=True)
class Call:
    """One call of an answer, with positional arguments. The last method call gives the result."""

    arguments: dict[str, Any]
    method_calls: tuple[MethodCall, ...] = ()
    # Count the extra lines that run when these arguments get more rows.
    scaled_arguments: tuple[str, ...] = ()
    measure_memory: bool = False
    compare_labels: bool = False  # the index and the columns of a pandas result count


@dataclass(frozen=True)
class RunRequest:
    """All that the runner is told. It holds no expected value."""

    name: str
    calls: tuple[Call, ...]
    part_count: int = 1
    forbidden_modules: tuple[str, ...] = ()  # `package.module` or `package.module:function`
    sibling_exercises: tuple[str, ...] = ()  # the topic's other exercises


@dataclass(frozen=True)
class CallResult:
    """What one call returned or raised."""

    parts: tuple[Annotated[Any, is_normalized], ...] = ()
    error_type: str = ""  # the exception's nearest built-in type
    error_message: str = ""
    error_line: str = ""
    printed: str = ""
    mutated_argument: str = ""  # an argument that the call modified
    resource_usage: int = 0  # extra runs of the busiest line, or peak bytes


@dataclass(frozen=True)
class RunResponse:
    """What the runner observed. With no `call_results`, the answer was not defined."""

    call_results: tuple[CallResult, ...] = ()
    forbidden_call: str = ""
    called_exercises: tuple[str, ...] = ()
    global_variable: str = ""  # a notebook variable that the answer reads
    global_replaces_argument: bool = False
    is_repeatable: bool = True
    leftover_raise: str = ""  # the location of a `raise NotImplementedError` with code under it
