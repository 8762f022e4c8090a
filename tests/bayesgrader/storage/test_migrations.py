import json
import shutil
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from bayesgrader.authoring.validation import score_namespace
from bayesgrader.errors import UserError
from bayesgrader.paths import Course
from bayesgrader.storage.database import open_database
from bayesgrader.storage.exports import load_export_records
from bayesgrader.storage.submission_index import SubmissionIndex
from bayesgrader.workflows.suites import load_released_suite

FORMAT_1 = Path(__file__).parents[2] / "fixtures" / "format_1" / "course.tar.xz"
ASSIGNMENT_ID = "04_gaussian"


@pytest.fixture
def course(tmp_path):
    with tarfile.open(FORMAT_1) as archive:
        archive.extractall(tmp_path, filter="data")
    return Course(tmp_path / "course")


def get_history_path(course):
    return course.private / "received" / f"{ASSIGNMENT_ID}.json"


def migrate(course):
    with open_database(course) as database:
        return database.execute("PRAGMA results.user_version").fetchone()[0]


def test_every_version_of_a_submission_is_migrated(course):
    versions = SubmissionIndex(course).get_histories(ASSIGNMENT_ID)["105"].versions
    assert [version.metadata.sequence for version in versions] == [50005, 50006]


def test_cached_tests_are_kept_whatever_the_bank_becomes(course, monkeypatch):
    (course.private / "tables").mkdir()
    shutil.copy(FORMAT_1.with_name("pooled_variances"), course.private / "tables")
    monkeypatch.setattr("bayesgrader.authoring.catalog._index_banks", dict)
    suite = load_released_suite(course, ASSIGNMENT_ID, "pooled_variances").parse_suite()
    answer = {"pooled_variances": lambda variances, counts: counts @ variances / sum(counts)}
    assert any(case.is_hidden for case in suite.cases)
    assert score_namespace(suite, answer).points == 2


def test_exported_scores_are_migrated(course):
    assert load_export_records(course)[ASSIGNMENT_ID].scores["105"] == [18]


def test_the_migrated_json_files_are_removed(course):
    migrate(course)
    assert not list(course.private.rglob("*.json"))


def test_a_course_that_was_ingested_but_never_graded_is_migrated(course):
    (course.private / "results.db").unlink()
    assert SubmissionIndex(course).get_metadata("103", ASSIGNMENT_ID).is_late


def test_a_moodle_time_from_format_1_counts_as_a_worksheets(course):
    stored = json.loads(get_history_path(course).read_bytes())
    stored["data"]["101"][0]["sender"] |= {"lms": "Moodle", "handed_in": "2027-02-01T10:00:00"}
    get_history_path(course).write_text(json.dumps(stored))
    index = SubmissionIndex(course)
    index.record_time("101", ASSIGNMENT_ID, "2027-02-07T10:00:00")
    assert index.get_missing_submission_time("101", ASSIGNMENT_ID) == "2027-02-07T10:00:00"


def test_a_damaged_json_file_is_named(course):
    (course.private / "exported.json").write_text("{")
    with pytest.raises(UserError, match=r"exported\.json is damaged"):
        migrate(course)


def test_a_failed_migration_changes_nothing(course):
    (course.private / "exported.json").write_text("{")
    paths = [course.private / "results.db", get_history_path(course)]
    before = [path.read_bytes() for path in paths]
    with pytest.raises(UserError):
        migrate(course)
    assert [path.read_bytes() for path in paths] == before


def test_a_later_format_is_refused(course):
    version = migrate(course)
    with closing(sqlite3.connect(course.private / "results.db")) as database:
        database.execute(f"PRAGMA user_version = {version + 1}")
    with pytest.raises(UserError, match="later release"):
        migrate(course)


def test_a_damaged_record_is_a_clear_error(course):
    with open_database(course) as database:
        database.execute("""UPDATE version_history SET details = '{"versions": 3}'""")
    with pytest.raises(UserError, match=r"results\.db is damaged"):
        SubmissionIndex(course).get_histories(ASSIGNMENT_ID)
