"""Validation of constructor parameters."""

import numpy as np
import pytest
from sklearn import config_context

from naivebayes import BernoulliNB, CategoricalNB, GaussianNB, MixedNB, MultinomialNB
from tests.naivebayes.estimators.helpers import MODELS

X, Y = [[1, 0], [0, 1]], [0, 1]
ALL_PARAMETERS = [(model, name) for model in MODELS for name in model().get_params()]
NUMERIC_PARAMETERS = [
    (model, name)
    for model, name in ALL_PARAMETERS
    if name in ("alpha", "binarize", "var_smoothing", "min_categories")
]


def assert_parameter_is_rejected(model_class, name, value):
    model = model_class(**{name: value})
    message = f"The '{name}' parameter of {model_class.__name__} must be .* Got .* instead."
    for method in (model.fit, model.partial_fit):
        with pytest.raises(ValueError, match=message) as raised:
            method(X, Y)
        assert isinstance(raised.value, TypeError)


@pytest.mark.parametrize(("model_class", "name"), ALL_PARAMETERS)
def test_every_parameter_rejects_an_unsupported_type(model_class, name):
    assert_parameter_is_rejected(model_class, name, object())


@pytest.mark.parametrize(("model_class", "name"), NUMERIC_PARAMETERS)
@pytest.mark.parametrize("value", [-1e-6, np.nan, np.inf, "1"])
def test_a_numeric_parameter_requires_a_finite_non_negative_number(model_class, name, value):
    assert_parameter_is_rejected(model_class, name, value)


@pytest.mark.parametrize(
    ("model_class", "name", "value"),
    [
        (CategoricalNB, "min_categories", 0),
        (CategoricalNB, "min_categories", 2.0),
        (CategoricalNB, "alpha", [1, 1]),
        (MixedNB, "alpha", [1, 1]),
        (MultinomialNB, "fit_prior", 1),
        (GaussianNB, "priors", "uniform"),
    ],
)
def test_a_value_outside_the_documented_set_is_rejected(model_class, name, value):
    assert_parameter_is_rejected(model_class, name, value)


def test_the_error_names_the_parameter_the_value_and_the_allowed_values():
    with pytest.raises(ValueError) as raised:
        BernoulliNB(binarize=-1).fit(X, Y)
    assert str(raised.value) == (
        "The 'binarize' parameter of BernoulliNB must be a finite number >= 0 or None. "
        "Got -1 instead."
    )


def test_numpy_scalars_are_accepted():
    model = CategoricalNB(alpha=np.float32(0.5), fit_prior=np.True_, min_categories=np.int8(3))
    assert model.fit(X, Y).predict(X).tolist() == Y


def test_skip_parameter_validation_disables_the_check():
    with config_context(skip_parameter_validation=True):
        assert MultinomialNB(fit_prior=1).fit(X, Y).predict(X).tolist() == Y
