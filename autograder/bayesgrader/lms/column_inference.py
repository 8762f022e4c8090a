"""Infer an assignment's column from the titles in a grade file."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from bayesgrader.lms.csv_document import parse_number
from bayesgrader.lms.grade_file import GradeColumn
from bayesgrader.models import MINORITY_RATIO, FinalGrade

_NUMBERED_TITLE = re.compile(
    r"\b(?:homework|hw|lesson|lab|assignment|problem set|pset|notebook|coursework)"
    r" (?:no )?(\d+)\b(?! \d)"
)
_NOT_COURSEWORK = re.compile(r"\b(?:quiz|exam|test|midterm|attendance|total|survey|reading)\b")


@dataclass(frozen=True)
class ColumnMapping:
    """The column that receives an assignment's grades."""

    assignment_id: str
    column: GradeColumn
    reason: str  # completes "chosen ..."


def infer_mappings(
    columns: Sequence[GradeColumn],
    grades: Mapping[str, list[FinalGrade]],
    known_mappings: Sequence[ColumnMapping],
    assignment_titles: Mapping[str, str],
) -> list[ColumnMapping]:
    """Map the assignments in `grades` to `columns`, applying the most reliable rule first.

    `known_mappings` take precedence. `assignment_titles` has all those of the course, by id. An
    assignment for which no rule gives exactly one column is omitted.
    """
    mappings = list(known_mappings)
    coursework = {
        column: _find_named_assignment(column.title, assignment_titles)
        for column in columns
        if not _NOT_COURSEWORK.search(normalize_title(column.title))
    }
    unnamed = [column for column, assignment_id in coursework.items() if not assignment_id]

    def apply_rule(reason: str, find_columns: Callable[[str], list[GradeColumn]]) -> None:
        used_columns = {mapping.column for mapping in mappings}
        mapped_ids = {mapping.assignment_id for mapping in mappings}
        candidates = {
            assignment_id: [
                column for column in find_columns(assignment_id) if column not in used_columns
            ]
            for assignment_id in grades
            if assignment_id not in mapped_ids
        }
        mappings.extend(
            ColumnMapping(assignment_id, matches[0], reason)
            for assignment_id, matches in candidates.items()
            if len(matches) == 1 and not _is_contested(assignment_id, candidates, grades)
        )

    apply_rule("as in the download", lambda key: _match_download_title(columns, grades[key]))
    apply_rule(
        "by its name", lambda key: [column for column in coursework if coursework[column] == key]
    )
    # Once Homework 1 is known to be lesson 04, Homework 4 is no longer likely to be.
    if all(map(_has_consistent_number, mappings)):
        apply_rule("by its number", lambda key: _match_number(unnamed, key, grades[key]))
    if len(grades) == len(columns) == 1:
        apply_rule("as the only column", lambda _: unnamed)
    return [mapping for mapping in mappings if mapping.assignment_id in grades]


def normalize_title(text: str) -> str:
    """Reduce `text` to lowercase words and numbers, so that `HW_04` equals `hw 4`."""
    words = re.findall(r"[^\W\d_]+|\d+", text.casefold())
    return " ".join(word.lstrip("0") or "0" for word in words)


def contains_phrase(text: str, phrase: str) -> bool:
    """Whether `text` contains the whole words of `phrase`, after both are normalized."""
    return f" {normalize_title(phrase)} " in f" {normalize_title(text)} "


def _is_contested(
    assignment_id: str,
    candidates: Mapping[str, list[GradeColumn]],
    grades: Mapping[str, list[FinalGrade]],
) -> bool:
    """Whether another assignment has the same candidate columns, and more than a few grades."""
    return any(
        other_id != assignment_id
        and columns == candidates[assignment_id]
        and len(grades[other_id]) * MINORITY_RATIO > len(grades[assignment_id])
        for other_id, columns in candidates.items()
    )


def _match_download_title(
    columns: Sequence[GradeColumn], grades: list[FinalGrade]
) -> list[GradeColumn]:
    titles = Counter(normalize_title(grade.metadata.assignment_title) for grade in grades)
    del titles[""]
    most_common = dict(titles.most_common(1))
    return [column for column in columns if normalize_title(column.title) in most_common]


def _match_number(
    columns: list[GradeColumn], assignment_id: str, grades: list[FinalGrade]
) -> list[GradeColumn]:
    """Return the `columns` with the number of `assignment_id`. The points possible break a tie."""
    number = _parse_id_number(assignment_id)
    matches = [
        column
        for column in columns
        if number is not None and _parse_title_number(column.title) == number
    ]
    if len(matches) < 2:
        return matches
    return [
        column
        for column in matches
        if parse_number(column.max_points) == grades[0].result.max_points
    ]


def _has_consistent_number(mapping: ColumnMapping) -> bool:
    title_number = _parse_title_number(mapping.column.title)
    return title_number in (None, _parse_id_number(mapping.assignment_id))


def _find_named_assignment(title: str, assignment_titles: Mapping[str, str]) -> str:
    """Return the assignment with the longest id or title that `title` contains, or ""."""
    matches = [
        (len(name), assignment_id)
        for assignment_id, assignment_title in assignment_titles.items()
        for name in (assignment_id, assignment_title)
        # One word, such as "Project", could be the title of anything.
        if (name == assignment_id or " " in name) and contains_phrase(title, name)
    ]
    return max(matches)[1] if matches else ""


def _parse_title_number(title: str) -> int | None:
    match = _NUMBERED_TITLE.search(normalize_title(title))
    return int(match[1]) if match else None


def _parse_id_number(assignment_id: str) -> int | None:
    match = re.search(r"\d+", assignment_id)
    return int(match[0]) if match else None
