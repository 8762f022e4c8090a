"""A check in the notebook's own kernel applies limits, and can be interrupted."""

import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from bayeslab.execution import monitor
from bayeslab.execution.limits import Limits
from bayeslab.manifest import load_visible_suite
from tests.answers.registry import run_cell

CORRECT_RETURN = "return counts @ variances / counts.sum()"
SHORT_LIMITS = Limits(cpu_seconds=0.01)
# Python 3.11 raises outside a `try` that starts with the loop, so each has a statement before it.
LOOP_IN_TRY = "try:\n    id(0)\n    while True: pass\n"
NESTED_HANDLERS = """\
while True:
    try:
        while True:
            try:
                id(0)
                while True: pass
            except: pass
    except BaseException: continue"""


@pytest.fixture(autouse=True)
def short_poll_interval(monkeypatch):
    monkeypatch.setattr(monitor, "_POLL_SECONDS", 0.005)


def define_answer(body):
    indented = body.replace("\n", "\n    ")
    return run_cell(f"def pooled_variances(variances, counts):\n    {indented}")


def score_namespace(namespace, limits=SHORT_LIMITS):
    return monitor.score_within_limits(load_visible_suite("pooled_variances"), namespace, limits)


@pytest.mark.parametrize(
    ("body", "expected_line"),
    [
        ("while True: pass", "line 2: while True: pass"),
        ("while True: np.mean(variances)", "line 2: while True: np.mean(variances)"),
        (f"{LOOP_IN_TRY}except Exception: pass", "line 4: while True: pass"),
        (f"{LOOP_IN_TRY}except: return 0", "line 4: while True: pass"),
        (NESTED_HANDLERS, "line 7: while True: pass"),
    ],
)
def test_an_endless_loop_times_out_at_its_line(body, expected_line):
    result = score_namespace(define_answer(body))
    assert (result.status, result.points) == ("timeout", 0)
    assert result.failure_details == f"It was running pooled_variances, {expected_line}"


def test_an_endless_loop_times_out_without_posix_signals(monkeypatch):
    monkeypatch.delattr(signal, "pthread_kill", raising=False)
    assert score_namespace(define_answer(NESTED_HANDLERS)).status == "timeout"


@pytest.mark.parametrize("body", ["while True: pass", NESTED_HANDLERS])
def test_an_endless_loop_times_out_outside_the_main_thread(body):
    with ThreadPoolExecutor() as executor:
        future = executor.submit(score_namespace, define_answer(body))
    assert future.result().status == "timeout"


def test_an_imported_answer_times_out_at_its_line():
    result = score_namespace(
        {"pooled_variances": define_answer(NESTED_HANDLERS)["pooled_variances"]}
    )
    assert result.failure_details.endswith("line 7: while True: pass")


def test_a_sleeping_loop_times_out():
    namespace = define_answer("import time\nwhile True:\n    try: time.sleep(1)\n    except: pass")
    assert score_namespace(namespace, Limits(wall_seconds=0.05)).status == "timeout"


def test_a_timeout_runs_the_finally_block():
    namespace = define_answer(f"global done\n{LOOP_IN_TRY}finally:\n    done = True")
    score_namespace(namespace)
    assert namespace["done"]


def test_a_timeout_restores_the_process_state():
    def get_state():
        return sys.gettrace(), sys.stdout, signal.getsignal(signal.SIGINT)

    expected = get_state()
    score_namespace(define_answer(NESTED_HANDLERS))
    assert get_state() == expected


def test_a_loop_that_fills_the_memory_is_aborted():
    namespace = define_answer("rows = []\nwhile len(rows) < 10**6: rows.append(np.ones(100))")
    assert "after using 30 MB" in score_namespace(namespace, Limits(memory_mb=10)).message


def test_a_slow_correct_answer_passes_with_a_warning(monkeypatch):
    monkeypatch.setattr(monitor, "ABORT_FACTOR", 1000)
    result = score_namespace(define_answer(f"sum(i for i in range(30_000))\n{CORRECT_RETURN}"))
    assert result.passed
    assert "the grader's limit is 0.01 s" in result.limit_warning


def test_an_import_does_not_count_towards_the_limits(tmp_path, monkeypatch):
    (tmp_path / "slow_library.py").write_text("import time\ntime.sleep(0.6)")
    monkeypatch.syspath_prepend(tmp_path)
    namespace = define_answer(f"import slow_library\n{CORRECT_RETURN}")
    result = score_namespace(namespace, Limits(wall_seconds=0.3))
    assert (result.passed, result.limit_warning) == (True, "")


def test_an_interrupt_is_raised_even_if_the_answer_catches_it():
    body = f"import signal\ntry: signal.raise_signal(signal.SIGINT)\nexcept: pass\n{CORRECT_RETURN}"
    with pytest.raises(KeyboardInterrupt, match="line 3: try: signal"):
        score_namespace(define_answer(body), Limits())
