r"""
Return the gradient of the log loss as `(weight_gradient, bias_gradient)`: an array of shape `(d,)`
and a number. `X` has $n$ rows and $d$ features, and each label in `y` is 0 or 1. With
$p_i = \sigma(w \cdot x_i + b)$,

$$
\frac{\partial L}{\partial w_j} = \frac{1}{n}\sum_i (p_i - y_i)\,x_{ij} ,
\qquad
\frac{\partial L}{\partial b} = \frac{1}{n}\sum_i (p_i - y_i) .
$$

Use no Python loop over the rows.
"""

import numpy as np

from bayesgrader.authoring import Case, Criterion, Exercise, Hints, Mistake, case_group


def compute_gradient(X, y, weights, bias):
    """Return (weight_gradient, bias_gradient) of the mean log loss."""
    errors = 1 / (1 + np.exp(-(X @ weights + bias))) - y
    return X.T @ errors / len(y), errors.mean()


def draw_case(rng, row_count, feature_count):
    return Case(
        X=rng.normal(size=(row_count, feature_count)).round(1),
        y=np.resize([1, 0, 0], row_count),
        weights=rng.normal(size=feature_count).round(2),
        bias=round(rng.uniform(0.5, 2), 1),
    )


@case_group("ordinary")
def generate_ordinary_cases(rng):
    yield Case(X=np.array([[1.0], [3.0]]), y=np.array([0, 0]), weights=np.zeros(1), bias=0.0)
    for row_count, feature_count in ((3, 2), (4, 4), (9, 3)):
        yield draw_case(rng, row_count, feature_count)


@case_group("vectorised")
def generate_vectorised_cases(rng):
    yield draw_case(rng, 12, 3).forbid_row_loop("X", "y").describe("many rows")


def scale_gradient(factor, *arguments):
    return tuple(factor * part for part in compute_gradient(*arguments))


EXERCISE = Exercise(
    name="compute_gradient",
    reference=compute_gradient,
    returns=["weight gradient", "bias gradient"],
    criteria=[
        Criterion("the weights' gradient", 2, generate_ordinary_cases, part=0),
        Criterion("the bias's gradient", 1, generate_ordinary_cases, part=1),
        Criterion("no loop over rows", 1, generate_vectorised_cases),
    ],
    hints=Hints(
        approach="Compute every row's error $p_i - y_i$ first. Both results are built from it.",
        formula="The sum over $i$ of $x_{ij} e_i$, for every $j$ at once, is $X^\\top e$.",
        shapes="`X.T` is `(d, n)` and the errors are `(n,)`, so their product is `(d,)`.",
    ),
    mistakes=[
        Mistake(
            "wrong-sign",
            "Your gradient points towards a lower loss. Which is subtracted from which?",
            lambda X, y, weights, bias: scale_gradient(-1, X, y, weights, bias),
        ),
        Mistake(
            "sum-for-mean",
            "Your gradient grows with the number of rows. What is the loss divided by?",
            lambda X, y, weights, bias: scale_gradient(len(y), X, y, weights, bias),
        ),
    ],
)
