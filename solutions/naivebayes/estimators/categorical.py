"""Categorical Naive Bayes, for features that take one of a few values."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import Tags

from naivebayes.estimators.blocks import Matrix
from naivebayes.estimators.category_counts import (
    CategoryCounts,
    build_one_hot_matrix,
    count_categories,
)
from naivebayes.estimators.discrete import DiscreteNB, compute_smoothed_log_probabilities
from naivebayes.estimators.labels import EncodedLabels
from naivebayes.estimators.likelihood import Likelihood
from naivebayes.estimators.linear import LinearLikelihood
from naivebayes.estimators.parameters import (
    ARRAY_LIKE,
    NON_NEGATIVE_NUMBER,
    NONE,
    POSITIVE_INTEGER,
    ParameterConstraints,
)
from naivebayes.estimators.validation import to_dense_array

# A column with a larger integer holds identifiers, not codes, so its maximum sizes no array.
MAX_CODE = 10**6


@dataclass(frozen=True)
class CategoricalLikelihood(Likelihood):
    """A linear likelihood over the one-hot encoding of all the features.

    For each feature, the lists hold its (m,) categories, their (k, m) log probabilities, and an
    (m,) mask of the categories that were observed or declared. The encoding has one extra column
    for each feature, with weight 0, for a value that is missing or unknown.
    """

    categories: list[np.ndarray]
    log_probabilities: list[np.ndarray]
    known_masks: list[np.ndarray]

    def compute_scores(
        self, block: np.ndarray, initial_scores: np.ndarray, *, is_relative: bool
    ) -> np.ndarray:
        one_hot = self._encode_block(block)
        return self._linear.compute_scores(one_hot, initial_scores, is_relative=is_relative)

    def predict_indices(
        self, block: np.ndarray, initial_scores: np.ndarray, log_prior: np.ndarray
    ) -> np.ndarray:
        return self._linear.predict_indices(self._encode_block(block), initial_scores, log_prior)

    def compute_terms(self, row: np.ndarray) -> np.ndarray:
        return self._linear.weights[:, self._encode_block(row).indices]

    def _encode_block(self, block: np.ndarray) -> Matrix:
        if block.dtype == object or not self._has_only_codes:
            indices = np.column_stack(
                [
                    _find_category_indices(column, index_by_category)
                    for column, index_by_category in zip(block.T, self._index_maps, strict=True)
                ]
            )
        else:
            indices = block.astype(np.intp, order="C")
            if block.dtype.kind == "f":
                indices[indices != block] = -1
        # Viewed as unsigned, a negative index is huge, so one pass clips every out-of-range index
        # to the feature's extra column.
        unsigned_indices = indices.view(np.uintp)
        np.minimum(unsigned_indices, self._n_categories.view(np.uintp), out=unsigned_indices)
        indices += self._column_offsets
        return build_one_hot_matrix(indices, self._linear.weights.shape[1])

    @cached_property
    def _n_categories(self) -> np.ndarray:
        return np.array([len(values) for values in self.categories], dtype=np.intp)

    @cached_property
    def _column_offsets(self) -> np.ndarray:
        """The index of each feature's first column in the one-hot encoding."""
        column_counts = self._n_categories + 1
        return np.cumsum(column_counts) - column_counts

    @cached_property
    def _has_only_codes(self) -> bool:
        """Whether every feature's categories are 0, 1, 2, ..., so that a value is its index."""
        codes = np.concatenate([np.arange(count) for count in self._n_categories.tolist()])
        return np.array_equal(np.concatenate(self.categories), codes)

    @cached_property
    def _index_maps(self) -> list[dict[Any, int]]:
        return [
            {value: index for index, value in enumerate(values.tolist())}
            for values in self.categories
        ]

    @cached_property
    def _linear(self) -> LinearLikelihood:
        weights = np.where(np.concatenate(self.known_masks), np.hstack(self.log_probabilities), 0)
        weights = np.insert(weights, self._n_categories.cumsum(), 0, axis=1)
        return LinearLikelihood(np.ascontiguousarray(weights))


def _find_category_indices(column: np.ndarray, index_by_category: dict[Any, int]) -> np.ndarray:
    """Return the category index of each value in `column`, or -1 if it is unknown or missing."""
    codes, values = pd.factorize(column)
    indices = [index_by_category.get(value, -1) for value in values.tolist()]
    # A missing value has code -1, which selects the appended element.
    return np.array([*indices, -1], dtype=np.intp)[codes]


class CategoricalNB(DiscreteNB):
    """Naive Bayes for features that each take one of a few values.

    A column of integers up to one million holds codes: as in scikit-learn, its categories run from
    0 to its maximum. In any other column, such as one of strings, the categories are the distinct
    training values. A value that is missing, or did not occur in training, contributes nothing to
    the scores. X must be dense.

    Parameters
    ----------
    alpha : float, default=1.0
        The pseudocount added to each category's count in each class.
    force_alpha : bool, default=True
        If False, an `alpha` below 1e-10 is increased to 1e-10, with a warning.
    fit_prior : bool, default=True
        If True, the priors are the classes' weighted frequencies. If False, they are equal.
    class_prior : array-like of shape (n_classes,), default=None
        Fixed priors, in the order of `classes_`. They take precedence over `fit_prior`.
    min_categories : int or array-like of shape (n_features,), default=None
        Declares that the codes below this number exist, in all features or in each one. A declared
        code contributes its smoothed probability even if it did not occur in training.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The distinct labels, sorted.
    class_count_ : ndarray of shape (n_classes,)
        The total weight of each class's training rows.
    class_prior_, class_log_prior_ : ndarray of shape (n_classes,)
        P(class), and its logarithm.
    n_categories_ : ndarray of shape (n_features,)
        How many categories each feature has.
    categories_ : list of n_features ndarrays
        Element j has shape (n_categories_[j],), and holds the sorted categories of feature j.
    category_count_ : list of n_features ndarrays
        Element j has shape (n_classes, n_categories_[j]), and holds the total weight of the
        training rows with each class and category.
    feature_log_prob_ : list of n_features ndarrays
        Element j has shape (n_classes, n_categories_[j]), and holds the smoothed estimates of
        log P(category | class).
    n_features_in_ : int
        How many columns the training data had.
    feature_names_in_ : ndarray of shape (n_features,)
        The column names, if the model was fitted to a DataFrame whose names are all strings.

    Examples
    --------
    "snow" does not occur in training, so its posterior equals the prior.

    >>> from naivebayes import CategoricalNB
    >>> X = [["sun"], ["sun"], ["rain"], ["rain"]]
    >>> model = CategoricalNB().fit(X, ["walk", "walk", "bus", "bus"])
    >>> model.categories_[0].tolist()
    ['rain', 'sun']
    >>> model.predict_proba([["sun"], ["snow"]]).round(2).tolist()
    [[0.25, 0.75], [0.5, 0.5]]
    """

    _constraints: ClassVar[ParameterConstraints] = {
        **DiscreteNB._constraints,
        "alpha": (NON_NEGATIVE_NUMBER,),
        "min_categories": (POSITIVE_INTEGER, ARRAY_LIKE, NONE),
    }
    _observed_counts: list[CategoryCounts]

    def __init__(
        self,
        *,
        alpha: float = 1.0,
        force_alpha: bool = True,
        fit_prior: bool = True,
        class_prior: ArrayLike | None = None,
        min_categories: ArrayLike | None = None,
    ) -> None:
        self.min_categories = min_categories
        super().__init__(
            alpha=alpha, force_alpha=force_alpha, fit_prior=fit_prior, class_prior=class_prior
        )

    def _validate_features(self, X: Any) -> np.ndarray:
        return to_dense_array(X)

    def _update_statistics(
        self, X: np.ndarray, labels: EncodedLabels, *, is_first_batch: bool
    ) -> None:
        observed_counts = count_categories(X, labels)
        if not is_first_batch:
            observed_counts = [
                previous.merge(batch)
                for previous, batch in zip(self._observed_counts, observed_counts, strict=True)
            ]
        self._observed_counts = observed_counts
        self._estimate_probabilities()

    def _estimate_probabilities(self) -> None:
        alpha, minimums = self._validate_alpha(), self._validate_min_categories()
        features = [
            self._add_unobserved_codes(observed, minimum)
            for observed, minimum in zip(self._observed_counts, minimums, strict=True)
        ]
        self.categories_ = [feature.values for feature in features]
        self.category_count_ = [feature.counts for feature in features]
        self.n_categories_ = np.array([len(values) for values in self.categories_])
        self.feature_log_prob_ = [
            compute_smoothed_log_probabilities(counts, alpha) if counts.size else counts
            for counts in self.category_count_
        ]
        known_masks = [
            counts.any(axis=0) | (np.arange(counts.shape[1]) < minimum)
            for counts, minimum in zip(self.category_count_, minimums, strict=True)
        ]
        self._likelihood = CategoricalLikelihood(
            self.categories_, self.feature_log_prob_, known_masks
        )

    def _add_unobserved_codes(self, observed: CategoryCounts, minimum: int) -> CategoryCounts:
        """Pad `observed` with zero counts, up to its largest code and at least `minimum` codes."""
        values = observed.values
        if values.dtype != object and len(values) and values[0] < 0:
            raise ValueError(
                "Negative values in data passed as X: codes start at 0. "
                "Use NaN for a missing value."
            )
        if not _is_code_array(values):
            if minimum > len(values):
                raise ValueError(
                    "min_categories can add categories only to a column of codes. "
                    f"Got {minimum} for a column of {len(values)} other values."
                )
            return observed
        n_codes = max(minimum, int(values[-1]) + 1 if len(values) else 0)
        counts = np.zeros((len(observed.counts), n_codes))
        counts[:, values.astype(np.intp)] = observed.counts
        return CategoryCounts(np.arange(n_codes), counts)

    def _validate_min_categories(self) -> list[int]:
        """Return `min_categories` as one non-negative integer for each feature."""
        minimums = np.asarray(0 if self.min_categories is None else self.min_categories)
        if minimums.dtype.kind not in "iu":
            raise ValueError(
                f"'min_categories' should have integral type. Got {minimums.dtype} instead."
            )
        if minimums.shape not in ((), (self.n_features_in_,)):
            raise ValueError(
                f"'min_categories' should have shape ({self.n_features_in_},) when an array-like "
                f"is provided. Got {minimums.shape} instead."
            )
        return np.maximum(minimums, np.zeros(self.n_features_in_, dtype=minimums.dtype)).tolist()

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = True
        tags.input_tags.sparse = False
        return tags


class LabelledCategoricalNB(CategoricalNB):
    """The categorical part of `MixedNB`, which treats integers as labels and never as codes.

    The year 2009 is then one category, and does not imply the categories 0 to 2008.
    """

    def _add_unobserved_codes(self, observed: CategoryCounts, minimum: int) -> CategoryCounts:
        return observed


def _is_code_array(sorted_values: np.ndarray) -> bool:
    if len(sorted_values) == 0:
        return True
    if sorted_values.dtype == object or sorted_values[-1] > MAX_CODE:
        return False
    return sorted_values.dtype.kind != "f" or bool(np.all(sorted_values % 1 == 0))
