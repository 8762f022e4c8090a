import inspect
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.preprocessing import LabelEncoder

from naivebayes.exercises import edge_cases
from naivebayes.exercises.edge_cases import NaiveBayesClassifier, naive_bayes

parametrize_seeds = pytest.mark.parametrize("seed", range(5))
parametrize_distributions = pytest.mark.parametrize("distribution", ["gaussian", "multinomial"])
X_THREE, Y_THREE = np.array([[1.0, 2], [2, 3], [3, 4]]), np.array([0, 1, 0])


def generate_dataset(seed):
    """Return X, y and X_test, scaled so that scikit-learn's variance floor equals the course's."""
    rng = np.random.default_rng(seed)
    X, y = rng.poisson(3, (240, 5)), rng.choice(["b", "c", "a"], 40, p=[0.5, 0.3, 0.2])
    return X[:40] / X[:40].std(axis=0), y, X[40:] / X[:40].std(axis=0)


def make_sklearn_model(distribution, smoothing):
    if distribution == "gaussian":
        return GaussianNB(var_smoothing=smoothing)
    return MultinomialNB(alpha=smoothing)


@parametrize_distributions
def test_the_predictions_of_the_three_row_example(distribution):
    X_test = np.array([[1.0, 2], [3, 3]])
    assert naive_bayes(X_THREE, Y_THREE, X_test, distribution).tolist() == [0, 0]


@parametrize_seeds
@pytest.mark.parametrize(("distribution", "smoothing"), [("gaussian", 1e-9), ("multinomial", 1)])
def test_the_function_agrees_with_scikit_learn(seed, distribution, smoothing):
    X, y, X_test = generate_dataset(seed)
    expected = make_sklearn_model(distribution, smoothing).fit(X, y).predict(X_test)
    assert_array_equal(naive_bayes(X, y, X_test, distribution), expected)


@parametrize_seeds
@parametrize_distributions
def test_the_class_agrees_with_scikit_learn_after_a_second_fit(seed, distribution):
    X, y, X_test = generate_dataset(seed)
    model = NaiveBayesClassifier(distribution, 0.3).fit(X_THREE, Y_THREE).fit(X, y)
    assert_array_equal(
        model.predict(X_test), make_sklearn_model(distribution, 0.3).fit(X, y).predict(X_test)
    )


def generate_dataset_with_singleton_class(seed):
    X, y, X_test = generate_dataset(seed)
    y[0] = "d"
    return X, y, X_test


@parametrize_seeds
def test_label_positions_agrees_with_scikit_learn(seed):
    _, y, _ = generate_dataset_with_singleton_class(seed)
    _, class_indices = edge_cases.label_positions(y)
    assert_array_equal(class_indices, LabelEncoder().fit_transform(y))


@parametrize_seeds
def test_problem_sizes_counts_rows_features_and_classes(seed):
    assert edge_cases.problem_sizes(*generate_dataset_with_singleton_class(seed)) == (40, 5, 4, 200)


@parametrize_seeds
def test_usable_variances_agree_with_scikit_learn(seed):
    X, y, _ = generate_dataset_with_singleton_class(seed)
    assert_allclose(edge_cases.usable_variances(X, y), GaussianNB().fit(X, y).var_)


@parametrize_seeds
def test_winning_labels_agree_with_scikit_learn(seed):
    X, y, X_test = generate_dataset_with_singleton_class(seed)
    model = GaussianNB().fit(X, y)
    classes, _ = edge_cases.label_positions(y)
    labels = edge_cases.winning_labels(model.predict_joint_log_proba(X_test), classes)
    assert_array_equal(labels, model.predict(X_test))


@parametrize_distributions
def test_an_empty_test_set_gives_no_labels(distribution):
    assert naive_bayes(X_THREE, Y_THREE, X_THREE[:0], distribution).shape == (0,)


@parametrize_distributions
def test_an_empty_training_set_is_rejected(distribution):
    with pytest.raises(ValueError, match="no training rows"):
        naive_bayes(X_THREE[:0], Y_THREE[:0], X_THREE, distribution)


def test_the_walk_through_quotes_every_line_of_the_reference():
    lesson = (Path(__file__).parents[3] / "course" / "source" / "08_edge_cases.md").read_text(
        encoding="utf-8"
    )
    body = inspect.getsource(naive_bayes).split('"""')[2]
    lines = [line.strip() for line in body.splitlines()]
    steps = [line for line in lines if line and not line.startswith(("raise", "else"))]
    assert [line for line in steps if f"`{line}`" not in lesson] == []
