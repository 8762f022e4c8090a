import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import norm, tstd
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.naive_bayes import GaussianNB

from bayeslab import data
from naivebayes.exercises import gaussian_by_hand as lesson

parametrize_seeds = pytest.mark.parametrize("seed", range(5))
X, CHIN_UPS, _ = data.linnerud()
y = np.where(CHIN_UPS.mean() < CHIN_UPS, 0, 1)
ROWS, LABELS = X.tolist(), y.tolist()
PRIORS = {0: 11 / 20, 1: 9 / 20}
SUMMARIES = lesson.summarise_classes(lesson.group_by_class(ROWS, LABELS))


def test_the_median_split_and_the_mean_split_differ_in_one_row():
    assert (CHIN_UPS.mean(), np.median(CHIN_UPS), LABELS.count(0)) == (9.45, 11.5, 11)
    assert CHIN_UPS[lesson.split_at_median(CHIN_UPS.tolist()) != y].tolist() == [11]


def test_the_summary_of_the_first_linnerud_class():
    expected = [(170.727, 17.036), (34.091, 2.071), (57.273, 7.862)]
    assert_allclose(SUMMARIES[0], expected, atol=5e-4)


def test_the_joint_densities_of_the_first_linnerud_row():
    scores = lesson.joint_densities(ROWS[0], PRIORS, SUMMARIES)
    assert scores == pytest.approx({0: 2.64336e-5, 1: 2.94326e-5}, abs=5e-11)


def test_joint_densities_classify_14_training_rows_correctly():
    scores = [lesson.joint_densities(row, PRIORS, SUMMARIES) for row in ROWS]
    assert np.sum([max(score, key=score.get) for score in scores] == y) == 14


def test_leave_one_out_classifies_11_linnerud_rows_correctly():
    assert np.sum(lesson.leave_one_out(ROWS, LABELS) == y) == 11


def test_maximum_likelihood_classifies_15_training_rows_correctly():
    assert np.sum(GaussianNB().fit(X, y).predict(X) == y) == 15


def test_maximum_likelihood_classifies_11_left_out_rows_correctly():
    assert np.sum(cross_val_predict(GaussianNB(), X, y, cv=LeaveOneOut()) == y) == 11


def generate_values(seed):
    return np.random.default_rng(seed).normal(3, 5, 6 + seed)


@parametrize_seeds
def test_sample_stdev_agrees_with_scipy(seed):
    values = generate_values(seed)
    assert_allclose(lesson.sample_stdev(values.tolist()), tstd(values))


@parametrize_seeds
def test_gaussian_pdf_agrees_with_scipy(seed):
    values = generate_values(seed)
    assert_allclose([lesson.gaussian_pdf(x, 2, 0.7) for x in values], norm.pdf(values, 2, 0.7))


@parametrize_seeds
def test_split_at_median_agrees_with_numpy(seed):
    values = generate_values(seed)
    assert lesson.split_at_median(values.tolist()) == list(values <= np.median(values))


def generate_dataset(seed):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(18, 3)), rng.permutation(np.repeat(["b", "c", "a"], [8, 4, 6]))


def fit_sklearn_model(rows, labels):
    """Fit scikit-learn's model, and replace its variances with the lesson's sample variances."""
    model = GaussianNB(var_smoothing=0).fit(rows, labels)
    model.var_ = np.array([tstd(rows[labels == c]) ** 2 for c in model.classes_])
    return model


@parametrize_seeds
def test_joint_densities_agree_with_scikit_learn(seed):
    rows, labels = generate_dataset(seed)
    model = fit_sklearn_model(rows, labels)
    summaries = lesson.summarise_classes(lesson.group_by_class(rows.tolist(), labels.tolist()))
    priors = dict(zip(model.classes_, model.class_prior_, strict=True))
    scores = lesson.joint_densities(rows[0].tolist(), priors, summaries)
    assert_allclose([scores[c] for c in "abc"], np.exp(model.predict_joint_log_proba(rows)[0]))


@parametrize_seeds
def test_leave_one_out_agrees_with_scikit_learn(seed):
    rows, labels = generate_dataset(seed)
    expected = [
        fit_sklearn_model(rows[train], labels[train]).predict(rows[test])[0]
        for train, test in LeaveOneOut().split(rows)
    ]
    assert lesson.leave_one_out(rows.tolist(), labels.tolist()) == expected
