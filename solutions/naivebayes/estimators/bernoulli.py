"""Bernoulli Naive Bayes, for features that are present or absent."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.utils import Tags

from naivebayes.estimators.blocks import (
    Matrix,
    get_stored_values,
    merge_duplicate_entries,
    replace_stored_values,
)
from naivebayes.estimators.discrete import DiscreteNB, compute_log_in_place
from naivebayes.estimators.labels import EncodedLabels
from naivebayes.estimators.likelihood import Likelihood
from naivebayes.estimators.linear import LinearLikelihood
from naivebayes.estimators.parameters import NON_NEGATIVE_NUMBER, NONE, ParameterConstraints
from naivebayes.estimators.scores import find_best_classes
from naivebayes.estimators.validation import reject_infinity, to_numeric_matrix

# Two sums of the same weights can differ by rounding. A relative difference below this is 0.
ROUNDING_TOLERANCE = 1e-12


def binarize_block(block: Matrix, threshold: float | None) -> tuple[Matrix, Matrix | None]:
    """Return indicator matrices of the present and of the missing values in `block`.

    A value above `threshold` is present. If `threshold` is None, the values must lie in [0, 1] and
    are used unchanged. The second matrix is None if no value is missing.
    """
    block = merge_duplicate_entries(block)
    values, missing = get_stored_values(block), None
    if values.dtype.kind == "f" and not np.isfinite(values).all():
        reject_infinity(values)
        missing = replace_stored_values(block, np.isnan(values).astype(np.float64))
        values = np.nan_to_num(values)
    if threshold is not None:
        values = values > threshold
    elif values.size and not 0 <= values.min() <= values.max() <= 1:
        violation = "Negative values" if values.min() < 0 else "Values above 1"
        raise ValueError(
            f"{violation} in data passed as X: with binarize=None, values must be in [0, 1]."
        )
    return replace_stored_values(block, values), missing


@dataclass(frozen=True)
class BernoulliDecomposition:
    """A Bernoulli log likelihood as the (k,) scores of an all-absent row, plus linear corrections.

    With alpha=0, a class can require a feature: its absence has log probability -inf, which no
    correction could cancel. `required_indicator` has weight 1 for those features, or is None.
    """

    all_absent_scores: np.ndarray
    present_correction: LinearLikelihood
    required_indicator: LinearLikelihood | None


@dataclass(frozen=True)
class BernoulliLikelihood(Likelihood):
    """The Bernoulli log likelihood, computed from only the stored values of a sparse row.

    `present_counts` and `observed_counts` are the (k, d) total weights of the training rows in
    which a feature was present, and in which it was not missing.
    """

    present_counts: np.ndarray
    observed_counts: np.ndarray
    alpha: np.ndarray
    threshold: float | None

    def compute_scores(
        self, block: Matrix, initial_scores: np.ndarray, *, is_relative: bool
    ) -> np.ndarray:
        present, missing = binarize_block(block, self.threshold)
        return self._score_indicators(present, missing, initial_scores, is_relative=is_relative)

    def predict_indices(
        self, block: Matrix, initial_scores: np.ndarray, log_prior: np.ndarray
    ) -> np.ndarray:
        present, missing = binarize_block(block, self.threshold)
        parts = self._decomposition
        if missing is None and parts.required_indicator is None:
            baseline = initial_scores + parts.all_absent_scores
            return parts.present_correction.predict_indices(present, baseline, log_prior)
        scores = self._score_indicators(present, missing, initial_scores, is_relative=True)
        return find_best_classes(scores, log_prior)

    def compute_terms(self, row: Matrix) -> np.ndarray:
        dense_row = row.toarray() if sparse.issparse(row) else row
        present, missing = binarize_block(dense_row, self.threshold)
        absent = 1 - present.astype(np.float64) - (0 if missing is None else missing)
        present_terms = LinearLikelihood(self.log_present).compute_terms(present)
        absent_terms = LinearLikelihood(self._compute_log_absent()).compute_terms(absent)
        return present_terms + absent_terms

    def _score_indicators(
        self,
        present: Matrix,
        missing: Matrix | None,
        initial_scores: np.ndarray,
        *,
        is_relative: bool,
    ) -> np.ndarray:
        parts = self._decomposition
        baseline = initial_scores + parts.all_absent_scores
        scores = parts.present_correction.compute_scores(present, baseline, is_relative=is_relative)
        if missing is not None:
            scores = self._missing_correction.compute_scores(
                missing, scores, is_relative=is_relative
            )
        if parts.required_indicator is not None:
            not_absent = present if missing is None else present + missing
            required_counts = parts.required_indicator.weights.sum(axis=1)
            # The number of required features that are not absent, minus the number required.
            count_differences = parts.required_indicator.compute_scores(
                not_absent, -required_counts, is_relative=False
            )
            scores[count_differences < 0] = -np.inf
        return scores

    @cached_property
    def log_present(self) -> np.ndarray:
        """The (k, d) values of log P(feature is present | class)."""
        return self._compute_log_probabilities(self.present_counts + self.alpha)

    def _compute_log_absent(self) -> np.ndarray:
        counts = self.observed_counts - self.present_counts
        counts[counts < ROUNDING_TOLERANCE * self.observed_counts] = 0
        counts += self.alpha
        return self._compute_log_probabilities(counts)

    def _compute_log_probabilities(self, smoothed_counts: np.ndarray) -> np.ndarray:
        """Overwrite `smoothed_counts`: with a large vocabulary, each (k, d) array is costly."""
        totals = self.observed_counts + 2 * self.alpha
        log_probabilities = compute_log_in_place(smoothed_counts)
        log_probabilities -= np.log(totals)
        if totals.all():
            return log_probabilities
        # No rows with alpha=0 gives 0/0. Use the limit as alpha → 0, which is 1/2.
        return np.where(totals > 0, log_probabilities, np.log(0.5))

    @cached_property
    def _decomposition(self) -> BernoulliDecomposition:
        log_absent, required_indicator = self._compute_log_absent(), None
        if (is_required := np.isinf(log_absent)).any():
            log_absent[is_required] = 0
            required_indicator = LinearLikelihood(is_required.astype(np.float64))
        all_absent_scores = log_absent.sum(axis=1)
        corrections = np.subtract(self.log_present, log_absent, out=log_absent)
        return BernoulliDecomposition(
            all_absent_scores, LinearLikelihood(corrections), required_indicator
        )

    @cached_property
    def _missing_correction(self) -> LinearLikelihood:
        return LinearLikelihood(-np.nan_to_num(self._compute_log_absent(), neginf=0))


class BernoulliNB(DiscreteNB):
    """Naive Bayes for features that are either present or absent.

    Both presence and absence contribute to a class's score. A missing value contributes nothing.
    X may be dense or sparse.

    Parameters
    ----------
    alpha : float or array-like of shape (n_features,), default=1.0
        The pseudocount added to both the present count and the absent count of each feature in
        each class.
    force_alpha : bool, default=True
        If False, an `alpha` below 1e-10 is increased to 1e-10, with a warning.
    binarize : float or None, default=0.0
        A value greater than this non-negative threshold is present, and any other is absent. With
        None, the values are used unchanged and must lie between 0 and 1.
    fit_prior : bool, default=True
        If True, the priors are the classes' weighted frequencies. If False, they are equal.
    class_prior : array-like of shape (n_classes,), default=None
        Fixed priors, in the order of `classes_`. They take precedence over `fit_prior`.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The distinct labels, sorted.
    class_count_ : ndarray of shape (n_classes,)
        The total weight of each class's training rows.
    class_prior_, class_log_prior_ : ndarray of shape (n_classes,)
        P(class), and its logarithm.
    feature_count_ : ndarray of shape (n_classes, n_features)
        The total weight of each class's training rows in which each feature is present.
    feature_log_prob_ : ndarray of shape (n_classes, n_features)
        The smoothed estimates of log P(feature is present | class).
    n_features_in_ : int
        How many columns the training data had.
    feature_names_in_ : ndarray of shape (n_features,)
        The column names, if the model was fitted to a DataFrame whose names are all strings.

    Examples
    --------
    The columns say whether a message contains "cash" and "lunch". An absent word changes the
    probabilities, and a missing value does not.

    >>> from naivebayes import BernoulliNB
    >>> X = [[1, 0], [1, 0], [0, 1], [0, 1]]
    >>> model = BernoulliNB().fit(X, ["spam", "spam", "ham", "ham"])
    >>> model.predict_proba([[1, 0], [1, None]]).round(2).tolist()
    [[0.1, 0.9], [0.25, 0.75]]
    """

    _constraints: ClassVar[ParameterConstraints] = {
        **DiscreteNB._constraints,
        "binarize": (NON_NEGATIVE_NUMBER, NONE),
    }
    feature_count_: np.ndarray
    _missing_counts: np.ndarray

    def __init__(
        self,
        *,
        alpha: ArrayLike = 1.0,
        force_alpha: bool = True,
        binarize: float | None = 0.0,
        fit_prior: bool = True,
        class_prior: ArrayLike | None = None,
    ) -> None:
        self.binarize = binarize
        super().__init__(
            alpha=alpha, force_alpha=force_alpha, fit_prior=fit_prior, class_prior=class_prior
        )

    def _validate_features(self, X: Any) -> Matrix:
        return to_numeric_matrix(X, accept_sparse=True)

    def _update_statistics(self, X: Matrix, labels: EncodedLabels, *, is_first_batch: bool) -> None:
        def count_block(block_labels: EncodedLabels, block: Matrix) -> list[np.ndarray]:
            # One column of zeros broadcasts over all the features, until a value is missing.
            return [
                np.zeros((labels.n_classes, 1)) if part is None else block_labels.sum_by_class(part)
                for part in binarize_block(block, self.binarize)
            ]

        present_counts, missing_counts = labels.sum_over_blocks(X, count_block)
        if not is_first_batch:
            present_counts += self.feature_count_
            missing_counts = missing_counts + self._missing_counts
        self.feature_count_, self._missing_counts = present_counts, missing_counts

        likelihood = BernoulliLikelihood(
            present_counts, self._compute_observed_counts(), self._validate_alpha(), self.binarize
        )
        self._likelihood, self.feature_log_prob_ = likelihood, likelihood.log_present

    def _compute_observed_counts(self) -> np.ndarray:
        """Return the total weight of each class's rows in which each feature is not missing."""
        class_counts = self.class_count_[:, None]
        observed_counts = class_counts - self._missing_counts
        if not self._missing_counts.any():
            return observed_counts
        is_rounding_error = observed_counts < ROUNDING_TOLERANCE * class_counts
        return np.where(is_rounding_error, self.feature_count_, observed_counts)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = self.binarize is None
        return tags
