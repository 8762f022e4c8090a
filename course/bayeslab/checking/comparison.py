"""Compare normalized results."""

import numpy as np

from bayeslab.checking.normalization import ArraySample, NormalizedValue, is_text
from bayeslab.checking.protocol import CallResult


def is_same_result(
    actual: CallResult,
    expected: CallResult,
    rtol: float,
    atol: tuple[float, ...],
    part: int | None = None,
) -> bool:
    """Whether `actual` and `expected` have the same error, or the same values: all, or `part`."""
    if actual.error_type or expected.error_type:
        return actual.error_type == expected.error_type
    if len(actual.parts) != len(expected.parts):
        return False
    parts = range(len(expected.parts)) if part is None else [part]
    return all(is_same_value(actual.parts[i], expected.parts[i], rtol, atol[i]) for i in parts)


def is_same_value(
    actual: NormalizedValue, expected: NormalizedValue, rtol: float, atol: float
) -> bool:
    """Whether `actual` has the structure of `expected`, and its values within `rtol` and `atol`."""
    if isinstance(actual, np.ndarray) and isinstance(expected, np.ndarray):
        if actual.shape != expected.shape:
            # A list with no rows cannot say how many columns it has.
            return actual.shape == (0,) and expected.shape[:1] == (0,)
        return bool(compare_elements(actual, expected, rtol, atol).all())
    if isinstance(actual, ArraySample) and isinstance(expected, ArraySample):
        return actual.shape == expected.shape and is_same_value(
            actual.values, expected.values, rtol, atol
        )
    if isinstance(actual, list) and isinstance(expected, list):
        return len(actual) == len(expected) and all(
            is_same_value(a, b, rtol, atol) for a, b in zip(actual, expected, strict=True)
        )
    if isinstance(actual, dict) and isinstance(expected, dict):
        return actual.keys() == expected.keys() and all(
            is_same_value(actual[k], expected[k], rtol, atol) for k in expected
        )
    return actual is None and expected is None


def compare_elements(
    actual: np.ndarray, expected: np.ndarray, rtol: float, atol: float
) -> np.ndarray:
    """Return which entries agree. Labels, counts, NaN and the infinities must match exactly."""
    if expected.dtype.kind != "f" or is_text(actual):
        return np.asarray(actual == expected)
    if actual.dtype == object:
        actual = actual.astype(float)
    with np.errstate(all="ignore"):
        close = abs(actual - expected) <= atol + rtol * abs(expected)
    finite = np.isfinite(expected)
    if finite.all():
        return np.asarray(close)
    return np.where(finite, close, (actual == expected) | (np.isnan(actual) & np.isnan(expected)))


def get_numeric_array(value: NormalizedValue) -> np.ndarray | None:
    """Return the numbers of `value`, if it is a numeric array or a sample of one."""
    array = value.values if isinstance(value, ArraySample) else value
    return array if isinstance(array, np.ndarray) and array.dtype.kind in "if" else None


def get_shape(value: NormalizedValue) -> tuple[int, ...] | None:
    """Return the shape of `value`, or None unless it is an array or a sample of one."""
    return value.shape if isinstance(value, np.ndarray | ArraySample) else None


def has_error_or_non_finite(result: CallResult, expected: CallResult) -> bool:
    """Whether the call raised, or gave NaN or an infinity that it should not have."""
    return bool(result.error_type) or _count_non_finite(result) > _count_non_finite(expected)


def _count_non_finite(result: CallResult) -> int:
    arrays = (get_numeric_array(part) for part in result.parts)
    return sum(int((~np.isfinite(a)).sum() + np.isnan(a).sum()) for a in arrays if a is not None)


def compute_accuracy(actual: CallResult, expected: CallResult) -> float:
    """Return the fraction of correct labels in `actual`, or 0 unless it has one for each row."""
    labels, true_labels = (actual.parts or [None])[0], expected.parts[0]
    if not isinstance(labels, np.ndarray) or labels.shape != true_labels.shape:
        return 0.0
    return float(compare_elements(labels, true_labels, 0, 0).mean())
