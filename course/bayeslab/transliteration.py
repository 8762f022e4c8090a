"""Make text readable in an encoding that lacks some of its characters, such as cp1252."""

import re
import unicodedata

_ASCII_FORMS = {
    **{"−": "-", "≤": "<=", "≥": ">=", "≠": "!=", "≈": "~", "→": "->", "←": "<-", "⁄": "/"},
    **{"×": "x", "·": "*", "√": "sqrt", "∞": "inf", "∑": "sum", "∏": "product", "↦": "->"},
    **{"–": "-", "—": "-", "‘": "'", "’": "'", "“": '"', "”": '"'},
}
_GREEK_LETTER = re.compile(r"GREEK (SMALL|CAPITAL) LETTER (\w+)")


def transliterate_text(text: str, encoding: str) -> str:
    """Replace what `encoding` lacks in `text`: by ASCII if possible, else by a backslash escape."""
    return "".join(
        character if character.encode(encoding, "ignore") else _convert_to_ascii(character)
        for character in text
    )


def _convert_to_ascii(character: str) -> str:
    if character in _ASCII_FORMS:
        return _ASCII_FORMS[character]
    if match := _GREEK_LETTER.fullmatch(unicodedata.name(character, "")):
        name = match[2].lower().replace("lamda", "lambda")
        return name if match[1] == "SMALL" else name.title()
    if unicodedata.combining(character):
        return ""
    if (parts := unicodedata.normalize("NFKD", character)) != character:
        prefix = "^" if unicodedata.decomposition(character).startswith("<super>") else ""
        return prefix + transliterate_text(parts, "ascii")
    return character.encode("ascii", "backslashreplace").decode()
