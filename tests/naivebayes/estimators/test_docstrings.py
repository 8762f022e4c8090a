"""The docstrings of the public classes."""

import doctest
import inspect

import pytest

from naivebayes import Explanation
from tests.naivebayes.estimators.helpers import MODELS

parametrize_public_classes = pytest.mark.parametrize("public_class", [*MODELS, Explanation])


@parametrize_public_classes
def test_the_example_prints_the_documented_output(public_class):
    # The empty namespace requires each example to import what it uses.
    example = doctest.DocTestParser().get_doctest(
        public_class.__doc__, globs={}, name=public_class.__name__, filename=None, lineno=0
    )
    result = doctest.DocTestRunner(verbose=False).run(example)
    assert result.attempted > 0
    assert result.failed == 0


@parametrize_public_classes
def test_every_constructor_parameter_is_documented(public_class):
    docstring = inspect.getdoc(public_class)
    names = inspect.signature(public_class).parameters
    assert [name for name in names if f"\n{name} : " not in docstring] == []
