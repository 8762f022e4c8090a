"""Scores that are linear in the features, which all the discrete models use."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from naivebayes.estimators.blocks import (
    Matrix,
    cast_values,
    get_stored_values,
    is_wide,
    multiply_by_weights,
    separate_stored_values,
)
from naivebayes.estimators.likelihood import Likelihood
from naivebayes.estimators.prefilter import Float32Prefilter
from naivebayes.estimators.scores import find_first_maximum

# Up to this many classes, one matrix-vector product per class is faster than a matrix product.
MAX_MATVEC_CLASSES = 5
# NumPy is fastest along long contiguous runs, so with fewer classes the scores of a narrow block
# are column-major.
MIN_ROW_MAJOR_CLASSES = 32
# The float32 prefilter saves time from this many multiplications.
MIN_PREFILTER_MULTIPLICATIONS = 2**18
# Within both limits, a sparse float32 product saves less than converting float64 values costs.
MAX_SMALL_CLASSES = 8
MAX_SMALL_WEIGHTS = 2**17
# For so few values, gathering their weights is faster than transposing all the weights, even once.
MIN_FEATURES_PER_GATHERED_VALUE = 32


@dataclass(frozen=True)
class LinearLikelihood(Likelihood):
    """The map from non-negative (b, d) values to `values @ weights.T`, with 0 × ∞ = 0.

    `weights` has shape (k, d). Its infinite elements, such as log(0), all have the same sign.
    """

    weights: np.ndarray

    def compute_scores(
        self, block: Matrix, initial_scores: np.ndarray, *, is_relative: bool
    ) -> np.ndarray:
        block = cast_values(block, np.float64)
        if self._infinite_decomposition is None:
            return self._compute_finite_scores(block, initial_scores, is_relative=is_relative)
        finite_part, infinite_indicator, infinity = self._infinite_decomposition
        scores = finite_part.compute_scores(block, initial_scores, is_relative=is_relative)
        zeros = np.zeros(len(self.weights))
        has_infinite_term = infinite_indicator.compute_scores(block, zeros, is_relative=False) > 0
        scores[has_infinite_term & (initial_scores > -np.inf)] = infinity
        return scores

    def predict_indices(
        self, block: Matrix, initial_scores: np.ndarray, log_prior: np.ndarray
    ) -> np.ndarray:
        if self._infinite_decomposition is not None or not np.isfinite(initial_scores.max()):
            return super().predict_indices(block, initial_scores, log_prior)
        if not self._should_prefilter(block):
            return find_first_maximum(self.compute_scores(block, initial_scores, is_relative=True))
        class_indices, ambiguous_rows = self._prefilter.find_best_classes(block, initial_scores)
        if len(ambiguous_rows):
            scores = self.compute_scores(block[ambiguous_rows], initial_scores, is_relative=True)
            class_indices[ambiguous_rows] = find_first_maximum(scores)
        return class_indices

    def compute_terms(self, row: Matrix) -> np.ndarray:
        values = row.toarray() if sparse.issparse(row) else row
        return np.where(values > 0, values * self.weights, 0)

    def _should_prefilter(self, block: Matrix) -> bool:
        """Return whether a float32 product of `block` is faster than scoring it in float64."""
        n_classes, is_float64 = len(self.weights), block.dtype == np.float64
        if get_stored_values(block).size * n_classes < MIN_PREFILTER_MULTIPLICATIONS:
            return False
        if not sparse.issparse(block):
            return n_classes > MAX_MATVEC_CLASSES or not is_float64
        is_small = n_classes <= MAX_SMALL_CLASSES and self.weights.size <= MAX_SMALL_WEIGHTS
        return n_classes > MAX_MATVEC_CLASSES and not (is_float64 and is_small)

    def _compute_finite_scores(
        self, block: Matrix, initial_scores: np.ndarray, *, is_relative: bool
    ) -> np.ndarray:
        n_classes = len(self.weights)
        if is_relative and n_classes <= MAX_MATVEC_CLASSES:
            # Only differences between classes matter, so the first class needs no product.
            scores = np.zeros((block.shape[0], n_classes), order="F")
            for class_index, difference in enumerate(self._weight_differences, start=1):
                scores[:, class_index] = multiply_by_weights(block, difference)
        elif sparse.issparse(block):
            scores = self._multiply_sparse(block)
        elif n_classes < MIN_ROW_MAJOR_CLASSES and not is_wide(block, n_classes):
            scores = (self.weights @ block.T).T
        else:
            scores = block @ self.weights.T
        if initial_scores.any():
            scores += initial_scores
        return scores

    def _multiply_sparse(self, block: Matrix) -> np.ndarray:
        if block.nnz * MIN_FEATURES_PER_GATHERED_VALUE > block.shape[1]:
            return multiply_by_weights(block, self._transposed_weights)
        return separate_stored_values(block) @ self.weights.T[block.indices]

    @cached_property
    def _weight_differences(self) -> np.ndarray:
        return self.weights[1:] - self.weights[0]

    @cached_property
    def _prefilter(self) -> Float32Prefilter:
        return Float32Prefilter(self.weights)

    @cached_property
    def _transposed_weights(self) -> np.ndarray:
        """The weights in the layout of SciPy's product, which would otherwise copy on each call."""
        return np.ascontiguousarray(self.weights.T)

    @cached_property
    def _infinite_decomposition(self) -> "tuple[LinearLikelihood, LinearLikelihood, float] | None":
        """The finite weights, a 0/1 indicator of the infinite weights, and their value (±inf).

        It is None if all the weights are finite.
        """
        is_infinite = np.isinf(self.weights)
        if not is_infinite.any():
            return None
        finite_part = LinearLikelihood(np.where(is_infinite, 0, self.weights))
        infinite_indicator = LinearLikelihood(is_infinite.astype(np.float64))
        return finite_part, infinite_indicator, self.weights[is_infinite][0]
