import json

import pytest

from tests.support.archives import make_zip
from tests.support.lms_course import LESSON, OTHER, add_code_cell, make_notebook, read_submission

MAIN = f"{LESSON}.ipynb"
PACKAGERS = {
    "Moodle": lambda files: {f"S_7_assignsubmission_file/{n}": files[n] for n in files},
    "zip": lambda files: {"synth_7_10_w.zip": make_zip({f"w/{n}": files[n] for n in files})},
    "directory": lambda files: {f"7/{n}": files[n] for n in files},
}


def make_dependency(source="x = 1"):
    return json.dumps({"cells": [{"cell_type": "code", "source": source}]}).encode()


@pytest.mark.parametrize("package", PACKAGERS.values(), ids=PACKAGERS)
@pytest.mark.parametrize(
    ("code", "path"),
    [
        ("%run helpers.ipynb", "helpers.ipynb"),
        ("%run helpers", "helpers.ipynb"),
        ('%run -i "./my helpers.ipynb"', "my helpers.ipynb"),
        ("%run lib/helpers.ipynb", "lib/helpers.ipynb"),
        ("import sys\nsys.path.append('utils')\nimport helpers", "utils/helpers.py"),
    ],
)
def test_a_required_file_is_stored_at_its_path(course, ingest, package, code, path):
    ingest(package({"hw.ipynb": add_code_cell(make_notebook(), code), path: make_dependency()}))
    assert set(read_submission(course, "7")) == {MAIN, path}


def test_a_dependency_that_defines_an_answer_does_not_replace_the_notebook(course, ingest):
    main = add_code_cell(make_notebook([]), "%run mine.ipynb")
    dependency = make_dependency("def fit_gaussian(X, y):\n    return 1")
    ingest({"synth_7_10_hw.ipynb": main, "synth_7_11_mine-1.ipynb": dependency})
    assert read_submission(course, "7") == {MAIN: main, "mine.ipynb": dependency}


def test_the_imports_of_a_dependency_are_stored(course, ingest):
    main = add_code_cell(make_notebook(), "%run helpers")
    ingest(
        {"7/hw.ipynb": main, "7/helpers.ipynb": make_dependency("import deep"), "7/deep.py": "1"}
    )
    assert "deep.py" in read_submission(course, "7")


@pytest.mark.parametrize(("code", "is_kept"), [("%run helpers", True), ("pass", False)])
def test_a_resubmission_keeps_a_dependency_only_if_it_runs_it(course, ingest, code, is_kept):
    main = add_code_cell(make_notebook(), "%run helpers")
    ingest({"synth_7_10_hw.ipynb": main, "synth_7_11_helpers.ipynb": make_dependency()})
    ingest({"synth_7_12_hw.ipynb": add_code_cell(make_notebook(note="# 2"), code)})
    assert ("helpers.ipynb" in read_submission(course, "7")) == is_kept


@pytest.mark.parametrize("path", ["model.py", "src/model.py"])
def test_a_file_in_exclude_overwriting_is_stored(course, ingest, path):
    with (course.root / "nbgrader_config.py").open("a", encoding="utf-8") as config:
        config.write(f"\nc.Autograde.exclude_overwriting = { {LESSON: [path]} }\n")
    ingest({"synth_7_10_hw.ipynb": make_notebook(), "synth_7_11_model-1.py": "x = 1"})
    assert set(read_submission(course, "7")) == {MAIN, path}


@pytest.mark.parametrize("name", ["a.pdf", "a.docx", "a.md", "a.txt", "a.png"])
def test_a_document_beside_the_notebook_is_listed(ingest, name):
    report = ingest({"synth_7_10_hw.ipynb": make_notebook(), f"synth_7_11_{name}": "An answer."})
    assert [file.name for file in report.unmatched_files] == [f"synth_7_11_{name}"]


def test_a_dependency_in_a_subdirectory_uses_nbgraders_timestamp(course, ingest):
    files = {"hw.ipynb": add_code_cell(make_notebook(), "%run lib/helpers")}
    files |= {"lib/helpers.ipynb": make_dependency(), "timestamp.txt": "2027-02-01 10:00:00 UTC"}
    ingest(PACKAGERS["directory"](files))
    assert set(read_submission(course, "7")) == {MAIN, "lib/helpers.ipynb"}


@pytest.mark.parametrize("package", PACKAGERS.values(), ids=PACKAGERS)
@pytest.mark.parametrize(
    ("name", "content"), [("answers.pdf", b"%PDF"), ("answers.py", b"def fit_gaussian(X, y): ...")]
)
def test_a_file_that_may_answer_a_blank_notebook_is_stored(course, ingest, package, name, content):
    ingest(package({"hw.ipynb": make_notebook([]), name: content}))
    assert set(read_submission(course, "7")) == {MAIN, name}


def test_a_document_beside_an_answered_notebook_is_not_stored(course, ingest):
    ingest({"synth_7_10_hw.ipynb": make_notebook(), "synth_7_11_answers.pdf": b"%PDF"})
    assert set(read_submission(course, "7")) == {MAIN}


def test_a_document_is_stored_although_another_assignment_is_answered(course, ingest):
    files = {"a.ipynb": make_notebook([]), "b.ipynb": make_notebook(lesson=OTHER), "c.pdf": b"%PDF"}
    ingest(PACKAGERS["Moodle"](files))
    assert set(read_submission(course, "7")) == {MAIN, "c.pdf"}


def test_a_damaged_zip_is_stored_although_it_may_be_for_another_assignment(course, ingest):
    files = {"synth_7_10_hw.ipynb": make_notebook([]), "synth_7_11_rest.zip": b"PK\x03\x04"}
    ingest(files | {"synth_8_12_hw.ipynb": make_notebook(lesson=OTHER)})
    assert set(read_submission(course, "7")) == {MAIN, "rest.zip"}
