import io
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import sparse

from naivebayes import GaussianNB, MixedNB, MultinomialNB
from tests.naivebayes.estimators.helpers import (
    assert_close,
    generate_counts,
    parametrize_count_models,
    parametrize_models,
)


def render_plot(explanation, **options):
    figure = Figure()
    ax = explanation.plot(ax=figure.subplots(), **options)
    figure.savefig(io.BytesIO(), format="png", dpi=30)
    return ax


def fit_model_and_select_row(make_model):
    """Return a fitted model, and a matrix of one row whose feature 2 is missing."""
    X, y = generate_counts()
    model = make_model().fit(X[:-1], y[:-1])
    X[0, 2] = np.nan
    return model, X[:1]


@pytest.fixture
def spam_explanation():
    model = MultinomialNB().fit([[7, 3, 1, 1, 0], [0, 0, 3, 3, 6]], ["spam", "$ham^$"])
    return model.explain([2, 1, 1, 1, 0], ["$_$", "win", "at", "to", "lunch"])


@pytest.fixture
def three_class_explanation():
    X = [[0], [1], [100], [101], [200], [201]]
    return GaussianNB().fit(X, list("aabbcc")).explain([200.5])


@pytest.fixture
def one_class_model():
    return GaussianNB().fit([[0], [1]], [0, 0])


@parametrize_models
def test_the_terms_sum_to_the_joint_log_probability(make_model):
    model, X = fit_model_and_select_row(make_model)
    assert_close(model.explain(X[0]).to_frame().sum(), model.predict_joint_log_proba(X)[0])


@parametrize_models
def test_a_missing_feature_has_zero_terms(make_model):
    model, X = fit_model_and_select_row(make_model)
    assert model.explain(X[0]).log_likelihoods[:, 2].tolist() == [0, 0, 0]


@parametrize_models
def test_the_prediction_equals_that_of_the_model(make_model):
    model, X = fit_model_and_select_row(make_model)
    assert model.explain(X[0]).prediction == model.predict(X)[0]


@parametrize_models
def test_the_evidence_sums_to_the_log_odds(make_model):
    model, X = fit_model_and_select_row(make_model)
    _, second_highest, highest = np.sort(model.predict_log_proba(X)[0])
    assert_close(model.explain(X[0]).evidence().sum(), highest - second_highest)


@parametrize_count_models
def test_sparse_and_dense_rows_give_equal_terms(make_model):
    X, y = generate_counts()
    model = make_model().fit(X, y)
    for row in (sparse.csr_array(X)[3], sparse.csr_matrix(X)[3]):
        assert_close(model.explain(row).to_frame(), model.explain(X[3]).to_frame())


def test_explain_accepts_a_series_a_frame_or_a_list():
    X = pd.DataFrame({"size": [0, 2, 3, 7], "tree": ["ash", "ash", "oak", None]})
    model = MixedNB().fit(X, ["a", "a", "b", "b"])
    for row in (X.iloc[2], X.iloc[[2]], [3, "oak"]):
        evidence = model.explain(row).evidence()
        assert evidence.index.tolist() == ["prior", "size", "tree"]
        assert_close(evidence, [0, 1.5 - np.log(2), np.log(8 / 3)], 1e-7)


def test_the_plot_shows_the_top_features_and_sums_the_remainder(spam_explanation):
    ax = render_plot(spam_explanation, top=2)
    labels = [label.get_text() for label in ax.get_yticklabels()]
    assert labels == ["prior", "$_$ = 2", "win = 1", "2 more"]
    assert_close([bar.get_width() for bar in ax.patches], np.log([1, 64, 4, 1 / 4]))


def test_the_plot_title_names_both_classes(spam_explanation):
    ax = spam_explanation.plot(ax=Figure().subplots())
    assert ax.get_title() == "Why spam (probability 0.985) and not $ham^$"


def test_the_repr_lists_the_log_odds_by_feature(spam_explanation):
    assert "+4.16  $_$ = 2" in repr(spam_explanation)


def test_infinite_evidence_has_a_finite_bar():
    model = MultinomialNB(alpha=0).fit([[1, 1], [1, 0]], [0, 1])
    ax = render_plot(model.explain([1, 1]))
    assert [text.get_text() for text in ax.texts] == ["0", "+∞", "−0.69"]
    assert np.isfinite([bar.get_width() for bar in ax.patches]).all()


def test_against_defaults_to_the_second_most_probable_class(three_class_explanation):
    assert_close(three_class_explanation.evidence().sum(), 2 * 100**2, 1e-4)


def test_against_selects_the_class_to_compare_with(three_class_explanation):
    assert_close(three_class_explanation.evidence(against="a").sum(), 2 * 200**2, 1e-4)


def test_against_rejects_an_unknown_class(three_class_explanation):
    with pytest.raises(ValueError, match="not one of the classes"):
        three_class_explanation.evidence(against="z")


def test_explain_rejects_several_rows(one_class_model):
    with pytest.raises(ValueError, match="one row, but got 2"):
        one_class_model.explain([[0], [1]])


def test_explain_rejects_the_wrong_number_of_feature_names(one_class_model):
    with pytest.raises(ValueError, match="2 feature names for 1"):
        one_class_model.explain([0], ["a", "b"])


def test_evidence_requires_two_classes(one_class_model):
    with pytest.raises(ValueError, match="one class"):
        one_class_model.explain([0]).evidence()


def test_the_example_in_the_documentation_runs():
    documentation = (Path(__file__).parents[3] / "docs/estimators.md").read_text(encoding="utf-8")
    plt.switch_backend("agg")
    exec(documentation.split("```python")[1].split("```")[0], {})
    assert plt.gca().get_title().startswith("Why Adelie")
    plt.close()
