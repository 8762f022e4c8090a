r"""
Return the **sigmoid** $\sigma(z) = 1/(1+e^{-z})$ of each entry of the 1-D array `z`.

Entries can be as large as ±1000. The result must never be NaN, and an overflow warning is fine.
"""

import numpy as np

from bayesgrader.authoring import Case, Exercise, Mistake, case_group


def compute_sigmoid(z):
    """Return the sigmoid of each entry of z."""
    return np.exp(-np.logaddexp(0, -z))


@case_group("ordinary")
def generate_ordinary_cases(rng):
    yield Case(z=np.array([0.0, 2.0]))
    for size in (3, 8):
        yield Case(z=rng.normal(0, 3, size).round(1))
        yield Case(z=rng.uniform(800, 1000, size).round() * np.resize([1, -1], size))


EXERCISE = Exercise(
    name="compute_sigmoid",
    reference=compute_sigmoid,
    cases=[generate_ordinary_cases],
    mistakes=[
        Mistake(
            "wrong-sign",
            "Your curve falls as z grows. Check the sign in the exponent.",
            lambda z: 1 / (1 + np.exp(z)),
        ),
        Mistake(
            "overflow",
            "For a large z you divide infinity by infinity. Which form has only one exponential?",
            lambda z: np.exp(z) / (1 + np.exp(z)),
        ),
    ],
)
