"""Order a student's uploads, and choose which notebooks of the latest attempt are graded."""

import hashlib
import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count

from bayesgrader.ingest.directories import EXTENSIONS
from bayesgrader.ingest.upload import Upload

_COPY_NUMBER = re.compile(r"(?:\(|-|copy ?)(\d{1,3})\)?(?:\.\w+)+$", re.IGNORECASE)


@dataclass(frozen=True)
class SubmissionAttempt:
    """The copies of one assignment notebook that were submitted together, oldest first."""

    notebooks: list[Upload]
    dependencies: list[Upload]  # the notebooks that those run

    @property
    def main(self) -> Upload:
        return self.notebooks[-1]

    @cached_property
    def digest(self) -> str:
        """A hash that does not change if the download is unpacked or zipped again."""
        return compute_set_digest(
            {
                (upload.target, upload.digest, upload.metadata.sequence, upload.metadata.is_late)
                for upload in self.notebooks + self.dependencies
            }
        )

    def assign_copy_names(self, reserved_names: Collection[str]) -> dict[str, Upload]:
        """Return the notebooks to store beside `main`, by file names outside `reserved_names`."""
        copies = {upload.target: upload for upload in self.dependencies}
        for upload in self._select_copies():
            stem = sanitize_file_name(EXTENSIONS.sub("", upload.file_name)).strip(". ") or "copy"
            # Some file systems ignore case.
            used = set(map(str.casefold, chain(reserved_names, copies)))
            names = chain([f"{stem}.ipynb"], (f"{stem}-{number}.ipynb" for number in count(2)))
            copies[next(name for name in names if name.casefold() not in used)] = upload
        return copies

    def _select_copies(self) -> list[Upload]:
        """Return the other notebooks that have answers, except those that a later one supersedes.

        A later file with the same stem supersedes an earlier one, unless it has fewer answers.
        """
        if not self.main.answer_count:
            return []  # an unreadable latest file needs review, which a graded copy would hide
        selected = [self.main]
        for upload in reversed(self.notebooks):
            if upload.answer_count and not any(
                upload.digest == later.digest
                or (upload.stem == later.stem and upload.answer_count <= later.answer_count)
                for later in selected
            ):
                selected.append(upload)
        return selected[1:]


def select_attempt(uploads: list[Upload]) -> SubmissionAttempt:
    """Return the attempt with the latest of `uploads`, which are for one assignment notebook."""
    ordered = sorted(uploads, key=get_recency_key)
    latest = next(upload for upload in reversed(ordered) if not upload.run_by)
    siblings = [upload for upload in ordered if upload.attempt_key == latest.attempt_key]
    return SubmissionAttempt(
        notebooks=[upload for upload in siblings if not upload.run_by],
        dependencies=[upload for upload in siblings if upload.run_by],
    )


def get_recency_key(upload: Upload) -> tuple[bool, int, bool, str, int, bool, str]:
    """Return a sort key for `upload`: the LMS's order, then unedited first, then time and name."""
    copy_number = _COPY_NUMBER.search(upload.entry.label)
    return (
        not upload.is_other_assignment,
        upload.metadata.sequence,
        upload.is_edited or not upload.is_notebook,
        upload.entry.modified_at,
        int(copy_number[1]) if copy_number else 0,
        upload.is_notebook,
        upload.entry.label,
    )


def compute_set_digest(items: set[tuple[object, ...]]) -> str:
    """Return a hash of `items`. It is stored, so it must not change between releases."""
    return hashlib.sha256(repr(sorted(items)).encode()).hexdigest()[:16]


def sanitize_file_name(name: str) -> str:
    """Return the last 50 characters of `name`, with underscores for the unsafe ones."""
    return re.sub(r"[^\w. ()-]", "_", name)[-50:]
