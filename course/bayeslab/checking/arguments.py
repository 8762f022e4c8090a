"""Arguments that a suite describes rather than stores: large arrays, DataFrames, functions."""

import pkgutil
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class LazyArgument:
    """The result of calling `factory`, a function named as `bayeslab.module:function`.

    A private argument is built by the scorer, so the runner never gets its `arguments`.
    """

    factory: str
    arguments: tuple[Any, ...]
    label: str
    is_private: bool = False

    def resolve(self) -> Any:
        return pkgutil.resolve_name(self.factory)(*map(copy_argument, self.arguments))


def copy_argument(value: Any) -> Any:
    """Return a copy of `value` that the answer may mutate without affecting another case."""
    if isinstance(value, LazyArgument):
        return value.resolve()
    if isinstance(value, np.ndarray | set) or hasattr(value, "toarray") or hasattr(value, "iloc"):
        return value.copy()
    if isinstance(value, list | tuple):
        return type(value)(copy_argument(item) for item in value)
    if isinstance(value, dict):
        return {key: copy_argument(item) for key, item in value.items()}
    return value


def is_unchanged(before: Any, after: Any) -> bool:
    """Whether `after`, which the answer was given, still equals the original `before`."""
    if isinstance(before, np.ndarray):
        return (
            isinstance(after, np.ndarray)
            and before.shape == after.shape
            and before.tobytes() == after.tobytes()
        )
    if isinstance(before, list | tuple | dict):
        if type(after) is not type(before) or len(after) != len(before):
            return False
        if isinstance(before, dict):
            return all(key in after and is_unchanged(before[key], after[key]) for key in before)
        return all(map(is_unchanged, before, after))
    if hasattr(before, "iloc"):
        return bool(before.equals(after))
    if hasattr(before, "toarray"):
        return before.shape == after.shape and (before != after).nnz == 0
    return callable(before) or before is after or before == after


def tile(block: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Repeat `block` along each axis until it fills `shape`."""
    return block[np.ix_(*(np.arange(n) % m for n, m in zip(shape, block.shape, strict=True)))]


def compress(dense: np.ndarray) -> Any:
    """Return `dense` as a sparse array."""
    from scipy.sparse import csr_array

    return csr_array(dense)


def build_pandas_object(data: dict[Any, list[Any]] | list[Any], index: list[Any]) -> Any:
    """Return a DataFrame if `data` is by column, or else a Series."""
    import pandas as pd

    return pd.DataFrame(data, index) if isinstance(data, dict) else pd.Series(data, index)


def resolve_function(name: str) -> Any:
    """Return the function `name`, given as `module:function`."""
    return pkgutil.resolve_name(name)
