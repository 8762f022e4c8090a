"""Load and save what was exported, so that a later export can tell its scores from staff's."""

from collections.abc import Mapping

from bayesgrader.paths import Course
from bayesgrader.storage.database import begin_transaction, open_database
from bayesgrader.storage.records import ExportRecord, decode_record, encode_record


def load_export_records(course: Course) -> dict[str, ExportRecord]:
    """Return the records of `course` by assignment, in the order of their first export."""
    with open_database(course) as database:
        rows = database.execute("SELECT lesson, details FROM export_record ORDER BY rowid")
        return {assignment_id: decode_record(text, ExportRecord) for assignment_id, text in rows}


def save_export_records(course: Course, records: Mapping[str, ExportRecord]) -> None:
    """Store `records`, which is by assignment, in one transaction."""
    rows = [(assignment_id, encode_record(record)) for assignment_id, record in records.items()]
    with open_database(course) as database, begin_transaction(database):
        database.executemany("INSERT OR REPLACE INTO export_record VALUES (?, ?)", rows)
