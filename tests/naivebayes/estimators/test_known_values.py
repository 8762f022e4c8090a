"""Values published by others, or pinned by the curriculum."""

import pytest

from bayeslab.data.measurements import penguins
from bayeslab.data.speeches import paragraphs
from naivebayes import BernoulliNB, ComplementNB, GaussianNB, MultinomialNB
from tests.naivebayes.estimators.helpers import (
    GAUSSIAN_X,
    GAUSSIAN_Y,
    POSTERIOR_AT_3,
    assert_predicts,
)


def test_the_posterior_of_the_one_feature_example():
    assert_predicts(GaussianNB().fit(GAUSSIAN_X, GAUSSIAN_Y), [[3]], POSTERIOR_AT_3, 1e-5)


@pytest.mark.parametrize("make_model", [GaussianNB, MultinomialNB])
def test_the_predictions_of_the_three_row_example(make_model):
    model = make_model().fit([[1, 2], [2, 3], [3, 4]], [0, 1, 0])
    assert model.predict([[1, 2], [3, 3]]).tolist() == [0, 0]


@pytest.mark.parametrize(
    ("make_model", "probability"), [(MultinomialNB, 0.6897586118), (BernoulliNB, 0.1910667888)]
)
def test_introduction_to_information_retrieval_table_13_1(make_model, probability):
    X = [[2, 1, 0, 0, 0, 0], [2, 0, 1, 0, 0, 0], [1, 0, 0, 1, 0, 0], [1, 0, 0, 0, 1, 1]]
    assert_predicts(
        make_model().fit(X, ["c", "c", "c", "other"]),
        [[3, 0, 0, 0, 1, 1]],
        [[probability, 1 - probability]],
    )


@pytest.mark.parametrize(
    ("columns", "expected_correct_count"), [([0, 2], 324), ([0, 1, 2, 3], 331)]
)
def test_think_bayes_chapter_12(columns, expected_correct_count):
    X, y, _ = penguins()
    model = GaussianNB(priors=[1 / 3] * 3).fit(X[:, columns], y)
    assert (model.predict(X[:, columns]) == y).sum() == expected_correct_count


def test_the_accuracies_of_era_classification():
    X_train, y_train, X_test, y_test, _ = paragraphs().split()
    models = (MultinomialNB(), BernoulliNB(), ComplementNB())
    scores = [model.fit(X_train, y_train).score(X_test, y_test) for model in models]
    assert [round(100 * score, 1) for score in scores] == [82.7, 77.4, 77.9]
