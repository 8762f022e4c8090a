"""Execute a worked notebook, and check whether a stored execution is still current."""

import copy
import hashlib
import json
import tempfile

from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode

from bayesgrader.errors import UserError
from bayeslab.manifest import GENERATED_DIRECTORY, PACKAGE_DIRECTORY
from bayeslab.widget_output import PLACEHOLDER_CLASS, WIDGET_MIME_TYPE


def execute_notebook(notebook: NotebookNode) -> NotebookNode:
    """Return `notebook` with its outputs and their checksum. Raise UserError if it warns."""
    lesson, metadata = notebook.metadata.bayeslab.lesson, copy.deepcopy(notebook.metadata)
    with tempfile.TemporaryDirectory() as directory:
        client = NotebookClient(
            notebook,
            timeout=600,
            extra_arguments=["--log-level=ERROR"],
            record_timing=False,
            store_widget_state=False,
            coalesce_streams=True,
            resources={"metadata": {"path": directory}},
        )
        try:
            client.execute()
        except CellExecutionError as error:
            raise UserError(f"{lesson} does not run:\n{error}") from None
    for cell in notebook.cells:
        if cell.cell_type != "code":
            continue
        cell.outputs = [output for output in cell.outputs if not _is_placeholder(output)]
        for output in cell.outputs:
            if output.get("name") == "stderr":
                raise UserError(f"{lesson} warns in this cell:\n{cell.source}\n{output.text}")
            # A stored widget has no kernel, and would hide the static image.
            data = output.get("data", {})
            data.pop(WIDGET_MIME_TYPE, None)
            if "image/png" in data:
                data.pop("text/html", None)
    notebook.metadata = metadata
    notebook.metadata.bayeslab["run"] = _compute_output_checksum(notebook)
    return notebook


def is_current(stored: NotebookNode, expected: NotebookNode) -> bool:
    """Whether `stored` has the cells of `expected`, and outputs made by today's figure code.

    nbval compares text, so it misses cleared outputs and outdated figures.
    """
    stored_cells, expected_cells = (
        [(cell.id, cell.cell_type, cell.source, cell.metadata) for cell in notebook.cells]
        for notebook in (stored, expected)
    )
    checksum = stored.metadata.get("bayeslab", {}).get("run")
    return (
        stored_cells == expected_cells
        and checksum is not None
        and checksum == _compute_output_checksum(stored)
    )


def _is_placeholder(output: NotebookNode) -> bool:
    return PLACEHOLDER_CLASS in output.get("data", {}).get("text/html", "")


def _compute_output_checksum(notebook: NotebookNode) -> str:
    lesson = notebook.metadata.bayeslab.lesson
    figure_modules = sorted(PACKAGE_DIRECTORY.glob(f"lessons/{lesson.partition('_')[2]}*.py"))
    manifest_path = GENERATED_DIRECTORY / "lessons" / f"{lesson}.json"
    paths = [PACKAGE_DIRECTORY / "figures.py", *figure_modules, manifest_path]
    texts = [path.read_text(encoding="utf-8") for path in paths]
    outputs = [cell.get("outputs", []) for cell in notebook.cells]
    return hashlib.sha256(json.dumps([texts, outputs], sort_keys=True).encode()).hexdigest()[:16]
