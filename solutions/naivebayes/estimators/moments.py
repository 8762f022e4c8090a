"""Numerically stable weighted means and variances by class, which can be merged across batches."""

from dataclasses import dataclass, replace

import numpy as np

from naivebayes.estimators.blocks import multiply_matrices, split_rows
from naivebayes.estimators.labels import EncodedLabels
from naivebayes.estimators.validation import reject_infinity

# Between 2**-100 and 2**100, values can be squared and summed with no overflow or underflow.
MAX_SAFE_EXPONENT = 100
# A pass over the data is repeated if (mean − shift)² / variance exceeds this ratio.
MAX_SHIFT_ERROR_RATIO = 1e3
MAX_PASSES = 3


def compute_scale_exponents(magnitude: np.ndarray) -> np.ndarray:
    """Return for each feature an exponent e that brings `magnitude / 2**e` into the safe range.

    It is 0 for a feature that is already in that range.
    """
    exponents = np.frexp(magnitude)[1]
    return np.where(np.abs(exponents) > MAX_SAFE_EXPONENT, exponents, 0)


def scale_features(X: np.ndarray, exponents: np.ndarray) -> np.ndarray:
    """Return `X / 2**exponents`. Scaling by a power of 2 adds no rounding error."""
    return np.ldexp(np.asarray(X, np.float64), -exponents) if exponents.any() else X


@dataclass(frozen=True)
class Moments:
    """The (k, d) statistics of each class and feature, and each feature's (d,) `magnitude`.

    `weight` has one column for all the features, until a value is missing.

    The means and variances are those of the features scaled by
    `compute_scale_exponents(magnitude)`. `mean_correction` holds the low-order digits that do not
    fit in `mean`, which matter when a feature has a large offset: the true mean is their sum.
    """

    weight: np.ndarray
    mean: np.ndarray
    mean_correction: np.ndarray
    variance: np.ndarray
    magnitude: np.ndarray

    def merge(self, other: "Moments") -> "Moments":
        """Return new moments that cover the rows of both `self` and `other`."""
        magnitude = np.maximum(self.magnitude, other.magnitude)
        a, b = self._rescale_to(magnitude), other._rescale_to(magnitude)
        weight = a.weight + b.weight
        fraction_a = _divide_by_weight(a.weight, weight)
        fraction_b = _divide_by_weight(b.weight, weight)
        mean_difference = (b.mean - a.mean) + (b.mean_correction - a.mean_correction)
        # The law of total variance.
        within_variance = fraction_a * a.variance + fraction_b * b.variance
        between_variance = fraction_a * fraction_b * mean_difference**2
        # Start from the mean with more weight, because it is nearer to the merged mean.
        has_a_more_weight = a.weight >= b.weight
        offset = np.where(
            has_a_more_weight,
            a.mean_correction + fraction_b * mean_difference,
            b.mean_correction - fraction_a * mean_difference,
        )
        origin = np.where(has_a_more_weight, a.mean, b.mean)
        mean, mean_correction = _add_with_rounding_error(origin, offset)
        return Moments(weight, mean, mean_correction, within_variance + between_variance, magnitude)

    def aggregate_classes(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each feature's (d,) mean, mean correction and variance over all the classes."""
        fractions = _divide_by_weight(self.weight, self.weight.sum(axis=0))
        origin = self.mean[fractions.argmax(axis=0), np.arange(self.mean.shape[1])]
        offsets = (self.mean - origin) + self.mean_correction
        mean_offset = (fractions * offsets).sum(axis=0)
        variance = (fractions * (self.variance + (offsets - mean_offset) ** 2)).sum(axis=0)
        mean, mean_correction = _add_with_rounding_error(origin, mean_offset)
        return mean, mean_correction, variance

    def pool_variances(self) -> np.ndarray:
        """Return each feature's (d,) weighted mean of the classes' variances."""
        return (_divide_by_weight(self.weight, self.weight.sum(axis=0)) * self.variance).sum(axis=0)

    def _rescale_to(self, magnitude: np.ndarray) -> "Moments":
        exponents = compute_scale_exponents(magnitude) - compute_scale_exponents(self.magnitude)
        return replace(
            self,
            mean=scale_features(self.mean, exponents),
            mean_correction=scale_features(self.mean_correction, exponents),
            variance=scale_features(self.variance, 2 * exponents),
        )


def compute_moments(X: np.ndarray, labels: EncodedLabels) -> Moments:
    """Return the moments of `X` for each class in `labels`, ignoring missing values."""
    shape = (labels.n_classes, X.shape[1])
    if len(X) == 0:
        zeros = np.zeros(shape)
        return Moments(zeros, zeros, zeros, zeros, np.zeros(shape[1]))
    if labels.weights is not None and (max_weight := labels.weights.max()) != 1:
        # Relative weights keep the products from overflowing or underflowing.
        moments = compute_moments(X, replace(labels, weights=labels.weights / max_weight))
        return replace(moments, weight=moments.weight * max_weight)

    # The fast path assumes that no value is missing or extreme. Its result shows if one was.
    row_index_by_class = np.zeros(labels.n_classes, dtype=np.intp)
    row_index_by_class[labels.class_indices] = np.arange(len(X))
    weight = labels.sum_weights_by_class()[:, None]
    shifts = np.where(weight > 0, X[row_index_by_class], np.float64(0))
    moments = _compute_shifted_moments(shifts, X, labels, weight)
    if not _is_in_safe_range(moments.magnitude, X):
        shifts, weight, magnitude = _scan_observed_values(X, labels)
        exponents = compute_scale_exponents(magnitude)
        scaled_shifts = scale_features(shifts, exponents)
        moments = _compute_shifted_moments(scaled_shifts, X, labels, weight, exponents)
        moments = replace(moments, magnitude=magnitude)
    return moments


def _compute_shifted_moments(
    shifts: np.ndarray,
    X: np.ndarray,
    labels: EncodedLabels,
    weight: np.ndarray,
    exponents: np.ndarray | None = None,
) -> Moments:
    """Compute the moments of `X`, normally in one pass, from its deviations from `shifts`.

    E[x²] − E[x]² suffers cancellation when the mean is far from 0. Each of the (k, d) `shifts` is
    a value of that class and feature, so the deviations have a small mean, and are exactly 0 for a
    constant feature. If `exponents` is given, `X` is scaled by them and may contain NaN.
    """
    for _ in range(MAX_PASSES):
        sums, squared_sums = _sum_deviations(shifts, X, labels, exponents)
        mean_deviation = _divide_by_weight(sums, weight)
        variance = np.maximum(_divide_by_weight(squared_sums, weight) - mean_deviation**2, 0)
        mean, mean_correction = _add_with_rounding_error(shifts, mean_deviation)
        if not np.any(mean_deviation**2 > MAX_SHIFT_ERROR_RATIO * variance):
            break
        # A shift was an outlier, which costs precision.
        shifts = mean
    magnitude = (np.abs(mean) + np.sqrt(variance)).max(axis=0)
    return Moments(weight, mean, mean_correction, variance, magnitude)


def _sum_deviations(
    shifts: np.ndarray, X: np.ndarray, labels: EncodedLabels, exponents: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """Return the (k, d) weighted sums of the deviations from `shifts`, and of their squares."""

    def sum_block(block_labels: EncodedLabels, block: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        deviations = shifts.take(block_labels.class_indices, axis=0)
        if exponents is None:
            np.subtract(block, deviations, out=deviations)
        else:
            np.subtract(scale_features(block, exponents), deviations, out=deviations)
            deviations[np.isnan(deviations)] = 0
        membership = block_labels.build_membership_matrix(deviations)
        sums = multiply_matrices(membership, deviations)
        return sums, multiply_matrices(membership, np.square(deviations, out=deviations))

    sums, squared_sums = labels.sum_over_blocks(X, sum_block)
    return sums, squared_sums


def _is_in_safe_range(magnitude: np.ndarray, X: np.ndarray) -> bool:
    if not np.isfinite(magnitude).all() or compute_scale_exponents(magnitude).any():
        return False
    # A magnitude of 0 can also come from tiny values whose squares underflowed.
    zero_features = np.flatnonzero(magnitude == 0)
    if len(zero_features) == 0:
        return True
    return not any(X[rows, zero_features].any() for rows in split_rows(X))


def _scan_observed_values(
    X: np.ndarray, labels: EncodedLabels
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the (k, d) shifts, (k, d) weights and (d,) magnitudes of the non-missing values."""
    shifts, weight = np.zeros((2, labels.n_classes, X.shape[1]))
    magnitude = np.zeros(X.shape[1])
    for block_rows in split_rows(X, labels.n_classes):
        block_labels, block = labels[block_rows], X[block_rows]
        is_observed = ~np.isnan(block)
        if not weight.all():
            rows, features = np.nonzero(is_observed & (weight == 0)[block_labels.class_indices])
            shifts[block_labels.class_indices[rows], features] = block[rows, features]
        weight += block_labels.sum_by_class(is_observed)
        magnitude = np.fmax(magnitude, np.fmax.reduce(np.abs(block), axis=0))
    reject_infinity(magnitude)
    return shifts, weight, magnitude


def _divide_by_weight(values: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Return `values / weight`, with `values` unchanged where `weight` is 0."""
    return values / np.where(weight > 0, weight, 1)


def _add_with_rounding_error(large: np.ndarray, small: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the rounded sum `large + small` and its rounding error (the Fast2Sum algorithm)."""
    total = large + small
    return total, small - (total - large)
