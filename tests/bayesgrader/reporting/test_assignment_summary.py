import pytest

from bayesgrader.reporting.assignment_summary import summarise_assignment
from bayesgrader.storage.releases import load_released_suites
from tests.support.grades import make_exercise_result, make_final_grade
from tests.support.submissions import get_base_course

LESSON = "04_gaussian"
CODE = 'def fit_gaussian(X, y):\n    """The task."""\n    return X.var(ddof=1)'


@pytest.fixture(scope="module")
def summary():
    def make_fit_result(points, **fields):
        return make_exercise_result("fit_gaussian", points, **fields)

    passed = make_exercise_result("floor_variances", 20)
    failed = make_exercise_result("floor_variances", 0, mistake="wrong-axis")
    longer_code = f"{CODE}\n# and more"
    grades = [
        make_final_grade("a", make_fit_result(20), passed),
        make_final_grade("b", make_fit_result(4, mistake="wrong-ddof", code=longer_code), passed),
        make_final_grade("c", make_fit_result(4, mistake="wrong-ddof", code=CODE), failed),
        make_final_grade("d", make_fit_result(8), passed),
        make_final_grade("e", make_fit_result(None), error_message="It is a PDF."),
    ]
    return summarise_assignment(LESSON, "", grades, load_released_suites(get_base_course(), LESSON))


def summarise_with_essay_scores(*scores):
    essays = [make_exercise_result("essay", score, is_manually_graded=True) for score in scores]
    grades = [make_final_grade("a", 20, essay) for essay in essays]
    return summarise_assignment(LESSON, "", grades, load_released_suites(get_base_course(), LESSON))


def test_submissions_and_reviews_are_counted(summary):
    assert (summary.submission_count, summary.review_count) == (5, 1)


def test_the_histogram_counts_scores_in_tenths(summary):
    assert summary.histogram == [0, 1, 0, 0, 0, 0, 1, 1, 0, 1]


def test_the_exercise_with_the_lowest_mean_is_first(summary):
    means = [(exercise.name, round(exercise.mean_fraction, 2)) for exercise in summary.exercises]
    assert means == [("fit_gaussian", 0.45), ("floor_variances", 0.75)]


def test_the_most_frequent_mistake_is_first(summary):
    mistake = summary.mistakes[0]
    assert (mistake.id, mistake.student_labels) == ("wrong-ddof", ["b", "c"])


def test_the_example_is_the_shortest_answer_without_its_docstring(summary):
    assert summary.mistakes[0].example == "def fit_gaussian(X, y):\n    return X.var(ddof=1)"


def test_the_section_that_covers_most_students_is_first(summary):
    assert summary.sections[0] == ("Why n, and not n − 1?", 2)


def test_written_answers_are_excluded_while_any_is_ungraded():
    summary = summarise_with_essay_scores(0, None)
    assert summary.score_fractions == [1, 1]
    assert [exercise.name for exercise in summary.exercises] == ["only"]


def test_written_answers_are_included_once_all_are_graded():
    assert summarise_with_essay_scores(0, 20).score_fractions == [0.5, 1]
