"""`release` refuses tests that would give wrong scores, and says where the fault is."""

import codecs

import pytest

from tests.support.homework import (
    HOMEWORK,
    OWN_EXERCISE,
    edit_assignment,
    edit_exercise,
    read_course_files,
    read_released_text,
    run_command,
)

BODY = "return np.max(values) - np.min(values)"
GENERATOR = '@case_group("ordinary")'
REFERENCE = f"def {OWN_EXERCISE}"


def find_location(path, text):
    lines = path.read_text(encoding="utf-8").split("\n")
    return f"{path}:{next(number for number, line in enumerate(lines, 1) if text in line)}:"


def assert_refused(course, location, message):
    files = read_course_files(course)
    output = run_command(course, "release", HOMEWORK, exit_code=2)
    assert location in output
    assert message in output
    assert read_course_files(course) == files


@pytest.mark.parametrize(
    ("old", "new", "line_text", "message"),
    [
        (BODY, "return values[3]", "values[3]", "the reference fails"),
        (BODY, f"values.sort()\n    {BODY}", REFERENCE, "it changes its argument"),
        (BODY, "return np.random.random()", REFERENCE, "the reference fails"),
        (BODY, "np.ptp(values)", REFERENCE, "the stub passes"),
        (BODY, "return np.ptp(values) * 1e-30 + 1e-40", REFERENCE, "set atol=0"),
        (", np.max)", ", lambda values: np.ptp(values))", "np.ptp", "is not caught"),
        (", np.max)", ", np.ptp)", "np.ptp", "is not caught"),
        ("rng.normal", "np.random.normal", GENERATOR, "is not reproducible"),
        ("rng.normal", "rng.no_such_method", "no_such_method", "AttributeError"),
        ("yield Case(values=rng", "yield dict(values=rng", GENERATOR, "Case objects"),
        ("(1, 5, 20)", "(1, 5, 10**6)", GENERATOR, "exceed the limit"),
        (BODY, "return complex(values[0], 1)", REFERENCE, "a complex, which cannot be compared"),
        (", np.max)", ", lambda: 0)", "lambda", "raises an exception"),
        (BODY, "return (", "return (", "SyntaxError"),
        ("cases=[", "case=[", "EXERCISE =", "TypeError"),
    ],
)
def test_a_faulty_exercise_is_refused(course, old, new, line_text, message):
    edit_exercise(course, old, new)
    location = find_location(course.exercises / f"{OWN_EXERCISE}.py", line_text)
    assert_refused(course, location, message)


def test_a_reference_that_never_ends_is_refused(course):
    (course.root / "course.toml").write_text("[limits]\ncpu_seconds = 0.2\n")
    edit_exercise(course, BODY, "while True: pass")
    location = find_location(course.exercises / f"{OWN_EXERCISE}.py", "while True")
    assert_refused(course, location, "never ends")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"fit_gaussian"', '"fit_gausian"', "Did you mean fit_gaussian?"),
        ("points=20", "points=-1", "must be a number above 0"),
        ("points=20", "points=2,5", "such as points=2.5"),
        ("points=20", "pionts=20", "cannot read"),
        ('python exercise="fit_gaussian"', 'exercise="fit_gaussian"', "cannot read"),
        (f'"{OWN_EXERCISE}" points=2.5', '"fit_gaussian" points=7', "twice"),
    ],
)
def test_a_faulty_assignment_is_refused(course, old, new, message):
    edit_assignment(course, old, new)
    assert_refused(course, find_location(course.assignments / f"{HOMEWORK}.md", new), message)


@pytest.mark.parametrize(
    ("old", "new", "line_text"),
    [
        ("Why?\n<!-- #endregion -->", "Why?", "rubric="),
        ("Because.\n<!-- #endregion -->", "Because.", "written="),
        ("#region written", "region written", "written="),
        ("<!-- #region written", "  <!-- #region written", "written="),
        ("written=", "writen=", "writen="),
        ('written="why"', 'written="how"', "rubric="),
    ],
)
def test_a_malformed_region_is_refused_before_it_shows_a_model_answer(course, old, new, line_text):
    question = (
        '<!-- #region rubric="why" -->\nWhy?\n<!-- #endregion -->\n\n'
        '<!-- #region written="why" points=3 -->\nBecause.\n<!-- #endregion -->\n\n'
    )
    edit_assignment(course, "## Exercise 3", question.replace(old, new) + "## Exercise 3")
    location = find_location(course.assignments / f"{HOMEWORK}.md", line_text)
    assert_refused(course, location, "<!-- #endregion -->")


def test_a_backup_of_the_solutions_is_not_given_to_students(course):
    path = course.source / HOMEWORK / f"{HOMEWORK}.ipynb~"
    path.write_bytes(path.with_suffix(".ipynb").read_bytes())
    assert_refused(course, str(path), "holds a solution")


def test_a_cached_reference_is_accepted(course):
    edit_exercise(course, REFERENCE, f"from functools import cache\n@cache\n{REFERENCE}")
    edit_exercise(course, "np.array([4.0, 1.0, 6.0])", "(4.0, 1.0, 6.0)")
    edit_exercise(course, "rng.normal(0, 10, size).round(1)", "tuple(rng.normal(0, 10, size))")
    assert "its tests have changed" in run_command(course, "release", HOMEWORK)


def test_an_unknown_assignment_is_refused(course):
    assert "You can release" in run_command(course, "release", "hw9", exit_code=2)


def test_files_saved_on_windows_give_the_same_release(course):
    for path in (*course.assignments.iterdir(), *course.exercises.iterdir()):
        path.write_bytes(codecs.BOM_UTF8 + path.read_bytes().replace(b"\n", b"\r\n"))
    assert "no changes" in run_command(course, "release", HOMEWORK)


def test_no_break_spaces_in_headings_and_blocks_give_the_same_release(course):
    edit_assignment(course, "## Exercise ", "##\xa0Exercise\xa0")
    edit_assignment(course, " points=", "\xa0points=")
    assert "no changes" in run_command(course, "release", HOMEWORK)


def test_a_helper_of_the_reference_stays_out_of_the_stub(course):
    helper = "def find_extremes(values):\n    return min(values), max(values)\n\n\n"
    edit_exercise(course, REFERENCE, helper + REFERENCE)
    edit_exercise(course, BODY, "low, high = find_extremes(values)\n    return high - low")
    run_command(course, "release", HOMEWORK)
    assert "find_extremes" not in read_released_text(course)


def test_mutants_lists_a_change_that_no_case_detects(course):
    edit_exercise(course, BODY, f"if len(values) > 100:\n        return 0\n    {BODY}")
    location = find_location(course.exercises / f"{OWN_EXERCISE}.py", "return 0")
    assert f"{location} return 1" in run_command(course, "release", HOMEWORK, "--mutants")


def test_fixed_cases_give_a_warning(course):
    edit_exercise(course, "rng.normal(0, 10, size)", "np.arange(size, 2.0 * size)")
    assert "has no hidden cases" in run_command(course, "release", HOMEWORK)
