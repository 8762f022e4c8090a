"""Process a dense or sparse matrix in blocks of rows, so that temporaries fit in the CPU cache."""

from bisect import bisect_left
from copy import copy
from itertools import pairwise
from math import ceil
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

# An (n, d) ndarray or CSR matrix.
Matrix: TypeAlias = Any

# The most values in a block, counting those computed from it: four megabytes of float64. Smaller
# blocks fit the cache better, but make threads wait for the GIL more often.
BLOCK_SIZE = 2**19
# A stored value of a sparse matrix counts as this many, because it has a column index too.
SPARSE_VALUE_SIZE = 1.5
# A dense block has about this many rows or more, unless the array is row-major.
MIN_COLUMN_LENGTH = 1024
# A matrix product first repacks its operands, which is most of its cost with this few rows.
MAX_VECMAT_ROWS = 3
# From this ratio, the layout of the scores matters less than the speed of the product.
MIN_WIDE_FEATURES_PER_CLASS = 8
# With more bytes of weights than this for each stored value, a product reads too few of them.
MAX_PREFETCHED_BYTES_PER_VALUE = 32


def split_rows(
    X: Matrix, n_classes: int = 1, outputs_per_row: int = 0, *, min_size: int = 0
) -> list[slice]:
    """Return the slices that divide the rows of `X` into blocks of about equal work.

    The blocks are sized for a computation on `n_classes` classes that produces `outputs_per_row`
    values from each row. They may be as large as `min_size` values, whatever `BLOCK_SIZE` is.
    """
    max_size = max(BLOCK_SIZE, min_size)
    if sparse.issparse(X):
        starts = _find_sparse_starts(X, outputs_per_row, max_size)
    else:
        starts = _find_dense_starts(X, n_classes, outputs_per_row, max_size)
    return [slice(*bounds) for bounds in pairwise([*starts, X.shape[0]])]


def _find_dense_starts(X: Matrix, n_classes: int, outputs_per_row: int, max_size: int) -> list[int]:
    n_rows, n_features = X.shape
    # Even for a wide matrix, a block needs enough rows to amortise reading the (k, d) parameter
    # arrays and, in column-major layout, to keep the contiguous runs long.
    is_row_major = isinstance(X, np.ndarray) and X.flags.c_contiguous
    min_rows = max(min(8 * n_classes, 1024), 2 if is_row_major else MIN_COLUMN_LENGTH)
    count = _count_blocks(n_rows * (n_features + outputs_per_row), max_size, n_rows // min_rows)
    return [index * n_rows // count for index in range(count)]


def _find_sparse_starts(X: Matrix, outputs_per_row: int, max_size: int) -> list[int]:
    def compute_size_before(row: int) -> float:
        return SPARSE_VALUE_SIZE * int(X.indptr[row]) + row * outputs_per_row

    n_rows = X.shape[0]
    size = compute_size_before(n_rows)
    count = _count_blocks(size, max_size, n_rows)
    # Documents differ in length, so the blocks have equal sizes and not equal numbers of rows.
    starts = {
        bisect_left(range(n_rows - 1), index * size / count, key=compute_size_before)
        for index in range(1, count)
    }
    return sorted({0, *starts})


def _count_blocks(size: float, max_size: int, max_count: int) -> int:
    """Return 1 or an even number, so that neither of two threads has a block more to do."""
    count = min(ceil(size / max_size), max_count)
    return count + count % 2 if count > 1 else 1


def take_rows(X: Matrix, rows: slice | np.ndarray) -> Matrix:
    """Return `X[rows]`, as a view if `rows` comes from `split_rows`."""
    if not (sparse.issparse(X) and isinstance(rows, slice)):
        return X[rows]
    if rows == slice(0, X.shape[0]):
        return X
    indptr = X.indptr[rows.start : rows.stop + 1]
    entries = slice(indptr[0], indptr[-1])
    # SciPy's constructor would copy the views, and takes a tenth as long as scoring the block.
    block = copy(X)
    block.data, block.indices = X.data[entries], X.indices[entries]
    block.indptr = indptr - indptr[0]
    block.resize(len(indptr) - 1, X.shape[1])
    return block


def multiply_matrices(class_rows: Matrix, values: np.ndarray) -> np.ndarray:
    """Return `class_rows @ values`, where `class_rows` has one row for each class."""
    if isinstance(class_rows, np.ndarray) and len(class_rows) <= MAX_VECMAT_ROWS:
        return np.vecmat(class_rows, values)
    return class_rows @ values


def is_wide(X: Matrix, n_classes: int) -> bool:
    """Return whether multiplying `X` by weights costs far more than a pass over the result."""
    return X.shape[1] >= MIN_WIDE_FEATURES_PER_CLASS * n_classes


def multiply_by_weights(block: Matrix, weights: np.ndarray) -> np.ndarray:
    """Return `block @ weights`, where `weights` has one row for each feature."""
    if sparse.issparse(block) and weights.nbytes <= MAX_PREFETCHED_BYTES_PER_VALUE * block.nnz:
        # The product reads the weights in random order, so each cache miss would stall it. One
        # sequential pass loads them into the cache several times faster.
        weights.max()
    return block @ weights


def get_stored_values(X: Matrix) -> np.ndarray:
    """Return `X` itself if it is dense, or its stored entries if it is sparse."""
    return X.data if sparse.issparse(X) else X


def replace_stored_values(X: Matrix, values: np.ndarray) -> Matrix:
    """Return a matrix with the structure of `X` that stores `values`. `X` is not modified."""
    if not sparse.issparse(X):
        return values
    matrix = copy(X)
    matrix.data = values
    return matrix


def cast_values(X: Matrix, dtype: type[np.floating]) -> Matrix:
    """Return `X` with values of type `dtype`. SciPy's `astype` would also sort a sparse `X`."""
    return X if X.dtype == dtype else replace_stored_values(X, get_stored_values(X).astype(dtype))


def separate_stored_values(X: Matrix) -> Matrix:
    """Return the sparse `X` with its j-th stored value moved to column j, and no other columns."""
    matrix = copy(X)
    matrix.indices = np.arange(len(X.indices), dtype=X.indices.dtype)
    matrix.resize(X.shape[0], len(X.indices))
    return matrix


def merge_duplicate_entries(X: Matrix) -> Matrix:
    """Return `X` with each element stored once. SciPy allows several entries, which it sums."""
    if not sparse.issparse(X) or X.has_canonical_format:
        return X
    # Addition merges duplicates in linear time, whereas sum_duplicates sorts and mutates X.
    return X + sparse.csr_array(X.shape, dtype=X.dtype)
