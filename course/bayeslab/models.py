"""Parameters fitted by scikit-learn, for figures and for lessons that start from a fitted model."""

from typing import Any

import numpy as np


def word_model(X: Any, y: np.ndarray, alpha: float = 1.0) -> tuple[np.ndarray, ...]:
    """Fit multinomial Naive Bayes to the word counts `X` and the labels `y`.

    `alpha` is added to every count. Return (classes, priors, theta), where theta has shape (k, d).
    """
    from sklearn.naive_bayes import MultinomialNB

    model = MultinomialNB(alpha=alpha).fit(X, y)
    # Division rounds identically on every processor. exp(log(theta)) would reorder ties.
    smoothed_counts = model.feature_count_ + alpha
    theta = smoothed_counts / smoothed_counts.sum(axis=1, keepdims=True)
    return model.classes_, model.class_count_ / model.class_count_.sum(), theta


def gaussian_model(X: np.ndarray, y: np.ndarray, floor: float = 0.0) -> tuple[np.ndarray, ...]:
    """Fit Gaussian Naive Bayes to the features `X` and the labels `y`.

    Return (classes, priors, means, variances), with `floor` added to every variance.
    """
    from sklearn.naive_bayes import GaussianNB

    model = GaussianNB(var_smoothing=0).fit(X, y)
    return model.classes_, model.class_prior_, model.theta_, model.var_ + floor
