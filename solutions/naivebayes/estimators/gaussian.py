"""Gaussian Naive Bayes, for continuous features."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from naivebayes.estimators.base import NaiveBayes
from naivebayes.estimators.gaussian_likelihood import GaussianLikelihood
from naivebayes.estimators.labels import EncodedLabels
from naivebayes.estimators.moments import (
    Moments,
    compute_moments,
    compute_scale_exponents,
    scale_features,
)
from naivebayes.estimators.parameters import (
    ARRAY_LIKE,
    AUTO,
    NON_NEGATIVE_NUMBER,
    NONE,
    ParameterConstraints,
)
from naivebayes.estimators.validation import to_numeric_matrix

# Even with var_smoothing=0, a class's variance is at least this fraction of the overall variance.
MIN_VARIANCE_FRACTION = 1e-100
# For var_smoothing="auto". A larger fraction of the pooled variance would distort real differences
# between classes. One that shrank with the number of rows would depend on the scale of the weights.
AUTO_POOLED_FRACTION = 1e-3
AUTO_VAR_SMOOTHING = 1e-9


class GaussianNB(NaiveBayes):
    """Naive Bayes for continuous features, each normally distributed within each class.

    Predictions do not depend on the features' units. A missing value contributes nothing to the
    scores, and neither does a feature that is constant in training. X must be dense.

    Parameters
    ----------
    priors : array-like of shape (n_classes,), default=None
        Fixed priors, in the order of `classes_`, which must sum to 1. With None, the priors are
        the classes' weighted frequencies.
    var_smoothing : float or "auto", default="auto"
        The fraction of a feature's overall variance that is added to its variance in every class,
        so that no variance is 0. "auto" adds 1e-9 of it, but first raises each class's variance to
        at least 0.001 of the pooled variance, which is the weighted mean of the classes' variances.
        A feature that happens to be constant in one class then does not decide every prediction.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The distinct labels, sorted.
    class_count_ : ndarray of shape (n_classes,)
        The total weight of each class's training rows.
    class_prior_, class_log_prior_ : ndarray of shape (n_classes,)
        P(class), and its logarithm.
    theta_ : ndarray of shape (n_classes, n_features)
        The weighted mean of each feature in each class.
    var_ : ndarray of shape (n_classes, n_features)
        The weighted variance of each feature in each class, as `var_smoothing` changes it. It is 1
        for a constant feature.
    epsilon_ : ndarray of shape (n_features,)
        What is added to every class's variance of each feature.
    n_features_in_ : int
        How many columns the training data had.
    feature_names_in_ : ndarray of shape (n_features,)
        The column names, if the model was fitted to a DataFrame whose names are all strings.

    Examples
    --------
    >>> from naivebayes import GaussianNB
    >>> model = GaussianNB().fit([[0], [2], [3], [7]], ["small", "small", "large", "large"])
    >>> model.classes_.tolist()
    ['large', 'small']
    >>> model.theta_.tolist()
    [[5.0], [1.0]]
    >>> model.predict_proba([[3]]).round(2).tolist()
    [[0.69, 0.31]]
    """

    _constraints: ClassVar[ParameterConstraints] = {
        "priors": (ARRAY_LIKE, NONE),
        "var_smoothing": (NON_NEGATIVE_NUMBER, AUTO),
    }
    _moments: Moments
    # The machine epsilon of the least precise float type among the training batches.
    _input_epsilon: float

    def __init__(
        self, *, priors: ArrayLike | None = None, var_smoothing: float | str = "auto"
    ) -> None:
        self.priors = priors
        self.var_smoothing = var_smoothing

    def _validate_features(self, X: Any) -> np.ndarray:
        X = to_numeric_matrix(X, accept_sparse=False)
        return X.astype(np.float64) if X.dtype == np.longdouble else X

    def _get_configured_priors(self) -> np.ndarray | None:
        return self._validate_priors(self.priors, must_sum_to_one=True)

    def _update_statistics(
        self, X: np.ndarray, labels: EncodedLabels, *, is_first_batch: bool
    ) -> None:
        moments = compute_moments(X, labels)
        input_epsilon = float(np.finfo(X.dtype if X.dtype.kind == "f" else np.float64).eps)
        if not is_first_batch:
            moments = self._moments.merge(moments)
            input_epsilon = max(self._input_epsilon, input_epsilon)
        self._moments, self._input_epsilon = moments, input_epsilon
        self._estimate_distributions()

    def _estimate_distributions(self) -> None:
        moments = self._moments
        overall_mean, overall_correction, overall_variance = moments.aggregate_classes()
        # A class with no observed value of a feature gets that feature's overall distribution.
        is_observed = moments.weight > 0
        means = np.where(is_observed, moments.mean, overall_mean)
        mean_corrections = np.where(is_observed, moments.mean_correction, overall_correction)
        variances = np.where(is_observed, moments.variance, overall_variance)

        # A feature that varies only in its last bit, as 0.3 and 0.1 + 0.2 do, counts as constant.
        max_squared_deviation = (variances + (means - overall_mean) ** 2).max(axis=0)
        is_informative = max_squared_deviation > (self._input_epsilon * overall_mean) ** 2
        if isinstance(self.var_smoothing, str):
            variances = np.maximum(variances, AUTO_POOLED_FRACTION * moments.pool_variances())
            variance_floor = AUTO_VAR_SMOOTHING * overall_variance
        else:
            variance_floor = self.var_smoothing * overall_variance
        min_variance = np.maximum(MIN_VARIANCE_FRACTION * overall_variance, 1e-300)
        variances = np.maximum(variances + variance_floor, min_variance)
        variances = np.where(is_informative, variances, 1.0)

        exponents = compute_scale_exponents(moments.magnitude)
        self.theta_ = scale_features(means, -exponents).copy()
        self.var_ = np.where(is_informative, scale_features(variances, -2 * exponents), 1.0)
        self.epsilon_ = scale_features(variance_floor, -2 * exponents)
        self._likelihood = GaussianLikelihood(
            means, mean_corrections, variances, is_informative, exponents
        )
