import re

import pytest

from bayesgrader.models import LatePenalty
from bayesgrader.reporting.class_report import render_report
from tests.support.grades import make_exercise_result, make_final_grade
from tests.support.submissions import create_test_course, get_base_course

LESSON = "04_gaussian"
CODE = 'def fit_gaussian(X, y):\n    """The task."""\n    return X.var(ddof=1)'
SCRIPT = "</pre><script>alert(1)</script>"


def make_incorrect_result(code):
    return make_exercise_result("fit_gaussian", 4, mistake="wrong-ddof", code=code)


@pytest.fixture(scope="module")
def html(tmp_path_factory):
    """A report with markup in its title, and in a student's name, code and error message."""
    penalty = LatePenalty("", days=2, percent=20)
    grades = [
        make_final_grade("a", make_incorrect_result(SCRIPT), name=SCRIPT, late_penalty=penalty),
        make_final_grade("b", None, error_message=SCRIPT),
    ]
    course = create_test_course(tmp_path_factory.mktemp("report") / "<script>alert(1)")
    return render_report(course, {LESSON: grades})


def test_student_text_is_escaped(html):
    assert "<script" not in html
    assert "&lt;script&gt;" in html


def test_the_report_loads_no_external_resource(html):
    assert not re.search(r'src=|url\(|href="[^#]', html)


@pytest.mark.parametrize("expected", ["<svg", "2 days late, 20% off", "Why n, and not n − 1?"])
def test_the_report_shows_the_histogram_penalties_and_sections(html, expected):
    assert expected in html


def test_the_report_is_small_for_a_large_class():
    result, penalty = make_incorrect_result(CODE), LatePenalty("", days=None)
    grades = [
        make_final_grade(f"student-{number}", result, late_penalty=penalty)
        for number in range(3000)
    ]
    assert len(render_report(get_base_course(), {LESSON: grades})) < 100_000


def test_a_course_without_submissions_has_no_alerts():
    assert "Nobody." in render_report(get_base_course(), {})


def test_an_assignment_without_scores_shows_its_errors():
    grades = [make_final_grade("a", None, error_message="It is empty.")]
    assert "It is empty." in render_report(get_base_course(), {LESSON: grades})
