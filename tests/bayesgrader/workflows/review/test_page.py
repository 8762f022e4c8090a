"""The page in a real browser, by keyboard, and the server's routes."""

from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest
from playwright.sync_api import expect

from bayesgrader.workflows.review import marking_actions
from bayesgrader.workflows.review.server import _ACTIONS
from tests.support.homework import read_scores
from tests.support.jupyter_server import TOKEN, start_server
from tests.support.review import (
    QUESTION_KEY,
    WRITTEN_ANSWERS,
    read_formgrader,
    start_review_server,
)
from tests.support.submissions import LESSON, WRITTEN_QUESTION, read_feedback_page

COMMENT = "Quote both sizes."
# As `bayesgrader` does, this skips an optional import that takes seconds.
JUPYTER_SERVER = (
    "import sys; sys.modules['rfc3987_syntax'] = None\n"
    "from jupyter_server.serverapp import main; main()"
)
expect.set_options(timeout=60_000)


class ReviewPage:
    """A marker's browser, which has its own cookies, on the server at `url`."""

    def __init__(self, browser, url):
        self.page = browser.new_context(viewport={"width": 1366, "height": 720}).new_page()
        self.urls, self.errors = [], []
        self.page.on("request", lambda request: self.urls.append(request.url))
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.page.on("dialog", lambda dialog: dialog.accept())
        self.page.goto(f"{url}review?token={TOKEN}")
        expect(self.page.locator("#answer-view")).to_be_visible()

    @property
    def answer_id(self):
        return self.page.locator("#answer-view").get_attribute("data-answer-id")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            expect(self.page.locator("#marking")).not_to_have_attribute("inert", "")

    def wait_for_text(self, selector, text):
        expect(self.page.locator(selector)).to_contain_text(text)


@pytest.fixture
def student_ids(marker):
    """The student of each answer, by the answer's id. The unreadable file is given its score."""
    marker.grade("student-5", score=0)
    marker.call(marking_actions.release_claims)
    rows = marker.call(lambda session: session.index.list_answers(QUESTION_KEY))
    return {row.id: row.student_id for row in rows}


def check_deduction_and_escape(marker):
    """`marker` has the rubric editor open, on an answer that has 2 points before and after."""
    page = marker.page
    points = page.get_by_label("Points", exact=True).first
    points.fill("9")
    marker.press("Escape")
    expect(points).to_have_value("1")
    page.get_by_label("New item’s points").fill("-1")
    page.get_by_label("New item", exact=True).fill("Too short")
    marker.press("Enter")
    expect(page.get_by_label("Points", exact=True)).to_have_count(4)
    marker.press("Escape")
    marker.wait_for_text("#items", "Too short")
    marker.wait_for_text("#items", "sum to 4, not 3")
    for keys, score in ("a", "3"), ("4", "2"), (["s", "1", "Escape"], "2"):
        marker.press(*keys)
        expect(page.locator("#score")).to_have_value(score)
    marker.wait_for_text("#save-state", "Saved")


def check_regrade_navigation(marker):
    page = marker.page
    marker.press("/")
    page.get_by_label("A name or an id").fill("student-2")
    marker.press("Enter")
    tabs = page.locator("#submission button")
    expect(tabs.first).to_be_visible()
    label, tab_count = page.locator("#label").inner_text(), tabs.count()
    for key, index in ("ArrowLeft", 0), ("ArrowRight", tab_count - 1):
        marker.press(*[key] * tab_count)
        expect(tabs.nth(index)).to_have_attribute("aria-current", "true")
        expect(page.locator("#label")).to_have_text(label)

    # The error of a failed request is removed when the server next responds.
    page.route("**/open_answer", lambda route: route.abort(), times=1)
    marker.press("ArrowLeft")
    marker.wait_for_text("#failures", "did not answer")
    page.evaluate("renewClaims()")
    expect(page.locator("#failures")).to_be_empty()
    marker.press("ArrowLeft", "Enter")
    expect(tabs.last).to_have_attribute("aria-current", "true")
    marker.press("Enter", "ArrowRight")
    expect(page.get_by_text("End of this submission")).to_be_visible()


def test_two_markers_grade_the_class_by_keyboard(page, course, student_ids, tmp_path):
    expected = {}

    def grade_answer(marker, keys, score, comment=None):
        assert student_ids[marker.answer_id] not in expected
        expected[student_ids[marker.answer_id]] = (score, comment)
        expect(marker.page.locator("#answer td")).to_have_text("0.928")
        marker.press(*keys)

    options = ("--ServerApp.base_url=/user/marker/", f"--ServerApp.root_dir={course.root}")
    with start_review_server(course, tmp_path / "runtime", *options) as url:
        for path in ("files/course.toml", "api/contents", "api/kernels"):
            assert send_request(f"{url}{path}?token={TOKEN}").status == 404
        first, second = (ReviewPage(page.context.browser, url) for _ in range(2))
        grade_answer(first, ["1", "3", "c"], 2, COMMENT)
        first.page.keyboard.type(COMMENT)
        first.press("Enter")
        first.wait_for_text("#save-state", "Saved")
        first.wait_for_text("#progress-text", "2 of 5")

        # A save that fails is shown, survives a reload, and is sent again.
        second.page.route("**/save_answer", lambda route: route.abort())
        unsaved_id = second.answer_id
        grade_answer(second, ["a", "Enter"], 3)
        second.wait_for_text("#failures", "Not saved")
        assert read_formgrader(course, student_ids[unsaved_id]) == (None, None)
        first.press("Enter")
        assert len({first.answer_id, second.answer_id, unsaved_id}) == 3
        second.wait_for_text("#saved-comments", COMMENT)
        grade_answer(second, ["2", "q"], 1, COMMENT)
        second.page.reload()
        second.wait_for_text("#finished", "Other markers have 1 open")
        second.wait_for_text("#failures", "Not saved")
        second.page.unroute("**/save_answer")
        expect(second.page.locator("#failures")).to_be_empty()

        # Both open the last answer. The later save is refused, until its marker insists.
        second.press("l")
        second.page.locator("dialog .choice", has_text="open:").press("Enter")
        second.wait_for_text("#notices", "Another marker has this answer open")
        grade_answer(first, ["0"], 2)
        first.wait_for_text("#save-state", "Saved")
        second.press("3")
        second.wait_for_text("#failures", "Yours was a score of 1")
        expect(second.page.locator("#score")).to_have_value("0")
        assert read_formgrader(course, student_ids[first.answer_id])[0] == 0
        second.page.get_by_role("button", name="Save mine").press("Enter")
        second.wait_for_text("#save-state", "Saved")

        # Item 3 becomes worth 2, for the three answers that have it. One is at the maximum.
        second.press("i")
        second.page.get_by_label("Points", exact=True).nth(2).fill("2")
        second.press("Enter")
        second.wait_for_text("#dialog-message", "2 scores updated")
        second.wait_for_text("dialog .notice", "sum to 4, not 3")
        expected[next(iter(expected))] = (3, COMMENT)
        first.press("Enter")
        first.wait_for_text("#finished", "Every written answer is graded")
        first.press("Enter")
        first.wait_for_text("dialog", "The answers could not be read")
        check_deduction_and_escape(second)
        check_regrade_navigation(second)

        for marker in (first, second):
            assert marker.errors == []
            assert marker.page.evaluate("window.hasRun") is None
            assert all(request.startswith(f"{url}review") for request in marker.urls)
        assert [request for request in first.urls if "/api/" not in request] == [first.urls[0]]

    assert {key: read_formgrader(course, key) for key in WRITTEN_ANSWERS} == expected
    for student_id, (score, comment) in expected.items():
        assert read_scores(course, student_id, LESSON)[WRITTEN_QUESTION] == f"{score}/3"
        assert (COMMENT in read_feedback_page(course, student_id)) == bool(comment)


def send_request(url, body=None, **headers):
    try:
        return urlopen(Request(url, body, headers))
    except HTTPError as error:
        return error


def test_an_existing_server_needs_a_login_and_an_xsrf_token(course, tmp_path):
    options = ["--ServerApp.jpserver_extensions=bayesgrader=True", "--allow-root"]
    arguments = ["-c", JUPYTER_SERVER, *options, f"--ReviewApp.course={course.root}"]
    body = b'{"session_id": "test"}'
    with start_server(arguments, tmp_path / "runtime") as url:
        assert "/login" in send_request(f"{url}review").url
        response = send_request(f"{url}review?token={TOKEN}")
        assert "default-src 'none'" in response.headers["Content-Security-Policy"]
        assert "unsafe" not in response.headers["Content-Security-Policy"]
        cookies = [cookie.split(";")[0] for cookie in response.headers.get_all("Set-Cookie")]
        xsrf_cookie = next(cookie for cookie in cookies if cookie.startswith("_xsrf="))
        logged_in = {"Cookie": "; ".join(cookies)}
        xsrf = {"X-XSRFToken": xsrf_cookie.removeprefix("_xsrf=")}
        for action in _ACTIONS:
            action_url = f"{url}review/api/{action}"
            assert send_request(action_url, body, Cookie=xsrf_cookie, **xsrf).status == 403
            assert send_request(action_url, body, **logged_in).status == 403
        for action, status in {"list_assignments": 200, "save_answer": 400}.items():
            response = send_request(f"{url}review/api/{action}", body, **logged_in, **xsrf)
            assert response.status == status
