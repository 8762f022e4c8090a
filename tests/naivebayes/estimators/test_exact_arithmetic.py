"""Seeded ill-conditioned problems, compared with the definitions in exact arithmetic."""

import numpy as np
import pytest
from scipy import sparse

from naivebayes import BernoulliNB, CategoricalNB, ComplementNB, GaussianNB, MultinomialNB
from tests.naivebayes.estimators import exact
from tests.naivebayes.estimators.helpers import assert_predicts, insert_missing_values


def generate_labels_and_weights(rng):
    n_rows, n_classes = rng.integers(4, 14), rng.choice([2, 3, 4, 9])
    y = rng.permutation(n_rows) % n_classes
    weights = rng.choice([0, 0.1, 1, 1, 2.7], n_rows) if rng.random() < 0.5 else np.ones(n_rows)
    weights[0] = 1
    return y, weights


def fit_batch_and_incremental_models(make_model, X, y, weights):
    yield make_model().fit(X, y, None if np.all(weights == 1) else weights)
    incremental_model = make_model()
    for i in range(len(y)):
        incremental_model.partial_fit(X[i : i + 1], y[i : i + 1], np.unique(y), weights[i : i + 1])
    yield incremental_model


@pytest.mark.parametrize("seed", range(80))
def test_gaussian_probabilities_equal_exact_arithmetic(seed):
    rng = np.random.default_rng(seed)
    y, weights = generate_labels_and_weights(rng)
    n_features = rng.integers(1, 5)
    centres = rng.normal(size=(y.max() + 1, n_features)) * rng.choice([0, 1, 1e4], n_features)
    offsets, scales = (
        rng.choice([0, 0, 1e9], n_features),
        10.0 ** rng.choice([0, 0, -250, -20, 40, 250], n_features),
    )
    X, queries = (centres[y] + rng.normal(size=(2, len(y), n_features)) + offsets) * scales
    X[:, rng.random(n_features) < 0.2] = 0.1
    queries[-1] *= 1e30
    missing_fraction = rng.choice([0, 0.3])
    X, queries = (
        insert_missing_values(X, seed, missing_fraction),
        insert_missing_values(np.vstack([X[:3], queries[-4:]]), 1, missing_fraction),
    )
    expected = exact.predict_gaussian(X, y, weights, queries)
    for model in fit_batch_and_incremental_models(GaussianNB, X, y, weights):
        assert_predicts(model, queries, expected, 1e-7)


@pytest.mark.parametrize("seed", range(15))
@pytest.mark.parametrize(
    ("make_model", "predict_exactly", "alpha"),
    [
        (MultinomialNB, exact.predict_multinomial, 0),
        (MultinomialNB, exact.predict_multinomial, 0.5),
        (ComplementNB, exact.predict_complement, 0.5),
        (BernoulliNB, exact.predict_bernoulli, 0),
        (BernoulliNB, exact.predict_bernoulli, 0.5),
        (CategoricalNB, exact.predict_categorical, 0),
        (CategoricalNB, exact.predict_categorical, 0.5),
    ],
)
def test_discrete_probabilities_equal_exact_arithmetic(make_model, predict_exactly, alpha, seed):
    rng = np.random.default_rng(seed)
    y, weights = generate_labels_and_weights(rng)
    rows = insert_missing_values(rng.poisson(0.9, (len(y) + 5, 3)), seed, rng.choice([0, 0.3]))
    X, queries = rows[: len(y)], rows[-8:]
    expected = predict_exactly(X, y, weights, queries, alpha)
    if make_model is not CategoricalNB and seed % 2:
        X, queries = sparse.csr_array(X), sparse.csr_array(queries)
    for model in fit_batch_and_incremental_models(lambda: make_model(alpha=alpha), X, y, weights):
        assert_predicts(model, queries, expected)
