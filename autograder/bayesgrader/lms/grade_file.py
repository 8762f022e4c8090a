"""The contents of a grade file, in terms that are common to every LMS."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from bayesgrader.lms.csv_document import CsvDocument, CsvRow
from bayesgrader.models import LmsName


@dataclass(frozen=True)
class GradeColumn:
    """A column that holds the scores of one assignment."""

    index: int
    header: str
    title: str  # the header without the id and points
    max_points: str  # verbatim, or "" if the file does not give them
    lms_id: str = ""


@dataclass(frozen=True)
class StudentRow:
    """One student's row."""

    row: CsvRow
    student_id: str  # the id that the LMS's download uses too
    name: str
    other_ids: Sequence[str] = ()  # such as logins, for submissions from a plain directory
    submitted_at: str = ""  # verbatim
    group_names: Sequence[str] = ()  # the group's cell, or each cell that could be it
    anonymous_name: str = ""  # replaces `name` in the download under anonymous grading


@dataclass(frozen=True)
class RowMatch:
    """The rows that receive one submission's grade."""

    students: list[StudentRow]
    error_message: str = ""  # the reason that there are none, if a row partly matches
    is_group: bool = False


@dataclass(frozen=True)
class GradeFile:
    """A parsed grade file. Edits to the rows of `students` apply to `document`."""

    lms: LmsName
    document: CsvDocument
    columns: list[GradeColumn]
    students: list[StudentRow]
    # By normalized name: the members of each group that may have that name.
    groups: Mapping[str, list[list[StudentRow]]] = field(default_factory=dict)
    has_groups: bool = False  # whether a column that certainly holds groups has any
