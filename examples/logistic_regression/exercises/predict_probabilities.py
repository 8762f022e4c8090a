r"""
`X` has $n$ rows and $d$ features, `weights` is the vector $w$, and `bias` is the number $b$.
Return, for each row $x_i$, the probability that its label is 1:

$$p_i = \sigma(w \cdot x_i + b), \qquad \sigma(z) = \frac{1}{1+e^{-z}} .$$
"""

import numpy as np

from bayesgrader.authoring import Case, Exercise, Mistake, case_group


def predict_probabilities(X, weights, bias):
    """Return each row's probability of the label 1, as an array of shape (n,)."""
    return 1 / (1 + np.exp(-(X @ weights + bias)))


@case_group("ordinary")
def generate_ordinary_cases(rng):
    yield Case(X=np.array([[1.0, 0.0], [1.0, 2.0]]), weights=np.array([2.0, -1.0]), bias=1.0)
    for row_count, feature_count in ((1, 3), (4, 1), (6, 3)):
        yield Case(
            X=rng.normal(size=(row_count, feature_count)).round(1),
            weights=rng.normal(size=feature_count).round(2),
            bias=round(rng.uniform(0.5, 2), 1),
        )


EXERCISE = Exercise(
    name="predict_probabilities",
    reference=predict_probabilities,
    cases=[generate_ordinary_cases],
    mistakes=[
        Mistake(
            "no-sigmoid",
            "You return the scores, which can be any number. What makes them probabilities?",
            lambda X, weights, bias: X @ weights + bias,
        ),
        Mistake(
            "no-bias",
            "Your result does not depend on `bias`.",
            lambda X, weights, bias: predict_probabilities(X, weights, 0),
        ),
        Mistake(
            "bias-not-negated",
            "The minus sign in the exponent must apply to the bias too. Check your parentheses.",
            lambda X, weights, bias: predict_probabilities(X, weights, -bias),
        ),
    ],
)
