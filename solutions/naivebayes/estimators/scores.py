"""Convert a (b, k) block of scores to class indices and probabilities."""

import numpy as np

from naivebayes.exercises.log_space import logsumexp_rows, scores_to_probabilities

# Up to this many values, one call of argmax is the fastest method in any memory layout.
MAX_ARGMAX_SIZE = 2048


def resolve_infinite_scores(scores: np.ndarray, log_prior: np.ndarray) -> np.ndarray:
    """Return `scores` with a finite maximum in every row.

    In a row whose maximum is infinite, the classes that attain it get their `log_prior`, and the
    others get -inf. The posterior of a row that is impossible in every class is thus the prior.
    """
    if np.isfinite(scores).all():
        return scores
    maxima = scores.max(axis=1, keepdims=True)
    # ComplementNB ignores priors, so it can give +inf to a class whose log prior is -inf.
    replacements = np.where(maxima > 0, np.maximum(log_prior, -1e300), log_prior)
    return np.where(np.isfinite(maxima), scores, np.where(scores == maxima, replacements, -np.inf))


def compute_probabilities(scores: np.ndarray, log_prior: np.ndarray) -> np.ndarray:
    """Return the softmax of each row of `scores`, using `log_prior` to resolve infinities."""
    return scores_to_probabilities(resolve_infinite_scores(scores, log_prior))


def compute_log_probabilities(scores: np.ndarray, log_prior: np.ndarray) -> np.ndarray:
    """Return the log softmax of each row of `scores`, using `log_prior` to resolve infinities."""
    scores = resolve_infinite_scores(scores, log_prior)
    # Shift first: added to a huge score, the logarithm of the sum would be lost to rounding.
    shifted = scores - scores.max(axis=1, keepdims=True)
    return shifted - logsumexp_rows(shifted)[:, None]


def find_best_classes(scores: np.ndarray, log_prior: np.ndarray) -> np.ndarray:
    """Return the argmax of each row of `scores`, using `log_prior` to resolve infinities."""
    return find_first_maximum(resolve_infinite_scores(scores, log_prior))


def find_first_maximum(scores: np.ndarray) -> np.ndarray:
    """Return `scores.argmax(axis=1)`, by the faster method for the memory layout of `scores`."""
    if scores.flags.c_contiguous or scores.size <= MAX_ARGMAX_SIZE:
        return scores.argmax(axis=1)
    return find_first_true(scores == scores.max(axis=1, keepdims=True))


def find_first_true(mask: np.ndarray) -> np.ndarray:
    """Return the index of the first True in each row of the column-major `mask`."""
    if mask.size <= MAX_ARGMAX_SIZE:
        return mask.argmax(axis=1)
    # argmax is slow across columns, but max is vectorised. With the columns ranked k, ..., 1, the
    # first True is the one of highest rank.
    n_columns = mask.shape[1]
    ranks = np.arange(n_columns, 0, -1, dtype=np.min_scalar_type(n_columns))
    return n_columns - (mask.view(np.uint8) * ranks).max(axis=1)


def count_true(mask: np.ndarray) -> np.ndarray:
    """Return `mask.sum(axis=1)`, in the narrowest integer type, which is the fastest."""
    return mask.view(np.uint8).sum(axis=1, dtype=np.min_scalar_type(mask.shape[1]))
