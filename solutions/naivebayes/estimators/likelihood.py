"""The interface between a fitted model and the base class that predicts with it."""

from abc import ABC, abstractmethod

import numpy as np

from naivebayes.estimators.blocks import Matrix
from naivebayes.estimators.scores import find_best_classes


class Likelihood(ABC):
    """A fitted log P(row | class).

    The methods' `initial_scores` have shape (k,) or (b, k), and are never modified. They hold the
    log prior and, in a mixed model, the log likelihoods of the columns already scored.
    """

    # Up to this many values of a dense input, a prediction may leave the other cores to BLAS.
    max_serial_size = 0

    @abstractmethod
    def compute_scores(
        self, block: Matrix, initial_scores: np.ndarray, *, is_relative: bool
    ) -> np.ndarray:
        """Return `initial_scores` plus the log likelihood of each row of `block`, as (b, k).

        If `is_relative` is true, only differences between classes are needed, so each row of the
        result may be shifted by a constant where that is faster or more accurate.
        """

    @abstractmethod
    def compute_terms(self, row: Matrix) -> np.ndarray:
        """Return the (k, d) terms, one for each feature, of the (1, d) `row`'s log likelihood."""

    def predict_indices(
        self, block: Matrix, initial_scores: np.ndarray, log_prior: np.ndarray
    ) -> np.ndarray:
        """Return the (b,) index of the class with the highest score for each row of `block`.

        `log_prior` resolves rows whose highest score is infinite. Subclasses override this method
        with faster equivalents.
        """
        scores = self.compute_scores(block, initial_scores, is_relative=True)
        return find_best_classes(scores, log_prior)
