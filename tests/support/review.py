"""A graded course to review, markers who call the page's actions, and a real review server."""

import io
import shutil
import tempfile
from functools import cache
from pathlib import Path

from matplotlib.figure import Figure

from bayesgrader.paths import Course
from bayesgrader.review.answers import AnswerValues
from bayesgrader.storage.gradebook import save_student_names
from bayesgrader.workflows.grade import grade_course
from bayesgrader.workflows.review import marking_actions
from bayesgrader.workflows.review.session import CourseReview, get_question_id
from tests.support.homework import open_nbgrader_gradebook
from tests.support.jupyter_server import start_server
from tests.support.submissions import (
    CORRECT_ANSWER,
    INCORRECT_ANSWER,
    LESSON,
    WRITTEN_QUESTION,
    create_test_course,
    make_code_cell,
    make_solved_submission,
    write_submission,
)

QUESTION_KEY = (LESSON, LESSON, WRITTEN_QUESTION)
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="  # noqa: E501
# What must never run or load. Each address is relative, so it names only the test's own server.
ACTIVE_HTML = '<script>window.hasRun = 1</script><img src="/loaded" onerror="window.hasRun = 1">'
ACTIVE_SVG = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9" onload="top.hasRun = 1">'
    '<image href="/loaded"/></svg>'
)
WRITTEN_ANSWERS = {
    "student-1": r"Share them: $\sigma^2$ is noisy. ![](attachment:a.png) By Synthetic One.",
    "student-2": f"Keep their own. {ACTIVE_HTML} ![](/loaded)",
    "student-3": "=1+1",
    "student-4": "At 5, share; at 40, don’t. λ",
}
UNREADABLE_STUDENT = "student-5"


def make_pdf():
    figure, content = Figure(figsize=(2, 2)), io.BytesIO()
    figure.text(0.1, 0.5, "Synthetic")
    figure.savefig(content, format="pdf")
    return content.getvalue()


def make_review_submission(student_id, written_answer):
    code = INCORRECT_ANSWER if student_id == "student-2" else CORRECT_ANSWER
    notebook = make_solved_submission(code).set(WRITTEN_QUESTION, written_answer)
    index = notebook.find_index(WRITTEN_QUESTION)
    notebook.cells[index]["attachments"] = {"a.png": {"image/png": PIXEL}}
    bundles = [
        {"text/plain": "Measured in /home/synthetic.one/lesson.py"},
        {"text/html": f"<table><tr><td>0.928</td></tr></table>{ACTIVE_HTML}"},
        {"image/svg+xml": ACTIVE_SVG},
        {"application/javascript": "window.hasRun = 1"},
    ]
    outputs = [{"output_type": "display_data", "data": data, "metadata": {}} for data in bundles]
    return notebook.insert_below(WRITTEN_QUESTION, make_code_cell("1") | {"outputs": outputs})


@cache
def _create_graded_course():
    directory = tempfile.TemporaryDirectory()
    course = create_test_course(Path(directory.name), limits="")
    for student_id, answer in WRITTEN_ANSWERS.items():
        write_submission(course, student_id, make_review_submission(student_id, answer))
    write_submission(course, UNREADABLE_STUDENT, {"Five's homework.pdf": make_pdf()})
    save_student_names(course, {"student-1": ("Synthetic", "One")})
    grade_course(course)
    return directory


def copy_graded_course(directory):
    """Return a course in which the WRITTEN_ANSWERS and a PDF are waiting for a marker."""
    return Course(Path(shutil.copytree(_create_graded_course().name, directory / "course")))


class Marker:
    """Calls the page's actions on `course`, for the question `key`, with no server."""

    def __init__(self, course, name="marker", key=QUESTION_KEY):
        self.course, self.name, self.key, self.show_names = course, name, key, False
        self.review = CourseReview(course)
        self.question_id = self.call(lambda session: get_question_id(session.questions[key]))

    def call(self, action, *arguments):
        with self.review.open_session(self.name, self.name, self.show_names) as session:
            return action(session, *arguments)

    def open_answer(self, student_id, cell=None):
        key = (*self.key[:2], cell or self.key[2])
        rows = self.call(lambda session: session.index.list_answers(key))
        (answer_id,) = (row.id for row in rows if row.student_id == student_id)
        return self.call(marking_actions.open_answer, answer_id, [])["answer"]

    def open_next(self, current_id="", unsaved_ids=()):
        action = marking_actions.open_next_answer
        return self.call(action, self.question_id, current_id, list(unsaved_ids))["answer"]

    def save(self, answer, **values):
        values = AnswerValues(**answer["values"] | values)
        return self.call(marking_actions.save_answer, answer["id"], answer["version"], values)

    def grade(self, student_id, **values):
        return self.save(self.open_answer(student_id), **values)


def read_formgrader(course, student_id, key=QUESTION_KEY):
    """Return the score and the comment that nbgrader's own API gives. None is ungraded."""
    with open_nbgrader_gradebook(course) as gradebook:
        grade = gradebook.find_grade(*key[::-1], student_id)
        comment = gradebook.find_comment(*key[::-1], student_id).comment
        return None if grade.needs_manual_grade else grade.score, comment


def type_in_formgrader(course, student_id, score):
    with open_nbgrader_gradebook(course) as gradebook:
        grade = gradebook.find_grade(*QUESTION_KEY[::-1], student_id)
        grade.manual_score, grade.needs_manual_grade = score, False
        gradebook.db.commit()


def start_review_server(course, runtime_directory, *options):
    script = "from bayesgrader.cli import app; app()"
    arguments = ["-c", script, "review", "--course", str(course.root), "--no-browser", *options]
    return start_server(arguments, runtime_directory)
