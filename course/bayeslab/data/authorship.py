"""The data for lesson 11's task: predict which president gave an address."""

import io
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bayeslab.data.speeches import Corpus, addresses

MIN_ADDRESS_COUNT = 4
# The sandbox cannot read the addresses, so the grader writes this file for `contest` to load.
CONTEST_FILE = ".bayeslab-contest.npz"
# Every 30th word by frequency: a small vocabulary that still mixes common and rare words.
_WORD_RANKS = slice(0, 15_000, 30)
_TOKEN_KEEP_PROBABILITY = 0.95


class Contest(NamedTuple):
    """Dense word counts and presidents' names, split into a training set and a test set."""

    X_train: np.ndarray
    y_train: np.ndarray
    X_test: np.ndarray
    y_test: np.ndarray


@cache
def speakers() -> Corpus:
    """Return the 219 addresses of the 36 presidents who gave at least four, oldest first."""
    corpus = addresses()
    presidents, address_counts = np.unique(corpus.president, return_counts=True)
    included_presidents = presidents[address_counts >= MIN_ADDRESS_COUNT]
    indices = np.flatnonzero(np.isin(corpus.president, included_presidents))
    texts = [corpus.texts[index] for index in indices]
    return Corpus(texts, corpus.year[indices], corpus.president[indices], indices)


def contest(seed: int) -> Contest:
    """Return counts of 500 words in whole addresses, with a third of each president's held out.

    `seed` selects the split, shuffles the rows and the columns, and drops 5% of the tokens, so that
    a row cannot be matched to a row generated with another seed.
    """
    return Contest(*(array.copy() for array in _generate_contest(seed)))


def contest_part(seed: int, name: str) -> np.ndarray:
    """Return the field `name` of `contest(seed)`. Stored test cases name this function."""
    return getattr(_generate_contest(seed), name).copy()


def encode_contest_data() -> bytes:
    """Return the content of CONTEST_FILE."""
    buffer = io.BytesIO()
    np.savez_compressed(buffer, *_load_contest_data())
    return buffer.getvalue()


@cache
def _load_contest_data() -> tuple[np.ndarray, ...]:
    """Return each address's word counts, and its president."""
    if Path(CONTEST_FILE).is_file():
        with np.load(CONTEST_FILE) as arrays:
            return tuple(arrays.values())
    X, _ = speakers().counts
    columns_by_frequency = np.argsort(-X.sum(axis=0), kind="stable")
    counts = X[:, columns_by_frequency[_WORD_RANKS]].toarray().astype(np.int32)
    return counts, speakers().president


@lru_cache(maxsize=8)
def _generate_contest(seed: int) -> Contest:
    # The visible test stores the true labels, so every NumPy release must draw the same split.
    # Only RandomState guarantees that.
    rng = np.random.RandomState(np.random.MT19937(seed))
    counts, presidents = _load_contest_data()
    row_order = rng.permutation(counts.shape[0])
    column_order = rng.permutation(counts.shape[1])
    y = presidents[row_order]
    is_test = np.zeros(len(y), dtype=bool)
    for president in np.unique(y):
        indices = np.flatnonzero(y == president)
        is_test[rng.choice(indices, len(indices) // 3, replace=False)] = True
    shuffled_counts = counts[np.ix_(row_order, column_order)]
    X = rng.binomial(shuffled_counts, _TOKEN_KEEP_PROBABILITY).astype(float)
    return Contest(X[~is_test], y[~is_test], X[is_test], y[is_test])
