"""Multinomial and complement Naive Bayes, for counts."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from naivebayes.estimators.blocks import (
    Matrix,
    get_stored_values,
    merge_duplicate_entries,
    replace_stored_values,
)
from naivebayes.estimators.discrete import DiscreteNB, compute_smoothed_log_probabilities
from naivebayes.estimators.labels import EncodedLabels
from naivebayes.estimators.linear import LinearLikelihood
from naivebayes.estimators.parameters import BOOLEAN, ParameterConstraints
from naivebayes.estimators.validation import is_within_range, reject_infinity, to_numeric_matrix

# Up to this count, no sum of counts times log probabilities can overflow.
MAX_COUNT = 1e290


def validate_counts(block: Matrix) -> Matrix:
    """Return `block` with 0 for each missing count. Raise `ValueError` for an invalid count."""
    if is_within_range(get_stored_values(block), MAX_COUNT):
        return block
    block = merge_duplicate_entries(block)
    values = get_stored_values(block).astype(np.float64, copy=False)
    reject_infinity(values)
    if np.any(values < 0):
        raise ValueError("Negative values in data passed as X: counts must be >= 0.")
    if np.any(values > MAX_COUNT):
        raise ValueError(f"Input X contains a count above the limit of {MAX_COUNT}.")
    return replace_stored_values(block, np.fmax(values, 0))


class CountLikelihood(LinearLikelihood):
    """A linear likelihood that first validates each block as counts."""

    # Most of the work is one product. BLAS's threads busy-wait for 0.1 s after any product, so on a
    # shorter call our own threads could find every core occupied.
    max_serial_size = 2**24

    def compute_scores(
        self, block: Matrix, initial_scores: np.ndarray, *, is_relative: bool
    ) -> np.ndarray:
        counts = validate_counts(block)
        return super().compute_scores(counts, initial_scores, is_relative=is_relative)

    def compute_terms(self, row: Matrix) -> np.ndarray:
        return super().compute_terms(validate_counts(row))


class MultinomialNB(DiscreteNB):
    """Naive Bayes for counts, such as how often each word occurs in a document.

    Each class has its own probability distribution over the features. X holds non-negative counts,
    dense or sparse. A missing count is treated as 0.

    Parameters
    ----------
    alpha : float or array-like of shape (n_features,), default=1.0
        The pseudocount added to each feature's count in each class. With 0, a class is impossible
        for any row that contains a feature which never occurred in that class.
    force_alpha : bool, default=True
        If False, an `alpha` below 1e-10 is increased to 1e-10, with a warning.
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
        The weighted total of each feature in each class, before smoothing.
    feature_log_prob_ : ndarray of shape (n_classes, n_features)
        The smoothed estimates of log P(feature | class).
    n_features_in_ : int
        How many columns the training data had.
    feature_names_in_ : ndarray of shape (n_features,)
        The column names, if the model was fitted to a DataFrame whose names are all strings.

    Examples
    --------
    The columns count the words "win", "cash" and "lunch".

    >>> from naivebayes import MultinomialNB
    >>> X = [[2, 1, 0], [1, 2, 0], [0, 0, 2], [1, 0, 3]]
    >>> model = MultinomialNB().fit(X, ["spam", "spam", "ham", "ham"])
    >>> model.predict([[1, 1, 0], [0, 0, 1]]).tolist()
    ['spam', 'ham']
    >>> model.predict_proba([[0, 1, 0]]).round(2).tolist()
    [[0.2, 0.8]]
    """

    feature_count_: np.ndarray

    def _validate_features(self, X: Any) -> Matrix:
        return to_numeric_matrix(X, accept_sparse=True)

    def _update_statistics(self, X: Matrix, labels: EncodedLabels, *, is_first_batch: bool) -> None:
        (counts,) = labels.sum_over_blocks(
            X, lambda block_labels, block: [block_labels.sum_by_class(validate_counts(block))]
        )
        self.feature_count_ = counts if is_first_batch else counts + self.feature_count_
        self.feature_log_prob_ = self._compute_feature_weights(self._validate_alpha())
        self._likelihood = CountLikelihood(self.feature_log_prob_)

    def _compute_feature_weights(self, alpha: np.ndarray) -> np.ndarray:
        return compute_smoothed_log_probabilities(self.feature_count_, alpha)


class ComplementNB(MultinomialNB):
    """Naive Bayes for counts, suited to classes of unequal size.

    The complement of a class is the training rows of all the other classes. A row is assigned to
    the class under whose complement it is least likely. X holds non-negative counts, dense or
    sparse. As in scikit-learn, the prior is not part of the score. It is used only for a row whose
    highest score is infinite, which requires `alpha=0`.

    Parameters
    ----------
    alpha : float or array-like of shape (n_features,), default=1.0
        The pseudocount added to each feature's count in each complement.
    force_alpha : bool, default=True
        If False, an `alpha` below 1e-10 is increased to 1e-10, with a warning.
    fit_prior : bool, default=True
        If True, the priors are the classes' weighted frequencies. If False, they are equal.
    class_prior : array-like of shape (n_classes,), default=None
        Fixed priors, in the order of `classes_`. They take precedence over `fit_prior`.
    norm : bool, default=False
        If True, each class's row of `feature_log_prob_` is scaled to sum to 1.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The distinct labels, sorted.
    class_count_ : ndarray of shape (n_classes,)
        The total weight of each class's training rows.
    class_prior_, class_log_prior_ : ndarray of shape (n_classes,)
        P(class), and its logarithm.
    feature_count_ : ndarray of shape (n_classes, n_features)
        The weighted total of each feature in each class, before smoothing.
    feature_all_ : ndarray of shape (n_features,)
        The weighted total of each feature over all classes.
    feature_log_prob_ : ndarray of shape (n_classes, n_features)
        What one occurrence of a feature adds to a class's score: −log P(feature | complement),
        scaled if `norm` is True.
    n_features_in_ : int
        How many columns the training data had.
    feature_names_in_ : ndarray of shape (n_features,)
        The column names, if the model was fitted to a DataFrame whose names are all strings.

    Examples
    --------
    The columns count the words "win", "cash" and "lunch". Only one document is spam.

    >>> from naivebayes import ComplementNB
    >>> X = [[2, 1, 0], [0, 1, 2], [0, 0, 2], [1, 0, 3]]
    >>> model = ComplementNB().fit(X, ["spam", "ham", "ham", "ham"])
    >>> model.feature_all_.tolist()
    [3.0, 2.0, 7.0]
    >>> model.predict([[0, 1, 0], [0, 0, 1]]).tolist()
    ['spam', 'ham']
    """

    _constraints: ClassVar[ParameterConstraints] = {
        **MultinomialNB._constraints,
        "norm": (BOOLEAN,),
    }

    def __init__(
        self,
        *,
        alpha: ArrayLike = 1.0,
        force_alpha: bool = True,
        fit_prior: bool = True,
        class_prior: ArrayLike | None = None,
        norm: bool = False,
    ) -> None:
        super().__init__(
            alpha=alpha, force_alpha=force_alpha, fit_prior=fit_prior, class_prior=class_prior
        )
        self.norm = norm

    def _compute_feature_weights(self, alpha: np.ndarray) -> np.ndarray:
        self.feature_all_ = self.feature_count_.sum(axis=0)
        weights = compute_smoothed_log_probabilities(self.feature_all_ - self.feature_count_, alpha)
        np.negative(weights, out=weights)
        if not self.norm:
            return weights
        # In the limit alpha → 0, the infinite weights are equal and the finite ones normalise to 0.
        is_infinite = np.isinf(weights)
        weights = np.where(is_infinite.any(axis=1, keepdims=True), is_infinite, weights)
        totals = weights.sum(axis=1, keepdims=True)
        return weights / np.where(totals > 0, totals, 1)

    def _compute_initial_scores(self, log_prior: np.ndarray) -> np.ndarray:
        has_rows = self.class_count_ > 0
        if not has_rows.any():
            return np.zeros(len(has_rows))
        return np.where(has_rows, 0, -np.inf)
