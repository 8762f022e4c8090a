"""The functions that a notebook calls: `check`, `hint` and `ready`."""

import re
from functools import partial

import pytest

from bayeslab import api
from bayeslab.api import CheckOutput, check, hint
from bayeslab.checking.result import CheckResult, Status
from bayeslab.execution import monitor
from bayeslab.execution.limits import Limits
from bayeslab.progress import store
from tests.answers.registry import run_cell

IMPORTS = "from bayeslab import check, hint, ready\n"
CORRECT_ANSWER = "def pooled_variances(v, n):\n    return n @ v / n.sum()\n"


def run_after_correct_answer(source):
    return run_cell(IMPORTS + CORRECT_ANSWER + source)


def test_ready_is_true_and_silent_when_the_exercise_passes(capsys):
    assert run_after_correct_answer("is_ready = ready('pooled_variances')")["is_ready"]
    assert capsys.readouterr().out == ""


def test_ready_is_false_and_names_the_exercise_that_does_not_pass(capsys):
    namespace = run_after_correct_answer("is_ready = ready('pooled_variances', 'fit_gaussian')")
    assert not namespace["is_ready"]
    assert capsys.readouterr().out == "Run this cell again once fit_gaussian passes its check.\n"


@pytest.fixture(autouse=True)
def no_hints_shown(monkeypatch):
    monkeypatch.setattr(api, "_highest_hint_steps", {})


@pytest.mark.parametrize(
    ("steps", "expected"),
    [([None, None, None], "123"), ([1, None], "12"), ([2, None], "23"), ([2, 1, 1, None], "2113")],
)
def test_hint_advances_from_the_highest_step_shown(capsys, steps, expected):
    for step in steps:
        hint("boundary_points", step)
    assert "".join(re.findall(r"Hint (\d) of 3", capsys.readouterr().out)) == expected


def test_hint_after_the_last_says_how_to_see_an_earlier_one(capsys):
    hint("boundary_points", 3)
    capsys.readouterr()
    hint("boundary_points")
    expected = 'There are no more hints. To see one again, run `hint("boundary_points", 1)`'
    assert capsys.readouterr().out.startswith(expected)


@pytest.mark.parametrize(
    "definition", [CORRECT_ANSWER, "f = pooled_variances = lambda v, n: n @ v / n.sum()\n"]
)
@pytest.mark.parametrize("function", ["check", "ready"])
def test_an_answer_can_be_passed_without_quotes(definition, function):
    assert run_cell(f"{IMPORTS}{definition}result = {function}(pooled_variances)")["result"]


def test_hint_accepts_an_answer_without_quotes(capsys):
    run_after_correct_answer("hint(pooled_variances)")
    assert 'hint("pooled_variances", 2)' in capsys.readouterr().out


def test_the_result_of_an_answer_is_rejected_as_a_name():
    with pytest.raises(TypeError, match="without calling the function"):
        check([0.5, 0.5])


@pytest.mark.parametrize("function", ["check", "ready"])
def test_a_timeout_shows_the_line(capsys, monkeypatch, function):
    monkeypatch.setattr(api, "get_limits", partial(Limits, cpu_seconds=0.01))
    answer = "def pooled_variances(v, n):\n    while True: pass\n"
    run_cell(f"{IMPORTS}{answer}{function}('pooled_variances')")
    assert "line 3: while True: pass" in capsys.readouterr().out


SLOW_CHECK = """
def pooled_variances(v, n):
    sum(i for i in range(100_000))
    return n @ v / n.sum()
result = check('pooled_variances')
"""


def test_a_limit_warning_leaves_the_text_of_a_pass_unchanged(monkeypatch):
    bundles = []
    monkeypatch.setattr(api, "publish", bundles.append)
    monkeypatch.setattr(api, "get_limits", partial(Limits, cpu_seconds=0.001))
    monkeypatch.setattr(monitor, "ABORT_FACTOR", 10**5)
    run_cell(IMPORTS + SLOW_CHECK)
    headline, warning = (bundle["text/plain"] for bundle in bundles)
    assert headline == "pooled_variances: 2 of 2 points"
    assert "the grader's limit" in warning


def test_check_applies_no_limit_of_its_own_under_a_grader(monkeypatch):
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    monkeypatch.setattr(api, "get_limits", partial(Limits, cpu_seconds=0.001))
    assert run_cell(IMPORTS + SLOW_CHECK)["result"]


@pytest.mark.parametrize("function", ["check", "ready"])
def test_an_interrupt_is_rendered_as_the_line_of_the_answer(function):
    answer = "def pooled_variances(v, n):\n    signal.raise_signal(2)\n"
    with pytest.raises(KeyboardInterrupt) as caught:
        run_cell(f"import signal\n{IMPORTS}{answer}{function}('pooled_variances')")
    assert caught.value._render_traceback_() == [
        "You stopped the check.",
        "It was running pooled_variances, line 4: signal.raise_signal(2)",
    ]


def test_misspelled_exercise_name_gets_a_suggestion():
    with pytest.raises(ValueError, match="Did you mean 'fit_gaussian'"):
        check("fit_gausian")


def test_html_output_escapes_student_text():
    result = CheckResult("f", 0, 1, Status.ERROR, message="`<b>`", failure_details="<script>")
    html = CheckOutput(result, has_hints=True)._repr_html_()
    assert "<script>" not in html
    assert "<code>&lt;b&gt;</code>" in html


@pytest.fixture(
    params=[b"", b"\xff\x00{", b"[]", b'{"version": 1, "checks": {"a": "b"}, "questions": {}}']
)
def corrupt_progress(request, tmp_path):
    """The content of a corrupt progress file in the working directory."""
    (tmp_path / store.FILE_NAME).write_bytes(request.param)
    return request.param


def test_check_records_progress_despite_a_corrupt_file(tmp_path, corrupt_progress):
    run_after_correct_answer("check('pooled_variances')")
    assert store.read_progress(tmp_path).checks == {"pooled_variances": 1}


def test_check_backs_up_a_corrupt_progress_file(tmp_path, corrupt_progress):
    run_after_correct_answer("check('pooled_variances')")
    assert (tmp_path / f"{store.FILE_NAME}.damaged").read_bytes() == corrupt_progress


def test_check_does_not_modify_a_progress_file_of_a_newer_version(tmp_path):
    (tmp_path / store.FILE_NAME).write_text('{"version": 2}')
    run_after_correct_answer("check('pooled_variances')")
    assert (tmp_path / store.FILE_NAME).read_text() == '{"version": 2}'


def test_check_of_a_blank_answer_keeps_version_1_progress(tmp_path):
    stored = '{"version": 1, "checks": {"pooled_variances": 1.0}, "questions": {"q": false}}'
    (tmp_path / store.FILE_NAME).write_text(stored)
    run_cell(IMPORTS + "check('pooled_variances')")
    assert store.read_progress(tmp_path) == store.Progress({"pooled_variances": 1}, {"q": False})
