import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import naive_bayes

from bayeslab.data.measurements import penguin_table
from naivebayes import MixedNB
from tests.naivebayes.estimators.helpers import (
    GAUSSIAN_X,
    GAUSSIAN_Y,
    assert_close,
    assert_predicts,
    generate_counts,
    make_mixed_model,
)


@pytest.mark.parametrize("convert", [np.array, pd.DataFrame, sparse.csr_array])
@pytest.mark.usefixtures("small_blocks")
def test_likelihoods_add_and_the_prior_counts_once(convert):
    X, y = generate_counts(n_rows=300)
    y[:100] = 0
    parts = [
        (naive_bayes.GaussianNB(), [0]),
        (naive_bayes.MultinomialNB(alpha=0.5), [1, 4]),
        (naive_bayes.CategoricalNB(alpha=0.5), [2]),
        (naive_bayes.BernoulliNB(alpha=0.5, binarize=1), [3]),
    ]
    total = sum(model.fit(X[:, j], y).predict_joint_log_proba(X[:, j]) for model, j in parts)
    expected = total - 3 * np.log(np.bincount(y) / len(y))
    model = make_mixed_model(alpha=0.5, binarize=1).fit(convert(X), y)
    assert_close(model.predict_joint_log_proba(convert(X)), expected)
    assert_predicts(model, convert(X), np.exp(expected) / np.exp(expected).sum(1, keepdims=True))


@pytest.fixture(scope="module")
def fitted_penguins():
    """The unprocessed penguin table, its labels, and a model fitted to them."""
    X = penguin_table()
    y = X.pop("species")
    return X, y, MixedNB({"year": "categorical"}).fit(X, y)


def test_unspecified_columns_get_inferred_distributions(fitted_penguins):
    _, _, model = fitted_penguins
    assert model.distributions_ == ["categorical", *["gaussian"] * 4, "categorical", "categorical"]


def test_an_integer_column_has_only_its_observed_categories(fitted_penguins):
    _, _, model = fitted_penguins
    assert model.estimators_["categorical"].n_categories_.tolist() == [3, 2, 3]


def test_unprocessed_penguins_are_classified_accurately(fitted_penguins):
    X, y, model = fitted_penguins
    assert model.score(X, y) > 0.97


def test_nullable_dtypes_give_equal_predictions(fitted_penguins):
    X, y, model = fitted_penguins
    X_nullable = X.convert_dtypes()
    nullable_model = MixedNB({"year": "categorical"}).fit(X_nullable, y)
    assert_predicts(nullable_model, X_nullable, model.predict_proba(X))


def test_distributions_are_inferred_from_values_and_types():
    rows = [[1, "a", True, None], [2.5, None, False, 3], [np.nan, "b", True, 4]]
    expected = ["gaussian", "categorical", "categorical", "gaussian"]
    assert MixedNB().fit(rows, [0, 1, 1]).distributions_ == expected
    frame = pd.DataFrame(rows).astype({3: "category"})
    assert MixedNB().fit(frame, [0, 1, 1]).distributions_ == [*expected[:3], "categorical"]


def test_a_gaussian_outlier_never_gets_an_impossible_class():
    X = [[x, word] for x, word in zip(GAUSSIAN_X[:, 0], "aabb", strict=True)]
    assert_predicts(MixedNB(alpha=0).fit(X, GAUSSIAN_Y), [[1e200, "a"]], [[1, 0]])


def test_a_row_gets_the_prior_if_every_class_is_impossible_in_some_column():
    X = [[0, "a", 1], [2, "b", 0], [3, "b", 0]]
    model = MixedNB({2: "bernoulli"}, alpha=0).fit(X, [0, 1, 1])
    assert_predicts(model, [[1, "a", 0]], [[1 / 3, 2 / 3]])


def test_parameters_may_change_between_batches():
    X, y = generate_counts()
    model = make_mixed_model().fit(X[:30], y[:30]).set_params(alpha=5).partial_fit(X[30:], y[30:])
    assert_predicts(model, X, make_mixed_model(alpha=5).fit(X, y).predict_proba(X))


@pytest.mark.parametrize(
    ("distributions", "message"),
    [
        ("poisson", "Unknown distribution 'poisson'"),
        (["gaussian"], "1 distributions for 2 columns"),
        ({"hight": "gaussian"}, "column 'hight'"),
        ({"tree": "gaussian"}, r"gaussian columns, at indices \[0, 1\]"),
    ],
)
def test_invalid_distributions_are_rejected(distributions, message):
    with pytest.raises(ValueError, match=message):
        MixedNB(distributions).fit(pd.DataFrame({"height": [1, 2], "tree": ["a", "b"]}), [0, 1])
