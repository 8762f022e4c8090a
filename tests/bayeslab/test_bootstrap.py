"""What a released notebook's setup cell does about missing packages, and how it is read."""

import json
import sys

import pytest

from bayeslab import bootstrap, manifest
from bayeslab.embedding import EmbeddedAssignment, embed_assignment
from bayeslab.notebook import read_notebook

ASSIGNMENT = EmbeddedAssignment(
    manifest={},
    suites={},
    package={},
    requirements={"numpy": "numpy>=2.0", "absent_library": "absent-library>=1"},
    data_requirements={"absent_data": "absent-data==2"},
    data_files={"values.txt": "MQ=="},
)


@pytest.fixture
def commands(monkeypatch):
    """The commands that the setup cell would run."""
    commands = []
    monkeypatch.setattr(
        bootstrap.subprocess, "run", lambda command, check: commands.append(command)
    )
    monkeypatch.setattr(manifest, "_loaded_assignment", None)
    return commands


def test_outside_colab_it_prints_one_command_and_installs_nothing(commands, capsys):
    bootstrap.start_notebook(ASSIGNMENT._asdict())
    assert '%pip install "absent-library>=1" "absent-data==2"\n' in capsys.readouterr().out
    assert not commands


def test_on_colab_it_installs_only_the_missing_data_without_dependencies(commands, monkeypatch):
    monkeypatch.setitem(sys.modules, "google.colab", object())
    bootstrap.start_notebook(ASSIGNMENT._asdict())
    assert [command[-2:] for command in commands] == [["--no-deps", "absent-data==2"]]


def test_a_students_data_file_is_not_overwritten(commands, tmp_path):
    (tmp_path / "values.txt").write_text("edited")
    bootstrap.start_notebook(ASSIGNMENT._asdict())
    assert (tmp_path / "values.txt").read_text() == "edited"


def read_cell(source):
    return read_notebook(json.dumps({"cells": [{"cell_type": "code", "source": source}]}).encode())


def test_the_loader_is_not_part_of_the_cells_source():
    notebook = read_cell("import re\n" + embed_assignment("import math", ASSIGNMENT))
    assert notebook.cells[0].source == "import re\nimport math"


def test_an_edited_loader_keeps_the_students_code_and_the_data():
    source = embed_assignment("import math", ASSIGNMENT)
    notebook = read_cell(source.replace("def _load", "import re\ndef _load"))
    assert "import re" in notebook.cells[0].source
    assert notebook.embedded_data == read_cell(source).embedded_data
