"""Manual grading in nbgrader's formgrader, through to the export, in a real browser."""

import json
import zipfile
from contextlib import contextmanager

from bayesgrader.demo.canvas import grade_written_answers
from bayesgrader.ingest.pipeline import ingest_submissions
from bayesgrader.storage.gradebook import load_results
from bayesgrader.workflows.export import ExportOptions, export_course
from bayesgrader.workflows.grade import grade_course
from tests.support.archives import make_zip
from tests.support.jupyter_server import TOKEN, start_server
from tests.support.lms_course import LESSON, create_lms_course, make_notebook
from tests.support.submissions import write_submission

QUESTION = "own_or_shared"
GRADEBOOK = "Student,ID,Section,Homework 4 (1)\nS,7,A,{}\n"
COMMENT = "Good, but quote <both> sizes."


@contextmanager
def open_submission(page, course, runtime_directory):
    arguments = ["-m", "jupyter_server", "--allow-root"]
    with start_server(
        arguments, runtime_directory, cwd=course.root, directory_variables=["HOME"]
    ) as server_url:
        # Formgrader requests MathJax from the internet, and works without it.
        page.route(lambda url: not url.startswith(server_url), lambda route: route.abort())
        page.request.get(f"{server_url}tree?token={TOKEN}")  # logs the browser in
        page.goto(f"{server_url}formgrader/gradebook/{LESSON}/{LESSON}")
        page.get_by_role("link", name="Submission #1").click()
        page.wait_for_function("window.formgrader?.grades?.loaded && formgrader.comments.loaded")
        yield


def test_resolve_confirms_a_stale_manual_score(page, tmp_path):
    course = create_lms_course(tmp_path)
    write_submission(course, "7", make_notebook(written="Share them."))
    grade_course(course)
    grade_written_answers(course)
    (original_result,) = load_results(course)
    write_submission(course, "7", make_notebook(written="Share them, at first."))
    grade_course(course)
    assert [result.points for result in load_results(course)] == [None]

    with (
        open_submission(page, course, tmp_path / "runtime_directory"),
        page.expect_response(lambda response: response.request.method == "PUT"),
    ):
        page.get_by_role("button", name="Resolve").click()
    assert [result.points for result in load_results(course)] == [original_result.points]


def test_a_manual_score_and_a_comment_reach_the_grade_file_and_the_feedback(page, tmp_path):
    course = create_lms_course(tmp_path)
    download, gradebook = tmp_path / "download.zip", tmp_path / "gradebook.csv"
    download.write_bytes(
        make_zip({"s_7_8_x.ipynb": make_notebook(written="Share them, at first.")})
    )
    gradebook.write_text(GRADEBOOK.format(""), encoding="utf-8")
    ingest_submissions(download, course)
    grade_course(course)

    def export_grade_file():
        report = export_course(course, ExportOptions(gradebook))
        return report.files["Grades for Canvas"].read_text("utf-8")

    assert export_grade_file() == GRADEBOOK.format("")

    with open_submission(page, course, tmp_path / "runtime_directory"):
        text = page.inner_text("body")
        assert text.index("graded by your instructor") < text.index("Share them, at first.")
        for field, value in ((f"input#{QUESTION}", "1.5"), (f"#{QUESTION}-comment", COMMENT)):
            with page.expect_response(lambda response: response.request.method == "PUT") as saved:
                page.fill(field, value)
                page.locator(field).blur()
            assert saved.value.ok

    (result,) = load_results(course)
    automatic_points = sum(
        exercise.max_points for exercise in result.exercises if not exercise.is_manually_graded
    )
    assert export_grade_file() == GRADEBOOK.format(automatic_points + 1.5)
    feedback = zipfile.ZipFile(course.results / f"feedback-{LESSON}.zip")
    cells = json.loads(feedback.read(f"s_7_8_{LESSON}_feedback.ipynb"))["cells"]
    page.set_content("".join(cell["source"] for cell in cells))
    assert COMMENT in page.inner_text("body")
    assert f"{automatic_points + 1.5:g}" in page.inner_text("body")
