"""The base class of the discrete models: additive smoothing and the choice of prior."""

import warnings
from math import ceil
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags

from naivebayes.estimators.base import NaiveBayes
from naivebayes.estimators.parameters import (
    ARRAY_LIKE,
    BOOLEAN,
    NON_NEGATIVE_NUMBER,
    NONE,
    ParameterConstraints,
)
from naivebayes.estimators.threads import map_in_threads

# With force_alpha=False, a smaller alpha is increased to this value, as in scikit-learn.
MIN_ALPHA = 1e-10
# Fewer logarithms than this take too little time to be worth a thread of their own.
LOGARITHMS_PER_PART = 2**17


def compute_log_in_place(values: np.ndarray) -> np.ndarray:
    """Overwrite the (k, m) `values` with their logarithms, and return them.

    With a large vocabulary, this takes longer than counting the words.
    """
    part_count = ceil(values.size / LOGARITHMS_PER_PART)
    parts = np.array_split(values, part_count, axis=1) if part_count > 1 else [values]
    map_in_threads(lambda part: np.log(part, out=part), parts)
    return values


def compute_smoothed_log_probabilities(counts: np.ndarray, alpha: np.ndarray | float) -> np.ndarray:
    """Add `alpha` to the (k, m) `counts`, normalise each row to sum to 1, and return the logs."""
    smoothed = counts + alpha
    totals = smoothed.sum(axis=1, keepdims=True)
    if not totals.all():
        # A row of zeros with alpha=0 gives 0/0. Use the limit as alpha → 0, which is uniform.
        return compute_smoothed_log_probabilities(np.where(totals > 0, smoothed, 1), 0)
    if not np.isfinite(totals).all():
        raise ValueError("The weighted counts are too large: their sum overflows.")
    log_probabilities = compute_log_in_place(smoothed)
    log_probabilities -= np.log(totals)
    return log_probabilities


class DiscreteNB(NaiveBayes):
    """A model whose probabilities are estimated from smoothed counts."""

    _constraints: ClassVar[ParameterConstraints] = {
        "alpha": (NON_NEGATIVE_NUMBER, ARRAY_LIKE),
        "force_alpha": (BOOLEAN,),
        "fit_prior": (BOOLEAN,),
        "class_prior": (ARRAY_LIKE, NONE),
    }

    def __init__(
        self,
        *,
        alpha: ArrayLike = 1.0,
        force_alpha: bool = True,
        fit_prior: bool = True,
        class_prior: ArrayLike | None = None,
    ) -> None:
        self.alpha = alpha
        self.force_alpha = force_alpha
        self.fit_prior = fit_prior
        self.class_prior = class_prior

    def _get_configured_priors(self) -> np.ndarray | None:
        if self.class_prior is None and not self.fit_prior:
            return np.full(len(self.classes_), 1 / len(self.classes_))
        return self._validate_priors(self.class_prior, must_sum_to_one=False)

    def _validate_alpha(self) -> np.ndarray:
        """Return `alpha` as an array of shape () or (d,)."""
        alpha = np.asarray(self.alpha, dtype=np.float64)
        if alpha.shape not in ((), (self.n_features_in_,)):
            raise ValueError(
                "When alpha is an array, it should contain `n_features` elements. "
                f"Got {alpha.size} elements instead of {self.n_features_in_}."
            )
        if not 0 <= alpha.min() <= alpha.max() < np.inf:
            raise ValueError(f"All values in alpha must be finite, and 0 or greater. Got {alpha}.")
        if self.force_alpha or alpha.min() >= MIN_ALPHA:
            return alpha
        warnings.warn(
            f"alpha too small: setting alpha = {MIN_ALPHA:.1e}. "
            "Use `force_alpha=True` to keep alpha unchanged.",
            stacklevel=2,
        )
        return np.maximum(alpha, MIN_ALPHA)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.positive_only = True
        # scikit-learn's checks measure accuracy on Gaussian blobs, which are not counts.
        tags.classifier_tags.poor_score = True
        return tags
