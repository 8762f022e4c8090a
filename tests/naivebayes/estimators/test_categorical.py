import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder

from naivebayes import CategoricalNB, MixedNB
from tests.naivebayes.estimators.helpers import (
    assert_predicts,
    generate_counts,
    insert_missing_values,
)

parametrize_categorical_models = pytest.mark.parametrize(
    "make_model", [CategoricalNB, lambda: MixedNB("categorical")]
)
WORDS = np.array(["ash", "elm", "fir", "oak", None])


@parametrize_categorical_models
@pytest.mark.parametrize("unseen_value", [1, 3, 10**15, 1e300, -1, 0.5, np.nan, None, pd.NA, "oak"])
def test_an_unseen_value_is_ignored(make_model, unseen_value):
    X, y = np.array([[0, 0], [0, 2], [1, 2], [1, 2], [1, 0]]), [0, 0, 1, 1, 1]
    expected = make_model().fit(X[:, :1], y).predict_proba([[0]])
    assert_predicts(make_model().fit(X, y), [[0, unseen_value]], expected)


def test_an_unseen_code_below_min_categories_is_smoothed():
    model = CategoricalNB(min_categories=3).fit([[0], [0], [0], [1]], [0, 0, 0, 1])
    # (3/4)(1/6) against (1/4)(1/4).
    assert_predicts(model, [[2], [3]], [[2 / 3, 1 / 3], [3 / 4, 1 / 4]])


@parametrize_categorical_models
@pytest.mark.parametrize(
    "convert",
    [
        np.array,
        np.ndarray.tolist,
        pd.DataFrame,
        lambda X: pd.DataFrame(X, dtype="category"),
        lambda X: pd.DataFrame(X, dtype="string"),
    ],
)
def test_strings_and_integer_codes_give_equal_predictions(make_model, convert):
    X, y = generate_counts()
    X = insert_missing_values(X)
    words = convert(WORDS[np.nan_to_num(X, nan=-1).astype(int)])
    assert_predicts(make_model().fit(words, y), words, CategoricalNB().fit(X, y).predict_proba(X))


@parametrize_categorical_models
def test_partial_fit_accepts_new_values_and_types(make_model):
    rows = [[None, 1, True], ["oak", 2.5, None], ["ash", 1.0, 0], ["oak", None, False]]
    y, incremental_model = [0, 1, 0, 1], make_model()
    for row, label in zip(rows, y, strict=True):
        incremental_model.partial_fit([row], [label], [0, 1])
    assert_predicts(incremental_model, rows, make_model().fit(rows, y).predict_proba(rows))
    # Priors of 1/2; "oak" has 1/3 against 3/4, and False has 1/2 against 2/3.
    assert_predicts(incremental_model, rows[3:], [[1 / 4, 3 / 4]])


def test_fitted_attributes_follow_the_sorted_categories():
    model = CategoricalNB().fit([["oak", 2], ["ash", 0], ["oak", 0]], [0, 0, 1])
    assert [values.tolist() for values in model.categories_] == [["ash", "oak"], [0, 1, 2]]
    assert model.category_count_[0].tolist() == [[1, 1], [0, 1]]
    assert model.n_categories_.tolist() == [2, 3]


@pytest.mark.parametrize("values", [[0.25, 0.75], [7, 10**12]])
def test_fractions_and_large_integers_are_not_codes(values):
    X = np.array(values)[:, None]
    model = CategoricalNB().fit(X, [0, 1])
    assert model.n_categories_.tolist() == [2]
    assert_predicts(model, X, [[2 / 3, 1 / 3], [1 / 3, 2 / 3]])


def test_an_ordinal_encoders_unknown_value_is_ignored():
    encoder = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
    model = make_pipeline(encoder, CategoricalNB()).fit([["a"], ["b"], ["b"]], [0, 1, 1])
    assert_predicts(model, [["z"]], [[1 / 3, 2 / 3]])


@pytest.mark.parametrize(
    ("X", "min_categories", "message"),
    [
        ([[-1], [0]], None, "Negative values"),
        ([[np.inf], [0]], None, "infinity"),
        ([["a"], ["b"]], 3, "column of codes"),
        ([[0], [1]], [2, 2], "should have shape"),
        ([[0], [1]], [2.5], "integral type"),
    ],
)
def test_invalid_input_is_rejected(X, min_categories, message):
    with pytest.raises(ValueError, match=message):
        CategoricalNB(min_categories=min_categories).fit(X, [0, 1])
