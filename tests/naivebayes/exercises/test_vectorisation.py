import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from scipy.stats import norm
from sklearn.naive_bayes import MultinomialNB

from naivebayes.exercises import vectorisation

parametrize_seeds = pytest.mark.parametrize("seed", range(5))


def generate_word_counts(seed):
    rng = np.random.default_rng(seed)
    X = rng.poisson(0.7, (15, 6)).astype(float)
    X[-1] = 0
    return X, rng.permutation(np.repeat(["b", "c", "a"], [3, 5, 7]))


def generate_gaussian_inputs(seed):
    """Return X, means and variances, with 1,000 features."""
    rng = np.random.default_rng(seed)
    return rng.normal(0, 30, (7, 1000)), rng.normal(size=(3, 1000)), rng.uniform(0.01, 9, (3, 1000))


@parametrize_seeds
def test_distances_to_means_agree_with_scipy(seed):
    X, means, _ = generate_gaussian_inputs(seed)
    assert_allclose(vectorisation.distances_to_means(X, means), cdist(X, means, "sqeuclidean"))


@parametrize_seeds
def test_gaussian_log_likelihood_agrees_with_scipy(seed):
    X, means, variances = generate_gaussian_inputs(seed)
    expected = norm.logpdf(X[:, None], means, np.sqrt(variances)).sum(axis=2)
    assert_allclose(vectorisation.gaussian_log_likelihood(X, means, variances), expected)


@parametrize_seeds
def test_lean_distances_agree_with_scipy_at_a_large_offset(seed):
    X, means, variances = generate_gaussian_inputs(seed)
    expected = [
        cdist(X, [mean], "seuclidean", V=variance) ** 2
        for mean, variance in zip(means, variances, strict=True)
    ]
    actual = vectorisation.lean_distances(X + 1e9, means + 1e9, variances)
    assert_allclose(actual, np.hstack(expected))


def compute_sklearn_scores(X, y):
    """Return scikit-learn's priors, theta and joint log probabilities for `X` and `y`."""
    model = MultinomialNB(alpha=0.3).fit(X, y)
    priors, theta = np.exp(model.class_log_prior_), np.exp(model.feature_log_prob_)
    return priors, theta, model.predict_joint_log_proba(X)


@parametrize_seeds
def test_totals_by_class_agree_with_scikit_learn(seed):
    X, y = generate_word_counts(seed)
    assert_allclose(vectorisation.totals_by_class(X, y), MultinomialNB().fit(X, y).feature_count_)


@parametrize_seeds
def test_multinomial_log_likelihood_agrees_with_scikit_learn(seed):
    X, y = generate_word_counts(seed)
    priors, theta, expected = compute_sklearn_scores(X, y)
    assert_allclose(vectorisation.multinomial_log_likelihood(X, theta) + np.log(priors), expected)


@parametrize_seeds
def test_sparse_scores_agree_with_scikit_learn(seed):
    X, y = generate_word_counts(seed)
    priors, theta, expected = compute_sklearn_scores(X, y)
    assert_allclose(vectorisation.sparse_scores(csr_array(X), priors, theta), expected)


@parametrize_seeds
def test_leaving_out_agrees_with_fitting_again(seed):
    X, y = generate_word_counts(seed)
    expected = []
    for i, (row, label) in enumerate(zip(X, y, strict=True)):
        sklearn_model = MultinomialNB(alpha=0.3).fit(np.delete(X, i, axis=0), np.delete(y, i))
        expected.append(
            sklearn_model.feature_log_prob_[list(sklearn_model.classes_).index(label)] @ row
        )
    assert_allclose(vectorisation.leave_each_document_out(csr_array(X), y, 0.3), expected)


def test_mannings_multinomial_example():
    theta = np.array([[6, 2, 2, 2, 1, 1], [2, 1, 1, 1, 2, 2]]) / [[14], [9]]
    row = np.array([[3.0, 0, 0, 0, 1, 1]])
    joint = np.exp(vectorisation.multinomial_log_likelihood(row, theta)[0]) * [0.75, 0.25]
    assert joint[0] / joint.sum() == pytest.approx(0.6897586118, abs=1e-10)
