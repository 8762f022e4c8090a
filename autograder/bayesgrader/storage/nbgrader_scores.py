"""Read and write the submissions, scores and comments in nbgrader's `gradebook.db`.

This uses SQL, because importing `nbgrader.api` takes longer than grading a small class.
"""

import sqlite3
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import NamedTuple

from bayesgrader.models import ExerciseResult, SubmissionResult
from bayesgrader.storage.overrides import ManualEntry
from bayesgrader.storage.submitted import SubmissionKey

CellKey = tuple[str, str]  # a notebook's name, and a cell's

_CELLS_QUERY = """
    SELECT n.id, n.name, b.id, b.name, b.type, coalesce(g.max_score, t.max_score)
    FROM notebook n JOIN base_cell b ON b.notebook_id = n.id
    LEFT JOIN grade_cells g ON g.id = b.id LEFT JOIN task_cells t ON t.id = b.id
    WHERE n.assignment_id = ? ORDER BY n.name, b.rowid
"""
# CROSS JOIN fixes the order, so that each step is a look-up in one of nbgrader's indexes.
_ROWS_QUERY = """
    SELECT {columns} FROM submitted_notebook s
    CROSS JOIN {table} r ON r.cell_id = :cell AND r.notebook_id = s.id
    WHERE s.notebook_id = :notebook AND s.assignment_id = :submission
"""
_GRADE_QUERY = _ROWS_QUERY.format(
    table="grade", columns="r.id, auto_score, manual_score, extra_credit, needs_manual_grade"
)
_COMMENT_QUERY = _ROWS_QUERY.format(table="comment", columns="manual_comment")


class StoredGrade(NamedTuple):
    id: str
    automatic_score: float | None
    manual_score: float | None
    extra_credit: float | None
    is_unresolved: bool


@dataclass(frozen=True)
class StoredSubmission:
    timestamp: datetime | None
    grades: dict[CellKey, StoredGrade]
    comments: dict[CellKey, str | None]

    def get_grade(self, exercise: ExerciseResult) -> StoredGrade | None:
        return self.grades.get((exercise.notebook, exercise.cell))

    def read_manual_entry(self, exercise: ExerciseResult) -> ManualEntry:
        """Return what staff have entered for `exercise`, which must have a grade."""
        grade = self.grades[exercise.notebook, exercise.cell]
        comments = (self.comments.get((exercise.notebook, cell)) for cell in exercise.answer_cells)
        comment = "\n\n".join(filter(None, comments))
        return ManualEntry(grade.manual_score, grade.extra_credit, comment, not grade.is_unresolved)


class _CellIds(NamedTuple):
    cell: str
    notebook: str


@dataclass
class _AssignmentIds:
    id: str
    graded_cells: dict[CellKey, _CellIds] = field(default_factory=dict)
    commented_cells: dict[CellKey, _CellIds] = field(default_factory=dict)
    max_points: dict[CellKey, float] = field(default_factory=dict)


class NbgraderScores:
    """nbgrader's tables on the connection `database`."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._assignments: dict[str, _AssignmentIds] = {}

    def list_assignment_ids(self) -> set[str]:
        return {name for (name,) in self._database.execute("SELECT name FROM assignment")}

    def list_submissions(self) -> list[SubmissionKey]:
        rows = self._database.execute(
            "SELECT student_id, name FROM submitted_assignment s "
            "JOIN assignment a ON a.id = s.assignment_id"
        )
        return [(student_id, assignment_id) for student_id, assignment_id in rows]

    def get_max_points(self, assignment_id: str) -> dict[CellKey, float]:
        return self._load_assignment(assignment_id).max_points

    def load_submission(self, student_id: str, assignment_id: str) -> StoredSubmission | None:
        assignment = self._load_assignment(assignment_id)
        row = self._find_submission(student_id, assignment)
        if row is None:
            return None
        grades = self._load_rows(_GRADE_QUERY, row["id"], assignment.graded_cells)
        comments = self._load_rows(_COMMENT_QUERY, row["id"], assignment.commented_cells)
        timestamp = row["timestamp"]
        return StoredSubmission(
            datetime.fromisoformat(timestamp).replace(tzinfo=UTC) if timestamp else None,
            {key: StoredGrade(*grade) for key, grade in grades.items()},
            {key: comment for key, (comment,) in comments.items()},
        )

    def create_submission(self, result: SubmissionResult) -> StoredSubmission:
        """Add any rows that `result` lacks, as `nbgrader.api.Gradebook.add_submission` would."""
        execute, assignment = self._database.execute, self._load_assignment(result.assignment_id)
        timestamp = result.timestamp and f"{result.timestamp.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f}"
        execute("INSERT OR IGNORE INTO student (id) VALUES (?)", (result.student_id,))
        execute(
            "INSERT INTO submitted_assignment (id, assignment_id, student_id, timestamp) "
            "VALUES (?, ?, ?, ?) ON CONFLICT (assignment_id, student_id) "
            "DO UPDATE SET timestamp = excluded.timestamp",
            (uuid.uuid4().hex, assignment.id, result.student_id, timestamp),
        )
        row = self._find_submission(result.student_id, assignment)
        assert row
        self._create_cell_rows(row["id"], assignment)
        submission = self.load_submission(result.student_id, result.assignment_id)
        assert submission
        return submission

    def set_automatic_score(
        self, grade: StoredGrade, score: float | None, is_unresolved: bool
    ) -> None:
        update = "UPDATE grade SET auto_score = ?, needs_manual_grade = ? WHERE id = ?"
        self._database.execute(update, (score, is_unresolved, grade.id))

    def set_student_names(self, names: Mapping[str, tuple[str, str]]) -> None:
        self._database.executemany(
            "INSERT INTO student (id, first_name, last_name) VALUES (?, ?, ?) "
            "ON CONFLICT (id) DO UPDATE "
            "SET first_name = excluded.first_name, last_name = excluded.last_name "
            "WHERE first_name IS NULL AND last_name IS NULL",
            [(student_id, *name) for student_id, name in names.items()],
        )

    def _create_cell_rows(self, submission_id: str, assignment: _AssignmentIds) -> None:
        all_cells = (*assignment.graded_cells.values(), *assignment.commented_cells.values())
        for notebook_id in {ids.notebook for ids in all_cells}:
            self._database.execute(
                "INSERT OR IGNORE INTO submitted_notebook "
                "(id, assignment_id, notebook_id, flagged) VALUES (?, ?, ?, 0)",
                (uuid.uuid4().hex, submission_id, notebook_id),
            )
        for table, cells, column, value in (
            ("grade", assignment.graded_cells, "needs_manual_grade", 1),
            ("comment", assignment.commented_cells, "auto_comment", None),
        ):
            self._database.executemany(
                f"INSERT OR IGNORE INTO {table} (id, {column}, cell_id, notebook_id) "
                "SELECT ?, ?, ?, id FROM submitted_notebook "
                "WHERE notebook_id = ? AND assignment_id = ?",
                [(uuid.uuid4().hex, value, *ids, submission_id) for ids in cells.values()],
            )

    def _load_assignment(self, name: str) -> _AssignmentIds:
        if name not in self._assignments:
            query = "SELECT id FROM assignment WHERE name = ?"
            assignment = _AssignmentIds(self._database.execute(query, (name,)).fetchone()[0])
            for row in self._database.execute(_CELLS_QUERY, (assignment.id,)):
                notebook_id, notebook, cell_id, cell, cell_type, points = row
                if cell_type != "SolutionCell":
                    assignment.graded_cells[notebook, cell] = _CellIds(cell_id, notebook_id)
                    assignment.max_points[notebook, cell] = points
                if cell_type != "GradeCell":
                    assignment.commented_cells[notebook, cell] = _CellIds(cell_id, notebook_id)
            self._assignments[name] = assignment
        return self._assignments[name]

    def _find_submission(self, student_id: str, assignment: _AssignmentIds) -> sqlite3.Row | None:
        query = "SELECT * FROM submitted_assignment WHERE assignment_id = ? AND student_id = ?"
        return self._database.execute(query, (assignment.id, student_id)).fetchone()

    def _load_rows(
        self, query: str, submission_id: str, cells: Mapping[CellKey, _CellIds]
    ) -> dict[CellKey, sqlite3.Row]:
        return {
            key: row
            for key, ids in cells.items()
            for row in self._database.execute(
                query, {"submission": submission_id, "cell": ids.cell, "notebook": ids.notebook}
            )
        }
