"""Count the values of categorical features by class."""

from dataclasses import dataclass
from numbers import Real

import numpy as np
import pandas as pd
from scipy import sparse

from naivebayes.estimators.blocks import BLOCK_SIZE, Matrix, split_rows
from naivebayes.estimators.labels import EncodedLabels
from naivebayes.estimators.validation import reject_infinity


@dataclass(frozen=True)
class CategoryCounts:
    """One feature's (m,) distinct `values` in sorted order, and their (k, m) weighted `counts`."""

    values: np.ndarray
    counts: np.ndarray

    def merge(self, other: "CategoryCounts") -> "CategoryCounts":
        """Return new counts that cover the rows of both `self` and `other`."""
        if np.array_equal(self.values, other.values):
            return CategoryCounts(self.values, self.counts + other.counts)
        codes, values = _factorise_column(np.concatenate([self.values, other.values], dtype=object))
        counts = np.zeros((len(self.counts), len(values)))
        counts[:, codes[: len(self.values)]] = self.counts
        counts[:, codes[len(self.values) :]] += other.counts
        return CategoryCounts(values, counts)


def count_categories(X: np.ndarray, labels: EncodedLabels) -> list[CategoryCounts]:
    """Count each feature of `X` by the classes in `labels`, ignoring missing values."""
    n_codes = _find_code_count(X)
    max_table_size = max(X.size, 4 * BLOCK_SIZE)
    if n_codes is None or labels.n_classes * X.shape[1] * n_codes > max_table_size:
        return [_count_column(column, labels) for column in X.T]
    return _count_integer_codes(X, labels, n_codes)


def build_one_hot_matrix(column_indices: np.ndarray, n_columns: int) -> Matrix:
    """Return a sparse (b, `n_columns`) matrix with a 1 at each of the (b, d) `column_indices`."""
    n_rows, n_features = column_indices.shape
    indptr = np.arange(0, column_indices.size + 1, n_features)
    ones = np.ones(column_indices.size)
    return sparse.csr_array((ones, column_indices.ravel(), indptr), (n_rows, n_columns))


def _find_code_count(X: np.ndarray) -> int | None:
    """Return `X.max() + 1` if all the values of `X` are non-negative integers, or else None."""
    if X.dtype == object or X.size == 0 or not X.min() >= 0:
        return None
    max_value = X.max()
    if max_value == np.inf:
        return None
    if X.dtype.kind == "f" and any((np.trunc(X[rows]) != X[rows]).any() for rows in split_rows(X)):
        return None
    return int(max_value) + 1


def _count_integer_codes(
    X: np.ndarray, labels: EncodedLabels, n_codes: int
) -> list[CategoryCounts]:
    """Count all the features in one pass, given that every value is in `range(n_codes)`."""
    n_classes, n_features = labels.n_classes, X.shape[1]
    n_columns = n_features * n_codes

    def count_block(block_labels: EncodedLabels, block: np.ndarray) -> list[np.ndarray]:
        column_indices = block.astype(np.intp, order="C")
        column_indices += np.arange(n_features) * n_codes
        return [block_labels.sum_by_class(build_one_hot_matrix(column_indices, n_columns))]

    (counts,) = labels.sum_over_blocks(X, count_block, n_columns)
    counts_by_feature = counts.reshape(n_classes, n_features, n_codes).swapaxes(0, 1)
    observed_codes = [np.flatnonzero(totals) for totals in counts_by_feature.sum(axis=1)]
    return [
        CategoryCounts(codes, feature_counts[:, codes])
        for codes, feature_counts in zip(observed_codes, counts_by_feature, strict=True)
    ]


def _count_column(column: np.ndarray, labels: EncodedLabels) -> CategoryCounts:
    codes, values = _factorise_column(column)
    # A missing value has code -1, so it is counted in an extra first bin, which is then dropped.
    n_bins = len(values) + 1
    bin_indices = labels.class_indices * n_bins + codes + 1
    counts = np.bincount(bin_indices, labels.weights, labels.n_classes * n_bins)
    return CategoryCounts(values, counts.reshape(-1, n_bins)[:, 1:].astype(np.float64))


def _factorise_column(column: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each value's index among the sorted distinct values (-1 if missing), and those."""
    try:
        codes, values = pd.factorize(column, sort=True)
    except TypeError as error:
        raise TypeError(
            f"Each value of a categorical argument must be a string or a number ({error})."
        ) from error
    if values.dtype == object and all(isinstance(value, Real | np.bool_) for value in values):
        # True, 1 and 1.0 must be one category, whatever the dtype of the column.
        values, merged_codes = np.unique(values.tolist(), return_inverse=True)
        # The appended element maps code -1 to itself.
        codes = np.append(merged_codes, -1)[codes]
    if values.dtype.kind == "f":
        reject_infinity(values)
    return codes, values
