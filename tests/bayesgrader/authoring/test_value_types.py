"""An instructor's exercise may take and return any ordinary kind of value."""

import math

import numpy as np
import pandas as pd
import pytest

from bayesgrader.authoring.catalog import load_exercise
from bayesgrader.authoring.suites import build_grading_suite
from bayesgrader.authoring.validation import check_generators, check_suite, score_namespace
from bayeslab.checking import serialization
from bayeslab.checking.suite import TestSuite

TEMPLATE = '''"""A task."""
import numpy as np
import pandas as pd
from bayesgrader.authoring import Case, Exercise, case_group

def solve({parameters}):
    return {expression}

@case_group("ordinary")
def generate_cases(rng):
    for size in (3, 4, 7):
        x = rng.integers(1, 99, size)
        yield Case({arguments})

EXERCISE = Exercise(name="solve", reference=solve, cases=[generate_cases])
'''
# By kind: the parameters, a case's arguments, the reference, a correct and an incorrect answer.
EXERCISES = {
    "sets": (
        "a, b",
        "a=set(x.tolist()), b={int(x[0]), 100}",
        "a - b",
        "{item for item in a if item not in b}",
        "a | b",
    ),
    "long text": ("n", "n=int(x[0])", "'ab' * 150 + str(n)", "f'{150 * \"ab\"}{n}'", "'ab' * 151"),
    "data frame": (
        "table",
        "table=pd.DataFrame({'key': np.resize(['a', 'b'], size), 'value': x})",
        "table.groupby('key')['value'].mean().to_dict()",
        "{key: table.value[table.key == key].mean() for key in 'ab'}",
        "table.groupby('key')['value'].sum().to_dict()",
    ),
    "large integers": ("n", "n=int(x[0]) + 64", "[1, 3**n]", "[1, pow(3, n)]", "[1, 3**n + 1]"),
    "huge integers": ("n", "n=int(x[0]) + 9999", "3**n", "pow(3, n)", "3**n + 1"),
    "large floats": ("n", "n=int(x[0]) + 64", "[1.0, 3.0**n]", "[1, 3**n]", "[1, 3**n * 2]"),
    "labels": (
        "x",
        "x=x",
        "pd.DataFrame({'x': x, 'square': x**2})",
        "pd.DataFrame({'square': x * x, 'x': x})",
        "pd.DataFrame({'a': x, 'b': x**2})",
    ),
    "series": ("s", "s=pd.Series(x, x + 1)", "s.idxmax()", "s.max() + 1", "s.argmax()"),
    "arguments in another order, and one skipped": (
        "x, shift=1, scale=1",
        "scale=3, x=x",
        "x * scale + shift",
        "3 * x + 1",
        "x + 3",
    ),
    "zero but for rounding": (
        "x",
        "x=x / 10",
        "[x.max(), (x - x.mean()).sum()]",
        "[max(x), 1e-15]",
        "[max(x), 1e-6]",
    ),
}


@pytest.fixture(params=EXERCISES)
def definition(request):
    return EXERCISES[request.param]


@pytest.fixture
def suite(definition, tmp_path):
    parameters, arguments, expression, *_ = definition
    source = TEMPLATE.format(parameters=parameters, arguments=arguments, expression=expression)
    (tmp_path / "solve.py").write_text(source)
    exercise = load_exercise("solve", tmp_path)
    check_generators(exercise)
    stored = serialization.dumps(build_grading_suite(exercise, "a secret"))
    assert not check_suite(exercise, serialization.loads(stored, TestSuite))
    return serialization.loads(stored, TestSuite)


def score_expression(suite, parameters, expression):
    namespace = {"np": np, "pd": pd, "math": math}
    exec(f"def solve({parameters}):\n    return {expression}", namespace)
    return score_namespace(suite, namespace).points


def test_a_correct_answer_passes_and_an_incorrect_one_fails(suite, definition):
    parameters, _, _, *answers = definition
    assert [score_expression(suite, parameters, answer) for answer in answers] == [1, 0]
