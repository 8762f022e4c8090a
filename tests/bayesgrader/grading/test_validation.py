"""A test never passes by not running, and staff are warned if source/ differs from the release."""

import pytest
from nbformat.v4 import new_markdown_cell

from bayesgrader.errors import UserError
from bayesgrader.workflows.grade import grade_course
from tests.support.assertion_course import (
    generate_assignments,
    make_answer_cell,
    make_cell,
    write_source,
)
from tests.support.submissions import (
    EXERCISE_NAME,
    INCORRECT_ANSWER,
    LESSON,
    NOTEBOOK_NAME,
    NotebookBuilder,
    create_test_course,
    get_exercise_result,
    load_results_by_student,
    make_solved_submission,
    requires_sandbox,
    write_submission,
)

pytestmark = requires_sandbox

TEST = f"test_{EXERCISE_NAME}"
ANSWER = make_answer_cell("x = 1")
ASSERTION_CELL = make_cell("assert x == 1", "test", points=2)


def replace_in_source(course, old, new):
    path = course.source / LESSON / NOTEBOOK_NAME
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


def submit_answer(course, student_id, answer):
    notebook = NotebookBuilder(course.release / "hw" / "hw.ipynb", {"answer": answer})
    write_submission(course, student_id, notebook, "hw", "hw.ipynb")


def test_a_renamed_check_cell_still_checks(tmp_path):
    course = create_test_course(tmp_path)
    replace_in_source(course, f'"{TEST}"', '"q2"')
    generate_assignments(course.root)
    write_submission(course, "blank", (course.release / LESSON / NOTEBOOK_NAME).read_bytes())
    write_submission(course, "correct", make_solved_submission())
    grade_course(course)
    assert [
        get_exercise_result(result, "q2").points
        for result in load_results_by_student(course).values()
    ] == [0, 3]


@pytest.mark.parametrize(
    ("name", "message"), [("undeclared", "no exercise has that name"), ("posterior", "one score")]
)
def test_a_check_that_cannot_run_stops_grading_and_invalidates_old_scores(tmp_path, name, message):
    course = create_test_course(tmp_path)
    write_submission(course, "student", make_solved_submission())
    grade_course(course)
    call = f'"check(\\"{EXERCISE_NAME}\\")"'
    replace_in_source(course, call, f'"check(\\"{name}\\")\\n", {call}')
    with pytest.raises(UserError, match=f"{TEST} .*{message}"):
        grade_course(course)
    assert get_exercise_result(load_results_by_student(course)["student"]).points is None


def test_a_check_that_the_reference_fails_needs_review_for_those_who_fail_it(tmp_path):
    course = create_test_course(tmp_path)
    replace_in_source(course, "rows.var(axis=0)", "rows.std(axis=0)")
    write_submission(course, "correct", make_solved_submission())
    write_submission(course, "incorrect", make_solved_submission(INCORRECT_ANSWER))
    summary = grade_course(course)
    assert [
        get_exercise_result(result).points for result in load_results_by_student(course).values()
    ] == [3, None]
    assert any(f"solution in source/ fails {TEST}" in line for line in summary.warnings)


def test_a_blocked_shell_command_does_not_pass_a_test(tmp_path):
    write_source(tmp_path / "source", "hw", [ANSWER, make_cell("!false", "test", points=2)])
    course = generate_assignments(tmp_path)
    submit_answer(course, "student", "x = 1")
    grade_course(course)
    assert load_results_by_student(course)["student"].points is None


def test_an_assertion_that_the_blank_passes_is_reported_on_every_run(tmp_path):
    write_source(tmp_path / "source", "hw", [ANSWER, make_cell("assert 1", "test", points=2)])
    course = generate_assignments(tmp_path)
    submit_answer(course, "student", "x = 1")
    for _ in range(2):
        (warning,) = grade_course(course).warnings
        assert "blank release earns 2 of 2 points from test" in warning


@pytest.fixture(scope="module")
def released_course(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    write_source(root / "source", "hw", [ANSWER, ASSERTION_CELL])
    course = generate_assignments(root)
    submit_answer(course, "student", "x = 1")
    return course


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([ANSWER, ASSERTION_CELL], ""),
        ([ANSWER, ASSERTION_CELL, make_cell("assert x", "more", points=1)], "cell more is new"),
        ([ANSWER], "cell test was removed"),
        ([ANSWER, make_cell("assert x == 1", "test", points=5)], "5 points instead of 2"),
        ([ANSWER, make_cell("assert x > 0", "test", points=2)], "uses the edited test"),
        (
            [new_markdown_cell("Hint."), ANSWER, ASSERTION_CELL],
            "cell 1 of hw.ipynb is new or edited",
        ),
    ],
)
def test_a_change_to_source_since_release_is_reported(released_course, cells, expected):
    write_source(released_course.source, "hw", cells)
    warnings = " ".join(grade_course(released_course).warnings)
    assert expected in warnings
    assert bool(warnings) == bool(expected)
