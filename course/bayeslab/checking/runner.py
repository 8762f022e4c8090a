"""Call a student's answer and return what happened as data. This holds no expected value."""

import traceback
import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from bayeslab.checking.arguments import LazyArgument, copy_argument, is_unchanged
from bayeslab.checking.comparison import is_same_result
from bayeslab.checking.global_variables import find_global_variable
from bayeslab.checking.normalization import (
    MAX_TEXT,
    OpaqueValue,
    add_pandas_labels,
    normalize_value,
)
from bayeslab.checking.protocol import ADDED_ROWS, Call, CallResult, RunRequest, RunResponse
from bayeslab.checking.source_lines import has_code_after_raise, quote_line
from bayeslab.checking.tracing import CallTracer, capture_output

_MAX_ITERATOR_ITEMS = 100_000  # an iterator may never end


def run_test_cases(
    namespace: dict[str, Any], request: RunRequest, repeat: bool = True
) -> RunResponse:
    """Make the calls of `request` on the answer in `namespace`.

    With `repeat`, the first call is made again at the end, to detect state kept between calls.
    """
    answer = namespace.get(request.name)
    if not callable(answer) or not request.calls:
        return RunResponse()
    tracer = CallTracer(namespace, request)
    runner = _Runner(answer, namespace, request.part_count, tracer)
    results = []
    with capture_output() as printed:
        for call in request.calls:
            call_result, text = runner.measure_call(_resolve_call(call)), printed.take()
            results.append(replace(call_result, printed=text) if text else call_result)
        repeated = runner.run_call(_resolve_call(request.calls[0])) if repeat else results[0]
    variable, replaces_argument = find_global_variable(
        tracer.student_code, namespace, request.name, request.calls[0].arguments
    )
    return RunResponse(
        tuple(results),
        forbidden_call=tracer.forbidden_call,
        called_exercises=tuple(tracer.called_exercises),
        global_variable=variable,
        global_replaces_argument=replaces_argument,
        is_repeatable=any(isinstance(part, OpaqueValue) for part in repeated.parts)
        or is_same_result(repeated, results[0], 1e-6, (1e-12,) * request.part_count),
        leftover_raise=runner.leftover_raise,
    )


def call_answer(answer: Any, call: Call, arguments: list[dict[str, Any]]) -> Any:
    """Make `call` on `answer`. `arguments` has its arguments, then those of each method call."""
    result = instance = answer(*arguments[0].values())
    for method_call, method_arguments in zip(call.method_calls, arguments[1:], strict=True):
        owner = result if method_call.is_chained else instance
        result = getattr(owner, method_call.method)(*method_arguments.values())
    return result


class _Runner:
    def __init__(
        self, answer: Any, namespace: dict[str, Any], part_count: int, tracer: CallTracer
    ) -> None:
        self.answer, self.namespace, self.part_count, self.tracer = (
            answer,
            namespace,
            part_count,
            tracer,
        )
        self.leftover_raise = ""

    def measure_call(self, call: Call) -> CallResult:
        # The first run also pays for imports and caches, so it is never the measured one.
        call_result = self.run_call(call)
        if call_result.error_type or not (call.measure_memory or call.scaled_arguments):
            return call_result
        if call.measure_memory:
            return self.run_call(call, measure_memory=True)
        self.run_call(call, count_lines=True)
        baseline_counts = self.tracer.line_counts
        scaled_result = self.run_call(_scale_call(call), count_lines=True)
        # The busiest line, not the total: one more block of rows can run many lines of a library.
        extra_runs = max((self.tracer.line_counts - baseline_counts).values(), default=0)
        return (
            scaled_result
            if scaled_result.error_type
            else replace(call_result, resource_usage=extra_runs)
        )

    def run_call(
        self, call: Call, count_lines: bool = False, measure_memory: bool = False
    ) -> CallResult:
        originals = [call.arguments, *(method_call.arguments for method_call in call.method_calls)]
        arguments_copy = copy_argument(originals)
        try:
            if measure_memory:
                tracemalloc.start()
            with self.tracer.trace_calls(count_lines):
                result = _consume_iterators(call_answer(self.answer, call, arguments_copy))
            peak_bytes = tracemalloc.get_traced_memory()[1] if measure_memory else 0
            mutated = [
                name
                for before, after in zip(originals, arguments_copy, strict=True)
                for name in before
                if not is_unchanged(before[name], after[name])
            ]
            return CallResult(
                tuple(
                    normalize_value(add_pandas_labels(part) if call.compare_labels else part)
                    for part in self._split_parts(result)
                ),
                mutated_argument=mutated[0] if mutated else "",
                resource_usage=peak_bytes,
            )
        except (Exception, SystemExit) as error:
            return self._describe_error(error)
        finally:
            if measure_memory:
                tracemalloc.stop()

    def _split_parts(self, result: Any) -> list[Any]:
        if self.part_count > 1 and isinstance(result, tuple | list | np.ndarray):
            items = list(result) if getattr(result, "ndim", 1) else []
            if len(items) == self.part_count:
                return items
        return [result]

    def _describe_error(self, error: BaseException) -> CallResult:
        builtin_type = next(cls for cls in type(error).__mro__ if cls.__module__ == "builtins")
        name, line, is_student_frame = builtin_type.__name__, "", False
        for frame, number in traceback.walk_tb(error.__traceback__):
            if is_student_frame := frame.f_globals is self.namespace:
                line = quote_line(frame.f_code, number)
        # From the student's own line it means "not answered". SciPy raises it too.
        if builtin_type is NotImplementedError and not is_student_frame:
            name += " in a library"
        elif builtin_type is NotImplementedError and has_code_after_raise(frame.f_code, number):
            location = f"`{frame.f_code.co_qualname}`, line {number}"[:MAX_TEXT]
            self.leftover_raise = self.leftover_raise or location
        return CallResult(
            error_type=name, error_message=str(error)[:MAX_TEXT], error_line=line[:MAX_TEXT]
        )


def _consume_iterators(value: Any, depth: int = 2) -> Any:
    """Return `value` with `zip`, `map` and generators as lists. Their code runs only now."""
    if isinstance(value, Iterator):
        value = list(islice(value, _MAX_ITERATOR_ITEMS))
    if depth and type(value) in (list, tuple, dict):
        items = value.values() if isinstance(value, dict) else value
        # No line of Python may run for each row, since that is how a loop over rows is found.
        if any(issubclass(kind, Iterator) for kind in set(map(type, items))):
            consumed = list(map(partial(_consume_iterators, depth=depth - 1), items))
            return dict(zip(value, consumed, strict=True)) if isinstance(value, dict) else consumed
    return value


def _map_arguments(call: Call, transform: Callable[[str, Any], Any]) -> Call:
    """Return `call` with `transform(name, value)` for each argument, those of its methods too."""

    def transform_arguments(arguments: dict[str, Any]) -> dict[str, Any]:
        return {name: transform(name, value) for name, value in arguments.items()}

    method_calls = tuple(
        replace(method_call, arguments=transform_arguments(method_call.arguments))
        for method_call in call.method_calls
    )
    return replace(call, arguments=transform_arguments(call.arguments), method_calls=method_calls)


def _resolve_call(call: Call) -> Call:
    return _map_arguments(
        call, lambda _, value: value.resolve() if isinstance(value, LazyArgument) else value
    )


def _scale_call(call: Call) -> Call:
    return _map_arguments(
        call, lambda name, value: _add_rows(value) if name in call.scaled_arguments else value
    )


def _add_rows(array: Any) -> Any:
    row_count = array.shape[0]
    return array[np.arange(row_count + ADDED_ROWS) % row_count]
