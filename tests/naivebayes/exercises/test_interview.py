import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import rosen, rosen_der
from scipy.spatial import KDTree
from sklearn.impute import SimpleImputer
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from naivebayes.exercises import interview


@pytest.fixture(params=range(5))
def rng(request):
    return np.random.default_rng(request.param)


def generate_train_and_test_rows(rng):
    return [rng.normal(2, [1, 3, 0.5, 9], (row_count, 4)) for row_count in (40, 9)]


def test_covariance_matrix_agrees_with_numpy(rng):
    X, _ = generate_train_and_test_rows(rng)
    assert_allclose(interview.covariance_matrix(X), np.cov(X.T, ddof=0))


def test_nearest_rows_agrees_with_scipy(rng):
    X, X_test = generate_train_and_test_rows(rng)
    assert_array_equal(interview.nearest_rows(X, X_test), KDTree(X).query(X_test)[1])


def test_numerical_gradient_agrees_with_the_analytic_gradient(rng):
    X, _ = generate_train_and_test_rows(rng)
    assert_allclose(interview.numerical_gradient(rosen, X[0], 1e-5), rosen_der(X[0]), rtol=1e-5)


def test_blank_page_agrees_with_scikit_learn(rng):
    X, X_test = generate_train_and_test_rows(rng)
    y = rng.choice(["b", "c", "a"], 40)
    sklearn_model = make_pipeline(StandardScaler(), GaussianNB(var_smoothing=0.01)).fit(X, y)
    assert_allclose(interview.blank_page(X, y, X_test), sklearn_model.predict_proba(X_test))


def test_fill_from_training_agrees_with_scikit_learn(rng):
    X, X_test = generate_train_and_test_rows(rng)
    X[rng.random(X.shape) < 0.2] = np.nan
    X_test[rng.random(X_test.shape) < 0.3] = np.nan
    expected = SimpleImputer().fit(X).transform(X_test)
    assert_allclose(interview.fill_from_training(X, X_test), expected)
