"""Loading and validating course.toml."""

import re
from datetime import UTC, datetime
from pathlib import Path

import pytest

import bayesgrader
from bayesgrader.config import Limits, Settings
from bayesgrader.errors import UserError
from bayesgrader.paths import Course
from bayesgrader.storage.nbgrader_db import load_settings

TEMPLATE_PATH = Path(bayesgrader.__file__).parent / "workflows" / "templates" / "course.toml"
LONDON_HEADER = 'timezone = "Europe/London"\n[lessons.04_gaussian]\n'


@pytest.fixture
def load_toml(tmp_path):
    """A function that loads its argument as the course.toml of a course with one assignment."""
    (tmp_path / "source" / "04_gaussian").mkdir(parents=True)

    def load_toml(text):
        (tmp_path / "course.toml").write_bytes(text.encode())
        return load_settings(Course(tmp_path))

    return load_toml


def test_missing_file_gives_the_defaults(tmp_path):
    assert load_settings(Course(tmp_path)) == Settings()


def test_template_gives_the_defaults(load_toml):
    assert load_toml(TEMPLATE_PATH.read_text(encoding="utf-8")) == Settings(has_cpu_limit=True)


def test_commented_examples_in_the_template_are_valid(load_toml):
    template = TEMPLATE_PATH.read_text(encoding="utf-8")
    uncommented = re.sub(r"^# (?=\w+ = |\[)", "", template, flags=re.MULTILINE)
    assignment = load_toml(uncommented).get_assignment("04_gaussian")
    assert assignment.column == "Homework 4"
    assert assignment.due < assignment.submitted_at["340935"] < assignment.extensions["340934"]


def test_byte_order_mark_and_crlf_are_accepted(load_toml):
    assert load_toml("\ufeff[limits]\r\ncpu_seconds = 2\r\n").limits == Limits(cpu_seconds=2)


@pytest.mark.parametrize(
    ("toml_value", "expected_utc"),
    [
        ("2027-07-05 23:59:00", (2027, 7, 5, 22, 59)),
        ('"2027-07-05 23:59"', (2027, 7, 5, 22, 59)),
        ("2027-02-05 23:59:00", (2027, 2, 5, 23, 59)),
        ("2027-02-05T18:00:00-05:00", (2027, 2, 5, 23, 0)),
        ("2027-02-05", (2027, 2, 5, 23, 59, 59)),
        ('"2027-02-05"', (2027, 2, 5, 23, 59, 59)),
    ],
)
def test_due_date_is_parsed_in_the_course_time_zone(load_toml, toml_value, expected_utc):
    assignment = load_toml(f"{LONDON_HEADER}due = {toml_value}").get_assignment("04_gaussian")
    assert assignment.due == datetime(*expected_utc, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[late]\npenalty_per_dya = 5", "late.penalty_per_dya .* Did you mean penalty_per_day"),
        ("[limit]", "limit is not a setting .* Did you mean limits"),
        ('[late]\npenalty_per_day = "10%"', "late.penalty_per_day must be a plain number"),
        ("[late]\npenalty_per_day = 10%", "line 2.*\n  penalty_per_day = 10%"),
        ("[late]\npenalty_per_day = 101", "late.penalty_per_day is a percentage"),
        ("[late]\ngrace_minutes = -1", "late.grace_minutes"),
        ("[late]\ngrace_minutes = true", "late.grace_minutes"),
        ("[limits]\ncpu_seconds = nan", "limits.cpu_seconds"),
        ("[limits]\ncpu_seconds = 0", "limits.cpu_seconds must be above 0"),
        ("[lessons]\ndue = 2027-02-05", "lessons.due is not a setting .* 04_gaussian"),
        ("late = 5", "late must be a table"),
        ("version = 2", "version is 2"),
        ('timezone = "Europe/Londn"', "Did you mean Europe/London"),
        ('[late]\ntimezone = "UTC"', "Move timezone to the top"),
        ("[lessons.04_gausian]", "lessons.04_gausian .* Did you mean 04_gaussian"),
        ("[lessons.04_gaussian]\ndue = 2027-02-05 23:59:00", "due needs a time zone"),
        (LONDON_HEADER + 'due = "05/02/2027"', "lessons.04_gaussian.due must be a date"),
        (LONDON_HEADER + "due = 2027-03-28 01:30:00", "clocks change"),
        (LONDON_HEADER + "due = 2027-10-31 01:30:00", "clocks change"),
        (LONDON_HEADER + "column = 4", "column must be text"),
        (
            LONDON_HEADER + "extensions = { a = 2027-02-08 }",
            "no effect until lessons.04_gaussian.due",
        ),
        (
            LONDON_HEADER + "due = 2027-02-05\nextensions = { a = 2026-02-08 }",
            "extensions.a is earlier",
        ),
        (LONDON_HEADER + "due = 2027-02-05\nextensions = { a = 3 }", "extensions.a must be a date"),
    ],
)
def test_invalid_setting_is_named_in_the_error(load_toml, text, message):
    with pytest.raises(UserError, match=message):
        load_toml(text)
