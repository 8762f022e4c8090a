"""Write a released notebook's cells to nbgrader's `gradebook.db`, with or without submissions.

nbgrader itself refuses to add or remove a cell once an assignment has submissions.
"""

import json
import sqlite3
import uuid
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from bayesgrader.errors import UserError

_SCHEMA_VERSION = "e43177bfe90b"  # of nbgrader 0.9
# By nbgrader's flag: the `type` in base_cell, and the table of that type.
_CELL_TYPES = {
    "grade": ("GradeCell", "grade_cells"),
    "solution": ("SolutionCell", "solution_cells"),
    "task": ("TaskCell", "task_cells"),
}
_MANUAL_VALUES_QUERY = """
    SELECT a.student_id, b.name, max(g.manual_score), max(g.extra_credit), max(c.manual_comment)
    FROM base_cell b JOIN submitted_notebook s ON s.notebook_id = b.notebook_id
    JOIN submitted_assignment a ON a.id = s.assignment_id
    LEFT JOIN grade g ON g.cell_id = b.id AND g.notebook_id = s.id
    LEFT JOIN comment c ON c.cell_id = b.id AND c.notebook_id = s.id
    WHERE b.notebook_id = ? AND coalesce(g.manual_score, g.extra_credit, c.manual_comment) NOTNULL
    GROUP BY a.student_id, b.name
"""
_ROW_CONDITION = """
    cell_id IN (SELECT id FROM base_cell WHERE notebook_id = :notebook AND name = :cell)
    AND notebook_id IN (
        SELECT s.id FROM submitted_notebook s JOIN submitted_assignment a ON a.id = s.assignment_id
        WHERE s.notebook_id = :notebook AND a.student_id = :student_id
    )
"""


class ManualValues(NamedTuple):
    """What staff have entered on one cell of one student's notebook."""

    student_id: str
    cell: str
    score: float | None
    extra_credit: float | None
    comment: str | None


class NbgraderCells:
    """The cells of the notebook that is named for `assignment_id`. Missing rows are created."""

    def __init__(self, database: sqlite3.Connection, assignment_id: str) -> None:
        self._execute = database.execute
        (version,) = self._execute("SELECT version_num FROM alembic_version").fetchone()
        if version != _SCHEMA_VERSION:
            raise UserError(
                f"The gradebook's schema is {version}, and release needs {_SCHEMA_VERSION}. "
                "Back it up, and run `nbgrader db upgrade`."
            )
        insert = "INSERT OR IGNORE INTO assignment (id, name, course_id) VALUES (?, ?, '')"
        self._execute(insert, (uuid.uuid4().hex, assignment_id))
        query = "SELECT id FROM assignment WHERE name = ?"
        key = (assignment_id, self._execute(query, (assignment_id,)).fetchone()[0])
        insert = "INSERT OR IGNORE INTO notebook (id, name, assignment_id) VALUES (?, ?, ?)"
        self._execute(insert, (uuid.uuid4().hex, *key))
        query = "SELECT id FROM notebook WHERE name = ? AND assignment_id = ?"
        self._notebook_id = self._execute(query, key).fetchone()[0]

    def list_manual_values(self) -> list[ManualValues]:
        rows = self._execute(_MANUAL_VALUES_QUERY, (self._notebook_id,))
        return [ManualValues(*row) for row in rows]

    def set_manual_values(self, values: ManualValues) -> None:
        parameters = values._asdict() | {"notebook": self._notebook_id}
        for update in (
            "UPDATE grade SET manual_score = :score, extra_credit = :extra_credit, "
            "needs_manual_grade = :score IS NULL",
            "UPDATE comment SET manual_comment = :comment",
        ):
            self._execute(f"{update} WHERE {_ROW_CONDITION}", parameters)

    def mark_unresolved(self, values: ManualValues) -> None:
        """Make formgrader list the cell of `values` as needing manual grading."""
        parameters = values._asdict() | {"notebook": self._notebook_id}
        self._execute(f"UPDATE grade SET needs_manual_grade = 1 WHERE {_ROW_CONDITION}", parameters)

    def replace_cells(self, notebook: Mapping[str, Any]) -> None:
        """Store the cells of `notebook`. A cell that it lacks is deleted, with its grades."""
        kernel = json.dumps(notebook["metadata"].get("kernelspec", {}))
        self._execute(
            "UPDATE notebook SET kernelspec = ? WHERE id = ?", (kernel, self._notebook_id)
        )
        self._execute("DELETE FROM source_cell WHERE notebook_id = ?", (self._notebook_id,))
        cell_ids = {cell_id for cell in notebook["cells"] for cell_id in self._save_cell(cell)}
        query = "SELECT id FROM base_cell WHERE notebook_id = ?"
        for (cell_id,) in self._execute(query, (self._notebook_id,)).fetchall():
            if cell_id not in cell_ids:
                for table in ("grade", "comment"):
                    self._execute(f"DELETE FROM {table} WHERE cell_id = ?", (cell_id,))
                for table in (*(table for _, table in _CELL_TYPES.values()), "base_cell"):
                    self._execute(f"DELETE FROM {table} WHERE id = ?", (cell_id,))
        for table, columns, values, excluded_type in (
            ("grade", "needs_manual_grade", "1", "SolutionCell"),
            ("comment", "auto_comment", "NULL", "GradeCell"),
        ):
            self._execute(
                f"INSERT OR IGNORE INTO {table} (id, cell_id, notebook_id, {columns}) "
                f"SELECT lower(hex(randomblob(16))), b.id, s.id, {values} FROM base_cell b "
                "JOIN submitted_notebook s ON s.notebook_id = b.notebook_id "
                "WHERE b.notebook_id = ? AND b.type != ?",
                (self._notebook_id, excluded_type),
            )

    def _save_cell(self, cell: Mapping[str, Any]) -> Iterator[str]:
        """Store `cell` as nbgrader's `SaveCells` does, and yield its ids in base_cell."""
        flags = cell["metadata"].get("nbgrader", {})
        if not any(flags.get(flag) for flag in (*_CELL_TYPES, "locked")):
            return
        is_locked = bool(not flags.get("solution") and (flags.get("grade") or flags.get("locked")))
        self._execute(
            "INSERT INTO source_cell (id, name, notebook_id, cell_type, locked, source, checksum) "
            "VALUES (?, ?, ?, ?, ?, ?, ?)",
            (
                *(uuid.uuid4().hex, flags["grade_id"], self._notebook_id, cell["cell_type"]),
                *(is_locked, cell["source"], flags.get("checksum")),
            ),
        )
        for cell_type, table in (value for flag, value in _CELL_TYPES.items() if flags.get(flag)):
            key = (flags["grade_id"], self._notebook_id, cell_type)
            insert = (
                "INSERT OR IGNORE INTO base_cell (id, name, notebook_id, type) VALUES (?, ?, ?, ?)"
            )
            self._execute(insert, (uuid.uuid4().hex, *key))
            query = "SELECT id FROM base_cell WHERE name = ? AND notebook_id = ? AND type = ?"
            (cell_id,) = self._execute(query, key).fetchone()
            if table == "solution_cells":
                self._execute("INSERT OR IGNORE INTO solution_cells VALUES (?)", (cell_id,))
            else:
                self._execute(
                    f"INSERT OR REPLACE INTO {table} (id, max_score, cell_type) VALUES (?, ?, ?)",
                    (cell_id, float(flags["points"]), cell["cell_type"]),
                )
            yield cell_id
