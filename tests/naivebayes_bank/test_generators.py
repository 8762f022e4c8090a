"""Tests of the random inputs that the exercises share."""

import numpy as np

from naivebayes_bank.generators import draw_measurements


def test_draw_measurements_has_no_constant_feature_within_a_class():
    y = np.repeat(np.arange(50), 2)
    X = draw_measurements(np.random.default_rng(0), y, 200)
    assert (X[::2] != X[1::2]).all()
