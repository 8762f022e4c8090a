r"""
Each label $y_i$ is 0 or 1, and $p_i$ is the predicted probability that it is 1. Return the
**log loss**, or cross-entropy, with natural logarithms:

$$L = -\frac{1}{n}\sum_{i=1}^{n} \bigl[\, y_i \log p_i + (1-y_i)\log(1-p_i) \,\bigr] .$$

Every $p_i$ is strictly between 0 and 1.
"""

import numpy as np

from bayesgrader.authoring import Case, Exercise, Mistake, case_group


def compute_log_loss(y, p):
    """Return the mean log loss of the probabilities p for the labels y."""
    return -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p))


@case_group("ordinary")
def generate_ordinary_cases(rng):
    yield Case(y=np.array([1, 0]), p=np.array([0.5, 0.25]))
    for size in (3, 5, 12):
        labels = np.r_[0, 1, rng.integers(0, 2, size - 2)]
        yield Case(y=labels, p=rng.uniform(0.02, 0.98, size).round(2))


EXERCISE = Exercise(
    name="compute_log_loss",
    reference=compute_log_loss,
    cases=[generate_ordinary_cases],
    forbidden_modules=["sklearn.metrics"],
    mistakes=[
        Mistake(
            "log-likelihood",
            "Your result is negative: it is the log likelihood. What turns that into a loss?",
            lambda y, p: -compute_log_loss(y, p),
        ),
        Mistake(
            "sum-for-mean",
            "Your loss grows with the number of rows. What should the sum be divided by?",
            lambda y, p: len(y) * compute_log_loss(y, p),
        ),
        Mistake(
            "positive-rows-only",
            "Rows with the label 0 add nothing to your loss. Which term is missing?",
            lambda y, p: -np.mean(y * np.log(p)),
        ),
    ],
)
