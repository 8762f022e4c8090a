"""Find the student in each path of a plain directory, whose files no LMS has named."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import chain
from pathlib import Path

from bayesgrader.archive import ArchiveEntry
from bayesgrader.ingest.grouping import group_by
from bayesgrader.lms.base import ParsedPath
from bayesgrader.lms.student_ids import GENERIC_NAME, sanitize_student_id
from bayesgrader.models import SubmissionMetadata

_COPY_AFFIX = re.compile(r"^copy[ _]of[ _]|[ _]?\(\d+\)$|[ _-]+copy ?\d*$", re.IGNORECASE)
EXTENSIONS = re.compile(r"(\.(ipynb|json|txt|zip|pdf|html?|docx?|py|rar|7z|tar|t?gz))+$", re.I)
# Words that distinguish the files of one student. They apply only inside a directory.
_VERSION_WORD = re.compile(
    r"(?:draft|scratch|rough|old(?:er)?|new(?:er)?|latest|last|first|second|third|one|two|backup"
    r"|bak|copy|original|blank|empty|template|starter|fixed|corrected|revised|updated|edited|done"
    r"|finished|completed?|solved|clean|real|wip|te?mp|test(?:ing)?|try|practice|playground|main"
    r"|experiment|note|helper|util|exercise|project|code|src|colab|naive|bayes|v|rev|part"
    r"|(?:re)?submit)s?\d*",
    re.IGNORECASE,
)
# A single notebook has no siblings to compare with, so only its directory's name is evidence.
_STATUS_WORD = re.compile(
    r"(?:late(?:r|comer)?|early|ontime|extension|extended|extra|resubmission|resubmitted|regrade"
    r"|makeup|e?mail(?:ed)?|(?:un)?graded|overdue|straggler|batch|misc|other)s?\d*",
    re.IGNORECASE,
)
_SCHEDULE_WORD = re.compile(
    r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|morning|afternoon|evening|cohort)s?\d*",
    re.IGNORECASE,
)
_QUALIFIER_WORD = re.compile(
    r"(?:group|class|student|upload|day|by|very|one)s?|[a-z]|\d+(?:[ap]m)?"
)


@dataclass(frozen=True)
class _Name:
    text: str
    is_directory: bool


@dataclass(frozen=True)
class _Path:
    entry: ArchiveEntry
    names: tuple[_Name, ...]  # the components that could name a student
    assignment_id: str

    @property
    def is_submission(self) -> bool:
        """Outside a group's directory, an unrecognized notebook may be only a dependency."""
        return bool(self.assignment_id) or (
            self.entry.suffix == ".ipynb" and _is_group_name(self.names[0].text)
        )

    def drop_first_name(self) -> "_Path":
        return replace(self, names=self.names[1:])


class _Role(Enum):
    STUDENT = auto()
    GROUP = auto()  # a directory of several students' files
    AMBIGUOUS = auto()


def parse_directory_paths(
    assignment_by_entry: Mapping[ArchiveEntry, str], source: Path, assignment_names: Collection[str]
) -> dict[ArchiveEntry, ParsedPath]:
    """Take each entry's student from the first name in its path that is not a group's directory.

    The parameters and the result are those of `parse_submission_paths`.
    """
    alternatives = "|".join(map(re.escape, assignment_names))
    assignment_pattern = re.compile(rf"(?<![^\W_])(?:{alternatives})(?![^\W_])", re.IGNORECASE)
    paths = [
        _Path(entry, _parse_names(entry.parts, assignment_pattern), assignment_id)
        for entry, assignment_id in assignment_by_entry.items()
    ]
    if not any(path.names for path in _select_notebook_paths(paths)):
        # Everything is from one student, whom `source` or its directory names.
        names = _parse_names([source.name], assignment_pattern)
        if not names and source.is_file():
            names = _parse_names([source.parent.name], assignment_pattern)
        return _assign_student(paths, names[0].text) if names else {}
    return _find_students(paths)


def _parse_names(parts: Sequence[str], assignment_pattern: re.Pattern[str]) -> tuple[_Name, ...]:
    return tuple(
        _Name(name, is_directory=index < len(parts) - 1 and not EXTENSIONS.search(part))
        for index, part in enumerate(parts)
        if (name := _extract_name(part, assignment_pattern))
    )


def _select_notebook_paths(paths: list[_Path]) -> list[_Path]:
    return [path for path in paths if path.entry.suffix == ".ipynb"] or paths


def _find_students(paths: list[_Path]) -> dict[ArchiveEntry, ParsedPath]:
    paths = [path for path in paths if path.names]
    by_name = group_by(paths, lambda path: path.names[0].text)
    if wrapper := _find_wrapper(paths):
        unwrapped = map(_Path.drop_first_name, by_name.pop(wrapper))
        return _find_students(list(chain(unwrapped, *by_name.values())))
    level = _Level(by_name)
    students: dict[ArchiveEntry, ParsedPath] = {}
    for name, children in by_name.items():
        role = level.classify_name(name)
        if role is _Role.GROUP:
            students |= _find_students(list(map(_Path.drop_first_name, children)))
        elif role is _Role.STUDENT:
            students |= _assign_student(children, name)
        else:
            ambiguous = ParsedPath(
                SubmissionMetadata(""),
                error_message=f"is in {name!r}, which could be one student's directory or hold "
                "several students' files. Rename each notebook to ID.ipynb or ID/hw.ipynb at the "
                "top level",
            )
            students |= {path.entry: ambiguous for path in children}
    return students


def _assign_student(paths: list[_Path], name: str) -> dict[ArchiveEntry, ParsedPath]:
    metadata = SubmissionMetadata(sanitize_student_id(name))
    return {path.entry: ParsedPath(metadata, path.entry.label) for path in paths}


def _find_wrapper(paths: list[_Path]) -> str:
    """Return the name that starts every notebook's path, if the students' names follow it."""
    distinct = {tuple(name.text for name in path.names) for path in _select_notebook_paths(paths)}
    if (
        len(distinct) < 2
        or len({names[0] for names in distinct}) > 1
        or min(map(len, distinct)) < 2
    ):
        return ""
    inner_names = {tuple(map(_remove_version_words, names[1:])) for names in distinct}
    return min(distinct)[0] if sum(map(any, inner_names)) > 1 else ""


class _Level:
    """The names at one depth of the tree. The unambiguous ones give the naming convention."""

    def __init__(self, by_name: Mapping[str, list[_Path]]) -> None:
        self._notebooks = {
            name: notebooks
            for name, paths in by_name.items()
            if (notebooks := [path for path in paths if path.is_submission])
        }
        individual = {
            name: paths for name, paths in self._notebooks.items() if not _is_group_name(name)
        }
        # An inner name that recurs under several students names the assignment.
        self._inner_name_counts = Counter(
            key
            for paths in individual.values()
            for key in {
                (path.assignment_id, path.names[1].text) for path in paths if path.names[1:]
            }
        )
        students = [
            paths[0].names[0]
            for name, paths in individual.items()
            if not paths[0].names[0].is_directory or self._count_students(name) < 2
        ]
        self._directory_count = sum(name.is_directory for name in students)
        self._file_ids = {name.text for name in students if not name.is_directory}
        self._id_patterns = set(map(_get_id_pattern, self._file_ids)) - {""}

    def classify_name(self, name: str) -> _Role:
        """Decide whether `name` is a student's, or that of a directory of several students."""
        nested = self._notebooks.get(name, [])
        inner_names = [path.names[1] for path in nested if self._extract_student_name(path)]
        if inner_names and _is_group_name(name):
            return _Role.GROUP
        if not any(path.names[0].is_directory for path in nested):
            return _Role.STUDENT
        if not inner_names:
            return _Role.AMBIGUOUS if _has_word(name, _STATUS_WORD) else _Role.STUDENT
        has_id_pattern = _get_id_pattern(name) in self._id_patterns
        inner_ids = [_get_id_pattern(inner.text) in self._id_patterns for inner in inner_names]
        if has_id_pattern and not any(inner_ids):
            return _Role.STUDENT
        if all(inner_ids) and not has_id_pattern:
            return _Role.GROUP
        if self._count_students(name) < 2:
            is_classmate = any(inner.text in self._file_ids for inner in inner_names)
            return _Role.AMBIGUOUS if is_classmate else _Role.STUDENT
        if len(inner_names) < len(nested):
            return _Role.AMBIGUOUS if self._file_ids else _Role.STUDENT
        return self._apply_convention(inner_names)

    def _apply_convention(self, inner_names: list[_Name]) -> _Role:
        """Classify a directory that holds several differently named notebooks of one assignment."""
        if self._file_ids:
            is_usual = len(self._file_ids) >= self._directory_count
            return _Role.GROUP if is_usual else _Role.AMBIGUOUS
        if not self._directory_count:
            return _Role.AMBIGUOUS
        return _Role.GROUP if all(inner.is_directory for inner in inner_names) else _Role.STUDENT

    def _count_students(self, name: str) -> int:
        """Count the distinct student names under `name`, for the assignment that has the most."""
        pairs = {
            (path.assignment_id, self._extract_student_name(path)) for path in self._notebooks[name]
        }
        return max(Counter(key for key, student in pairs if student).values(), default=0)

    def _extract_student_name(self, path: _Path) -> str:
        """Return the second name in `path`, unless it is a version, an assignment or a repeat."""
        if len(path.names) < 2:
            return ""
        outer, inner = (name.text for name in path.names[:2])
        if not _is_group_name(outer) and self._inner_name_counts[path.assignment_id, inner] > 1:
            return ""
        words = set(_remove_version_words(inner).split())
        if words >= set(_split_words(outer)):
            return ""
        assignment_words = {word for word in _split_words(path.assignment_id) if word.isalpha()}
        return " ".join(sorted(words - assignment_words))


def _split_words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name.casefold())


def _remove_version_words(name: str) -> str:
    """`draft 2` gives an empty string, `ann_v2` gives `ann`, and `1002` stays."""
    words = _split_words(name)
    kept = [
        word
        for word in words
        if not (_VERSION_WORD.fullmatch(word) or GENERIC_NAME.fullmatch(word))
    ]
    is_counter = len(kept) < len(words) and all(len(word) <= 2 for word in kept)
    return "" if is_counter else " ".join(kept)


def _has_word(name: str, pattern: re.Pattern[str]) -> bool:
    """True for `late` in `Late work 2`, but not for `Sunday` in a student's full name."""
    words = _split_words(name)
    patterns = (_STATUS_WORD, _SCHEDULE_WORD, _QUALIFIER_WORD, GENERIC_NAME)
    is_generic = all(any(known.fullmatch(word) for known in patterns) for word in words)
    return bool(pattern.fullmatch("".join(words))) or (
        is_generic and any(map(pattern.fullmatch, words))
    )


def _is_group_name(name: str) -> bool:
    return _has_word(name, _STATUS_WORD) or _has_word(name, _SCHEDULE_WORD)


def _get_id_pattern(name: str) -> str:
    """`s1002` gives `a0000`. A name with no digit has no pattern."""
    pattern = re.sub(r"\d", "0", re.sub(r"[^\W\d_]+", "a", name))
    return pattern if "0" in pattern else ""


def _extract_name(part: str, assignment_pattern: re.Pattern[str]) -> str:
    """Return the path component `part` without extensions, generic words or assignment names."""
    if "/" in part:
        return ""
    stem = _COPY_AFFIX.sub("", EXTENSIONS.sub("", part))
    before, *after = assignment_pattern.split(stem, maxsplit=1)
    # The text after an assignment's name is used if none precedes it, unless it is a counter.
    for name in (before, *(re.sub(r"^-\d\d?$", "", rest) for rest in after)):
        if (name := name.strip(" _-.")) and not GENERIC_NAME.fullmatch(name):
            return name
    return ""
