import multiprocessing
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import sparse
from threadpoolctl import threadpool_info, threadpool_limits

from naivebayes import MultinomialNB
from naivebayes.estimators import threads
from tests.naivebayes.estimators.helpers import (
    generate_counts,
    insert_missing_values,
    parametrize_count_models,
    parametrize_models,
)

pytestmark = pytest.mark.usefixtures("small_blocks")


def set_thread_count(monkeypatch, count):
    monkeypatch.setattr(threads, "get_thread_count", lambda: count)


def fit_and_predict(make_model, convert=np.asarray):
    X, y = generate_counts(n_rows=1200)
    X, weights = convert(insert_missing_values(X)), np.random.default_rng(0).random(len(y))
    return make_model().fit(X, y, weights).predict_joint_log_proba(X)


def assert_independent_of_thread_count(monkeypatch, *arguments):
    set_thread_count(monkeypatch, 1)
    expected = fit_and_predict(*arguments)
    set_thread_count(monkeypatch, 3)
    assert np.array_equal(fit_and_predict(*arguments), expected)


@parametrize_models
def test_dense_results_do_not_depend_on_the_thread_count(monkeypatch, make_model):
    assert_independent_of_thread_count(monkeypatch, make_model)


@parametrize_count_models
def test_sparse_results_do_not_depend_on_the_thread_count(monkeypatch, make_model):
    assert_independent_of_thread_count(monkeypatch, make_model, sparse.csr_array)


def test_a_limit_of_one_thread_is_respected():
    with threadpool_limits(1):
        thread_ids = threads.map_in_threads(lambda _: threading.get_ident(), range(20))
    assert thread_ids == [threading.get_ident()] * 20


def test_an_error_in_a_late_block_leaves_no_limit(monkeypatch):
    set_thread_count(monkeypatch, 3)
    X, y = generate_counts(n_rows=600)
    X[-1, 0] = -1
    limits = threadpool_info()
    with pytest.raises(ValueError, match="Negative values"):
        MultinomialNB().fit(X, y)
    assert threadpool_info() == limits


def test_results_are_in_the_order_of_the_items(monkeypatch):
    set_thread_count(monkeypatch, 2)
    has_last_item_run = threading.Event()

    def finish_first_item_last(item):
        if item == 9:
            has_last_item_run.set()
        return item, item > 0 or has_last_item_run.wait(60)

    results = threads.map_in_threads(finish_first_item_last, range(10))
    assert results == [(item, True) for item in range(10)]


def test_the_error_of_the_earliest_item_is_raised_and_later_items_are_skipped(monkeypatch):
    set_thread_count(monkeypatch, 2)
    barrier, started_items = threading.Barrier(2, timeout=60), []

    def raise_error(item):
        started_items.append(item)
        barrier.wait()
        raise ValueError(f"item {item}")

    with pytest.raises(ValueError, match="item 0"):
        threads.map_in_threads(raise_error, range(10))
    assert sorted(started_items) == [0, 1]


def test_the_caller_does_all_the_work_if_no_thread_can_start(monkeypatch):
    def refuse_thread(_):
        raise RuntimeError("can't start new thread")

    set_thread_count(monkeypatch, 3)
    monkeypatch.setattr(threads, "_workers", [])
    monkeypatch.setattr(threading.Thread, "start", refuse_thread)
    assert threads.map_in_threads(abs, [-1, -2, -3]) == [1, 2, 3]


def test_concurrent_calls_agree_and_restore_the_limits(monkeypatch):
    set_thread_count(monkeypatch, 2)
    expected, limits = fit_and_predict(MultinomialNB), threadpool_info()
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(fit_and_predict, [MultinomialNB] * 8))
    assert all(np.array_equal(result, expected) for result in results)
    assert threadpool_info() == limits


def count_workers():
    return sum(thread.name == "naivebayes" for thread in threading.enumerate())


def count_threads_used(thread_count):
    barrier = threading.Barrier(thread_count, timeout=60)

    def get_thread_id(_):
        barrier.wait()
        return threading.get_ident()

    return len(set(threads.map_in_threads(get_thread_id, range(thread_count))))


def test_later_calls_reuse_the_workers(monkeypatch):
    set_thread_count(monkeypatch, 3)
    assert count_threads_used(3) == 3
    worker_count = count_workers()
    assert count_threads_used(3) == 3
    assert count_workers() == worker_count


def test_an_idle_worker_keeps_no_input_in_memory(monkeypatch):
    set_thread_count(monkeypatch, 2)
    X, y = generate_counts(n_rows=600)
    was_freed = threading.Event()
    weakref.finalize(X, was_freed.set)
    MultinomialNB().fit(X, y)
    del X
    assert was_freed.wait(60)


@pytest.mark.filterwarnings("ignore:.*multi-threaded.*:DeprecationWarning")
def test_a_fork_stops_the_workers_and_both_processes_can_start_others(monkeypatch):
    set_thread_count(monkeypatch, 2)
    expected = fit_and_predict(MultinomialNB)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert count_workers() == 0
        assert np.array_equal(pool.apply_async(fit_and_predict, [MultinomialNB]).get(60), expected)
        assert pool.apply_async(count_threads_used, [2]).get(60) == 2
    assert count_threads_used(2) == 2
