import os
import zipfile

import pytest

from bayesgrader import archive
from bayesgrader.errors import UserError
from tests.support.archives import make_zip, set_zip_flags

VALID_ZIP = make_zip({"a.ipynb": "content"})


@pytest.fixture
def read_entries(tmp_path):
    """A function that returns each entry's content or error message, by its label."""
    (tmp_path / "extracted").mkdir()

    def read_entries(source):
        if isinstance(source, bytes):
            (tmp_path / "download.zip").write_bytes(source)
            source = tmp_path / "download.zip"
        entries = archive.ArchiveReader(tmp_path / "extracted").list_entries(source)
        return {entry.label: entry.error_message or entry.read_content() for entry in entries}

    return read_entries


def test_nested_zips_are_extracted(read_entries):
    assert read_entries(make_zip({"a.zip": VALID_ZIP})) == {"a.zip/a.ipynb": b"content"}


def test_an_office_document_stays_a_file(read_entries):
    assert read_entries(make_zip({"report.docx": VALID_ZIP})) == {"report.docx": VALID_ZIP}


def test_system_files_are_ignored(read_entries):
    inner = make_zip({"b.ipynb": "content", ".ipynb_checkpoints/b.ipynb": "old"})
    download = make_zip({"a.zip": inner, "__MACOSX/._a.zip": "", "d/.DS_Store": ""})
    assert read_entries(download) == {"a.zip/b.ipynb": b"content"}


def test_a_download_keeps_other_names_that_start_with_a_dot(read_entries):
    assert read_entries(make_zip({". Synthetic_1/a.ipynb": "content"})) == {
        ". Synthetic_1/a.ipynb": b"content"
    }


def test_names_are_decoded_without_the_utf8_flag_and_normalized(read_entries):
    download = set_zip_flags(make_zip({"合成.ipynb": "1", "Zoe\u0308\\a.ipynb": "2"}), 0)
    assert read_entries(download) == {"合成.ipynb": b"1", "Zoë/a.ipynb": b"2"}


@pytest.mark.parametrize("name", ["C:\\out", "/out", "//out"])
def test_an_absolute_name_is_made_relative(read_entries, tmp_path, name):
    download = make_zip({name: "x"})
    assert read_entries(download) == {"out": b"x"}
    assert dict(archive.read_zip(download, archive.ExtractionQuota(1, 1))) == {"out": b"x"}
    assert not list(tmp_path.rglob("out*"))


@pytest.mark.parametrize("name", ["../out.ipynb", "a/../../out.ipynb", "..\\out", "/../out"])
def test_a_name_that_leaves_the_zip_is_rejected(read_entries, tmp_path, name):
    assert list(read_entries(make_zip({name: "x"})).values()) == [
        "has a path that leads outside its zip"
    ]
    assert not list(tmp_path.rglob("out*"))


def test_a_link_in_a_zip_is_not_followed(read_entries, tmp_path):
    (tmp_path / "private").write_text("private", encoding="utf-8")
    link = zipfile.ZipInfo("a.ipynb")
    link.external_attr = 0o120777 << 16
    assert "link" in read_entries(make_zip({link: str(tmp_path / "private")}))["a.ipynb"]


def test_links_and_pipes_in_a_directory_are_not_read(read_entries, tmp_path):
    (tmp_path / "private").write_text("private", encoding="utf-8")
    directory = tmp_path / "directory"
    directory.mkdir()
    (directory / "a.ipynb").symlink_to(tmp_path / "private")
    (directory / "loop").symlink_to(directory)
    os.mkfifo(directory / "b.ipynb")
    assert set(read_entries(directory).values()) == {"is a link or a device, not a file"}


def make_nested_zip(depth):
    return make_zip({"z.zip": make_nested_zip(depth - 1)}) if depth else VALID_ZIP


@pytest.mark.parametrize(
    ("content", "label", "message"),
    [
        (VALID_ZIP[:-30], "invalid.zip", "incomplete"),
        (set_zip_flags(VALID_ZIP, 1), "invalid.zip/a.ipynb", "password"),
        (make_zip({"a.ipynb": bytes(2_000_000)}), "invalid.zip", "200 times its size"),
        (make_zip({}), "invalid.zip", "no files"),
        (make_nested_zip(4), "invalid.zip" + "/z.zip" * 4, "limit of 4 nested zips"),
    ],
    ids=["truncated", "encrypted", "bomb", "empty", "too deep"],
)
def test_an_invalid_nested_zip_affects_no_other_entry(
    read_entries, monkeypatch, content, label, message
):
    monkeypatch.setattr(archive, "MIN_NESTED_QUOTA_BYTES", 1000)
    entries = read_entries(make_zip({"invalid.zip": content, "valid.zip": VALID_ZIP}))
    assert message in entries[label]
    assert entries["valid.zip/a.ipynb"] == b"content"


def test_a_member_larger_than_its_declared_size_is_rejected(read_entries, tmp_path):
    download = bytearray(make_zip({"a.ipynb": bytes(1_000_000)}))
    size_field = download.rfind(b"PK\x01\x02") + 24
    download[size_field : size_field + 4] = (10).to_bytes(4, "little")
    assert read_entries(bytes(download)) == {"a.ipynb": "is damaged inside its zip"}
    assert all(path.stat().st_size <= 10 for path in (tmp_path / "extracted").iterdir())


def test_an_oversized_file_is_not_extracted(read_entries, monkeypatch):
    monkeypatch.setattr(archive, "MAX_FILE_BYTES", 10)
    results = read_entries(make_zip({"a.ipynb": "x" * 11, "b.ipynb": "x"}))
    assert "larger than the limit" in results["a.ipynb"]
    assert results["b.ipynb"] == b"x"


@pytest.mark.parametrize(
    ("download", "message"),
    [
        (VALID_ZIP[:-30], "download it again"),
        (b"", "cannot be read as a zip"),
        (set_zip_flags(VALID_ZIP, 1), "password"),
        (make_zip({"a.ipynb": bytes(2_000_000)}), "200 times its size"),
        (make_zip({f"{number}.ipynb": "" for number in range(6)}), "limit of 5 files"),
    ],
    ids=["truncated", "empty", "encrypted", "bomb", "too many"],
)
def test_an_invalid_download_is_rejected_before_extraction(
    read_entries, monkeypatch, tmp_path, download, message
):
    monkeypatch.setattr(archive, "MIN_DOWNLOAD_QUOTA_BYTES", 1000)
    monkeypatch.setattr(archive, "MAX_DOWNLOAD_FILES", 5)
    with pytest.raises(UserError, match=message):
        read_entries(download)
    assert not any((tmp_path / "extracted").iterdir())
