"""Format numbers, names and untrusted text for messages and tables."""

import re


def format_count(count: int, noun: str, plural: str = "") -> str:
    """Return `count` with `noun`, or with its `plural`: "1 file", "1,200 files"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def format_score(points: float) -> str:
    """Return `points` to two decimal places at most: 7, 7.5, 7.33."""
    return f"{points:.2f}".rstrip("0").rstrip(".")


def format_points(points: float) -> str:
    """Return `points` to three decimal places at most, for a part of an exercise's points."""
    return f"{round(points, 3):g}"


def format_point_count(points: float) -> str:
    """Return `points` with its noun: "1 point", "2.5 points"."""
    return "1 point" if points == 1 else f"{points:g} points"


def format_student_label(student_id: str, name: str) -> str:
    """Return `student_id`, followed by `name` if that adds anything."""
    return f"{student_id} ({name})" if name and name != student_id else student_id


def replace_control_characters(text: str) -> str:
    """Return `text` without the control codes that a terminal would obey."""
    return "".join(character if character.isprintable() else "\ufffd" for character in text)


def escape_formula(cell: str) -> str:
    """Stop a spreadsheet from reading `cell`, or a part of it after a semicolon, as a formula."""
    return re.sub(r"(^|;)(?= ?[=+@-])", r"\1'", " ".join(cell.split()))


class MessageGroups:
    """Lists of items under headings, in the order in which the headings were first used."""

    def __init__(self) -> None:
        self._groups: dict[str, list[str]] = {}

    def add(self, heading: str, *items: str) -> None:
        self._groups.setdefault(heading, []).extend(items)

    def format_lines(self, max_items: int | None = None) -> list[str]:
        """Return each heading, then its first `max_items` items, indented."""
        lines = []
        for heading, items in self._groups.items():
            lines.append(f"{heading} ({len(items):,}):" if items else heading)
            lines += [f"  {item}" for item in items[:max_items]]
            if max_items and len(items) > max_items:
                lines.append(f"  and {len(items) - max_items:,} more")
        return lines
