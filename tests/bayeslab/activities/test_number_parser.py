import math

import pytest

from bayeslab.activities.number_parser import parse_number, split_numbers


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *((text, [0.5]) for text in ["0.5", ".5", "0,5", ",5", "+0,500", "1/2", " 1 / 2 ", "½"]),
        *((text, [0.8]) for text in ["80%", "80 %", "80,0\u00a0%", "0,4/0,5", "０.８"]),
        *((text, [-3.0]) for text in ["-3", "−3", "–3", "- 3", "-3.", "6/−2"]),
        *((text, [0.0012]) for text in ["1.2e-3", "1,2E−3", "1.2×10^-3", "1.2 x 10⁻³"]),
        *((text, [0.001]) for text in ["10^-3", "10**(-3)", "1*10**-3", "0,001"]),
        *((text, [1234.5]) for text in ["1,234.5", "1.234,5", "1 234,5", "1'234.5"]),
        *((text, [-math.inf]) for text in ["-inf", "−∞", "-Infinity"]),
        ("1,000", [1.0, 1000.0]),
        ("1,000,000", [1e6]),
        ("1,50", [1.5]),
    ],
)
def test_a_number_has_exactly_its_possible_values(text, expected):
    assert parse_number(text) == pytest.approx(expected)


@pytest.mark.parametrize(
    "text", ["", "%", "-", "e5", "abc", "1/0", "1/", "1/2/3", "1.2.3", "0 5", "1½", "2²", "--1"]
)
def test_other_text_has_no_value(text):
    assert parse_number(text) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0,8; 0,2", ["0,8", "0,2"]),
        ("0,8, 0,2", ["0,8", "0,2"]),
        ("0,8 0,2", ["0,8", "0,2"]),
        ("0.8,0.2", ["0.8", "0.2"]),
        ("1/3 ; 0,5", ["1/3", "0,5"]),
        ("80 %, 20 %", ["80 %", "20 %"]),
        ("(4,1,2)", ["4", "1", "2"]),
        ("0,8", ["0,8"]),
        ("no idea", ["no idea"]),
    ],
)
def test_a_list_is_split_between_its_numbers(text, expected):
    assert split_numbers(text) == expected
