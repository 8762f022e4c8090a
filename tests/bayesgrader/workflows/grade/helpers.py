"""Helpers for the tests of `bayesgrader grade`.

The tests of one scenario share a module-scoped fixture. If a later step changes the course, the
fixture returns a snapshot, so that the tests pass in any order.
"""

import csv

from nbgrader.api import Gradebook
from typer.testing import CliRunner

from bayesgrader.cli import app
from tests.support.submissions import (
    EXERCISE_NAME,
    INCORRECT_ANSWER,
    LESSON,
    create_test_course,
    get_exercise_result,
    load_results_by_student,
    make_solved_submission,
    write_submission,
)

TEST_CELL_ID = f"test_{EXERCISE_NAME}"


def create_course_with_submissions(parent_directory):
    """Return a course with the two students "correct" and "incorrect"."""
    course = create_test_course(parent_directory / "ML [2027]", "cpu_seconds = 5")
    write_submission(course, "correct", make_solved_submission())
    write_submission(course, "incorrect", make_solved_submission(INCORRECT_ANSWER))
    return course


def open_nbgrader_gradebook(course):
    return Gradebook(f"sqlite:///{course.gradebook}")


def set_manual_score(course, student_id, cell_id, points, comment=None):
    with open_nbgrader_gradebook(course) as gradebook:
        cell_grade = gradebook.find_grade(cell_id, LESSON, LESSON, student_id)
        cell_grade.manual_score, cell_grade.needs_manual_grade = points, False
        answer_cell_id = cell_id.removeprefix("test_")
        gradebook.find_comment(answer_cell_id, LESSON, LESSON, student_id).manual_comment = comment
        gradebook.db.commit()


def write_timestamp(course, student_id, text):
    (course.submitted / student_id / LESSON / "timestamp.txt").write_text(text)


def read_exercise_rows(course):
    """Return [points, max_points, status, mistake] from exercises.csv, by student and exercise."""
    with (course.results / "exercises.csv").open(encoding="utf-8") as file:
        return {(row[0], row[2]): row[3:] for row in csv.reader(file)}


def load_exercise_points(course):
    """Return the points for EXERCISE_NAME, by student."""
    return {
        student_id: get_exercise_result(result).points
        for student_id, result in load_results_by_student(course).items()
    }


def invoke_grade(course, *options):
    return CliRunner().invoke(app, ["grade", "--course", str(course.root), *options])
