import doctest
import hashlib

import numpy as np
import pytest

from bayesgrader import authoring
from bayesgrader.authoring import Case, Criterion, Exercise, Hints, case_group, cases, mistakes


def double(x):
    return 2 * x


def generate_cases(rng):
    yield Case(x=int(rng.integers(2**32)))


def make_exercise(*groups, name="double"):
    return Exercise(
        name=name,
        reference=double,
        returns=("number",),
        section="",
        criteria=[Criterion("any input", 1, *groups)],
        hints=Hints("", "", ""),
        mistakes=[],
    )


@pytest.mark.parametrize("module", [authoring, cases, mistakes])
def test_the_docstrings_examples_run(module):
    results = doctest.testmod(module)
    assert (results.failed, results.attempted > 0) == (0, True)


def test_cases_are_seeded_by_the_group_id_as_in_format_1():
    digest = hashlib.sha256(b"hidden:secret/double/ordinary").digest()
    expected = np.random.default_rng(int.from_bytes(digest)).integers(2**32)
    (case,) = case_group("ordinary")(generate_cases).draw_cases("hidden:secret", "double")
    assert case.call.arguments == {"x": expected}


def test_a_generator_with_no_id_is_refused():
    with pytest.raises(TypeError, match="@case_group"):
        make_exercise(generate_cases)


def test_two_generators_cannot_share_an_id():
    groups = [case_group("same")(generate) for generate in (generate_cases, lambda rng: [])]
    with pytest.raises(ValueError, match="same id"):
        make_exercise(*groups)


def test_a_reference_that_was_renamed_is_refused():
    with pytest.raises(ValueError, match="name is 'twice', but reference is double"):
        make_exercise(case_group("ordinary")(generate_cases), name="twice")
