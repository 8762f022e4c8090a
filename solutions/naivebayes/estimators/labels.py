"""Encoded class labels with sample weights, and the sums by class that every model fits with."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Self

import numpy as np
from scipy import sparse

from naivebayes.estimators.blocks import (
    Matrix,
    get_stored_values,
    multiply_matrices,
    split_rows,
    take_rows,
)
from naivebayes.estimators.threads import MAX_THREADS, map_in_threads

# Up to any of these limits, a dense membership matrix is faster than a sparse one. A sparse one
# needs a row-major copy of values in any other layout.
MAX_DENSE_MULTIPLICATIONS = 2**19
MAX_DENSE_CLASSES_ROW_MAJOR = 3
MAX_DENSE_CLASSES = 10


@dataclass(frozen=True)
class EncodedLabels:
    """For each row, the index of its class in `classes_`, and its weight (None means all 1)."""

    class_indices: np.ndarray
    weights: np.ndarray | None
    n_classes: int

    def __getitem__(self, rows: slice | np.ndarray) -> Self:
        weights = None if self.weights is None else self.weights[rows]
        return type(self)(self.class_indices[rows], weights, self.n_classes)

    def sum_weights_by_class(self) -> np.ndarray:
        """Return the (k,) total weight of each class."""
        return np.bincount(self.class_indices, self.weights, self.n_classes).astype(np.float64)

    def build_membership_matrix(self, values: np.ndarray) -> Matrix:
        """Return the (k, n) matrix M for which `M @ values` is the weighted sums by class."""
        n, k = len(self.class_indices), self.n_classes
        is_row_major = values.flags.c_contiguous
        max_classes = MAX_DENSE_CLASSES_ROW_MAJOR if is_row_major else MAX_DENSE_CLASSES
        if k <= max_classes or k * values.size <= MAX_DENSE_MULTIPLICATIONS:
            one_hot = self.class_indices == np.arange(k)[:, None]
            return one_hot.astype(np.float64) if self.weights is None else one_hot * self.weights
        weights = np.ones(n) if self.weights is None else self.weights
        return sparse.csc_array((weights, self.class_indices, np.arange(n + 1)), shape=(k, n))

    def sum_by_class(self, X: Matrix) -> np.ndarray:
        """Return the (k, d) weighted column sums of each class's rows of `X`."""
        values = get_stored_values(X).astype(np.float64, copy=False)
        if not sparse.issparse(X):
            return multiply_matrices(self.build_membership_matrix(values), values)
        # Move each entry to the row of its class. Converting to an array adds those that coincide.
        row_lengths = np.diff(X.indptr)
        sums = sparse.coo_array((self.n_classes, X.shape[1]))
        sums.coords = (self.class_indices.astype(X.indices.dtype).repeat(row_lengths), X.indices)
        sums.data = values if self.weights is None else values * self.weights.repeat(row_lengths)
        # SciPy fills `out` with zeros, which loads it into the cache before the random writes.
        return sums.toarray(out=np.empty(sums.shape))

    def sum_over_blocks(
        self,
        X: Matrix,
        summarise: Callable[[Self, Matrix], Sequence[np.ndarray]],
        n_columns: int | None = None,
    ) -> Sequence[np.ndarray]:
        """Return the totals of the new arrays that `summarise(labels, block)` gives, over `X`.

        Those arrays have k rows, and at most `n_columns` columns: by default, as many as `X`.
        """
        # A block is larger than its summary, so that adding the summaries is not most of the work.
        min_size = 2 * self.n_classes * (n_columns or X.shape[1])
        membership_size = 0 if sparse.issparse(X) else min(self.n_classes, MAX_DENSE_CLASSES)
        blocks = split_rows(X, self.n_classes, membership_size, min_size=min_size)

        def sum_group(group: list[slice]) -> Sequence[np.ndarray]:
            return reduce(
                _add_summaries, (summarise(self[rows], take_rows(X, rows)) for rows in group)
            )

        # The groups do not depend on the number of threads, and so neither does the rounding.
        groups = [blocks[start::MAX_THREADS] for start in range(min(len(blocks), MAX_THREADS))]
        return reduce(_add_summaries, map_in_threads(sum_group, groups))


def _add_summaries(
    totals: Sequence[np.ndarray], summaries: Sequence[np.ndarray]
) -> list[np.ndarray]:
    """Return the sum of each pair of arrays, which may overwrite the one in `totals`."""
    return [
        np.add(total, summary, out=total if total.shape == summary.shape else None)
        for total, summary in zip(totals, summaries, strict=True)
    ]
