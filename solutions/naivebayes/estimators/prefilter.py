"""Find each row's best class in float32, and report the rows that need rescoring in float64.

A matrix product, dense or sparse, takes about half as long in float32 as in float64.
"""

from math import ceil
from typing import Literal

import numpy as np
from scipy import sparse

from naivebayes.estimators.blocks import (
    Matrix,
    cast_values,
    get_stored_values,
    is_wide,
    multiply_by_weights,
    split_rows,
)
from naivebayes.estimators.scores import count_true, find_first_true
from naivebayes.estimators.validation import is_within_range

# Products are fastest if the number of classes is a multiple of the floats in a SIMD register.
CLASS_COUNT_MULTIPLE = 4
FLOAT32 = np.finfo(np.float32)


class Float32Prefilter:
    """A float32 copy of finite (k, d) `weights`, minus the largest weight of each feature.

    After that shift no term of a score is positive, so there is no cancellation, and the relative
    error of a sum is at most about one rounding error for each term.
    """

    def __init__(self, weights: np.ndarray) -> None:
        n_classes, n_features = weights.shape
        padded_count = CLASS_COUNT_MULTIPLE * ceil(n_classes / CLASS_COUNT_MULTIPLE)
        self.padded_weights = np.zeros((n_features, padded_count), np.float32)
        # Transposing is faster in blocks of a quarter of the usual size, which stay in the cache.
        for features in split_rows(weights.T, outputs_per_row=3 * n_classes):
            part = weights[:, features]
            self.padded_weights[features, :n_classes] = (part - part.max(axis=0)).T

    def find_best_classes(
        self, block: Matrix, initial_scores: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the best class index for each row of `block`, and the ambiguous rows' indices.

        Scores start at the (k,) `initial_scores`. A row is ambiguous if a second class is within
        the bound on rounding error of its best class. That bound needs finite, non-negative values,
        so any other value makes every row ambiguous.
        """
        block = cast_values(block, np.float32)
        if not is_within_range(get_stored_values(block), FLOAT32.max):
            return np.zeros(block.shape[0], np.intp), np.arange(block.shape[0])
        if sparse.issparse(block):
            products = multiply_by_weights(block, self.padded_weights)
            term_count = np.diff(block.indptr)
        else:
            # BLAS is faster with a row-major result, which a wide block can afford to transpose.
            order: Literal["C", "F"] = "C" if is_wide(block, len(initial_scores)) else "F"
            products = np.matmul(block, self.padded_weights, order=order)
            term_count = block.shape[1]
        # With one column for each class, the reductions over classes are vectorised over the rows.
        scores = np.asfortranarray(products[:, : len(initial_scores)])
        scores += (initial_scores - initial_scores.max()).astype(np.float32)
        maxima = scores.max(axis=1)
        max_errors = np.float32(term_count + 4) * (2 * FLOAT32.eps) * (1 - maxima)
        is_candidate = scores >= (maxima - max_errors)[:, None]
        return find_first_true(is_candidate), np.flatnonzero(count_true(is_candidate) != 1)
