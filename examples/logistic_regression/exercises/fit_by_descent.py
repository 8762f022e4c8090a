r"""
Train logistic regression by **gradient descent**, and return `(weights, bias)`. `X` has $n$ rows
and $d$ features, and each label in `y` is 0 or 1.

Start with all weights and the bias at 0. Then, `step_count` times, compute
$p_i = \sigma(w \cdot x_i + b)$ and update both from those same probabilities, where $\eta$ is
`learning_rate`:

$$
w \leftarrow w - \frac{\eta}{n}\sum_i (p_i - y_i)\,x_i ,
\qquad
b \leftarrow b - \frac{\eta}{n}\sum_i (p_i - y_i) .
$$
"""

import numpy as np

from bayesgrader.authoring import Case, Exercise, Mistake, case_group


def fit_by_descent(X, y, learning_rate, step_count):
    """Return (weights, bias) after step_count steps of gradient descent."""
    weights, bias = np.zeros(X.shape[1]), 0.0
    for _ in range(step_count):
        errors = 1 / (1 + np.exp(-(X @ weights + bias))) - y
        weights = weights - learning_rate * X.T @ errors / len(y)
        bias = bias - learning_rate * errors.mean()
    return weights, bias


@case_group("ordinary")
def generate_ordinary_cases(rng):
    yield Case(X=np.array([[1.0], [3.0]]), y=np.array([1, 1]), learning_rate=0.5, step_count=1)
    for row_count, step_count in ((4, 2), (7, 5), (20, 50)):
        X, y = rng.normal(size=(row_count, 2)).round(1), np.resize([1, 0, 0], row_count)
        yield Case(X=X, y=y, learning_rate=0.3, step_count=step_count)


def fit_with_two_predictions_per_step(X, y, learning_rate, step_count):
    weights, bias = np.zeros(X.shape[1]), 0.0
    for _ in range(step_count):
        weights -= learning_rate * X.T @ (1 / (1 + np.exp(-(X @ weights + bias))) - y) / len(y)
        bias -= learning_rate * np.mean(1 / (1 + np.exp(-(X @ weights + bias))) - y)
    return weights, bias


EXERCISE = Exercise(
    name="fit_by_descent",
    reference=fit_by_descent,
    returns=["weights", "bias"],
    cases=[generate_ordinary_cases],
    forbidden_modules=["sklearn.linear_model"],
    mistakes=[
        Mistake(
            "gradient-ascent",
            "Each of your steps increases the loss. The gradient points to where it grows.",
            lambda X, y, rate, step_count: fit_by_descent(X, y, -rate, step_count),
        ),
        Mistake(
            "one-step-short",
            "You take one step fewer than `step_count`.",
            lambda X, y, rate, step_count: fit_by_descent(X, y, rate, step_count - 1),
        ),
        Mistake(
            "sequential-update",
            "You update the bias from the new weights. Compute both gradients first.",
            fit_with_two_predictions_per_step,
        ),
    ],
)
