"""Differentiable functions that lesson 12's tests pass to `numerical_gradient`.

Stored test cases refer to these functions by name.
"""

import numpy as np


def cubic(w: np.ndarray) -> float:
    """Return the sum of the cubes of the entries of `w`."""
    return float(np.sum(w**3))


def coupled(w: np.ndarray) -> float:
    """Return sin(w₁ + 2w₂ + ...) plus the product of the entries of `w`.

    Each partial derivative depends on the other coordinates, so the gradient is wrong if an answer
    perturbs a coordinate and does not restore it.
    """
    return float(np.sin(w @ np.arange(1, len(w) + 1)) + np.prod(w))
