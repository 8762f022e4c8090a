"""Make a notebook run by itself: its setup cell carries the student package and its checks."""

import base64
from collections.abc import Mapping
from typing import Any

from nbformat import NotebookNode

from bayesgrader.authoring.assignment_source import SETUP_ID
from bayesgrader.storage.releases import StoredSuite
from bayesgrader.workflows.student_package import find_requirements, read_package_files
from bayeslab.checking import serialization
from bayeslab.embedding import EmbeddedAssignment, embed_assignment

_MAX_DATA_BYTES = 100_000  # with this much, a lesson stays under 500 kB


def pack_assignment(
    notebook: NotebookNode,
    manifest: dict[str, Any],
    suites: Mapping[str, StoredSuite],
    data_files: Mapping[str, bytes],
) -> list[str]:
    """Pack `manifest`, the visible cases of `suites` and `data_files` into `notebook`.

    Return a warning if the data files are too large to include.
    """
    visible_suites = {
        name: serialization.dumps(suite.parse_suite().remove_hidden_cases()).decode()
        for name, suite in suites.items()
    }
    code = "\n".join([*(cell.source for cell in manifest["code_cells"]), *visible_suites.values()])
    is_small = sum(map(len, data_files.values())) <= _MAX_DATA_BYTES
    packed_files = {
        n: base64.b64encode(data).decode() for n, data in data_files.items() if is_small
    }
    assignment = EmbeddedAssignment(
        manifest, visible_suites, read_package_files(code), *find_requirements(code), packed_files
    )
    for cell in notebook.cells:
        if cell.metadata.get("nbgrader", {}).get("grade_id") == SETUP_ID:
            cell.source = embed_assignment(cell.source, assignment)
            # JupyterLab and VS Code read the first key, and Colab the second.
            cell.metadata |= {"jupyter": {"source_hidden": True}, "cellView": "form"}
    warning = f"Students need {', '.join(data_files)} beside the notebook: it is too large to pack."
    return [] if is_small else [warning]
