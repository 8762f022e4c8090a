import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import softmax
from scipy.stats import norm
from sklearn.naive_bayes import BernoulliNB, ComplementNB, GaussianNB

from bayeslab import data
from naivebayes.exercises import variants

parametrize_seeds = pytest.mark.parametrize("seed", range(5))


def generate_labels(rng):
    return rng.permutation(np.repeat(["b", "c", "a"], [8, 13, 19]))


def generate_word_counts(seed):
    rng = np.random.default_rng(seed)
    return rng.poisson(0.8, (40, 6)).astype(float), generate_labels(rng)


@parametrize_seeds
def test_fit_bernoulli_agrees_with_scikit_learn(seed):
    X, y = generate_word_counts(seed)
    expected = BernoulliNB(alpha=0.3).fit(X, y).feature_log_prob_
    assert_allclose(np.log(variants.fit_bernoulli(X, y, 0.3)), expected)


@parametrize_seeds
def test_bernoulli_log_likelihood_agrees_with_scikit_learn(seed):
    X, y = generate_word_counts(seed)
    sklearn_model = BernoulliNB(alpha=0.3).fit(X, y)
    theta = variants.fit_bernoulli(X, y, 0.3)
    scores = variants.bernoulli_log_likelihood(X, theta) + sklearn_model.class_log_prior_
    assert_allclose(scores, sklearn_model.predict_joint_log_proba(X))


@parametrize_seeds
def test_complement_weights_agree_with_scikit_learn(seed):
    sklearn_model = ComplementNB(alpha=0.3).fit(*generate_word_counts(seed))
    weights = variants.complement_weights(sklearn_model.feature_count_, 0.3)
    assert_allclose(weights, sklearn_model.feature_log_prob_)


@parametrize_seeds
def test_combined_parts_equal_one_model_of_all_the_features(seed):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(40, 5)), generate_labels(rng)
    expected, *parts = (
        GaussianNB(var_smoothing=0).fit(columns, y).predict_joint_log_proba(columns)
        for columns in (X, *np.array_split(X, 3, axis=1))
    )
    assert_allclose(variants.combine_scores(np.array([19, 8, 13]) / 40, np.array(parts)), expected)


@parametrize_seeds
def test_observed_values_agree_with_scipy(seed):
    rng = np.random.default_rng(seed)
    X = np.where(rng.random((9, 4)) < 0.5, np.nan, rng.normal(size=(9, 4)))
    means, stdevs = rng.uniform(1, 3, (2, 3, 4))
    expected = np.nansum(norm.logpdf(X[:, None], means, stdevs), axis=2)
    assert_allclose(variants.observed_log_likelihood(X, means, stdevs**2), expected)


@parametrize_seeds
def test_update_gaussian_in_batches_equals_one_fit(seed):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(1e6, 2, (40, 5)), generate_labels(rng)
    sklearn_model = GaussianNB(var_smoothing=0).fit(X, y)
    state = np.zeros(3, dtype=int), np.zeros((3, 5)), np.zeros((3, 5))
    for batch in np.split(np.arange(40), [1, 1, 4, 20]):
        state = variants.update_gaussian(
            *state, X[batch], np.searchsorted(sklearn_model.classes_, y[batch])
        )
    expected_state = sklearn_model.class_count_, sklearn_model.theta_, sklearn_model.var_
    for actual, expected in zip(state, expected_state, strict=True):
        assert_allclose(actual, expected, rtol=1e-8)


def test_mannings_bernoulli_example():
    X = np.array([[2, 1, 0, 0, 0, 0], [2, 0, 1, 0, 0, 0], [1, 0, 0, 1, 0, 0], [1, 0, 0, 0, 1, 1]])
    theta = variants.fit_bernoulli(X, np.array(["c", "c", "c", "other"]), 1)
    logs = variants.bernoulli_log_likelihood(np.array([[3, 0, 0, 0, 1, 1]]), theta)
    assert softmax(logs[0] + np.log([0.75, 0.25]))[0] == pytest.approx(0.1910667888, abs=1e-10)


def test_accuracies_on_the_addresses():
    X, y, X_test, y_test, _ = data.paragraphs().split()
    eras, sizes = np.unique(y, return_counts=True)
    # Words are fitted independently, so the dense reference solution can run on column blocks.
    by_column, starts = (X > 0).tocsc(), range(0, X.shape[1], 2000)
    blocks = (by_column[:, start : start + 2000].toarray(order="C") for start in starts)
    theta = np.hstack([variants.fit_bernoulli(block, y, 1) for block in blocks])
    bernoulli = variants.bernoulli_log_likelihood(X_test, theta) + np.log(sizes)
    complement = X_test @ variants.complement_weights((eras[:, None] == y) @ X, 1).T
    accuracies = [np.mean(eras[s.argmax(axis=1)] == y_test) for s in (bernoulli, complement)]
    assert accuracies == pytest.approx([0.774, 0.779], abs=5e-4)
