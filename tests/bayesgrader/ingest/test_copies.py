"""Several copies of one lesson from one student."""

import pytest

from bayesgrader.storage.submission_index import SubmissionIndex
from tests.support.archives import make_zip, read_tree
from tests.support.lms_course import LESSON, add_code_cell, make_notebook, read_submission

MAIN = f"{LESSON}.ipynb"
PATH_FORMATS = {
    "Canvas": "synth_7_{index}000_{name}",
    "Blackboard": "HW 4_7_attempt_2027-02-0{attempt}-10-00-00_{name}",
    "Moodle": "Synth_7_assignsubmission_file/{name}",
    "Moodle flat": "Synth_7_assignsubmission_file_{name}",
    "directory": "7/{name}",
}


@pytest.fixture(params=PATH_FORMATS.values(), ids=PATH_FORMATS)
def format_paths(request):
    def format_paths(files, attempt=1):
        return {
            request.param.format(index=10 * attempt + index, attempt=attempt, name=name): content
            for index, (name, content) in enumerate(files.items())
        }

    return format_paths


def make_blank():
    return add_code_cell(make_notebook([]), "print(1)")


def make_partial():
    return make_notebook(["fit_gaussian"])


def make_two_copies():
    return {"hw.ipynb": make_notebook(), "scratch.ipynb": make_partial()}


def test_a_blank_in_the_same_attempt_is_not_stored(course, ingest, format_paths):
    ingest(format_paths({"hw.ipynb": make_notebook(), "scratch.ipynb": make_blank()}))
    assert read_submission(course, "7") == {MAIN: make_notebook()}


@pytest.mark.parametrize("order", [(1, 2), (2, 1), (1, 2, 2, 1)], ids=str)
def test_a_blank_in_a_later_download_does_not_replace_answers(course, ingest, format_paths, order):
    for attempt in order:
        content = make_notebook() if attempt == 1 else make_blank()
        ingest(format_paths({"hw.ipynb": content}, attempt), day=attempt)
    assert read_submission(course, "7") == {MAIN: make_notebook()}


def test_an_ignored_blank_is_noted(ingest):
    ingest({"synth_7_10_hw.ipynb": make_notebook()})
    assert "has no answers" in ingest({"synth_7_11_hw.ipynb": make_notebook([])}).notes[0]


def test_an_ignored_blank_attempt_does_not_set_the_submission_time(course, ingest):
    first, second = (f"HW_7_attempt_2027-02-0{day}-10-00-00_" for day in (1, 9))
    blank = add_code_cell(make_notebook([]), "import mine")
    ingest({f"{first}hw.ipynb": make_notebook()})
    ingest({f"{second}hw.ipynb": blank, f"{second}mine.py": "x = 1"})
    assert SubmissionIndex(course).get_metadata("7", LESSON).submitted_at == "2027-02-01T10:00:00"


def test_a_blank_does_not_replace_a_notebook_stored_manually(course, ingest):
    (course.submitted / "7" / LESSON).mkdir(parents=True)
    (course.submitted / "7" / LESSON / "mine.ipynb").write_bytes(make_notebook())
    ingest({"synth_7_11_hw.ipynb": make_notebook([])})
    assert read_submission(course, "7") == {"mine.ipynb": make_notebook()}


def test_a_blank_alone_is_stored(course, ingest):
    ingest({"synth_7_11_hw.ipynb": make_notebook([])})
    assert read_submission(course, "7") == {MAIN: make_notebook([])}


def test_a_sibling_with_another_stem_is_stored_too(course, ingest, format_paths):
    ingest(format_paths(make_two_copies()))
    assert read_submission(course, "7") == {MAIN: make_partial(), "hw.ipynb": make_notebook()}


def test_a_sibling_with_more_answers_is_stored_under_an_unused_name(course, ingest):
    files = {MAIN: make_notebook(), f"{LESSON} (1).ipynb": make_partial()}
    ingest({"synth_7_10_all.zip": make_zip(files)})
    assert read_submission(course, "7") == {
        MAIN: make_partial(),
        f"{LESSON}-2.ipynb": make_notebook(),
    }


def test_a_resubmission_removes_the_copies(course, ingest, format_paths):
    ingest(format_paths(make_two_copies()))
    ingest(format_paths({"hw.ipynb": make_notebook(note="# 2")}, attempt=2), day=2)
    assert read_submission(course, "7") == {MAIN: make_notebook(note="# 2")}


@pytest.mark.parametrize("remaining", ["hw.ipynb", "scratch.ipynb"])
def test_a_copy_deleted_in_moodle_is_removed(course, ingest, remaining):
    files = make_two_copies()
    ingest({f"S_7_assignsubmission_file/{name}": files[name] for name in files})
    ingest({f"S_7_assignsubmission_file/{remaining}": files[remaining]}, day=2)
    assert read_submission(course, "7") == {MAIN: files[remaining]}


def test_the_same_download_changes_nothing(course, ingest, format_paths):
    ingest(format_paths(make_two_copies()))
    before = read_tree(course.root)
    assert ingest(format_paths(make_two_copies())).ingested == []
    assert read_tree(course.root) == before


def test_an_older_download_does_not_restore_the_copies(course, ingest, format_paths):
    ingest(format_paths({"hw.ipynb": make_notebook(note="# 2")}, attempt=2), day=2)
    ingest(format_paths(make_two_copies()))
    assert read_submission(course, "7") == {MAIN: make_notebook(note="# 2")}
