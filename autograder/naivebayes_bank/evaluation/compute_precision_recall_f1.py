"""
Return `(precision, recall, f1)`: three arrays, each with one entry for each class, from 0 to 1.

- `matrix[a, b]` is the integer count of rows whose true class is `a` and whose predicted class is
  `b`. There may be any number of classes.
- **A ratio whose denominator is 0 is 0**, as in scikit-learn by default. For example, a class that
  is never predicted has a precision of 0. If precision and recall are both 0, so is F1.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from bayesgrader.authoring import (
    Case,
    Criterion,
    Exercise,
    Hints,
    Mistake,
    Mutation,
    Property,
    Rng,
    case_group,
)
from naivebayes.exercises.evaluation import compute_precision_recall_f1 as reference
from naivebayes_bank import mistakes
from naivebayes_bank.evaluation._ratios import divide_or_zero

SECTION = "Precision, recall and F1"

BACKGROUND = r"""
A **confusion matrix** has a row for each of $k$ true classes and a column for each predicted class.
Take one class. Its **true positives** (TP) are its own examples that were predicted as that class.
Its **false positives** (FP) are examples of other classes that were predicted as that class. Its
**false negatives** (FN) are its own examples that were predicted as another class. Its
**precision** $P$, **recall** $R$ and **F1 score** are

$$
P = \frac{\mathrm{TP}}{\mathrm{TP} + \mathrm{FP}},
\qquad
R = \frac{\mathrm{TP}}{\mathrm{TP} + \mathrm{FN}},
\qquad
F_1 = \frac{2PR}{P + R} .
$$
"""


def draw_matrix(rng: Rng, k: int) -> np.ndarray:
    """Draw (k, k) positive counts, in which the first class's precision and recall differ."""
    return rng.integers(1, 5, (k, k)) + np.triu(rng.integers(4, 20, (k, k)))


@case_group("ordinary")
def generate_ordinary_cases(rng: Rng) -> Iterator[Case]:
    yield Case(matrix=np.array([[6, 4], [2, 3]]))
    for k in (2, 3, 4, 5):
        yield Case(matrix=draw_matrix(rng, k))


@case_group("zero_denominators")
def generate_zero_denominator_cases(rng: Rng) -> Iterator[Case]:
    edge_cases: list[tuple[str, list[Any]]] = [
        ("a class that is never predicted", [np.s_[:, 1]]),
        ("a class that is predicted but never occurs", [np.s_[2, :]]),
        ("a class that never occurs and is never predicted", [np.s_[0, :], np.s_[:, 0]]),
        ("a class that is never predicted correctly", [np.s_[1, 1]]),
    ]
    for description, zero_entries in edge_cases:
        matrix = draw_matrix(rng, 3)
        for entries in zero_entries:
            matrix[entries] = 0
        yield Case(matrix=matrix).describe(description)
    matrix = np.pad(draw_matrix(rng, 2), (0, 1))
    matrix[2, 2] = 1
    yield Case(matrix=matrix).describe("a denominator of 1, which is not 0")


def divide_python_floats(numerators: np.ndarray, denominators: np.ndarray) -> np.ndarray:
    """Raise ZeroDivisionError where NumPy would give NaN."""
    return np.array([float(a) / float(b) for a, b in zip(numerators, denominators, strict=True)])


def compute_in_steps(matrix: np.ndarray) -> Any:
    tp, divide, divide_f1 = np.diag(matrix), divide_or_zero, divide_or_zero
    totals = np.array([matrix.sum(0), matrix.sum(1)])
    p, r = divide(tp, totals[0]), divide(tp, totals[1])
    f1 = divide_f1(2 * p * r, p + r)
    return p, r, f1


EXERCISE = Exercise(
    name="compute_precision_recall_f1",
    reference=reference,
    background=BACKGROUND,
    returns=("precisions", "recalls", "F1 scores"),
    section=SECTION,
    forbidden_modules=("sklearn.metrics",),
    # The task does not forbid a small epsilon in a denominator, so the tolerance allows one.
    rtol=1e-4,
    criteria=[
        Criterion("precision", 1, generate_ordinary_cases, part=0),
        Criterion("recall", 1, generate_ordinary_cases, part=1),
        Criterion("F1", 1, generate_ordinary_cases, part=2),
        Criterion("denominators of 0", 1, generate_zero_denominator_cases),
    ],
    hints=Hints(
        approach="Take one class. Which entry is its TP? Which entries count everything that was "
        "predicted as that class, and which count everything that belongs to it?",
        formula=r"For class $c$ of the matrix $M$, $\mathrm{TP} = M_{cc}$, "
        r"$\mathrm{TP} + \mathrm{FP} = \sum_a M_{ac}$ and "
        r"$\mathrm{TP} + \mathrm{FN} = \sum_b M_{cb}$.",
        shapes="`np.diag(matrix)` is (k,). Summing axis 0 gives the total of each column, and "
        "summing axis 1 that of each row. Test each denominator before you divide, also for F1.",
    ),
    mutation_base=compute_in_steps,
    mistakes=[
        mistakes.WRONG_AXIS.declare(
            Mutation(matrix=lambda matrix: matrix.T),
            message="Your precision and recall are swapped. Precision divides by everything that "
            "was predicted as the class: is that a row of the matrix, or a column?",
        ),
        mistakes.RATE_DIVISOR.declare(
            Mutation(totals=lambda totals, tp: totals + tp),
            Mutation(totals=lambda matrix: np.full(2, matrix.sum())),
            Mutation(totals=lambda totals, tp: totals - tp),
            message="Your denominators for precision and recall are wrong. Each uses one column "
            "or one row of the matrix. How many times should it include the true positives?",
        ),
        Mistake(
            "not-harmonic-mean",
            "Your F1 is the arithmetic or the geometric mean of precision and recall. Which mean "
            "does F1 use?",
            Mutation(f1=lambda p, r: (p + r) / 2),
            Mutation(f1=lambda p, r: np.sqrt(p * r)),
        ),
        mistakes.WRONG_CONSTANT.declare(
            Mutation(f1=lambda f1: f1 / 2),
            Mutation(f1=lambda p, r: divide_or_zero(p * r, p + r - p * r)),
            Mutation(f1=lambda p, r: divide_or_zero(2 * p * r, p + r - p * r)),
            message="A factor of 2 is missing from your F1. If precision and recall are equal, "
            "what should F1 be?",
        ),
        mistakes.MISSING_BRACKETS.declare(
            Mutation(f1=lambda p, r: divide_or_zero(2 * p * r, p) + r),
            message="Your F1 divides by precision alone, and then adds recall. Where does the "
            "formula need brackets?",
        ),
        Mistake(
            "zero-division",
            "You divide 0 by 0. That can happen in precision, in recall and in F1: what does the "
            "task say that each should be then?",
            Mutation(divide=lambda: np.divide, divide_f1=lambda: np.divide),
            Mutation(divide_f1=lambda: np.divide),
            Mutation(divide=lambda: np.divide, f1=lambda tp, totals: 2 * tp / totals.sum(0)),
            Mutation(divide=lambda: divide_python_floats, divide_f1=lambda: divide_python_floats),
            Mutation(divide_f1=lambda: divide_python_floats),
            Mutation(divide=lambda: lambda a, b: divide_or_zero(a, b) + (b == 0)),
            properties=[
                Property(
                    "Some of your results are `nan`.",
                    lambda actual, expected: not np.isnan(actual).any(),
                )
            ],
        ),
        Mistake(
            "whole-numbers",
            "Your ratios are truncated to integers. What dtype does an array get from "
            "`np.zeros_like` of the counts, and what does `//` return?",
            Mutation(result=lambda result: np.trunc(result)),
        ),
        Mistake(
            "classes-averaged",
            "You return averages over the classes. How many entries should each result have?",
            Mutation(result=lambda result: tuple(np.mean(result, axis=1))),
        ),
    ],
)
