"""Normalising, serialising and comparing the values that an answer returns."""

import json

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bayeslab.checking import serialization
from bayeslab.checking.comparison import is_same_value
from bayeslab.checking.normalization import normalize_value
from bayeslab.checking.protocol import Call, CallResult, RunRequest, RunResponse
from bayeslab.checking.scoring import score_results
from bayeslab.manifest import load_visible_suite

SCALARS = (
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4) | st.binary()
)
RETURN_VALUES = st.recursive(
    SCALARS,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.tuples(inner, inner)
        | st.dictionaries(st.integers() | st.text(max_size=2), inner, max_size=2)
    ),
    max_leaves=8,
)


def serialize_response(value, case_count):
    return serialization.dumps(RunResponse((CallResult((normalize_value(value),)),) * case_count))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(RETURN_VALUES)
@example([[2**63, 1], [0.5, 2]])
def test_any_return_value_round_trips(value):
    serialized = serialize_response(value, case_count=2)
    assert serialization.dumps(serialization.loads(serialized, RunResponse)) == serialized


@settings(derandomize=True, max_examples=150, deadline=None)
@given(RETURN_VALUES)
def test_any_deserialized_return_value_can_be_scored(value):
    suite = load_visible_suite("pooled_variances")
    response = serialization.loads(serialize_response(value, len(suite.cases)), RunResponse)
    assert score_results(suite, response).points == 0


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int64, np.int8, np.bool_, np.str_])
def test_a_large_array_in_a_request_is_decoded_as_in_any_other_record(dtype):
    array = np.random.default_rng(0).normal(0, 9, (100, 60)).astype(dtype).T
    if array.dtype.kind == "f":
        array[0, :3] = np.nan, -np.inf, -0.0
    request = RunRequest("f", (Call({"X": array}),))
    (call,) = serialization.loads(serialization.dumps(request), RunRequest).calls
    actual, expected = call.arguments["X"], serialization.decode_value(serialization.dumps(array))
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    assert actual.tobytes() == expected.tobytes()
    assert actual.flags.writeable


def test_a_request_compresses_a_large_array():
    request = RunRequest("f", (Call({"X": np.zeros((200, 500))}),))
    assert len(serialization.dumps(request)) < 2000


def make_response_json(part):
    return json.dumps({"Report": {"outcomes": [{"Outcome": {"parts": [part]}}]}})


@pytest.mark.parametrize(
    "data",
    [
        "",
        "[" * 100_000,
        '{"Table": {}}',
        '{"Outcome": {}}',
        '{"Report": {"library": 3}}',
        '{"Report": {"outcomes": [3]}}',
        '{"Report": {"surprise": 3}}',
        make_response_json({"Made": {"maker": "os:getcwd", "arguments": [], "label": ""}}),
        make_response_json({"array": ["U", [1], ["wide"]]}),
        make_response_json({"compressed": ["f", [1], "eJxjYIAAAAAIAAE="]}),
        make_response_json({"array": ["O", [1], [{}]]}),
        make_response_json({"array": ["f", [10**9, 0], []]}),
        make_response_json({"array": ["f", [1000], [0] * 1000]}),
        make_response_json({"Sample": {"shape": [9], "values": {"array": ["f", [1], [0]]}}}),
    ],
    ids=range(14),
)
def test_malformed_response_is_rejected(data):
    with pytest.raises(ValueError):
        serialization.loads(data, RunResponse)


@pytest.fixture
def large_array():
    return np.arange(3000.0).reshape(1000, 3)


def is_same_when_normalized(actual, expected, rtol=0):
    return is_same_value(normalize_value(actual), normalize_value(expected), rtol, 0)


def test_large_array_is_serialized_as_a_small_sample(large_array):
    assert len(serialization.dumps(normalize_value(large_array))) < 2000


def test_large_list_and_array_have_the_same_sample(large_array):
    assert is_same_when_normalized(large_array.tolist(), large_array)


def test_sample_distinguishes_a_transposed_array(large_array):
    assert not is_same_when_normalized(large_array.T, large_array)


def test_sample_includes_the_last_row(large_array):
    modified_array = large_array.copy()
    modified_array[-1] = 0
    assert not is_same_when_normalized(modified_array, large_array)


@pytest.mark.parametrize(
    ("actual", "expected", "is_equal"),
    [
        ([1.0, 2.0], [1, 2], True),
        ([2**70, 0.5], [2.0**70, 0.5], True),
        (["1"], [1], False),
        (np.array([2 + 0j]), [2.0], True),
        (np.array([2 + 1j]), [2.0], False),
        ([1], ["1"], False),
        ([10**15 + 1], [10**15], False),
        ([-np.inf, np.nan], [-np.inf, np.nan], True),
        ([1e308], [np.inf], False),
        ([np.nan], [1.0], False),
        ([], np.empty((0, 3)), True),
        ({np.str_("a"): (1, 2)}, {"a": [1, 2]}, True),
    ],
)
def test_value_equality(actual, expected, is_equal):
    assert is_same_when_normalized(actual, expected, rtol=1e-9) == is_equal
