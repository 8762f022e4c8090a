from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from bayesgrader.config import LatePolicy
from bayesgrader.errors import UserError
from bayesgrader.models import LatePenalty
from bayesgrader.paths import Course
from bayesgrader.reporting.late_penalty import LatePenaltyCalculator, count_late_days
from bayesgrader.storage.submission_index import SubmissionIndex

SETTINGS = """
timezone = "America/New_York"
[late]
grace_minutes = 15
penalty_per_day = 10
max_penalty = 25
[lessons.hw]
due = 2027-02-05 23:59:00
extensions = { extended = 2027-02-08 23:59:00 }
"""


def parse_new_york_time(text):
    return datetime.fromisoformat(text).replace(tzinfo=ZoneInfo("America/New_York"))


@pytest.mark.parametrize(
    ("due", "submitted_at", "days"),
    [
        ("2027-02-05 23:59", "2027-02-01 10:00", 0),
        ("2027-02-05 23:59", "2027-02-06 00:14", 0),
        ("2027-02-05 23:59", "2027-02-06 00:14:01", 1),
        ("2027-02-05 23:59", "2027-02-06 23:59", 1),
        ("2027-02-05 23:59", "2027-02-07 00:00", 2),
        # Days of 25 and of 23 hours.
        ("2027-11-06 23:59", "2027-11-07 23:59", 1),
        ("2027-11-06 23:59", "2027-11-08 23:59", 2),
        ("2027-03-13 23:59", "2027-03-15 00:10", 2),
        # Ten real minutes, across the hour that is skipped.
        ("2027-03-14 01:55", "2027-03-14 03:05", 0),
    ],
)
def test_late_days_are_rounded_up_in_local_time(due, submitted_at, days):
    assert (
        count_late_days(
            parse_new_york_time(submitted_at),
            parse_new_york_time(due),
            LatePolicy(grace_minutes=15),
        )
        == days
    )


def create_course_with_timestamp(root, student_id, timestamp, extra_settings=""):
    (root / "source" / "hw").mkdir(parents=True)
    (root / "course.toml").write_text(SETTINGS + extra_settings, encoding="utf-8")
    (root / "submitted" / student_id / "hw").mkdir(parents=True)
    (root / "submitted" / student_id / "hw" / "timestamp.txt").write_text(
        timestamp, encoding="utf-8"
    )
    return Course(root)


def compute_penalty(root, student_id, timestamp):
    course = create_course_with_timestamp(root, student_id, timestamp)
    return LatePenaltyCalculator(course).compute_penalty(student_id, "hw")


@pytest.mark.parametrize(
    ("student_id", "timestamp", "percent", "expected_text"),
    [
        ("a", "2027-02-06 05:10:00.123456 UTC", 0, "within the grace period"),
        ("a", "2027-02-07 12:00:00", 20, "7 February 2027 at 07:00 EST, 2 days late"),
        ("a", "2027-03-07 12:00:00 UTC", 25, "a penalty of 25%"),
        ("extended", "2027-02-07 12:00:00 UTC", 0, "within your extension"),
        ("extended", "2027-02-09 12:00:00 UTC", 10, "1 day late for your extended due date"),
    ],
)
def test_the_penalty_and_its_message_follow_the_policy(
    tmp_path, student_id, timestamp, percent, expected_text
):
    penalty = compute_penalty(tmp_path, student_id, timestamp)
    assert penalty.percent == percent
    assert expected_text in penalty.message


@pytest.mark.parametrize(
    ("extra_settings", "lms_time", "expected"),
    [
        ("handed_in = { a = 2027-02-01 12:00:00 }", "2027-02-02T12:00:00", "2027-02-01 12:00"),
        ("", "2027-02-02T12:00:00", "2027-02-02 12:00"),
        ("", "", "2027-02-03 07:00"),
    ],
    ids=["course.toml", "LMS", "timestamp.txt"],
)
def test_the_first_source_with_a_time_decides(tmp_path, extra_settings, lms_time, expected):
    course = create_course_with_timestamp(tmp_path, "a", "2027-02-03 12:00:00", extra_settings)
    index = SubmissionIndex(course)
    if lms_time:
        index.record_time("a", "hw", lms_time)
    assert LatePenaltyCalculator(course, index).get_submission_time(
        "a", "hw"
    ) == parse_new_york_time(expected)


def test_a_timestamp_without_an_offset_is_in_utc(tmp_path):
    assert compute_penalty(tmp_path, "a", "2027-02-06 04:59:00") is None


def test_an_invalid_timestamp_raises_an_error_that_names_the_file(tmp_path):
    with pytest.raises(UserError, match=r"timestamp\.txt should hold a time"):
        compute_penalty(tmp_path, "a", "last Tuesday")


def test_a_penalty_is_a_percentage_of_the_maximum_points():
    assert LatePenalty("", 2, 20).apply(15, 20) == 11


def test_a_penalty_does_not_make_a_total_negative():
    assert LatePenalty("", 2, 20).apply(3, 20) == 0
