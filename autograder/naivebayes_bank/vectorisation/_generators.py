"""Large inputs for the exercises that have a memory limit."""

import numpy as np

from bayesgrader.authoring import LazyArgument, Rng, make_tiled_array


def draw_sparse_counts(rng: Rng) -> LazyArgument:
    """Draw 300 × 1,000 counts (2.4 MB when dense), of which one in fifty is positive."""
    block = np.zeros((7, 50))
    block[np.arange(7), rng.integers(0, 50, 7)] = rng.integers(1, 9, 7)
    return make_tiled_array(block, (300, 1000))
