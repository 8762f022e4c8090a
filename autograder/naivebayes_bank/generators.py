"""Random inputs that avoid the coincidences which hide mistakes."""

from enum import StrEnum

import numpy as np

from bayesgrader.authoring import Rng

_WORDS = ["ash", "beech", "birch", "cedar", "elm", "fir", "hazel", "larch", "oak", "pine", "yew"]


class LabelKind(StrEnum):
    """The type of the class labels in a case."""

    INDICES = "indices"  # 0 to k − 1
    INTEGERS = "integers"  # not valid as indices
    STRINGS = "strings"


def draw_class_names(rng: Rng, k: int, label_kind: LabelKind) -> np.ndarray:
    """Draw `k` distinct labels of `label_kind`, in sorted order."""
    if LabelKind(label_kind) == LabelKind.INDICES:
        return np.arange(k)
    if label_kind == LabelKind.STRINGS:
        return np.sort(rng.choice(_WORDS, k, replace=False))
    # Numbers of one and two digits sort differently as text.
    large = rng.choice(np.arange(10, 50), k, replace=False)
    return np.sort([rng.integers(5, 10), large[0], -rng.integers(1, 9), *large[1:]][:k])


def draw_labels(rng: Rng, sizes: list[int], label_kind: LabelKind) -> np.ndarray:
    """Draw shuffled labels, `sizes[i]` of class i. The last class always appears first."""
    classes = draw_class_names(rng, len(sizes), label_kind)
    y = rng.permutation(np.repeat(classes, sizes))
    return np.roll(y, -int(np.flatnonzero(y == classes[-1])[0]))


def draw_measurements(rng: Rng, y: np.ndarray, d: int) -> np.ndarray:
    """Draw `d` values, to two decimals, for each label in `y`.

    The mean and the standard deviation differ for each class and feature.
    """
    classes, class_indices = np.unique(y, return_inverse=True)
    means = rng.uniform(-6, 9, (len(classes), d))
    stdevs = rng.uniform(1.3, 4, (len(classes), d))
    X = rng.normal(means[class_indices], stdevs[class_indices]).round(2)
    # Under some secrets a variance would be 0 by chance, making an ordinary case an edge case.
    for label in classes:
        rows = np.flatnonzero(y == label)
        if len(rows) > 1:
            is_constant = np.ptp(X[rows], axis=0) == 0
            X[rows[0]] = (X[rows[0]] + np.where(is_constant, 1, 0)).round(2)
    return X


def draw_word_counts(rng: Rng, n: int, d: int, mean: float = 2.0) -> np.ndarray:
    """Draw (`n`, `d`) counts around `mean` as floats, with zeros and unequal document lengths."""
    return rng.poisson(rng.gamma(1.2, mean / 1.2, (n, d))).astype(float)


def draw_documents(rng: Rng, n: int, d: int) -> np.ndarray:
    """Draw (`n`, `d`) counts in which every row repeats a word and lacks another. `d` ≥ 2."""
    X = draw_word_counts(rng, n, d)
    rows = np.arange(n)
    X[rows, rows % d] += 2
    X[rows, (rows + 1) % d] = 0
    return X


def draw_probabilities(rng: Rng, *shape: int) -> np.ndarray:
    """Draw positive multiples of 0.001 that sum to 1 along the last axis of `shape`.

    That axis has at most 1,000 entries.
    """
    size = shape[-1]
    fractions = rng.dirichlet(np.full(size, 1.5), shape[:-1])
    return (rng.multinomial(1000 - size, fractions) + 1) / 1000


def draw_uniform(rng: Rng, low: float, high: float, *shape: int) -> np.ndarray:
    """Draw an array of `shape` with values between `low` and `high`, to two decimals."""
    return rng.uniform(low, high, shape).round(2)


def draw_number(rng: Rng, low: float, high: float) -> float:
    """Draw one number between `low` and `high`, to two decimals."""
    return round(float(rng.uniform(low, high)), 2)
