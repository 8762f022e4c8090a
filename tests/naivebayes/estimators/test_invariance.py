"""Changes to the input that must not change the predictions."""

import numpy as np
import pandas as pd
import pytest

from naivebayes import GaussianNB
from tests.naivebayes.estimators.helpers import (
    assert_close,
    assert_predicts,
    generate_counts,
    insert_missing_values,
    parametrize_models,
)

parametrize_seeds = pytest.mark.parametrize("seed", range(3))


@parametrize_models
@parametrize_seeds
def test_predictions_do_not_depend_on_row_order(make_model, seed):
    X, y = generate_counts(seed)
    order = np.random.default_rng(seed).permutation(len(y))
    assert_predicts(
        make_model().fit(X[order], y[order]), X, make_model().fit(X, y).predict_proba(X)
    )


@parametrize_models
@pytest.mark.parametrize(
    "names",
    [
        np.array(["c", "a", "b"]),
        np.array(["nan", "a", "b"], dtype=object),
        np.array([10**12, -5, 0]),
        np.array([200, 3, 7], dtype=np.uint8),
        np.array([2.0, -1.0, 0.0]),
        np.array([9, 1, 2], dtype=object),
    ],
)
def test_predictions_do_not_depend_on_label_values(make_model, names):
    X, y = generate_counts()
    model = make_model().fit(X, pd.Series(names[y]))
    assert model.classes_.tolist() == sorted(names)
    assert_predicts(model, X, make_model().fit(X, y).predict_proba(X)[:, [1, 2, 0]])


@parametrize_models
@parametrize_seeds
def test_partial_fit_in_any_batches_equals_fit(make_model, seed):
    X, y = generate_counts(seed)
    X = insert_missing_values(X, seed)
    rng = np.random.default_rng(seed)
    weights, incremental_model = rng.choice([0, 0.3, 2], len(y)), make_model()
    for rows in np.split(np.argsort(y), np.unique(rng.integers(1, len(y), 8))):
        incremental_model.partial_fit(X[rows], y[rows], [2, 0, 1], weights[rows])
    batch_model = make_model().fit(X, y, weights)
    assert_close(incremental_model.class_count_, batch_model.class_count_)
    assert_close(
        incremental_model.predict_joint_log_proba(X), batch_model.predict_joint_log_proba(X)
    )


@parametrize_models
def test_an_integer_weight_equals_repeating_the_row(make_model):
    X, y = generate_counts()
    weights = np.arange(len(y)) % 4
    repeated_model = make_model().fit(X.repeat(weights, axis=0), y.repeat(weights))
    assert_predicts(make_model().fit(X, y, weights), X, repeated_model.predict_proba(X))


@parametrize_models
@pytest.mark.parametrize("n_classes", [2, 9, 40])
def test_predictions_do_not_depend_on_block_size(make_model, n_classes, request):
    X, y = generate_counts(n_rows=500, n_classes=n_classes)
    X[300:] = insert_missing_values(X[300:])
    weights = np.linspace(0.1, 2, len(y))
    expected = make_model().fit(X, y, weights).predict_proba(X)
    request.getfixturevalue("small_blocks")
    assert_predicts(make_model().fit(X, y, weights), X, expected)


@parametrize_seeds
@pytest.mark.parametrize("max_exponent", [3, 30, 300])
def test_gaussian_predictions_do_not_depend_on_feature_scales(seed, max_exponent):
    X, y = generate_counts(seed)
    rng = np.random.default_rng(seed)
    scales = rng.choice([-1, 1], 5) * 10 ** rng.uniform(-max_exponent, max_exponent, 5)
    expected = GaussianNB().fit(X, y).predict_proba(X)
    assert_predicts(GaussianNB().fit(X * scales, y), X * scales, expected)


@pytest.mark.parametrize(
    ("dtype", "offset"), [(np.float64, 1e6), (np.float64, -1e15), (np.float32, 1e6), (int, 10**12)]
)
def test_gaussian_predictions_do_not_depend_on_feature_offsets(dtype, offset):
    X, y = generate_counts()
    X_shifted = (X + offset).astype(dtype)
    assert_predicts(
        GaussianNB().fit(X_shifted, y), X_shifted, GaussianNB().fit(X, y).predict_proba(X)
    )
