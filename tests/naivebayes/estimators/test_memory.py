import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from threadpoolctl import threadpool_limits

from naivebayes import GaussianNB
from tests.naivebayes.estimators.helpers import (
    MODELS,
    generate_counts,
    insert_missing_values,
    parametrize_count_models,
)

MEGABYTE = 2**20


def measure_peak_memory(call):
    """Return the peak on one thread. Each further thread holds a block of its own."""
    tracemalloc.start()
    try:
        with threadpool_limits(1):
            call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("make_model", MODELS)
@pytest.mark.parametrize("has_missing_values", [False, True])
def test_working_memory_is_less_than_half_a_copy_of_the_input(make_model, has_missing_values):
    # The input is 31 MB, (n, k) would be 38 MB, and (n, k, d) 1.5 GB.
    X, y = generate_counts(n_rows=100_000, n_classes=50, n_features=40)
    X = insert_missing_values(X) if has_missing_values else X
    model = make_model()
    assert measure_peak_memory(lambda: model.fit(X, y)) < 15 * MEGABYTE
    assert measure_peak_memory(lambda: model.predict(X)) < 15 * MEGABYTE


def test_rescoring_gaussian_outliers_uses_bounded_memory():
    # (n, k, d) would be 46 MB.
    X, y = generate_counts(n_rows=3000, n_classes=50, n_features=40)
    model, outliers = GaussianNB().fit(X, y), X + 1e9
    assert measure_peak_memory(lambda: model.predict(outliers)) < 16 * MEGABYTE


@parametrize_count_models
@pytest.mark.parametrize("alpha", [0, 1])
def test_sparse_counts_are_never_converted_to_dense(make_model, alpha):
    # Dense, the input would be 3 GB, and even 128 of its rows 20 MB.
    X = sparse.eye_array(20_000, format="csr")
    X.data[0] = np.nan
    y = np.arange(20_000) % 2
    assert (
        measure_peak_memory(lambda: make_model(alpha=alpha).fit(X, y).predict_proba(X))
        < 8 * MEGABYTE
    )
