"""Validate the data that users pass, and convert it to NumPy arrays or CSR matrices.

On a small input, scikit-learn's validation costs more than the whole prediction. Input that is
already in a supported form therefore skips it, and all other input goes through it, for conversion
or for its error message. The values in X are checked later, by block, while they are in the cache.
"""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_array, column_or_1d, validate_data

from naivebayes.estimators.blocks import Matrix

NUMERIC_KINDS = "fiub"
# Non-negative integer labels below this limit are encoded by counting, which avoids a sort.
BINCOUNT_LABEL_LIMIT = 2**16


def check_columns(estimator: BaseEstimator, X: Any, *, reset: bool) -> None:
    """Compare the number and names of the columns of `X` with those recorded on `estimator`.

    If `reset` is true, record them instead.
    """
    names = X.columns.tolist() if isinstance(X, pd.DataFrame) else []
    has_unique_names = set(map(type, names)) == {str} and len(set(names)) == len(names)
    if has_unique_names or isinstance(X, np.ndarray) or sparse.issparse(X):
        if reset:
            estimator.n_features_in_ = X.shape[1]
            if has_unique_names:
                estimator.feature_names_in_ = np.array(names, dtype=object)
            return
        expected_names = list(getattr(estimator, "feature_names_in_", []))
        if names == expected_names and X.shape[1] == estimator.n_features_in_:
            return
    validate_data(estimator, X, reset=reset, skip_check_array=True)


def to_numeric_matrix(X: Any, *, accept_sparse: bool) -> Matrix:
    """Return `X` as a numeric array, with NaN for every kind of missing value.

    Sparse input becomes a CSR matrix if `accept_sparse` is true, and is rejected otherwise.
    """
    X = _unwrap_container(X, accept_sparse)
    if _is_numeric_matrix(X, accept_sparse):
        return X
    if isinstance(X, np.ndarray) and X.dtype == object:
        X = np.where(pd.isna(X), np.nan, X)
    sparse_format = "csr" if accept_sparse else False
    X = check_array(X, accept_sparse=sparse_format, ensure_all_finite=False, input_name="X")
    if X.dtype.kind not in NUMERIC_KINDS:
        raise ValueError(f"X must hold numbers, but it holds {X.dtype}.")
    return X


def to_dense_array(X: Any) -> np.ndarray:
    """Return `X` as a dense numeric array or, if it holds other values, as an object array."""
    X = _unwrap_container(X, accept_sparse=False)
    if not _is_numeric_matrix(X, accept_sparse=False):
        X = check_array(X, dtype=None, ensure_all_finite=False, input_name="X")
    # pandas, which finds the distinct values, requires native byte order.
    dtype = X.dtype.newbyteorder("=") if X.dtype.kind in NUMERIC_KINDS else object
    return X.astype(dtype, copy=False)


def _is_numeric_matrix(X: Any, accept_sparse: bool) -> bool:
    is_supported_type = type(X) is np.ndarray or (
        accept_sparse and sparse.issparse(X) and X.format == "csr"
    )
    return is_supported_type and X.ndim == 2 and 0 not in X.shape and X.dtype.kind in NUMERIC_KINDS


def _unwrap_container(X: Any, accept_sparse: bool) -> Any:
    if isinstance(X, pd.DataFrame):
        return _extract_frame_values(X, accept_sparse)
    if isinstance(X, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(X), np.array(None), X.data)
    if isinstance(X, list | tuple):
        values = np.asarray(X)
        # If any element is a string, NumPy converts NaN to "nan" and 1 to "1".
        return np.asarray(X, dtype=object) if values.dtype.kind in "US" else values
    return X


def _extract_frame_values(frame: pd.DataFrame, accept_sparse: bool) -> Matrix:
    dtypes = set(frame.dtypes.tolist())
    if accept_sparse and dtypes and all(map(_is_zero_filled_sparse, dtypes)):
        return frame.sparse.to_coo()
    if not dtypes or any(dtype.kind not in NUMERIC_KINDS for dtype in dtypes):
        return frame.to_numpy()
    if all(isinstance(dtype, np.dtype) for dtype in dtypes):
        return frame.to_numpy(np.result_type(*dtypes))
    return frame.to_numpy(np.float64, na_value=np.nan)


def _is_zero_filled_sparse(dtype: Any) -> bool:
    return isinstance(dtype, pd.SparseDtype) and dtype.fill_value == 0


def encode_labels(y: ArrayLike | None) -> tuple[np.ndarray, np.ndarray]:
    """Return the sorted distinct labels of `y`, and the index of each row's label among them."""
    if y is None:
        raise ValueError("Fitting requires y to be passed, but the target y is None.")
    labels = np.asarray(y)
    if labels.ndim != 1:
        labels = column_or_1d(labels, warn=True)
    has_integers = labels.dtype.kind in "iu" and len(labels) > 0
    if has_integers and 0 <= labels.min() <= labels.max() < BINCOUNT_LABEL_LIMIT:
        return _encode_small_integers(labels)

    if labels.dtype.kind in "US":
        classes = np.unique(labels)
        class_indices = np.searchsorted(classes, labels)
        # NumPy converts a NaN in a list of strings to "nan", so check the original values.
        has_missing = "nan" in classes.tolist() and np.any(pd.isna(np.asarray(y, dtype=object)))
    else:
        class_indices, classes = pd.factorize(labels, sort=True)
        has_missing = np.any(class_indices < 0)
    if has_missing:
        raise ValueError("Input y contains NaN: every row needs a label.")
    if classes.dtype == object and not any(isinstance(label, str) for label in classes):
        classes = np.array(classes.tolist())
    if not _has_only_integers_or_strings(classes):
        target_type = type_of_target(classes, input_name="y")
        if target_type not in ("binary", "multiclass"):
            raise ValueError(f"Unknown label type: {target_type}. Use all strings or all integers.")
    return classes, class_indices


def _encode_small_integers(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    integers = labels.astype(np.intp, copy=False)
    is_present = np.bincount(integers) > 0
    class_indices = integers if is_present.all() else (is_present.cumsum() - 1)[integers]
    return np.flatnonzero(is_present).astype(labels.dtype), class_indices


def _has_only_integers_or_strings(classes: np.ndarray) -> bool:
    if classes.dtype.kind == "f":
        return bool(np.all(classes % 1 == 0))
    return classes.dtype.kind in "iubUS" or all(isinstance(label, str) for label in classes)


def validate_sample_weight(sample_weight: ArrayLike | None, n_rows: int) -> np.ndarray | None:
    """Return `sample_weight` as a float64 array of length `n_rows`, or None if it is None."""
    if sample_weight is None:
        return None
    weights = np.asarray(sample_weight, dtype=np.float64)
    if weights.ndim == 0:
        weights = np.full(n_rows, weights)
    if weights.shape != (n_rows,):
        raise ValueError(f"sample_weight has shape {weights.shape}, but X has {n_rows} rows.")
    if weights.min() < 0:
        raise ValueError("Negative values in data passed to sample_weight: weights must be >= 0.")
    if not np.isfinite(weights.sum()):
        raise ValueError("sample_weight contains NaN or infinity, or its sum overflows.")
    return weights


def validate_priors(priors: ArrayLike, n_classes: int, *, must_sum_to_one: bool) -> np.ndarray:
    """Return `priors` as a float64 array of length `n_classes`.

    Their sum must be positive and finite and, if `must_sum_to_one` is true, close to 1.
    """
    values = np.array(priors, dtype=np.float64)
    if values.shape != (n_classes,):
        raise ValueError(
            "Number of priors must match number of classes. "
            f"Got priors of shape {values.shape} for {n_classes} classes."
        )
    if must_sum_to_one and not np.isclose(values.sum(), 1):
        raise ValueError(f"The sum of the priors should be 1. Got {values.sum()} instead.")
    if values.min() < 0 or not 0 < values.sum() < np.inf:
        raise ValueError(f"Priors must be non-negative, finite and not all 0. Got {values}.")
    return values


def is_within_range(values: np.ndarray, limit: float | np.floating) -> bool:
    """Return True if one pass proves that `values` lie between 0 and `limit`, and so are not NaN.

    `limit` must exceed every integer.
    """
    if values.size == 0:
        return True
    if values.dtype.kind != "f":
        return bool(values.min() >= 0)
    if values.dtype not in (np.float32, np.float64):
        return False
    # Viewed as unsigned integers, floats keep their order, with NaN and negatives above infinity.
    largest = values.view(f"u{values.itemsize}").max().view(values.dtype)
    return not np.signbit(largest) and float(largest) <= float(limit)


def reject_infinity(values: np.ndarray) -> None:
    """Raise `ValueError` if any of `values` is infinite. NaN, a missing value, is allowed."""
    if np.isinf(values).any():
        raise ValueError("Input X contains infinity. Use NaN for a missing value.")
