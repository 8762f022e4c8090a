"""Find the notebooks and other files in one student's submission for one assignment."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bayesgrader.archive import ExtractionQuota, InvalidZipError, QuotaExceededError, read_zip
from bayesgrader.notebook.alignment import CellAlignment
from bayesgrader.notebook.template import NotebookTemplate, compute_similarity, find_template
from bayesgrader.storage.submitted import METADATA_FILES, decode_file_name, list_files
from bayeslab.execution.limits import MAX_SUBMISSION_BYTES, MAX_SUBMISSION_FILES
from bayeslab.notebook import InvalidNotebookError, Notebook, read_notebook

MAX_COPIES = 10
# These formats are zips, but a notebook reads them as single files.
_DATA_SUFFIXES = (".npz", ".xlsx", ".docx")


@dataclass
class SubmissionFiles:
    """The content of a submission, with its zips extracted."""

    # The copies of each notebook by file name, those with the most answers first.
    copies: dict[NotebookTemplate, dict[str, CellAlignment]] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)
    extracted_zips: set[str] = field(default_factory=set)  # those read whole
    # For each file that is not one of the assignment's notebooks: its name and the reason.
    error_messages: list[str] = field(default_factory=list)

    def add_members(self, zip_name: str, members: dict[str, bytes]) -> None:
        """Add the `members` of the zip `zip_name`. None of them replaces another file.

        If a name is taken, the zip gets a subdirectory, so that its notebook runs with its files.
        """
        prefix = ""
        while any(self.files.get(prefix + name, data) != data for name, data in members.items()):
            prefix += f"{Path(zip_name).stem} (zip)/"
        for name, data in members.items():
            self.files[prefix + name] = data
            if not name.endswith(".ipynb"):  # a notebook outside the zip may need it too
                self.files.setdefault(name, data)

    def list_other_files(self, notebook_name: str) -> dict[str, bytes]:
        """Return the files except `notebook_name`, named relative to that notebook's directory."""
        prefix = notebook_name.removesuffix(notebook_name.rpartition("/")[2])
        # Files in the notebook's directory come last, so that they win a name collision.
        names = sorted(self.files.keys() - {notebook_name}, key=lambda n: n.startswith(prefix))
        return {name.removeprefix(prefix): self.files[name] for name in names}


def read_submission_files(
    directory: Path,
    templates: Sequence[NotebookTemplate],
    course_templates: Sequence[NotebookTemplate],
) -> SubmissionFiles:
    """Read the submission in `directory`, and match its notebooks to the assignment's `templates`.

    `course_templates` serve to recognise a notebook of another assignment.
    """
    submission = SubmissionFiles()
    copies: dict[NotebookTemplate, list[tuple[str, CellAlignment]]] = {}
    unrelated = []
    try:
        for name, notebook in _read_notebooks(directory, submission):
            template = _match_template(name, notebook, templates, course_templates)
            if template is None:
                unrelated.append((name, "has none of this lesson's exercises"))
            elif template not in templates:
                unrelated.append((name, f"is the notebook of {template.assignment_id}"))
            else:
                copies.setdefault(template, []).append((name, CellAlignment(notebook, template)))
    except QuotaExceededError:
        limits = f"{MAX_SUBMISSION_FILES} files or {MAX_SUBMISSION_BYTES >> 20} MB"
        return SubmissionFiles(error_messages=[f"The submission holds more than {limits}"])
    submission.copies = {
        template: dict(sorted(group, key=_rank_copy, reverse=True)[:MAX_COPIES])
        for template, group in copies.items()
    }
    # A notebook that another one executes with %run is a helper, and not a wrong file.
    cells = (cell for group in copies.values() for _, copy in group for cell in copy.cells)
    run_sources = " ".join(cell.source for cell in cells if "%run" in cell.source)
    submission.error_messages += [
        f"{name} {reason}" for name, reason in unrelated if Path(name).stem not in run_sources
    ]
    return submission


def _rank_copy(copy: tuple[str, CellAlignment]) -> tuple[int, bool, str]:
    name, alignment = copy
    return alignment.answer_count, name == alignment.template.file_name, name


def _match_template(
    name: str,
    notebook: Notebook,
    templates: Sequence[NotebookTemplate],
    course_templates: Sequence[NotebookTemplate],
) -> NotebookTemplate | None:
    """Return the template that `notebook` is a copy of.

    The template that its file `name` or its assignment implies is preferred, provided that it is
    at least half as similar as the best match. Another assignment's notebook must also have one
    of its answers that the other assignment lacks.
    """
    best = find_template(notebook, course_templates) or find_template(notebook, templates)
    named = [template for template in templates if Path(name).name == template.file_name]
    for candidate in templates if len(templates) == 1 else named:
        is_other = best and best.is_original_of(notebook) and not candidate.is_original_of(notebook)
        if (
            best
            and is_other
            and not (candidate.answer_names - best.answer_names) & notebook.defined_names
        ):
            break
        similarity = compute_similarity(notebook, candidate)
        if similarity and (best is None or similarity >= compute_similarity(notebook, best) / 2):
            return candidate
    return best


def _read_notebooks(directory: Path, submission: SubmissionFiles) -> Iterator[tuple[str, Notebook]]:
    """Yield the notebooks in `directory` and its zips. Add files and errors to `submission`."""
    paths = {
        name: path for name, path in list_files(directory).items() if name not in METADATA_FILES
    }
    quota = ExtractionQuota(MAX_SUBMISSION_FILES, MAX_SUBMISSION_BYTES)
    quota.consume(len(paths), sum(path.stat().st_size for path in paths.values()))
    zips = {}
    for raw_name, path in paths.items():
        name = decode_file_name(raw_name)
        # A zip also stays a file, because the notebook may read data from it.
        data = submission.files[name] = path.read_bytes()
        if data.startswith(b"PK\x03\x04") and path.suffix not in _DATA_SUFFIXES:
            zips[name] = data
    for name, data in zips.items():
        members: dict[str, bytes] = {}
        try:
            members.update(read_zip(data, quota))
            submission.extracted_zips.add(name)
        except InvalidZipError as error:
            submission.error_messages.append(f"{name} {error}")
        submission.add_members(name, members)
    for name, content in submission.files.items():
        try:
            if name not in zips:
                yield name, read_notebook(content)
        except InvalidNotebookError as error:
            submission.error_messages.append(f"{name} {error}")
