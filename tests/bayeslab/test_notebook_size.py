import json

import pytest

from bayeslab import notebook
from bayeslab.notebook import InvalidNotebookError, read_notebook


def make_notebook(output, encoding="utf-8"):
    cell = {"cell_type": "code", "source": "x = 1", "outputs": [{"data": output}]}
    return json.dumps({"cells": [cell]}, separators=(",", ":")).encode(encoding)


@pytest.fixture
def small_limits(monkeypatch):
    monkeypatch.setattr(notebook, "MAX_JSON_VALUES", 100)
    monkeypatch.setattr(notebook, "_CHUNK_BYTES", 7)


def test_millions_of_commas_in_a_string_are_read():
    assert read_notebook(make_notebook("," * 11_000_000)).cells


def test_an_array_of_millions_of_numbers_is_read():
    assert read_notebook(make_notebook([0] * 5_000_000)).cells


@pytest.mark.usefixtures("small_limits")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("prefix", ['"', "\\", '\\"'])
def test_an_escape_does_not_end_a_string(prefix, encoding):
    assert read_notebook(make_notebook([prefix, prefix + ",[{" * 100], encoding)).cells


@pytest.mark.usefixtures("small_limits")
@pytest.mark.parametrize(
    ("data", "message"),
    [
        (make_notebook(["\\", *range(100)]), "limit of 100 JSON values"),
        (b"1," * 200, "is not a notebook"),
        (make_notebook("," * 200)[:-20], "is truncated"),
    ],
    ids=["values", "csv", "truncated"],
)
def test_the_error_message_names_the_cause(data, message):
    with pytest.raises(InvalidNotebookError, match=message):
        read_notebook(data)
