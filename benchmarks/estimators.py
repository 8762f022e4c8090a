"""Time the estimators against scikit-learn's, and print a Markdown table.

Run `python benchmarks/estimators.py` on an idle machine. It exits with an error if the two
libraries' predictions differ.
"""

import argparse
import os
import platform
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
import pandas as pd
import sklearn
from sklearn import naive_bayes

import naivebayes

sys.path.append(str(Path(__file__).parents[1]))  # this file is also run as a script
from benchmarks.estimator_data import GridCell, generate_data, generate_grid

MODEL_NAMES = ("GaussianNB", "MultinomialNB", "ComplementNB", "BernoulliNB", "CategoricalNB")
SPARSE_MODEL_NAMES = ("MultinomialNB", "ComplementNB", "BernoulliNB")
# A measurement is repeated up to MAX_REPEATS times. It ends sooner once both libraries have run
# MIN_REPEATS times and for TARGET_SECONDS in total, or once either has run for MAX_SECONDS.
MIN_REPEATS = 3
MAX_REPEATS = 25
TARGET_SECONDS = 0.06
MAX_SECONDS = 0.5

Clock = Callable[[], float]


@dataclass(frozen=True)
class MethodTiming:
    """The shortest time that each library took for one method of one model on one cell."""

    model_name: str
    cell: GridCell
    method_name: str
    sklearn_seconds: float
    naivebayes_seconds: float

    @property
    def speedup(self) -> float:
        """The time of scikit-learn divided by that of `naivebayes`."""
        return self.sklearn_seconds / self.naivebayes_seconds


def measure_calls(calls: list[Callable[[], Any]], clock: Clock) -> tuple[list[float], list[Any]]:
    """Run `calls` alternately, and return each one's shortest time by `clock` and its result."""
    durations: list[list[float]] = [[] for _ in calls]
    results: list[Any] = [None for _ in calls]
    for _ in range(MAX_REPEATS):
        for index, call in enumerate(calls):
            start = clock()
            results[index] = call()
            durations[index].append(clock() - start)
        totals = [sum(call_durations) for call_durations in durations]
        is_complete = len(durations[0]) >= MIN_REPEATS and min(totals) >= TARGET_SECONDS
        if is_complete or max(totals) >= MAX_SECONDS:
            break
    return [min(call_durations) for call_durations in durations], results


def check_agreement(models: list[Any], predictions: list[np.ndarray], X: Any) -> None:
    """Exit unless two `models` have equal probabilities on `X`, and `predictions` except in ties.

    Both lists have scikit-learn's element first.
    """
    reference, model = models
    expected_labels, actual_labels = predictions
    tolerance = 1e-9
    if isinstance(model, naivebayes.GaussianNB):
        # The variance floors differ slightly, and scikit-learn computes float32 input in float32.
        tolerance = 2e-2 if reference.theta_.dtype == np.float32 else 1e-6
    differing_rows = np.flatnonzero(expected_labels != actual_labels)
    rows = np.union1d(differing_rows, np.arange(min(X.shape[0], 500)))
    sample = X.iloc[rows] if isinstance(X, pd.DataFrame) else X[rows]
    expected, actual = reference.predict_proba(sample), model.predict_proba(sample)
    columns = model.classes_.searchsorted(actual_labels[rows])
    label_errors = expected.max(axis=1) - expected[np.arange(len(rows)), columns]
    if not max(np.abs(expected - actual).max(), label_errors.max()) <= tolerance:
        raise SystemExit(f"{model} disagrees with scikit-learn on data of shape {X.shape}.")


def measure_model(name: str, cell: GridCell, X: Any, y: Any, clock: Clock) -> list[MethodTiming]:
    """Time three methods by `clock`, for the model `name` on the data `X`, `y` of `cell`."""
    unfitted_models = [getattr(library, name)() for library in (naive_bayes, naivebayes)]
    fit_calls = [partial(model.fit, X, y) for model in unfitted_models]
    fit_seconds, models = measure_calls(fit_calls, clock)
    predict_calls = [partial(model.predict, X) for model in models]
    predict_seconds, predictions = measure_calls(predict_calls, clock)
    probability_calls = [partial(model.predict_proba, X) for model in models]
    probability_seconds, _ = measure_calls(probability_calls, clock)
    if name == "GaussianNB":
        # A class of a few rows can reach the default's minimum variance, which scikit-learn lacks.
        predictions[1] = models[1].set_params(var_smoothing=1e-9).fit(X, y).predict(X)
    check_agreement(models, predictions, X)
    return [
        MethodTiming(name, cell, "fit", *fit_seconds),
        MethodTiming(name, cell, "predict", *predict_seconds),
        MethodTiming(name, cell, "predict_proba", *probability_seconds),
    ]


def run_benchmark(
    model_names: list[str], cells: Iterable[GridCell], clock: Clock
) -> Iterator[MethodTiming]:
    """Yield the timings by `clock` of `model_names`, on those of `cells` that each accepts."""
    for cell in cells:
        data = cache(partial(generate_data, cell))
        for name in model_names:
            if cell.container != "sparse" or name in SPARSE_MODEL_NAMES:
                X, y = data(is_continuous=name == "GaussianNB")
                yield from measure_model(name, cell, X, y, clock)


def format_summary(timings: list[MethodTiming]) -> str:
    """Return a Markdown table of the geometric mean speed-ups and the worst cells in `timings`."""
    lines = [
        "| model | input | `fit` | `predict` | both | `predict_proba` | worst cell |",
        "|---|---|--:|--:|--:|--:|---|",
    ]
    groups: dict[tuple[str, str], list[MethodTiming]] = {}
    for timing in sorted(timings, key=lambda timing: MODEL_NAMES.index(timing.model_name)):
        storage = "sparse" if timing.cell.container == "sparse" else "dense"
        groups.setdefault((timing.model_name, storage), []).append(timing)
    for (model_name, storage), group in groups.items():
        means = " | ".join(
            format_mean_speedup(group, method_names)
            for method_names in (["fit"], ["predict"], ["fit", "predict"], ["predict_proba"])
        )
        worst = min(group, key=lambda timing: timing.speedup)
        worst_description = f"{worst.speedup:.2f}×: `{worst.method_name}`, {worst.cell}"
        lines.append(f"| `{model_name}` | {storage} | {means} | {worst_description} |")
    return "\n".join(lines)


def format_mean_speedup(timings: list[MethodTiming], method_names: list[str]) -> str:
    """Return the geometric mean speed-up of the `timings` whose method is in `method_names`."""
    speedups = [timing.speedup for timing in timings if timing.method_name in method_names]
    return f"{geometric_mean(speedups):.1f}×"


def format_timing(timing: MethodTiming) -> str:
    """Return one line with the speed-up, both durations and the cell of `timing`."""
    return (
        f"{timing.speedup:6.2f}× {timing.sklearn_seconds * 1e3:9.2f} ms "
        f"{timing.naivebayes_seconds * 1e3:9.2f} ms  "
        f"{timing.model_name}.{timing.method_name}, {timing.cell}"
    )


def main() -> None:
    """Run the benchmark with the command-line options, and print the results."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", choices=MODEL_NAMES, default=list(MODEL_NAMES))
    parser.add_argument("--max-rows", type=int, default=10**6, help="skip larger inputs")
    parser.add_argument("--seed", type=int, default=14, help="draws the random shapes")
    parser.add_argument("--cells", action="store_true", help="print every cell as it is measured")
    parser.add_argument(
        "--cpu-time", action="store_true", help="measure CPU time, for use on a loaded machine"
    )
    options = parser.parse_args()
    clock = time.process_time if options.cpu_time else time.perf_counter
    cells = [cell for cell in generate_grid(options.seed) if cell.row_count <= options.max_rows]
    timings = []
    for timing in run_benchmark(options.models, cells, clock):
        timings.append(timing)
        if options.cells:
            print(format_timing(timing))
    print(format_summary(timings))
    print(
        f"\n{len(timings)} cells; scikit-learn {sklearn.__version__}, NumPy {np.__version__}, "
        f"Python {platform.python_version()}, {os.cpu_count()} {platform.machine()} cores."
    )


if __name__ == "__main__":
    main()
