"""Reduce whatever an answer returns to small values of a few types.

The reference's results pass through here too, so a list, a tuple, a Series and an array of the same
numbers all become equal, and no method of the student's (such as `__eq__`) takes part in scoring.
"""

import hashlib
import numbers
from collections.abc import KeysView, Mapping, ValuesView
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, TypeAlias

import numpy as np

MAX_ITEMS = 600
SAMPLE_SIZE = 150
MAX_TEXT = 200
MAX_DEPTH = 6
MAX_INTEGER_BITS = 1000  # within the range of a float


@dataclass(frozen=True)
class ArraySample:
    """A large array's shape and evenly spaced entries, the first and the last included."""

    shape: tuple[int, ...]
    values: np.ndarray


@dataclass(frozen=True)
class OpaqueValue:
    """Something that is not data. It equals nothing."""

    kind: str


# Scalars are arrays of no dimensions, text has dtype object, a list is ragged, and a set is a
# dict whose values are None.
NormalizedValue: TypeAlias = (
    "np.ndarray | ArraySample | OpaqueValue | list[NormalizedValue] | dict[Any, NormalizedValue]"
    " | None"
)


def normalize_value(value: Any) -> NormalizedValue:
    """Return `value` as arrays, lists and dicts, with large arrays sampled."""
    return _sample_large_arrays(_convert_value(value, MAX_DEPTH))


def is_normalized(value: Any, depth: int = MAX_DEPTH) -> bool:
    """Whether `normalize_value` could have made `value`. Untrusted responses must pass."""
    if isinstance(value, np.ndarray):
        return value.dtype.kind in "ifO" and max((value.size, *value.shape)) <= MAX_ITEMS
    if isinstance(value, ArraySample):
        return value.values.shape == (SAMPLE_SIZE,) and is_normalized(value.values)
    if isinstance(value, list | dict):
        items = value.values() if isinstance(value, dict) else value
        return (
            depth > 0
            and len(value) <= MAX_ITEMS
            and all(is_normalized(v, depth - 1) for v in items)
        )
    return value is None or isinstance(value, OpaqueValue)


def is_text(array: np.ndarray) -> bool:
    """Whether the normalized `array` holds strings. Large integers have dtype object too."""
    return array.dtype == object and (not array.size or isinstance(array.flat[0], str))


def add_pandas_labels(value: Any) -> Any:
    """Return a DataFrame or a Series `value` as a dict with its labels, and any other unchanged."""
    if not hasattr(value, "iloc"):
        return value
    values = value.to_dict("list") if hasattr(value, "columns") else value.tolist()
    return {"index": value.index.tolist(), "values": values}


def _convert_value(value: Any, depth: int) -> NormalizedValue:
    if value is None:
        return None
    if isinstance(value, str):
        return np.array(_shorten_text(str(value)), dtype=object)
    if isinstance(value, numbers.Integral) and abs(int(value)) < 2**63:
        return np.array(int(value), dtype=np.int64)
    if isinstance(value, numbers.Integral):
        is_storable = int(value).bit_length() <= MAX_INTEGER_BITS
        return np.array(int(value) if is_storable else _shorten_text(hex(value)), dtype=object)
    if isinstance(value, numbers.Real | Decimal):
        return np.array(float(value))
    if depth == 0:
        return OpaqueValue("deeply nested value")
    if isinstance(value, Mapping):
        return {_normalize_key(key): _convert_value(item, depth - 1) for key, item in value.items()}
    if isinstance(value, set | frozenset):
        return dict.fromkeys(sorted(map(_normalize_key, value), key=repr))
    if isinstance(value, list | tuple | range | KeysView | ValuesView):
        return _stack_arrays([_convert_value(item, depth - 1) for item in value])
    if hasattr(value, "toarray"):
        value = value.toarray()
    if hasattr(value, "__array__"):
        array = np.asarray(value)
        if array.dtype.kind == "c" and not array.imag.any():
            array = array.real
        if array.dtype.kind in "biuf":
            return array.astype(np.float64 if array.dtype.kind == "f" else np.int64)
        if array.dtype.kind in "OUT":
            return _convert_value(array.tolist(), depth - 1)
        return OpaqueValue(f"array of {array.dtype.name}")
    return OpaqueValue(type(value).__name__[:MAX_TEXT])


def _shorten_text(text: str) -> str:
    """End long `text` with its hash, so that a difference anywhere in it still counts."""
    if len(text) <= MAX_TEXT:
        return text
    digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()
    return f"{text[: MAX_TEXT - 20]}... {digest[:16]}"


def _normalize_key(key: Any) -> Any:
    if isinstance(key, tuple):
        return tuple(_normalize_key(item) for item in key)
    scalar = _convert_value(key, 0)
    return scalar.item() if isinstance(scalar, np.ndarray) else None


def _stack_arrays(items: list[NormalizedValue]) -> NormalizedValue:
    arrays = [item for item in items if isinstance(item, np.ndarray)]
    if len(arrays) < len(items) or len({(a.shape, is_text(a)) for a in arrays}) > 1:
        return items
    if not arrays:
        return np.empty(0)
    # Beside a float, every integer becomes one, including those that have dtype object.
    has_float = any(array.dtype.kind == "f" for array in arrays)
    return np.stack(arrays, dtype=np.float64 if has_float else None, casting="unsafe")


def _sample_large_arrays(value: NormalizedValue) -> NormalizedValue:
    if isinstance(value, np.ndarray):
        if value.size > MAX_ITEMS:
            positions = np.linspace(0, value.size - 1, SAMPLE_SIZE).astype(int)
            return ArraySample(value.shape, value.flat[positions])
        return value if value.size else np.empty([min(size, MAX_ITEMS) for size in value.shape])
    if isinstance(value, list | dict) and len(value) > MAX_ITEMS:
        return OpaqueValue(f"{type(value).__name__} of {len(value)} items")
    if isinstance(value, list):
        return [_sample_large_arrays(item) for item in value]
    if isinstance(value, dict):
        return {key: _sample_large_arrays(item) for key, item in value.items()}
    return value
