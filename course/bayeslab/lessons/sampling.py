"""Random training sets for the lessons' learning curves."""

import numpy as np


def sample_per_class(rng: np.random.Generator, y: np.ndarray, size: int) -> np.ndarray:
    """Return the indices of `size` distinct rows from each class of `y`, drawn with `rng`."""
    class_indices = [np.flatnonzero(y == label) for label in np.unique(y)]
    return np.concatenate([rng.choice(indices, size, replace=False) for indices in class_indices])
