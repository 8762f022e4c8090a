"""Choose which of a student's files go in `submitted/`, and keep them all under `received/`."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from bayesgrader.files import write_atomically
from bayesgrader.ingest.attempt_selection import (
    SubmissionAttempt,
    get_recency_key,
    sanitize_file_name,
    select_attempt,
)
from bayesgrader.ingest.dependencies import find_required_files
from bayesgrader.ingest.grouping import group_by
from bayesgrader.ingest.upload import Upload
from bayesgrader.notebook.alignment import CellAlignment
from bayesgrader.notebook.template import NotebookTemplate, find_template
from bayesgrader.paths import Course
from bayesgrader.storage.downloads import DownloadRecord
from bayesgrader.storage.history import Version, VersionHistory
from bayesgrader.storage.submitted import TIMESTAMP_FILE
from bayeslab.notebook import InvalidNotebookError, read_notebook


class VersionStore:
    """The files of `student_id` for the assignment of `templates`. It updates `history`."""

    def __init__(
        self,
        course: Course,
        student_id: str,
        templates: Sequence[NotebookTemplate],
        history: VersionHistory,
    ) -> None:
        self._templates = {f"{template.name}.ipynb": template for template in templates}
        self._submitted = course.submitted / student_id / templates[0].assignment_id
        self._received = course.root / "received" / student_id / templates[0].assignment_id
        self._history = history
        self._was_empty = not any(self._submitted.glob("*"))
        self._ignored_blanks: set[Upload] = set()
        self.notes: list[str] = []

    def add_uploads(
        self, uploads: list[Upload], downloads: Mapping[tuple[str, ...], DownloadRecord]
    ) -> bool:
        """Store `uploads`, and return whether `submitted/` changed.

        `downloads` has the record for each upload's `download_key`.
        """
        for upload in uploads:
            self._save_received(upload.entry.read_content(), upload.entry.parts[-1])
        notebooks = [upload for upload in uploads if not upload.is_dependency]
        for target, versions in group_by(notebooks, lambda upload: upload.target).items():
            self._ignore_blanks(target, versions)
        changes = [*self._add_dependencies(uploads), *self._add_notebooks(uploads)]
        if self._history.versions:
            self._record_download(notebooks, downloads, any(changes))
        return any(changes)

    def _ignore_blanks(self, target: str, uploads: list[Upload]) -> None:
        """Ignore the `uploads` that have no answers, if another version of `target` may."""
        blanks = [upload for upload in uploads if upload.is_blank]
        if len(blanks) < len(uploads):
            if all(upload.is_blank or upload.is_other_assignment for upload in uploads):
                blanks = [blank for blank in blanks if blank.is_other_assignment]
        elif not self._has_possible_answers(target):
            return
        elif current := self._history.get_current_version(target):
            # If staff have corrected the blank itself, this is the same download again.
            blanks = [blank for blank in blanks if blank.digest != current.digest]
        self._ignored_blanks.update(blanks)
        self.notes += [
            f"{blank.entry.label} has no answers, so it does not replace the student's "
            "other notebook. It is kept under received/."
            for blank in blanks
        ]

    def _has_possible_answers(self, target: str) -> bool:
        """Read `submitted/` itself, since staff may have added or corrected its files."""
        return any(self._can_answer(path, target) for path in self._submitted.glob("*.ipynb"))

    def _can_answer(self, path: Path, target: str) -> bool:
        """Whether `path` has answers for `target`, or has that name and cannot be checked."""
        is_target, expected = path.name == target, self._templates[target]
        try:
            notebook = read_notebook(path.read_bytes())
        except InvalidNotebookError:
            return is_target
        actual = find_template(notebook, self._templates.values())
        if actual is None:
            return is_target
        return (is_target or actual is expected) and CellAlignment(
            notebook, expected
        ).answer_count > 0

    def _add_dependencies(self, uploads: list[Upload]) -> list[bool]:
        """Store the modules and data files among `uploads`. Return whether each target changed."""
        # The files beside an ignored blank may be unedited too, and would bring its later time.
        ignored_attempts = {blank.attempt_key for blank in self._ignored_blanks} - {
            upload.attempt_key
            for upload in uploads
            if not upload.is_dependency and upload not in self._ignored_blanks
        }
        accepted = [
            upload
            for upload in uploads
            if upload.is_dependency
            and not upload.run_by
            and upload.attempt_key not in ignored_attempts
        ]
        by_target = group_by(accepted, lambda upload: upload.target)
        return [self._add_dependency(by_target[target]) for target in sorted(by_target)]

    def _add_dependency(self, uploads: list[Upload]) -> bool:
        upload = max(uploads, key=get_recency_key)
        latest, current = _build_version(upload), self._history.get_current_version(upload.target)
        is_update = not self._history.has_version(latest) and self._is_later(latest)
        self._record_versions(uploads)
        if current is None or is_update or (self._was_empty and upload.digest == current.digest):
            self._set_current(upload)
            self._add_selection_notes(upload, uploads)
            return True
        return False

    def _add_notebooks(self, uploads: list[Upload]) -> list[bool]:
        """Store the notebooks among `uploads`. Return whether each target changed."""
        accepted = [
            upload
            for upload in uploads
            if (upload.run_by or not upload.is_dependency) and upload not in self._ignored_blanks
        ]
        by_target = group_by(accepted, lambda upload: upload.run_by or upload.target)
        return [
            self._add_notebook(versions)
            for _, versions in sorted(by_target.items())
            if not all(upload.run_by for upload in versions)
        ]

    def _add_notebook(self, uploads: list[Upload]) -> bool:
        attempt = select_attempt(uploads)
        latest = _build_version(attempt.main)
        current = self._history.get_current_version(latest.target)
        is_new, is_later = self._is_new(attempt), self._is_later(latest)
        self._record_versions([upload for upload in uploads if not upload.run_by])
        if attempt.digest not in self._history.attempts:
            self._history.attempts.append(attempt.digest)
        if current and latest.identity == current.identity and not self._was_empty:
            return is_new and is_later and self._replace_copies(attempt)
        is_repeat = current and any(copy.digest == current.digest for copy in attempt.notebooks)
        if (
            current is None
            or (is_new and is_later)
            or (is_repeat and self._was_empty)
            or self._can_replace_blank(attempt.main, current)
        ):
            self._replace_notebook(attempt, uploads)
            return True
        if not is_repeat and (is_new or (is_later and latest.metadata.lms == current.metadata.lms)):
            self.notes.append(_describe_rejection(latest, current))
        return False

    def _is_new(self, attempt: SubmissionAttempt) -> bool:
        """Whether `attempt` has a new file, or lacks a copy that the student has deleted."""
        history, target = self._history, attempt.main.target
        current = history.get_current_version(target)
        stored = {*history.copies.get(target, {}).values(), current.digest if current else ""}
        return attempt.digest not in history.attempts and any(
            upload.digest in stored or not history.has_version(_build_version(upload))
            for upload in attempt.notebooks
        )

    def _is_later(self, new: Version) -> bool:
        """Whether `new` follows the known versions. One from another source is assumed to."""
        known = [version for version in self._history.versions if version.target == new.target]
        if new.is_other_assignment and not all(version.is_other_assignment for version in known):
            return False
        old = {version.metadata.lms: version for version in known}.get(new.metadata.lms)
        if old and new.metadata.sequence and old.metadata.sequence:
            return new.metadata.sequence >= old.metadata.sequence
        return old is None or new.modified_at >= old.modified_at

    def _can_replace_blank(self, upload: Upload, current: Version) -> bool:
        """A notebook with answers replaces one with none, whichever is later."""
        return (
            upload.answer_count > 0
            and (current.is_other_assignment or not upload.is_other_assignment)
            and not self._has_possible_answers(upload.target)
        )

    def _record_versions(self, uploads: list[Upload]) -> None:
        for version in map(_build_version, uploads):
            if not self._history.has_version(version):
                self._history.versions.insert(0, version)

    def _record_download(
        self,
        notebooks: list[Upload],
        downloads: Mapping[tuple[str, ...], DownloadRecord],
        has_changed: bool,
    ) -> None:
        """Record the latest download that shows which submission the LMS has for this student."""
        history, records = self._history, []
        for upload in notebooks:
            if upload.metadata.lms == history.metadata.lms:
                record = downloads[upload.origin.download_key]
                if history.is_latest_from_lms(upload.target, upload.digest):
                    records.append(record)
                elif upload in self._ignored_blanks and not upload.is_other_assignment:
                    records.append(replace(record, is_blank=True))
        if records:
            latest = max(records, key=lambda record: (record.downloaded_at, not record.is_blank))
            history.record_download(latest, has_changed)

    def _replace_notebook(self, attempt: SubmissionAttempt, uploads: list[Upload]) -> None:
        history = self._history
        self._set_current(attempt.main)
        self._replace_copies(attempt)
        known_names = {version.target for version in history.versions}.union(
            *history.copies.values()
        )
        for path in self._submitted.iterdir():
            affects_grading = path.suffix in (".ipynb", ".zip") or path.name == TIMESTAMP_FILE
            if affects_grading and path.name not in known_names:
                self._remove_file(path)
        copies = history.copies.get(attempt.main.target, {}).values()
        others = [upload for upload in uploads if upload.digest not in copies]
        self._add_selection_notes(attempt.main, others)

    def _replace_copies(self, attempt: SubmissionAttempt) -> bool:
        """Store the other notebooks of `attempt`, and return whether that set changed."""
        previous = self._history.copies.pop(attempt.main.target, {})
        reserved = set(self._templates).union(*self._history.copies.values())
        copies = self._select_required_copies(attempt.main, previous) if previous else {}
        for name, upload in attempt.assign_copy_names(reserved).items():
            copies[name] = upload.digest
            self._write_file(name, upload)
            if not upload.run_by:
                self.notes.append(f"{upload.entry.label} has answers too, and is stored as {name}.")
        for name in previous.keys() - copies.keys() - reserved:
            self._remove_file(self._submitted / name)
        if copies:
            self._history.copies[attempt.main.target] = copies
        return copies != previous

    def _select_required_copies(self, notebook: Upload, copies: dict[str, str]) -> dict[str, str]:
        """Return the stored `copies` that `notebook` runs. A resubmission need not include them."""
        contents = {
            name: path.read_bytes() for name in copies if (path := self._submitted / name).exists()
        }
        required = find_required_files(notebook.entry.read_content(), "", contents)
        return {name: copies[name] for name, target in required.items() if name == target}

    def _set_current(self, upload: Upload) -> None:
        current = _build_version(upload)
        self._write_file(upload.target, upload)
        others = [known for known in self._history.versions if known.identity != current.identity]
        self._history.versions = [*others, current]

    def _add_selection_notes(self, selected: Upload, uploads: list[Upload]) -> None:
        name = selected.entry.label
        if selected.entry.error_message:
            self.notes.append(f"{name} {selected.entry.error_message}.")
        if others := [upload.entry.label for upload in uploads if upload.digest != selected.digest]:
            self.notes.append(f"{name} is used. Kept under received/: {', '.join(others)}.")
        if selected.is_other_assignment:
            self.notes.append(f"{name} is not the lesson that the other students submitted.")

    def _write_file(self, name: str, upload: Upload) -> None:
        path = self._submitted / name
        if path.is_file():  # Staff may have added or corrected it.
            self._save_received(path.read_bytes(), path.name)
        write_atomically(path, upload.entry.read_content())

    def _remove_file(self, path: Path) -> None:
        if path.is_file():
            self._save_received(path.read_bytes(), path.name)
            path.unlink()

    def _save_received(self, content: bytes, name: str) -> None:
        digest = hashlib.sha256(content).hexdigest()[:12]
        if not any(self._received.glob(f"{digest}-*")):
            write_atomically(self._received / f"{digest}-{sanitize_file_name(name)}", content)


def _describe_rejection(rejected: Version, current: Version) -> str:
    is_other = rejected.is_other_assignment
    reason = "came in another lesson's download" if is_other else "is an earlier version"
    return (
        f"{rejected.original_name} {reason}. It is kept under received/, "
        f"and {current.original_name} is still used."
    )


def _build_version(upload: Upload) -> Version:
    return Version(
        upload.metadata,
        upload.entry.label,
        upload.target,
        upload.digest,
        upload.entry.modified_at,
        upload.entry.error_message,
        upload.is_other_assignment,
    )
