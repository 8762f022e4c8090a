"""The Gaussian log likelihood.

The fast path expands (x − mean)², which turns the scores into two matrix products. Wherever the
expansion would lose precision or overflow, the square is evaluated directly.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from naivebayes.estimators.blocks import multiply_matrices
from naivebayes.estimators.likelihood import Likelihood
from naivebayes.estimators.moments import scale_features
from naivebayes.estimators.scores import count_true, find_best_classes, find_first_true
from naivebayes.estimators.validation import reject_infinity

# Expanding (x − mean)²/variance has an error of about 1e-16 × mean²/variance, where the mean is
# measured from the centre. Above this ratio, the square is evaluated directly.
MAX_EXPANSION_RATIO = 1e4
# A row is rescored feature by feature if the magnitude of its best score reaches
# MAX_RELIABLE_SCORE, or if a second class is within TIE_TOLERANCE of that score.
MAX_RELIABLE_SCORE = 1e6
TIE_TOLERANCE = 1e-6
# The number of values in each (b, k, d) array of that rescoring.
RESCORING_BATCH_SIZE = 2**17


class LowVarianceFeatures(NamedTuple):
    """The features in which one class exceeds `MAX_EXPANSION_RATIO`, with their parameters."""

    class_index: int
    feature_indices: np.ndarray
    means: np.ndarray
    mean_corrections: np.ndarray
    half_precisions: np.ndarray

    def compute_square_terms(self, x: np.ndarray, is_missing: np.ndarray | None) -> np.ndarray:
        """Return the (b,) sums of (x − mean)² / (2 × variance) over these features.

        `x` has shape (d, b). The values that `is_missing` selects are left out.
        """
        deviations = x.take(self.feature_indices, axis=0)
        deviations -= self.means
        deviations -= self.mean_corrections
        if is_missing is not None:
            deviations[is_missing[self.feature_indices]] = 0
        return self.half_precisions @ np.square(deviations, out=deviations)


@dataclass(frozen=True)
class QuadraticExpansion:
    """The log likelihood as `quadratic @ u² + linear @ u + constant`, where u = x − `centre`.

    It omits the square terms of `low_variance_features`. `constant` is the sum of the (k, d)
    `feature_constants` over the features.
    """

    centre: np.ndarray
    linear: np.ndarray
    quadratic: np.ndarray
    feature_constants: np.ndarray
    constant: np.ndarray
    low_variance_features: list[LowVarianceFeatures]

    def evaluate_products(self, x: np.ndarray) -> np.ndarray:
        """Return `quadratic @ u² + linear @ u` as (k, b), for `x` of shape (d, b)."""
        u = x - self.centre if self.centre.any() else x.astype(np.float64, copy=False)
        scores = multiply_matrices(self.linear, u)
        scores += multiply_matrices(self.quadratic, np.square(u, out=None if u is x else u))
        return scores


@dataclass(frozen=True)
class GaussianLikelihood(Likelihood):
    """Independent Gaussians, whose (k, d) parameters describe the features divided by 2**exponents.

    Only the features that the (d,) mask `is_informative` selects contribute to the scores.
    """

    means: np.ndarray
    mean_corrections: np.ndarray
    variances: np.ndarray
    is_informative: np.ndarray
    exponents: np.ndarray

    def compute_terms(self, row: np.ndarray) -> np.ndarray:
        return self._compute_log_densities(row)[0]

    def compute_scores(
        self, block: np.ndarray, initial_scores: np.ndarray, *, is_relative: bool
    ) -> np.ndarray:
        if is_relative:
            return self._compute_relative_scores(block, initial_scores)[0]
        return self._compute_joint_scores(block, initial_scores)

    def predict_indices(
        self, block: np.ndarray, initial_scores: np.ndarray, log_prior: np.ndarray
    ) -> np.ndarray:
        scores, is_best = self._compute_relative_scores(block, initial_scores)
        return find_best_classes(scores, log_prior) if is_best is None else find_first_true(is_best)

    def _compute_joint_scores(self, block: np.ndarray, initial_scores: np.ndarray) -> np.ndarray:
        scores = self._compute_expanded_scores(block, np.zeros(len(self.means)))
        if not np.isfinite(scores).all():
            for rows in self._split_into_batches(~np.isfinite(scores).all(axis=1)):
                scores[rows] = self._compute_log_densities(block[rows]).sum(axis=2)
        scores += initial_scores
        return scores

    def _compute_relative_scores(
        self, block: np.ndarray, initial_scores: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray | None]:
        """Return the (b, k) scores, and a mask of each row's best class unless one was rescored."""
        scores = self._compute_expanded_scores(block, initial_scores)
        maxima = scores.max(axis=1)
        is_candidate = scores >= (maxima - TIE_TOLERANCE)[:, None]
        is_reliable = np.abs(maxima) < MAX_RELIABLE_SCORE
        if is_reliable.all() and np.count_nonzero(is_candidate) == len(block):
            return scores, is_candidate
        initial_scores = np.broadcast_to(initial_scores, scores.shape)
        for rows in self._split_into_batches(~is_reliable | (count_true(is_candidate) > 1)):
            scores[rows] = self._compute_score_differences(block[rows], initial_scores[rows])
        return scores, None

    @cached_property
    def _log_normalisers(self) -> np.ndarray:
        log_normalisers = -0.5 * np.log(2 * np.pi * self.variances) - np.log(2) * self.exponents
        return np.where(self.is_informative, log_normalisers, 0)

    def _compute_z_scores(self, x: np.ndarray) -> np.ndarray:
        """Return the (b, k, d) signed distances of `x` from the means, in standard deviations."""
        return (x[:, None, :] - self.means - self.mean_corrections) / np.sqrt(self.variances)

    def _compute_log_densities(self, block: np.ndarray) -> np.ndarray:
        """Return the (b, k, d) log densities of `block`, without the expansion."""
        z = self._compute_z_scores(scale_features(block, self.exponents))
        is_included = self.is_informative & ~np.isnan(block)
        return np.where(is_included[:, None, :], self._log_normalisers - 0.5 * z**2, 0)

    def _split_into_batches(self, row_mask: np.ndarray) -> list[np.ndarray]:
        """Return the indices that `row_mask` selects, in batches with small (b, k, d) arrays."""
        rows = np.flatnonzero(row_mask)
        batch_size = max(1, RESCORING_BATCH_SIZE // self.means.size)
        return [rows[start : start + batch_size] for start in range(0, len(rows), batch_size)]

    @cached_property
    def _expansion(self) -> QuadraticExpansion:
        precisions = np.where(self.is_informative, 1 / self.variances, 0)
        centre = self._choose_centre(precisions)
        centred_means = (self.means - centre) + self.mean_corrections
        is_low_variance = centred_means**2 * precisions > MAX_EXPANSION_RATIO
        precisions[is_low_variance] = 0
        feature_constants = self._log_normalisers - 0.5 * centred_means**2 * precisions
        return QuadraticExpansion(
            centre=centre[:, None],
            linear=centred_means * precisions,
            quadratic=-0.5 * precisions,
            feature_constants=feature_constants,
            constant=feature_constants.sum(axis=1, keepdims=True),
            low_variance_features=[
                self._select_features(class_index, is_low_variance[class_index])
                for class_index in np.flatnonzero(is_low_variance.any(axis=1)).tolist()
            ],
        )

    def _choose_centre(self, precisions: np.ndarray) -> np.ndarray:
        """Return a (d,) centre from which few features exceed `MAX_EXPANSION_RATIO`."""
        if np.all(self.means**2 * precisions <= MAX_EXPANSION_RATIO):
            return np.zeros(self.means.shape[1])  # which saves a subtraction from every value
        # A mean weighted by precision lies near the classes of least variance.
        weights = self.variances.min(axis=0) / self.variances
        return (weights * self.means).sum(axis=0) / weights.sum(axis=0)

    def _select_features(self, class_index: int, feature_mask: np.ndarray) -> LowVarianceFeatures:
        return LowVarianceFeatures(
            class_index=class_index,
            feature_indices=np.flatnonzero(feature_mask),
            means=self.means[class_index, feature_mask, None],
            mean_corrections=self.mean_corrections[class_index, feature_mask, None],
            half_precisions=0.5 / self.variances[class_index, feature_mask],
        )

    def _compute_expanded_scores(self, block: np.ndarray, initial_scores: np.ndarray) -> np.ndarray:
        """Return `initial_scores` plus the (b, k) log likelihoods, which an outlier overflows."""
        expansion = self._expansion
        x = scale_features(block, self.exponents).T
        scores = expansion.evaluate_products(x)
        constant, is_missing = expansion.constant, None
        # NaN and infinity propagate to every class's score, so checking one class is enough.
        if not np.isfinite(scores[0]).all():
            reject_infinity(block)
            is_missing = np.isnan(x)
            scores = expansion.evaluate_products(np.where(is_missing, expansion.centre, x))
            constant = expansion.feature_constants @ ~is_missing
        scores += constant + np.atleast_2d(initial_scores).T
        if expansion.low_variance_features:
            x = np.ascontiguousarray(x, dtype=np.float64)
        for features in expansion.low_variance_features:
            scores[features.class_index] -= features.compute_square_terms(x, is_missing)
        return scores.T

    def _compute_score_differences(
        self, block: np.ndarray, initial_scores: np.ndarray
    ) -> np.ndarray:
        """Return `initial_scores` plus each class's log likelihood minus that of the best class.

        The subtraction is done feature by feature. A huge term that is equal in two classes then
        cancels exactly, and the smaller terms are not lost to rounding.
        """
        is_included = self.is_informative & ~np.isnan(block)
        x = np.where(is_included, scale_features(block, self.exponents), self.means[0])
        z = self._compute_z_scores(self._clip_outliers(x))
        rows = np.arange(len(block))
        squared_distances = np.einsum("bkd,bkd,bd->bk", z, z, is_included)
        best_classes = (initial_scores - 0.5 * squared_distances).argmax(axis=1)
        for _ in range(len(self.means)):
            terms = self._compute_term_differences(z, best_classes)
            scores = initial_scores + np.einsum("bkd,bd->bk", terms, is_included)
            # `best_classes` came from rounded scores, so repeat if another class is clearly better.
            if np.all(scores.max(axis=1) <= scores[rows, best_classes] + 1):
                break
            best_classes = scores.argmax(axis=1)
        return scores

    def _compute_term_differences(self, z: np.ndarray, best_classes: np.ndarray) -> np.ndarray:
        """Return the (b, k, d) log densities minus those of each row's class in `best_classes`.

        It factorises z² − z_best² as (z − z_best)(z + z_best), where `z` holds the z-scores.
        """
        z_best = z[np.arange(len(z)), best_classes, None]
        mean_differences = self.means[best_classes, None] - self.means
        mean_differences += self.mean_corrections[best_classes, None] - self.mean_corrections
        # For an outlier and two classes of equal variance, z and z_best round to the same number.
        # Their difference is then computed from the means.
        inverse_stdevs = 1 / np.sqrt(self.variances)
        has_equal_variance = inverse_stdevs == inverse_stdevs[best_classes, None]
        z_differences = np.where(has_equal_variance, mean_differences * inverse_stdevs, z - z_best)
        terms = self._log_normalisers - self._log_normalisers[best_classes, None]
        terms -= 0.5 * z_differences * (z + z_best)
        return terms

    def _clip_outliers(self, x: np.ndarray) -> np.ndarray:
        """Shrink the values of `x` whose squares could overflow, without changing the best class.

        Relative to its feature's scale, such a value stays between 1e60 and 1e90. One factor is
        used for the whole row, so that its largest values keep their ratios.
        """
        scales = np.sqrt(self.variances.max(axis=0)) + np.ptp(self.means, axis=0)
        magnitudes = np.minimum(np.abs(x) / scales, 1e308)
        row_factors = 1e90 / np.maximum(magnitudes.max(axis=1, keepdims=True), 1e90)
        clipped = np.sign(x) * scales * np.maximum(magnitudes * row_factors, 1e60)
        return np.where(magnitudes > 1e60, clipped, x)
