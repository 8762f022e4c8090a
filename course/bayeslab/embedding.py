"""Pack an assignment into its notebook's setup cell, so that the notebook runs by itself."""

import base64
import json
import re
import zlib
from typing import Any, NamedTuple

_FORMAT_VERSION = 1
# Colab shows a cell with this first line as a form, with its code hidden.
_LOADER_START = '''\
# @title Run this cell first, and again after each restart of the kernel
def _load_checks(data):
    """Unpack the `bayeslab` package and this notebook's checks."""
    import base64, json, zlib

    content, bootstrap = json.loads(zlib.decompress(base64.b64decode(data))), {}
    exec(content["package"]["bayeslab/bootstrap.py"], bootstrap)
    bootstrap["start_notebook"](content)


_load_checks("'''
_LOADER_END = '")\n\n'
_DATA = re.compile(r"""_load_checks\(\s*["']([A-Za-z0-9+/=]+)["']""")


class EmbeddedAssignment(NamedTuple):
    """What a setup cell carries. The field names are its JSON keys, which `bootstrap` reads."""

    manifest: dict[str, Any]
    suites: dict[str, str]  # the visible ones, serialized, by exercise name
    package: dict[str, str]  # the text of this package's files, by path
    requirements: dict[str, str]  # by the module that each provides
    data_requirements: dict[str, str]  # likewise; on Colab these are installed
    data_files: dict[str, str]  # in base64, by path


def embed_assignment(source: str, assignment: EmbeddedAssignment) -> str:
    """Return the setup cell `source`, preceded by the code that unpacks `assignment`."""
    content = json.dumps({"version": _FORMAT_VERSION, **assignment._asdict()})
    data = base64.b64encode(zlib.compress(content.encode())).decode()
    return _LOADER_START + data + _LOADER_END + source


def split_embedded_data(source: str) -> tuple[str, str]:
    """Return the cell `source` without what `embed_assignment` adds, and the data in it.

    If that code has been edited, it stays: it may hold the student's own.
    """
    if "_load_checks" not in source or not (match := _DATA.search(source)):
        return source, ""
    before, after = source[: match.start(1)], source[match.end(1) :]
    if before.endswith(_LOADER_START) and after.startswith(_LOADER_END):
        source = before.removesuffix(_LOADER_START) + after.removeprefix(_LOADER_END)
    return source, match[1]


def decode_assignment(data: str) -> EmbeddedAssignment:
    """Decode the `data` of a setup cell, or raise ValueError."""
    try:
        content = json.loads(zlib.decompress(base64.b64decode(data)))
        if content.pop("version") <= _FORMAT_VERSION:
            return EmbeddedAssignment(**content)
    except (ValueError, zlib.error, LookupError, TypeError, AttributeError):
        raise ValueError(
            "The setup cell was edited. Copy it again from the blank notebook."
        ) from None
    raise ValueError("This notebook needs a newer bayeslab. Download the course's bundle again.")
