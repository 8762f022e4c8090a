"""The multinomial, complement and Bernoulli models."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from naivebayes import BernoulliNB, ComplementNB, MultinomialNB
from naivebayes.exercises.multinomial import fit_multinomial
from naivebayes.exercises.variants import bernoulli_log_likelihood, fit_bernoulli
from naivebayes.exercises.vectorisation import multinomial_log_likelihood
from tests.naivebayes.estimators.helpers import (
    assert_close,
    assert_predicts,
    generate_counts,
    insert_missing_values,
    parametrize_count_models,
)

parametrize_storage = pytest.mark.parametrize("convert", [np.array, sparse.csr_array])


@pytest.mark.parametrize(
    ("make_model", "fit_parameters", "compute_log_likelihood"),
    [
        (MultinomialNB, fit_multinomial, multinomial_log_likelihood),
        (BernoulliNB, fit_bernoulli, bernoulli_log_likelihood),
    ],
)
def test_joint_log_probabilities_equal_the_reference_solutions(
    make_model, fit_parameters, compute_log_likelihood
):
    X, y = generate_counts()
    expected = np.log(1 / 3) + compute_log_likelihood(X, fit_parameters(X, y, 0.5))
    assert_close(make_model(alpha=0.5).fit(X, y).predict_joint_log_proba(X), expected)


@parametrize_storage
def test_alpha_0_gives_exact_probabilities(convert):
    model = MultinomialNB(alpha=0).fit(convert([[1, 1, 0], [1, 0, 3], [1, 0, 3]]), [0, 1, 1])
    queries = convert([[1, 0, 0], [1, 1, 0], [0, 0, 2], [0, 0, 0]])
    assert_predicts(model, queries, [[0.5, 0.5], [1, 0], [0, 1], [1 / 3, 2 / 3]])


@parametrize_storage
def test_a_row_that_is_impossible_in_every_class_gets_the_prior(convert):
    model = MultinomialNB(alpha=0).fit(convert([[1, 1, 0], [1, 0, 3], [1, 0, 3]]), [0, 1, 1])
    queries = convert([[0, 1, 1], [1, 0, 0]])
    assert model.predict_joint_log_proba(queries)[0].tolist() == [-np.inf, -np.inf]
    assert_predicts(model, queries, [[1 / 3, 2 / 3], [0.5, 0.5]])


@parametrize_storage
def test_complement_with_alpha_0_is_certain_given_a_word_unique_to_one_class(convert):
    model = ComplementNB(alpha=0).fit(convert([[1, 1, 0], [1, 0, 3], [1, 0, 3]]), [0, 1, 1])
    queries = convert([[1, 0, 0], [1, 1, 0], [0, 0, 2], [0, 1, 1]])
    assert_predicts(model, queries, [[2 / 3, 1 / 3], [1, 0], [0, 1], [1 / 3, 2 / 3]])


def test_normalised_complement_weights_at_alpha_0_equal_their_limit():
    X, y = [[1, 1, 0, 0], [1, 0, 3, 1]], [0, 1]
    weights = ComplementNB(alpha=0, norm=True).fit(X, y).feature_log_prob_
    assert weights.tolist() == [[0, 1, 0, 0], [0, 0, 0.5, 0.5]]
    assert_close(ComplementNB(alpha=1e-300, norm=True).fit(X, y).feature_log_prob_, weights, 0.01)


def test_normalised_complement_weights_of_a_single_feature_give_equal_probabilities():
    assert_predicts(ComplementNB(norm=True).fit([[1], [2]], [0, 1]), [[3]], [[0.5, 0.5]])


def test_bernoulli_with_alpha_0_requires_an_always_present_feature_despite_rounding():
    y = np.arange(400) % 2
    weights = np.random.default_rng(0).random(400)
    model = BernoulliNB(alpha=0).fit(np.column_stack([np.arange(400) % 4 != 1]), y, weights)
    assert model.predict_proba([[0]]).tolist() == [[0, 1]]


@parametrize_count_models
@pytest.mark.parametrize("scale", [1e-300, 1e18, 1e280])
def test_extreme_counts_give_probabilities(make_model, scale):
    X = np.array([[3.0, 0], [0, 3]]) * scale
    probability = 1 if scale > 1 else 0.5
    if make_model is BernoulliNB:
        probability = 0.8
    expected = [[probability, 1 - probability], [1 - probability, probability]]
    assert_predicts(make_model().fit(X, [0, 1]), X, expected)


@pytest.mark.parametrize(
    "make_model", [MultinomialNB, ComplementNB, lambda: BernoulliNB(binarize=None)]
)
@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int8])
@parametrize_storage
def test_a_negative_count_is_rejected(make_model, dtype, convert):
    X_negative = convert(np.array([[1, 0], [0, -1]], dtype))
    with pytest.raises(ValueError, match="Negative values"):
        make_model().fit(X_negative, [0, 1])
    model = make_model().fit(np.eye(2), [0, 1])
    for method in (model.predict, model.predict_proba, model.predict_joint_log_proba):
        with pytest.raises(ValueError, match="Negative values"):
            method(X_negative)


def test_negative_zero_is_a_valid_count():
    model = MultinomialNB().fit([[1, -0.0], [0, 1]], [0, 1])
    assert_predicts(model, [[-0.0, 1]], [[1 / 3, 2 / 3]])


def test_a_count_above_the_limit_is_rejected():
    model = MultinomialNB().fit(np.eye(2), [0, 1])
    with pytest.raises(ValueError, match="above the limit"):
        model.predict([[1e300, 0]])


def test_bernoulli_without_binarize_rejects_values_above_1():
    with pytest.raises(ValueError, match="above 1"):
        BernoulliNB(binarize=None).fit([[2], [0]], [0, 1])


def to_unsorted_csr_with_duplicates(X):
    """Store each element x of `X`, even 0, as x + 1 and −1, with descending column indices."""
    n_rows, n_features = X.shape
    data = np.hstack([X[:, ::-1] + 1, -np.ones((n_rows, n_features))]).ravel()
    columns = np.tile(np.arange(n_features)[::-1], 2 * n_rows)
    return sparse.csr_array(
        (data, columns, np.arange(n_rows + 1) * 2 * n_features), (n_rows, n_features)
    )


def to_sorted_csr_with_duplicates(X):
    """Store each element x of `X`, even 0, as two adjacent entries of x / 2."""
    n_rows, n_features = X.shape
    columns = np.tile(np.arange(n_features).repeat(2), n_rows)
    return sparse.csr_matrix(
        (X.repeat(2) / 2, columns, np.arange(n_rows + 1) * 2 * n_features), (n_rows, n_features)
    )


def to_sparse_frame(X):
    return pd.DataFrame.sparse.from_spmatrix(sparse.csr_array(X))


@pytest.mark.parametrize(
    "make_model",
    [MultinomialNB, ComplementNB, BernoulliNB, lambda: BernoulliNB(binarize=1, alpha=0)],
)
@pytest.mark.parametrize(
    "convert",
    [
        sparse.csr_matrix,
        sparse.csc_array,
        sparse.coo_array,
        sparse.lil_array,
        sparse.dok_array,
        lambda X: sparse.csr_array(X.astype(np.uint8)),
        lambda X: to_unsorted_csr_with_duplicates(X).tocoo(),
        to_unsorted_csr_with_duplicates,
        to_sorted_csr_with_duplicates,
        to_sparse_frame,
    ],
)
@pytest.mark.usefixtures("small_blocks")
def test_every_sparse_format_gives_the_dense_predictions(make_model, convert):
    X, y = generate_counts(n_rows=300)
    assert_predicts(
        make_model().fit(convert(X), y), convert(X), make_model().fit(X, y).predict_proba(X)
    )


@parametrize_count_models
def test_sparse_input_is_not_mutated(make_model):
    X, y = generate_counts()
    X_sparse = to_unsorted_csr_with_duplicates(X)
    make_model().fit(X_sparse, y).predict(X_sparse)
    assert X_sparse.data.tolist() == to_unsorted_csr_with_duplicates(X).data.tolist()
    assert X_sparse.indices.tolist() == to_unsorted_csr_with_duplicates(X).indices.tolist()


@parametrize_count_models
def test_a_sparse_matrix_without_entries_is_accepted(make_model):
    empty = sparse.csr_array((2, 3))
    assert_predicts(make_model(alpha=0).fit(empty, [0, 1]), empty, [[0.5, 0.5]] * 2)


@parametrize_count_models
@pytest.mark.parametrize("convert", [sparse.csr_array, np.asarray, np.asfortranarray])
@pytest.mark.parametrize("n_classes", [6, 10, 40, 300])
@pytest.mark.parametrize("scale", [1, 1e-60, 1e38, 1e60])
def test_the_float32_prefilter_never_changes_a_label(make_model, convert, n_classes, scale):
    # The classes come in pairs, whose weights differ by about one float32 rounding.
    rng = np.random.default_rng(0)
    X = rng.poisson(2, (n_classes // 2, 70)).repeat(2, axis=0) * (
        1 + 1e-7 * rng.random((n_classes, 70))
    )
    X[-1] = rng.poisson(2, 70)
    weights = 1 + 1e-7 * rng.random(n_classes)
    weights[0] = 0
    queries = convert(rng.poisson(1, (1000, 70)) * scale)
    model = make_model().fit(X, np.arange(n_classes), weights)
    expected = model.predict_joint_log_proba(queries).argmax(axis=1)
    assert model.predict(queries).tolist() == expected.tolist()


@parametrize_count_models
@pytest.mark.parametrize("rows", [[0], [1], [0, 1, 2, 0]], ids=["empty", "one", "several"])
def test_a_few_words_of_a_large_vocabulary_get_the_dense_scores(make_model, rows):
    X, y = generate_counts(n_classes=8, n_features=500)
    queries = np.zeros((3, 500))
    queries[1, [499, 7]], queries[2, [7, 0]] = [2, 1], [3, np.nan]
    model = make_model().fit(X, y)
    expected = model.predict_joint_log_proba(queries[rows])
    assert_close(model.predict_joint_log_proba(sparse.csr_array(queries[rows])), expected)


def fit_ten_classes(make_model):
    """Return a fitted model, and enough float rows for `predict` to use the float32 prefilter."""
    X, y = generate_counts(n_rows=2000, n_classes=10, n_features=70)
    return make_model().fit(X, y), X.astype(np.float64)


@pytest.mark.parametrize("make_model", [MultinomialNB, ComplementNB])
@pytest.mark.parametrize("convert", [sparse.csr_array, np.asarray])
@pytest.mark.parametrize(
    ("value", "message"),
    [(-1, "Negative"), (-1e-60, "Negative"), (np.inf, "infinity"), (1e300, "above the limit")],
)
def test_the_float32_prefilter_hides_no_invalid_count(make_model, convert, value, message):
    model, X = fit_ten_classes(make_model)
    X[-1, -1] = value
    with pytest.raises(ValueError, match=message):
        model.predict(convert(X))


@parametrize_count_models
@pytest.mark.parametrize("convert", [sparse.csr_array, np.asarray])
def test_the_float32_prefilter_allows_missing_values(make_model, convert):
    model, X = fit_ten_classes(make_model)
    X = convert(insert_missing_values(X))
    assert model.predict(X).tolist() == model.predict_joint_log_proba(X).argmax(axis=1).tolist()


def test_force_alpha_false_increases_alpha_with_a_warning():
    with pytest.warns(UserWarning, match="alpha too small"):
        model = MultinomialNB(alpha=0, force_alpha=False).fit([[1, 0], [0, 1]], [0, 1])
    assert_close(model.feature_log_prob_[0, 1], np.log(1e-10))
