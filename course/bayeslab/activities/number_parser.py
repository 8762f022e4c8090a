"""Read numbers as people type them: 0,5 or 1/2 or 50 % or 5e-1 or 5×10^-1."""

import re
import unicodedata

_SYMBOLS = str.maketrans(
    {"−": "-", "–": "-", "—": "-", "⁄": "/", "÷": "/", "×": "*", "·": "*", "x": "*", "∞": "inf"}
)
# Each notation is a pattern of the digits, and the decimal separator that it uses. A thousands
# separator never follows a leading 0, and has three digits after it, so 0,5 cannot be 5.
_NOTATIONS = (
    (r"\d+\.?\d*|\.\d+", "."),
    (r"\d*,\d+", ","),
    (r"[1-9]\d{0,2}([, '’_]\d{3})+(\.\d*)?", "."),
    (r"[1-9]\d{0,2}([. '’]\d{3})+,\d+", ","),
)
_POWER_OF_TEN = re.compile(r" ?\* ?10 ?\^ ?[({]?([+-]?\d+)[)}]?$")
_NUMBER = re.compile(r"([+-]?) ?(?:(inf|infinity|nan)|(.*?)(e[+-]?\d+)?)")


def parse_number(text: str) -> list[float]:
    """Return every value that `text` can mean: none if it is no number, and two for 1,000."""
    # NFKC alone would turn 10⁻³ into 10-3, and 1½ into 11/2.
    text = re.sub("[⁺⁻⁰¹²³⁴-⁹]+", r"^\g<0>", re.sub("[¼-¾⅐-⅞]", r" \g<0>", text))
    text = unicodedata.normalize("NFKC", text).lower().translate(_SYMBOLS)
    text = " ".join(text.split())
    scale = 100 if text.endswith("%") else 1
    numerator, slash, denominator = text.removesuffix("%").partition("/")
    return [
        dividend / divisor / scale
        for dividend in _parse_decimal(numerator)
        for divisor in (_parse_decimal(denominator) if slash else [1.0])
        if divisor
    ]


def split_numbers(text: str) -> list[str]:
    """Return the numbers of a list such as `0,8; 0,2`, or `[text]` if it is not such a list."""
    for separator in (";", r",\s", ",", r"\s+") if not parse_number(text) else ():
        parts = [part.strip() for part in re.split(separator, text.strip("[]() ,;"))]
        if all(map(parse_number, parts)):
            return parts
    return [text]


def _parse_decimal(text: str) -> list[float]:
    text = re.sub(r"^([+-]?)(?=10 ?\^)", r"\g<1>1*", text.strip().replace("**", "^"))
    match = _NUMBER.fullmatch(_POWER_OF_TEN.sub(r"e\1", text))
    assert match  # the pattern matches any line
    sign, word, digits, exponent = match.groups("")
    if word:
        return [float(sign + word)]
    return [
        float(sign + re.sub(rf"[^\d{separator}]", "", digits).replace(",", ".") + exponent)
        for pattern, separator in _NOTATIONS
        if re.fullmatch(pattern, digits)
    ]
