"""A zip under submitted/ is extracted in memory, within the limits of one submission."""

import zipfile

import pytest

from bayesgrader.grading import submission_files
from tests.support.archives import make_zip, set_zip_flags

ZIP = make_zip({"data.csv": "1"})


@pytest.fixture
def read_submission(tmp_path):
    def read_submission(files):
        for name, content in files.items():
            (tmp_path / name).write_bytes(content)
        return submission_files.read_submission_files(tmp_path, [], [])

    return read_submission


def test_a_zip_is_extracted_and_also_stays_a_file(read_submission):
    assert read_submission({"hw.zip": ZIP}).files == {"hw.zip": ZIP, "data.csv": b"1"}


@pytest.mark.parametrize("name", ["data.npz", "data.xlsx"])
def test_a_data_file_in_zip_format_is_not_extracted(read_submission, name):
    assert read_submission({name: ZIP}).files == {name: ZIP}


def test_a_nested_zip_is_not_extracted(read_submission):
    files = read_submission({"hw.zip": make_zip({"data.zip": ZIP})}).files
    assert files.keys() == {"hw.zip", "data.zip"}


@pytest.mark.parametrize("name", [".idea/a.xml", "__MACOSX/a", "../a.py", "a\\..\\..\\a.py"])
def test_a_hidden_or_unsafe_member_is_skipped(read_submission, name):
    assert read_submission({"hw.zip": make_zip({name: "x"})}).files.keys() == {"hw.zip"}


def test_an_encrypted_zip_is_reported(read_submission):
    submission = read_submission({"hw.zip": set_zip_flags(ZIP, 1)})
    assert submission.error_messages == ["hw.zip is a damaged or encrypted zip archive"]


@pytest.mark.parametrize(
    "files",
    [
        {"bomb.zip": make_zip({"a.ipynb": bytes(100_000)})},
        {"a.zip": make_zip({"a": "", "b": ""}), "b.txt": b""},
    ],
    ids=["bytes", "files"],
)
def test_limits_apply_before_decompression(read_submission, monkeypatch, files):
    monkeypatch.setattr(submission_files, "MAX_SUBMISSION_BYTES", 10_000)
    monkeypatch.setattr(submission_files, "MAX_SUBMISSION_FILES", 3)
    monkeypatch.setattr(zipfile.ZipFile, "open", lambda *_: pytest.fail("a member was opened"))
    (message,) = read_submission(files).error_messages
    assert message.startswith("The submission holds more than 3 files or")


def test_a_member_never_replaces_another_file(read_submission):
    files = read_submission({"data.csv": b"2", "hw.zip": ZIP}).files
    assert (files["data.csv"], files["hw (zip)/data.csv"]) == (b"2", b"1")


def test_a_zipped_notebook_gets_the_zips_version_of_a_file(read_submission):
    archive = make_zip({"hw.ipynb": "{}", "helpers.py": "new"})
    submission = read_submission({"helpers.py": b"old", "hw.zip": archive})
    (name,) = (name for name in submission.files if name.endswith(".ipynb"))
    assert submission.list_other_files(name)["helpers.py"] == b"new"


def test_a_notebook_outside_a_zip_gets_the_members_that_do_not_collide(read_submission):
    archive = make_zip({"README": "zipped", "data.csv": "1"})
    submission = read_submission({"README": b"loose", "data.zip": archive})
    assert submission.list_other_files("hw.ipynb")["data.csv"] == b"1"
