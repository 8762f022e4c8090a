import io
import zipfile

import pytest

from bayesgrader.errors import UserError
from bayesgrader.ingest.pipeline import ingest_submissions
from bayesgrader.storage.submission_index import SubmissionIndex
from tests.support.archives import make_zip, read_tree, set_zip_flags
from tests.support.lms_course import LESSON, OTHER, create_lms_course, make_notebook

ERROR = f"{LESSON}.ipynb is unreadable."
TIMESTAMP = "2027-02-01 10:00:00 UTC"
PDF = b"%PDF-1.4"
UNRELATED = b'{"cells": [{"cell_type": "code", "source": "print(1)"}]}'


def make_version(number, **options):
    return make_notebook(note=f"# version {number}", **options)


def read_submitted(course):
    files = read_tree(course.submitted).items()
    return {(path.parts[-3], path.stem): content for path, content in files}


def read_received(course):
    return set(read_tree(course.root / "received").values())


@pytest.fixture(scope="module")
def mixed_download(tmp_path_factory):
    """The course and the report after ingesting a download with many kinds of file."""
    directory = tmp_path_factory.mktemp("mixed")
    files = {
        "a_1_10_Copy of hw (1).ipynb.json": make_version(1),
        f"a_1_11_{LESSON}.ipynb": make_version(2, lesson=OTHER),
        "a_1_12_printout.pdf": PDF,
        "a_1_13_scratch.ipynb": UNRELATED,
        "a_1_14_Untitled.ipynb": b"",
        "合成_LATE_2_20_work.zip": make_zip({"x/y.ipynb": make_version(3), "x/notes.txt": "n"}),
        "__MACOSX/._a_1_10_x.ipynb": "ignored",
        "nobodys.ipynb": make_version(4),
        "../b_3_30_x.ipynb": make_version(5),
    }
    (directory / "download.zip").write_bytes(make_zip(files))
    course = create_lms_course(directory)
    return course, ingest_submissions(directory / "download.zip", course)


def test_assignments_are_identified_by_content(mixed_download):
    course, _ = mixed_download
    assert read_submitted(course) == {
        ("1", LESSON): make_version(1),
        ("1", OTHER): make_version(2, lesson=OTHER),
        ("2", LESSON): make_version(3),
    }


def test_every_unmatched_file_is_listed(mixed_download):
    _, report = mixed_download
    assert {file.name for file in report.unmatched_files} == {
        *("a_1_12_printout.pdf", "a_1_13_scratch.ipynb", "nobodys.ipynb", "../b_3_30_x.ipynb"),
        *("合成_LATE_2_20_work.zip/x/notes.txt", "a_1_14_Untitled.ipynb"),
    }
    assert all(file.name in "\n".join(report.format_summary()) for file in report.unmatched_files)


def test_the_late_flag_is_stored(mixed_download):
    course, _ = mixed_download
    assert SubmissionIndex(course).get_metadata("2", LESSON).is_late


PATH_FORMATS = {
    "Canvas": lambda n: f"a_7_{n + 8}_x.ipynb",
    "Blackboard": lambda n: f"HW 4_7_attempt_2027-02-0{n}-10-00-00_x.ipynb",
    "Moodle": lambda n: "A_7_assignsubmission_file/x.ipynb",
    "directory": lambda n: "7/hw.ipynb",
}


@pytest.mark.parametrize("name", PATH_FORMATS.values(), ids=PATH_FORMATS)
@pytest.mark.parametrize("order", [(1, 2), (2, 1), (1, 2, 1), (1, 2, 2)], ids=str)
def test_the_latest_is_used_and_all_are_archived_in_any_order(course, ingest, name, order):
    for number in order:
        ingest({name(number): make_version(number)}, day=number)
    assert read_submitted(course) == {("7", LESSON): make_version(2)}
    assert read_received(course) == {make_version(1), make_version(2)}


@pytest.mark.parametrize(
    "names",
    [
        ("a_7_9_hw-1.ipynb", "a_7_10_hw.ipynb"),
        ("7/hw.ipynb", "7/hw (1).ipynb"),
        (PATH_FORMATS["Blackboard"](1), PATH_FORMATS["Blackboard"](2)),
    ],
)
def test_the_later_of_two_versions_in_one_download_is_used(course, ingest, names):
    report = ingest({names[1]: make_version(2), names[0]: make_version(1)})
    assert read_submitted(course) == {("7", LESSON): make_version(2)}
    assert read_received(course) == {make_version(1), make_version(2)}
    assert f"{names[1]} is used. Kept under received/: {names[0]}" in report.notes[0]


def test_a_download_unpacked_or_zipped_again_changes_nothing(course, ingest, tmp_path):
    files = {"A_7_assignsubmission_file/x.ipynb": make_version(1)}
    ingest(files)
    before = read_tree(course.root)
    zipfile.ZipFile(io.BytesIO(make_zip(files))).extractall(tmp_path / "unpacked" / "week 4")
    assert ingest_submissions(tmp_path / "unpacked", course).ingested == []
    assert ingest({"outer/again.zip": make_zip(files)}, day=9).unchanged_count == 1
    assert read_tree(course.root) == before


@pytest.fixture
def corrected_download(course, ingest):
    """The files of a download in which staff have since corrected student 7's notebook."""
    files = {"a_7_8_x.ipynb": make_version(1)[:-99], "b_9_10_x.ipynb": make_version(1)}
    ingest(files)
    (course.submitted / "7" / LESSON / f"{LESSON}.ipynb").write_bytes(make_version("corrected"))
    return files


def test_the_same_download_does_not_replace_a_correction(course, ingest, corrected_download):
    ingest(corrected_download)
    assert read_submitted(course)["7", LESSON] == make_version("corrected")


def test_a_new_version_replaces_and_archives_a_correction(course, ingest, corrected_download):
    ingest({"a_7_11_x.ipynb": make_version(2)})
    assert read_submitted(course)["7", LESSON] == make_version(2)
    assert make_version("corrected") in read_received(course)


def test_a_copy_sent_by_email_is_used_and_keeps_the_lms_prefix(course, ingest, tmp_path):
    ingest({"a_7_8_x.ipynb": make_version(1)})
    (tmp_path / "7.ipynb").write_bytes(make_version(2))
    ingest_submissions(tmp_path / "7.ipynb", course)
    ingest({"a_7_8_x.ipynb": make_version(1)})
    ingest({"a_7_6_x.ipynb": make_version(0)})
    assert read_submitted(course) == {("7", LESSON): make_version(2)}
    assert SubmissionIndex(course).get_metadata("7", LESSON).feedback_prefix == "a_7_8_"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("b_2_20_work.pdf", PDF),
        ("b_2_20_x.ipynb", b""),
        ("b_2_20_x.ipynb", UNRELATED),
        ("b_2_link.html", b"<html>"),
        ("b_2_20_x.zip", make_zip({"x.ipynb": "{}"})[:-9]),
        ("b_2_20_x.zip", set_zip_flags(make_zip({"x.ipynb": "{}"}), 1)),
        ("HW_2_attempt_2027-02-01-10-00-00.txt", b"Name: B (2)"),
    ],
    ids=["pdf", "empty", "unrelated", "link", "truncated zip", "encrypted zip", "metadata file"],
)
def test_an_unreadable_file_is_assigned_to_the_downloads_main_assignment(ingest, name, content):
    valid_name = (
        "HW_1_attempt_2027-02-01-10-00-00_x.ipynb" if "attempt" in name else "a_1_10_x.ipynb"
    )
    assert ingest({valid_name: make_version(1), name: content}).ingested == [
        ("1", LESSON),
        ("2", LESSON),
    ]


def test_a_truncated_notebook_is_identified_by_its_remaining_grade_ids(course, ingest):
    ingest({"a_7_8_x.ipynb": make_version(1), "a_7_9_x.ipynb": make_version(2)[:-5000]})
    assert read_submitted(course) == {("7", LESSON): make_version(2)[:-5000]}


def test_an_empty_resubmission_replaces_the_notebook_of_the_same_name(course, ingest):
    ingest({"a_7_8_hw.ipynb": make_version(1), "a_7_9_hw-1.ipynb": b""})
    assert read_submitted(course) == {("7", LESSON): b""}


def test_other_files_in_a_directory_create_no_students(ingest):
    files = {"a.ipynb": make_version(1), "syllabus.pdf": PDF, "data/x.csv": "1", "b/work.pdf": PDF}
    report = ingest(files)
    assert report.ingested == [("a", LESSON), ("b", LESSON)]
    assert {file.name for file in report.unmatched_files} == {"syllabus.pdf", "data/x.csv"}


def test_blank_lessons_in_a_zipped_bundle_are_not_stored(course, ingest):
    bundle = {
        "4.ipynb": make_notebook([]),
        "mine.ipynb": make_version(1),
        "1.ipynb": make_notebook([], lesson=OTHER),
    }
    assert len(ingest({"a_7_8_all.zip": make_zip(bundle)}).unmatched_files) == 2
    assert read_submitted(course) == {("7", LESSON): make_version(1)}


def test_a_download_of_another_assignment_does_not_replace_a_submission(course, ingest):
    ingest({"a_1_10_x.ipynb": make_version(1, lesson=OTHER)})
    this_week = {f"a_{number}_20_x.ipynb": make_version(number) for number in range(1, 6)}
    report = ingest(this_week | {"a_1_21_x.ipynb": make_version(2, lesson=OTHER)})
    assert read_submitted(course)["1", OTHER] == make_version(1, lesson=OTHER)
    assert "came in another lesson's download" in report.notes[0]


def test_a_blackboard_metadata_file_gives_the_username_and_name(course, ingest):
    start = "HW_4_s_one_attempt_2027-02-01-10-00-00"
    report = ingest(
        {f"{start}_x.ipynb": make_version(1), f"{start}.txt": "Name: Synthetic 1 (s_one)\r\n"}
    )
    metadata = SubmissionIndex(course).get_metadata("s_one", LESSON)
    assert (metadata.name, metadata.assignment_title) == ("Synthetic 1", "HW_4")
    assert (metadata.submitted_at, report.unmatched_files) == ("2027-02-01T10:00:00", [])


def test_a_module_that_the_notebook_imports_is_stored(course, ingest):
    ingest(
        {"a/x.ipynb": make_notebook(note="import mine"), "a/mine.py": "x = 1", "a/unused.py": ""}
    )
    assert set(read_submitted(course)) == {("a", LESSON), ("a", "mine")}


@pytest.mark.parametrize(
    ("line", "uploaded", "stored"),
    [
        ("import os, mine as m", {"mine.py": "1"}, {"mine"}),
        ("from mine import f", {"mine-1.py": "1"}, {"mine"}),
        ("import mine", {"mine (2).py": "1"}, {"mine"}),
        ("%run -i ./mine.py", {"mine.py": "1"}, {"mine"}),
        ("import mine", {"mine.py": "import deep", "deep.py": "import mine"}, {"mine", "deep"}),
        ("open('./words.txt')", {"words-1.txt": "the", "other.txt": "a"}, {"words"}),
        ("open('timestamp.txt')", {"timestamp.txt": "2020-01-01 00:00:00 UTC"}, set()),
    ],
)
def test_every_file_that_the_notebook_requires_is_stored(course, ingest, line, uploaded, stored):
    files = {"hw.ipynb": make_notebook(note=line)} | uploaded
    report = ingest({f"doe_7_{n}_{name}": files[name] for n, name in enumerate(files, 100)})
    assert {name for _, name in read_submitted(course)} == {LESSON, *stored}
    assert len(report.unmatched_files) == len(uploaded) - len(stored)


def test_a_package_keeps_its_directories(course, ingest):
    files = {"w/hw.ipynb": make_notebook(note="from kit import f"), "w/kit/more.py": "f = 1"}
    files |= {"w/kit/__init__.py": "from .more import f", "w/other/__init__.py": "x = 1"}
    ingest({"doe_7_100_w.zip": make_zip(files)})
    directory = course.submitted / "7" / LESSON
    stored = {path.relative_to(directory).as_posix() for path in directory.rglob("*.py")}
    assert stored == {"kit/__init__.py", "kit/more.py"}


@pytest.fixture
def describe_error(course, ingest):
    """Ingest a PDF from student 7 and an encrypted zip from 8, and describe a student's error."""
    files = {
        "doe_7_100_essay.pdf": PDF,
        "roe_8_101_w.zip": set_zip_flags(make_zip({"a.ipynb": "1"}), 1),
        "poe_9_102_a.ipynb": make_notebook(),
    }
    ingest(files)
    return lambda student_id: SubmissionIndex(course).describe_file_error(student_id, LESSON, ERROR)


def test_an_error_names_the_submitted_file(describe_error):
    assert describe_error("7") == "doe_7_100_essay.pdf is unreadable."


def test_an_error_gives_the_reason_that_a_zip_was_not_unpacked(describe_error):
    assert "locked with a password" in describe_error("8")


def test_an_error_is_unchanged_once_staff_replace_the_file(course, describe_error):
    (course.submitted / "8" / LESSON / f"{LESSON}.ipynb").write_bytes(b"")
    assert describe_error("8") == ERROR


def test_nbgraders_timestamp_gives_the_submission_time(course, ingest):
    report = ingest({"a/x.ipynb": make_version(1), "a/timestamp.txt": TIMESTAMP})
    metadata = SubmissionIndex(course).get_metadata("a", LESSON)
    assert (metadata.submitted_at, report.unmatched_files) == ("2027-02-01T10:00:00+00:00", [])


def test_a_timestamp_in_a_students_zip_is_not_trusted(course, ingest):
    student_zip = make_zip({"x.ipynb": make_version(1), "timestamp.txt": TIMESTAMP})
    report = ingest(
        {"a/x.ipynb": make_version(1), "a/timestamp.txt": TIMESTAMP, "b.zip": student_zip}
    )
    assert [file.name for file in report.unmatched_files] == ["b.zip/timestamp.txt"]
    assert SubmissionIndex(course).get_metadata("b", LESSON).submitted_at == ""


def test_a_source_with_no_submission_is_rejected(ingest):
    with pytest.raises(UserError, match=r"(?s)contains no submission.*grades\.csv"):
        ingest({"grades.csv": "x"})


def test_a_missing_source_is_rejected(course, tmp_path):
    with pytest.raises(UserError, match="does not exist"):
        ingest_submissions(tmp_path / "missing.zip", course)


def test_a_source_that_contains_the_course_is_rejected(course, tmp_path):
    with pytest.raises(UserError, match="contains the course"):
        ingest_submissions(tmp_path, course)
