"""Hash all that can change a score, apart from the submission. A new hash causes a regrade."""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path

from bayesgrader.files import compute_code_digest
from bayesgrader.models import GradingSuite
from bayesgrader.notebook.template import NotebookTemplate

GRADING_PACKAGES = (
    *("bayesgrader.archive", "bayesgrader.grading", "bayesgrader.notebook", "bayesgrader.sandbox"),
    "bayesgrader.storage.submitted",
    *("bayeslab.checking", "bayeslab.embedding", "bayeslab.execution", "bayeslab.notebook"),
)


def compute_fingerprint(
    options_text: str,
    templates: Iterable[NotebookTemplate],
    support_files: Mapping[str, Path],
    suites: Iterable[GradingSuite],
) -> str:
    """Hash the grader's code, `options_text`, `templates`, `support_files` and `suites`."""
    digest = hashlib.sha256(f"{compute_code_digest(GRADING_PACKAGES)}{options_text}".encode())
    for name, path in support_files.items():
        digest.update(name.encode(errors="replace") + path.read_bytes())
    for template in templates:
        for cell in template.cells:
            summary = (template.name, cell.grade_id, cell.role, cell.points, cell.full_source)
            digest.update(repr(summary).encode())
    for suite in suites:
        digest.update(suite.digest)
    return digest.hexdigest()
