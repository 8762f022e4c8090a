import warnings

import numpy as np
import pytest

from naivebayes.estimators import base, blocks, discrete, gaussian_likelihood


@pytest.fixture(autouse=True)
def warnings_as_errors():
    """Any warning, and any floating-point event that NumPy could report, fails the test."""
    with warnings.catch_warnings(), np.errstate(all="warn", under="ignore"):
        warnings.simplefilter("error")
        yield


@pytest.fixture
def small_blocks(monkeypatch):
    """Make a few hundred rows span several blocks."""
    monkeypatch.setattr(blocks, "BLOCK_SIZE", 1)
    monkeypatch.setattr(base, "BLOCK_SIZE", 1)
    monkeypatch.setattr(discrete, "LOGARITHMS_PER_PART", 8)
    monkeypatch.setattr(blocks, "MIN_COLUMN_LENGTH", 100)
    monkeypatch.setattr(gaussian_likelihood, "RESCORING_BATCH_SIZE", 1)
