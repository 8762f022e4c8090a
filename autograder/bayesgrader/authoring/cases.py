"""Test cases, the groups that generate them, and arguments that are built when a test runs."""

import hashlib
import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any, Self

import numpy as np

from bayesgrader.authoring.errors import locate_definition
from bayesgrader.errors import UserError
from bayeslab.checking import arguments as factories
from bayeslab.checking.arguments import LazyArgument
from bayeslab.checking.failure_details import format_value
from bayeslab.checking.protocol import ADDED_ROWS, Call, MethodCall

Rng = np.random.Generator
Tolerance = float | tuple[float, ...]  # a tuple has one value for each part of the result

MAX_CASES = 200
_MAX_SHOWN_ENTRIES = 36


class Case:
    """One input: `arguments`, named as the reference's parameters. Answers get them by position.

    Each method returns the case, so that calls can be chained.

    >>> case = Case(values=[]).describe("an empty list").expect_error(ValueError)
    >>> case.description, case.error_type
    ('an empty list', 'ValueError')
    """

    def __init__(self, **arguments: Any) -> None:
        self.call = Call(_convert_data_frames(arguments))
        self.description = ""
        self.rtol: float | None = None
        self.atol: Tolerance | None = None
        self.resource_limit = 0
        self.error_type = ""
        self.true_labels: np.ndarray | None = None

    def describe(self, description: str) -> Self:
        """Say what is special here. `description` is shown for hidden cases too: give no values."""
        self.description = description
        return self

    def set_tolerance(self, *, rtol: float | None = None, atol: Tolerance | None = None) -> Self:
        """Use `rtol` and `atol`, where given, in place of the exercise's."""
        self.rtol, self.atol = rtol, atol
        return self

    def call_method(self, method: str, /, **arguments: Any) -> Self:
        """For a class: call `method` of the instance. The last call's result is compared.

        >>> case = Case(alpha=1).call_method("fit", X=[[1]], y=[0]).call_method("predict", X=[[2]])
        >>> [call.method for call in case.call.method_calls]
        ['fit', 'predict']
        """
        return self._append_method_call(MethodCall(method, _convert_data_frames(arguments)))

    def chain_method(self, method: str, /, **arguments: Any) -> Self:
        """Call `method` on what the previous call returned, as in `fit(...).predict(...)`."""
        arguments = _convert_data_frames(arguments)
        return self._append_method_call(MethodCall(method, arguments, is_chained=True))

    def expect_error(self, error_type: type[Exception]) -> Self:
        """Require that the call raises `error_type`."""
        # The runner reports an exception by its nearest built-in type.
        self.error_type = next(t for t in error_type.__mro__ if t.__module__ == "builtins").__name__
        return self

    def forbid_row_loop(self, *argument_names: str) -> Self:
        """Fail if a line runs more than once for every two rows added to `argument_names`."""
        self.call = replace(self.call, scaled_arguments=argument_names)
        self.resource_limit = ADDED_ROWS // 2
        return self

    def limit_memory(self, megabytes: float) -> Self:
        """Fail if the call's peak allocation exceeds `megabytes`."""
        self.call = replace(self.call, measure_memory=True)
        self.resource_limit = int(megabytes * 1e6)
        return self

    def set_true_labels(self, labels: np.ndarray) -> Self:
        """For an open task: compare with `labels`, and not with the reference's result."""
        self.true_labels = labels
        return self

    def order_arguments(self, reference: Callable[..., Any]) -> Self:
        """Order the arguments as `reference` does, with the defaults of any that are skipped."""
        self.call = replace(self.call, arguments=_bind_arguments(self.call.arguments, reference))
        return self

    def _append_method_call(self, method_call: MethodCall) -> Self:
        self.call = replace(self.call, method_calls=(*self.call.method_calls, method_call))
        return self


def _bind_arguments(arguments: dict[str, Any], function: Callable[..., Any]) -> dict[str, Any]:
    parameters = inspect.signature(function).parameters
    names = list(parameters)
    if keyword_only := [
        n for n in arguments if n in names and parameters[n].kind.name == "KEYWORD_ONLY"
    ]:
        raise TypeError(
            f"answers get arguments by position, so remove the * before {keyword_only[0]}."
        )
    unknown = [name for name in arguments if name not in names]
    if unknown and any(
        name in names and names.index(name) != i for i, name in enumerate(arguments)
    ):
        raise TypeError(f"a Case has {unknown[0]}, but the parameters are {', '.join(names)}.")
    if unknown or not arguments:
        return arguments
    names = names[: max(map(names.index, arguments)) + 1]
    bound = {name: arguments.get(name, parameters[name].default) for name in names}
    if missing := [name for name, value in bound.items() if value is inspect.Parameter.empty]:
        raise TypeError(f"a Case lacks the argument {missing[0]}.")
    return bound


def _convert_data_frames(arguments: dict[str, Any]) -> dict[str, Any]:
    """Describe each DataFrame or Series in `arguments` by its values, which a suite can store."""

    def convert_value(value: Any) -> Any:
        if type(value).__name__ not in ("DataFrame", "Series"):
            return value
        factory, data = (
            _format_import_path(factories.build_pandas_object),
            value.to_numpy().tolist(),
        )
        if type(value).__name__ == "DataFrame":
            data = value.to_dict("list")
        label = f"{type(value).__name__}({format_value(data)})"
        return LazyArgument(factory, (data, value.index.tolist()), label)

    return {name: convert_value(value) for name, value in arguments.items()}


CaseGenerator = Callable[[Rng], Iterable[Case]]


@dataclass(frozen=True)
class CaseGroup:
    """A generator of cases, with the `id` that seeds it. `case_group` makes one."""

    id: str
    generate: CaseGenerator

    def draw_cases(self, seed: str, exercise_name: str) -> list[Case]:
        """Return the cases that `seed` gives for the exercise `exercise_name`."""
        digest = hashlib.sha256(f"{seed}/{exercise_name}/{self.id}".encode()).digest()
        generated = self.generate(np.random.default_rng(int.from_bytes(digest)))
        is_iterable = isinstance(generated, Iterable)
        cases = list(islice(generated, MAX_CASES + 1)) if is_iterable else []
        if not 0 < len(cases) <= MAX_CASES or not all(isinstance(case, Case) for case in cases):
            location = locate_definition(self.generate, Path())
            raise UserError(f"{location}: a case group must yield 1 to {MAX_CASES} Case objects.")
        return cases


def case_group(id: str) -> Callable[[CaseGenerator], CaseGroup]:
    """Decorate a generator of cases. The function may be renamed, but a new `id` redraws them.

    >>> @case_group("small")
    ... def generate_small_cases(rng):
    ...     yield Case(n=int(rng.integers(1000)))
    >>> first, second = (generate_small_cases.draw_cases("seed", "name") for _ in range(2))
    >>> first[0].call == second[0].call
    True
    """
    if not isinstance(id, str):
        raise TypeError('Give the group an id, as in @case_group("ordinary").')
    return lambda generate: CaseGroup(id, generate)


def make_tiled_array(block: np.ndarray, shape: tuple[int, ...]) -> LazyArgument:
    """Return an array of `shape` that repeats `block`. Only the block is stored.

    >>> make_tiled_array(np.array([1, 2]), (5,)).resolve()
    array([1, 2, 1, 2, 1])
    """
    label = f"an array of shape {shape}"
    return LazyArgument(_format_import_path(factories.tile), (block, shape), label)


def make_sparse_array(dense: np.ndarray | LazyArgument) -> LazyArgument:
    """Return `dense` as an argument that the answer receives as a `scipy.sparse.csr_array`."""
    if isinstance(dense, LazyArgument):
        content = dense.label
    else:
        content = str(dense.tolist()) if dense.size <= _MAX_SHOWN_ENTRIES else "many counts"
    return LazyArgument(_format_import_path(factories.compress), (dense,), f"csr_array({content})")


def make_function_argument(function: Callable[..., Any], label: str) -> LazyArgument:
    """Pass `function`, which is in the student package, to the answer. Feedback shows `label`."""
    factory = _format_import_path(factories.resolve_function)
    return LazyArgument(factory, (_format_import_path(function),), label)


def make_private_argument(
    factory: Callable[..., Any], arguments: tuple[Any, ...], label: str
) -> LazyArgument:
    """Pass `factory(*arguments)`, computed outside the sandbox. Feedback shows `label`.

    The answer's process never gets `arguments`, such as the seed of a held-out split.
    """
    return LazyArgument(_format_import_path(factory), arguments, label, is_private=True)


def _format_import_path(function: Callable[..., Any]) -> str:
    if not function.__module__.startswith("bayeslab."):
        raise ValueError(f"{function.__name__} is not in bayeslab, so students do not have it.")
    return f"{function.__module__}:{function.__name__}"
