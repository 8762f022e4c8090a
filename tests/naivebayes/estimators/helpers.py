"""Seeded data, and the model families that tests run over."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from naivebayes import BernoulliNB, CategoricalNB, ComplementNB, GaussianNB, MixedNB, MultinomialNB

COUNT_MODELS = [MultinomialNB, ComplementNB, BernoulliNB]
MODELS = [GaussianNB, *COUNT_MODELS, CategoricalNB, MixedNB]
MIXED_DISTRIBUTIONS = ["gaussian", "multinomial", "categorical", "bernoulli", "multinomial"]


def make_mixed_model(**parameters):
    """Return a MixedNB that uses every distribution on the five columns of `generate_counts`."""
    return MixedNB(MIXED_DISTRIBUTIONS, **parameters)


parametrize_models = pytest.mark.parametrize("make_model", [*MODELS, make_mixed_model])
parametrize_count_models = pytest.mark.parametrize("make_model", COUNT_MODELS)

# One feature, with class means 1 and 5 and class variances 1 and 4.
GAUSSIAN_X, GAUSSIAN_Y = np.array([[0.0], [2], [3], [7]]), np.array([0, 0, 1, 1])
POSTERIOR_AT_3 = [[0.30856, 0.69144]]


def generate_counts(seed=0, n_rows=60, n_classes=3, n_features=5):
    """Return X and y, where X holds small class-dependent integers that every model accepts."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(n_rows) % n_classes
    return rng.binomial(3, rng.uniform(0.2, 0.7, (n_classes, n_features))[y]).astype(float), y


def insert_missing_values(X, seed=0, fraction=0.2):
    """Return a copy of `X` in which about `fraction` of the values are NaN."""
    return np.where(np.random.default_rng(seed).random(X.shape) < fraction, np.nan, X)


def assert_close(actual, expected, tolerance=1e-10):
    assert_allclose(actual, expected, rtol=tolerance, atol=tolerance, equal_nan=False)


def assert_predicts(model, X, expected, tolerance=1e-10):
    """Check the three prediction methods of `model` against the `expected` probabilities."""
    probabilities = model.predict_proba(X)
    assert_close(probabilities, expected, tolerance)
    assert_close(probabilities.sum(axis=1), 1, 1e-14)
    assert_close(np.exp(model.predict_log_proba(X)), expected, tolerance)
    assert model.predict(X).tolist() == model.classes_[probabilities.argmax(axis=1)].tolist()
