import json

import pytest

from bayesgrader.models import ExerciseResult, LmsName, SubmissionMetadata
from bayesgrader.storage.history import Version, VersionHistory
from bayesgrader.storage.records import ExportRecord, GradingRecord, decode_record, encode_record
from bayeslab.checking.result import Status

METADATA = SubmissionMetadata("7", "Synthetic 7", LmsName.CANVAS, "s_7_9_", "", True, "", 9)
HISTORY = VersionHistory([Version(METADATA, "s_7_9_hw.ipynb", "hw.ipynb", "abc")])


def make_grading_record(code):
    return GradingRecord(
        (ExerciseResult("f", "hw", "test_f", False, 1, 2, Status.FAILED, code=code),)
    )


@pytest.mark.parametrize(
    "record",
    [
        HISTORY,
        ExportRecord("Homework 4", {"7": [1.5]}, {"team": ["7"]}),
        make_grading_record("x = 1"),
        make_grading_record("a lone surrogate: \ud83d, and a null: \0"),
    ],
    ids=["history", "export", "grading", "invalid text"],
)
def test_a_record_is_decoded_as_it_was_encoded(record):
    assert decode_record(encode_record(record), type(record)) == record


def test_stored_keys_do_not_follow_field_names():
    (version,) = json.loads(encode_record(HISTORY))["versions"]
    assert version == {
        "sender": {
            **{"student": "7", "name": "Synthetic 7", "lms": "Canvas", "prefix": "s_7_9_"},
            **{"assignment": "", "late": True, "handed_in": "", "sequence": 9},
        },
        **{"file": "s_7_9_hw.ipynb", "target": "hw.ipynb", "digest": "abc"},
        **{"modified": "", "problem": "", "stray": False},
    }
