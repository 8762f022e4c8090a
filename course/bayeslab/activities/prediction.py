"""Compare a student's prediction with the values of a trace's step, and say what is wrong."""

import math
from html import escape

from bayeslab.activities.number_parser import parse_number, split_numbers
from bayeslab.display import format_list

Value = str | float
RELATIVE_TOLERANCE = 0.01
# Within this relative error, a prediction was probably rounded too coarsely.
_ROUNDING_TOLERANCE = 0.1
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")


def format_ordinal(index: int) -> str:
    """Return the ordinal of the zero-based `index`."""
    return _ORDINALS[index] if index < len(_ORDINALS) else f"#{index + 1}"


def diagnose_prediction(texts: list[str], expected: list[Value]) -> str:
    """Return HTML that says what is wrong with `texts`, one from each box, or "" if nothing is."""
    texts = [text.strip() for text in texts if text.strip()]
    if not any(isinstance(value, str) for value in expected):
        texts = [part for text in texts for part in split_numbers(text)]
        for text in texts:
            if not parse_number(text):
                return (
                    f"Cannot read <code>{escape(text)}</code> as a number. "
                    "Type one such as 0.25, 1/4, 25% or 2.5e-1."
                )
    if len(texts) != len(expected):
        needed = f"{len(expected)} values, one in each box" if len(expected) > 1 else "one value"
        return f"This step needs {needed}. You have typed {len(texts) or 'none'}."
    incorrect_indices = [
        index for index, text in enumerate(texts) if not _is_match(text, expected[index])
    ]
    if not incorrect_indices:
        return ""
    if _is_permutation(texts, expected):
        return "These are the right values, in the wrong order."
    sentences = [
        f"{_format_subject([index], len(texts))} {_describe_error(texts[index], expected[index])}"
        for index in incorrect_indices
    ]
    if correct_indices := [index for index in range(len(texts)) if index not in incorrect_indices]:
        verb = "are" if len(correct_indices) > 1 else "is"
        sentences.insert(0, f"{_format_subject(correct_indices, len(texts))} {verb} right.")
    return " ".join(sentences)


def _format_subject(indices: list[int], value_count: int) -> str:
    if value_count == 1:
        return "That"
    ordinals = format_list([format_ordinal(index) for index in indices], "and")
    return f"The {ordinals} value{'s' if len(indices) > 1 else ''}"


def _describe_error(text: str, expected: Value) -> str:
    if isinstance(expected, str):
        return "is not right."
    if "%" in text and _is_match(text.replace("%", ""), expected):
        return "is right without its % sign, which divides it by 100."
    if 0 < expected <= 1 and _is_match(f"{text}%", expected):
        return "looks like a percentage: add a % sign, or divide it by 100."
    if _is_match(text, -expected):
        return "has the wrong sign."
    if not _is_exact(expected) and any(
        math.isclose(actual, expected, rel_tol=_ROUNDING_TOLERANCE) for actual in parse_number(text)
    ):
        return "is close. Check it, and give three significant digits."
    return "is not right."


def _is_permutation(texts: list[str], expected: list[Value]) -> bool:
    unmatched = list(texts)
    for value in expected:
        matches = [text for text in unmatched if _is_match(text, value)]
        if not matches:
            return False
        unmatched.remove(matches[0])
    return True


def _is_match(text: str, expected: Value) -> bool:
    if isinstance(expected, str):
        return text.strip("'\"").casefold() == expected.casefold()
    if math.isnan(expected):
        return any(map(math.isnan, parse_number(text)))
    tolerance = 1e-9 if _is_exact(expected) else RELATIVE_TOLERANCE
    return any(math.isclose(actual, expected, rel_tol=tolerance) for actual in parse_number(text))


def _is_exact(expected: float) -> bool:
    return float(expected).is_integer() and abs(expected) < 1e6
