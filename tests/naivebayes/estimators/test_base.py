"""Behaviour common to all models: missing values, empty classes, priors and invalid input."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

from naivebayes import BernoulliNB, CategoricalNB, GaussianNB, MixedNB, MultinomialNB
from tests.naivebayes.estimators.helpers import (
    COUNT_MODELS,
    assert_close,
    assert_predicts,
    generate_counts,
    insert_missing_values,
    parametrize_models,
)

parametrize_independent_feature_models = pytest.mark.parametrize(
    "make_model", [GaussianNB, BernoulliNB, CategoricalNB, MixedNB]
)
parametrize_prior_parameters = pytest.mark.parametrize(
    ("make_model", "parameter_name"),
    [
        (GaussianNB, "priors"),
        (MixedNB, "priors"),
        (MultinomialNB, "class_prior"),
        (BernoulliNB, "class_prior"),
        (CategoricalNB, "class_prior"),
    ],
)


@parametrize_independent_feature_models
def test_a_feature_missing_in_prediction_is_ignored(make_model):
    X, y = generate_counts()
    X_missing = np.column_stack([X[:, :4], np.full(len(X), np.nan)])
    expected = make_model().fit(X[:, :4], y).predict_proba(X[:, :4])
    assert_predicts(make_model().fit(X, y), X_missing, expected)


@parametrize_independent_feature_models
def test_a_feature_missing_in_training_is_ignored(make_model):
    X, y = generate_counts()
    X_missing = np.column_stack([X[:, :4], np.full(len(X), np.nan)])
    expected = make_model().fit(X[:, :4], y).predict_proba(X[:, :4])
    assert_predicts(make_model().fit(X_missing, y), X, expected)


@parametrize_models
@pytest.mark.parametrize(
    "convert",
    [
        lambda X: np.where(np.isnan(X), None, X).tolist(),
        lambda X: np.where(np.isnan(X), pd.NA, X),
        lambda X: np.ma.array(np.nan_to_num(X, nan=99), mask=np.isnan(X)),
        lambda X: pd.DataFrame(X).astype("Int64"),
        lambda X: pd.DataFrame(X).astype("Float32").astype({0: object}),
        lambda X: pd.DataFrame(X).astype(pd.SparseDtype(float, np.nan)),
        lambda X: pd.DataFrame(X).astype(pd.SparseDtype(float, 0)),
        lambda X: X.astype(np.float32),
        lambda X: X.astype(">f8"),
        np.asfortranarray,
    ],
)
def test_predictions_do_not_depend_on_the_container_or_missing_value_marker(make_model, convert):
    X, y = generate_counts()
    X = insert_missing_values(X)
    assert_predicts(
        make_model().fit(convert(X), y), convert(X), make_model().fit(X, y).predict_proba(X)
    )


@parametrize_models
@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int64, np.float16, np.longdouble])
def test_predictions_do_not_depend_on_the_numeric_dtype(make_model, dtype):
    X, y = generate_counts()
    X = (X > 1).astype(dtype)
    if make_model is MixedNB and dtype is bool:
        make_model = partial(MixedNB, "gaussian")
    expected = make_model().fit(X.astype(float), y).predict_proba(X.astype(float))
    assert_predicts(make_model().fit(X, y), X, expected)


@parametrize_models
def test_a_class_without_rows_has_probability_0(make_model):
    X, y = generate_counts()
    is_kept = y != 1
    expected = np.insert(make_model().fit(X[is_kept], y[is_kept]).predict_proba(X), 1, 0, axis=1)
    assert_predicts(make_model().fit(X, y, is_kept), X, expected)
    assert_predicts(make_model().partial_fit(X[is_kept], y[is_kept], [0, 1, 2]), X, expected)


@parametrize_models
def test_a_model_predicts_after_partial_fit_on_one_row(make_model):
    X, _ = generate_counts()
    model = make_model().partial_fit(X[:1], ["b"], ["a", "b"], [0])
    assert_predicts(model, X[:2], [[0.5, 0.5]] * 2)
    assert_predicts(model.partial_fit(X[:1], ["b"]), X[:2], [[0, 1]] * 2)


@parametrize_prior_parameters
def test_configured_priors_reweight_the_posterior(make_model, parameter_name):
    X, y = generate_counts()
    expected = make_model().fit(X, y).predict_proba(X) * [0.2, 0, 0.8]
    model = make_model(**{parameter_name: [0.2, 0, 0.8]}).fit(X, y)
    assert_predicts(model, X, expected / expected.sum(axis=1, keepdims=True))


@parametrize_prior_parameters
def test_a_row_of_missing_values_gets_the_configured_priors(make_model, parameter_name):
    model = make_model(**{parameter_name: [0.2, 0, 0.8]}).fit(*generate_counts())
    assert_predicts(model, np.full((1, 5), np.nan), [[0.2, 0, 0.8]])


@parametrize_prior_parameters
@pytest.mark.parametrize("priors", [[0.5, 0.5], [-1, 1, 1], [0, 0, 0], [np.nan, 0, 1]])
def test_invalid_priors_are_rejected(make_model, parameter_name, priors):
    with pytest.raises(ValueError, match=r"[Pp]riors"):
        make_model(**{parameter_name: priors}).fit(*generate_counts())


@parametrize_models
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"sample_weight": [1, -1]}, "Negative values in data passed to sample_weight"),
        ({"sample_weight": [1, np.nan]}, "sample_weight contains NaN"),
        ({"sample_weight": [1]}, "sample_weight has shape"),
        ({"y": [0, 7]}, r"\[7\] in y do not exist"),
        ({"y": [0, None]}, "every row needs a label"),
        ({"y": ["a", np.nan]}, "every row needs a label"),
        ({"y": [0]}, "inconsistent numbers of samples"),
        ({"classes": [0, 1]}, "not the same as on last call"),
        ({"X": [[1] * 4] * 2}, "4 features"),
        ({"X": [[1] * 5, [np.inf, 1, 1, 1, 1]]}, "infinity"),
    ],
)
def test_an_invalid_batch_is_rejected_without_changing_the_model(make_model, arguments, message):
    X, y = generate_counts()
    model = make_model().fit(X[:30], y[:30])
    with pytest.raises(ValueError, match=message):
        model.partial_fit(**{"X": X[:2], "y": [0, 1], **arguments})
    assert_close(
        model.partial_fit(X[30:], y[30:]).predict_proba(X), make_model().fit(X, y).predict_proba(X)
    )


@parametrize_models
def test_a_failed_refit_keeps_the_fitted_attributes(make_model):
    X, y = generate_counts()
    model = make_model().fit(pd.DataFrame(X).add_prefix("x"), y)
    with pytest.raises(ValueError, match="infinity"):
        model.fit(X + np.inf, y)
    assert model.feature_names_in_.tolist() == ["x0", "x1", "x2", "x3", "x4"]


@parametrize_models
def test_a_refit_discards_the_earlier_fit(make_model):
    X, y = generate_counts()
    model = make_model().fit(pd.DataFrame(X).add_prefix("x"), y)
    expected = make_model().fit(X[:20], y[:20]).predict_proba(X)
    assert_predicts(model.fit(X[:20], y[:20]), X, expected)


@pytest.mark.parametrize("make_model", [GaussianNB, MixedNB, *COUNT_MODELS])
def test_infinity_is_rejected_in_prediction(make_model):
    model = make_model().fit([[1, 0], [1, 1]], [0, 1])
    with pytest.raises(ValueError, match="infinity"):
        model.predict([[np.inf, np.nan]])


def test_a_datetime_column_is_rejected():
    with pytest.raises(ValueError, match="must hold numbers"):
        GaussianNB().fit(pd.DataFrame({"day": pd.date_range("2020-01-01", periods=2)}), [0, 1])


def test_the_first_partial_fit_requires_classes():
    with pytest.raises(ValueError, match="classes must be passed"):
        GaussianNB().partial_fit([[1]], [0])


def test_predict_supports_more_than_255_classes():
    y = np.arange(600) // 2
    X = y[:, None] + np.tile([[-0.1], [0.1]], (300, 1))
    assert GaussianNB().fit(X, y).predict(X).tolist() == y.tolist()
