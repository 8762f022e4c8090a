"""Read zips and directories within limits. No other module opens a zip for reading.

`ArchiveReader` reads a download of many submissions, and `read_zip` reads one submitted zip. Both
take their rules for members from `_describe_member`, and consume an `ExtractionQuota` before they
decompress anything. Neither writes to a path that comes from a zip.
"""

import io
import os
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from itertools import count
from pathlib import Path, PurePosixPath

from bayesgrader.errors import UserError
from bayesgrader.formatting import replace_control_characters
from bayeslab.notebook import MAX_BYTES as MAX_FILE_BYTES

MB = 1_000_000
MAX_DOWNLOAD_FILES = 200_000
MAX_DOWNLOAD_BYTES = 100_000 * MB
MAX_NESTING_DEPTH = 4
MAX_NAME_LENGTH = 1000
MAX_COMPRESSION_RATIO = 200
# Repetitive output compresses a thousandfold, so a small zip may exceed the ratio up to this size.
MIN_DOWNLOAD_QUOTA_BYTES = 1000 * MB
MIN_NESTED_QUOTA_BYTES = 200 * MB

_CHUNK_BYTES = 4 * MB
_IGNORED_NAMES = {
    *("__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini"),
    *(".ipynb_checkpoints", "__pycache__", ".git", ".venv"),
}
_OFFICE_MANIFESTS = {"[Content_Types].xml", "META-INF/manifest.xml"}
# zipfile does not bound the memory that the other methods use.
_SUPPORTED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_UTF8_FLAG = 0x800
_ENCRYPTED_FLAG = 0x1
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OSError)


class _MemberError(StrEnum):
    """Why a member of a zip is not read. Each value follows the member's name in a message."""

    UNSAFE_PATH = "has a path that leads outside its zip"
    LINK = "is a link, not a file"
    ENCRYPTED = "is locked with a password"
    UNSUPPORTED_METHOD = "is compressed by an unusual method: zip it again in the usual way"


class InvalidZipError(Exception):
    """A zip cannot be read. The text completes a sentence that starts with the zip's name."""

    def __init__(self, reason: str = "is a damaged or encrypted zip archive") -> None:
        super().__init__(reason)


class QuotaExceededError(Exception):
    """Extraction would exceed `quota`. `reason` states the limit for a download."""

    def __init__(self, quota: "ExtractionQuota", reason: str) -> None:
        super().__init__(reason)
        self.quota = quota


@dataclass
class ExtractionQuota:
    """What may still be extracted. Whatever is consumed is also taken from `parent`."""

    remaining_files: int
    remaining_bytes: int
    parent: "ExtractionQuota | None" = None

    def consume(self, file_count: int, byte_count: int) -> None:
        """Subtract `file_count` and `byte_count`, or raise QuotaExceededError."""
        if file_count > self.remaining_files:
            raise QuotaExceededError(
                self, f"holds more than the limit of {MAX_DOWNLOAD_FILES:,} files"
            )
        if byte_count > self.remaining_bytes:
            raise QuotaExceededError(
                self,
                f"unpacks to more than the limit of {MAX_COMPRESSION_RATIO} times its size, "
                f"or {MAX_DOWNLOAD_BYTES // MB // 1000} GB in all",
            )
        if self.parent:
            self.parent.consume(file_count, byte_count)
        self.remaining_files -= file_count
        self.remaining_bytes -= byte_count


@dataclass(frozen=True)
class ArchiveEntry:
    """A file in a zip or directory. It has either a `path` to read or an `error_message`."""

    parts: tuple[str, ...]
    modified_at: str = ""
    path: Path | None = None
    error_message: str = ""
    nesting_depth: int = 0
    zip_times: tuple[str, ...] = ()  # `modified_at` of each enclosing nested zip, outermost first

    @property
    def label(self) -> str:
        """The entry's path in the download, safe to print."""
        return replace_control_characters("/".join(self.parts))

    @property
    def suffix(self) -> str:
        """The file name's extension, in lower case."""
        return PurePosixPath(self.parts[-1]).suffix.lower()

    def read_content(self) -> bytes:
        """Return the file's bytes or, if it is unreadable, a placeholder that gives the error."""
        if self.path:
            return self.path.read_bytes()
        return f"{self.label} {self.error_message}.\n".encode()

    def mark_unreadable(self, error_message: str) -> "ArchiveEntry":
        """Return a copy that has `error_message` and no `path`."""
        return replace(self, path=None, error_message=str(error_message))


_Members = dict[zipfile.ZipInfo, ArchiveEntry]


def read_zip(data: bytes, quota: ExtractionQuota) -> Iterator[tuple[str, bytes]]:
    """Yield the relative name and the content of each file in the submitted zip `data`.

    Hidden files are skipped, as they are elsewhere under `submitted/`, and a nested zip stays a
    file. Raises QuotaExceededError if the files exceed `quota`, and InvalidZipError if the zip, or
    the next file in it, cannot be read.
    """
    with _open_zip(io.BytesIO(data)) as archive:
        if not _OFFICE_MANIFESTS.isdisjoint(archive.namelist()):
            raise InvalidZipError("is an Office document, not a notebook")
        members, _ = _list_members(archive, ArchiveEntry(()), ignore_hidden=True)
        if _MemberError.UNSUPPORTED_METHOD in (entry.error_message for entry in members.values()):
            raise InvalidZipError(_MemberError.UNSUPPORTED_METHOD)
        quota.consume(len(members), _sum_readable_bytes(members))
        for info, entry in members.items():
            if entry.error_message == _MemberError.ENCRYPTED:
                raise InvalidZipError
            chunks = [entry.read_content()] if entry.error_message else _read_chunks(archive, info)
            yield "/".join(entry.parts), b"".join(chunks)


class ArchiveReader:
    """Lists the files of a download, and extracts zips to numbered files in `directory`."""

    def __init__(self, directory: Path) -> None:
        self.ignored_count = 0
        self._output_paths = (directory / str(number) for number in count())

    def list_entries(self, source: Path) -> list[ArchiveEntry]:
        """Return the files of `source`, a zip, directory or single file, and of its nested zips.

        Raises UserError if `source` exceeds a limit, or is a zip that cannot be read.
        """
        try:
            if source.is_dir():
                quota = ExtractionQuota(MAX_DOWNLOAD_FILES, MAX_DOWNLOAD_BYTES)
                files = list(self._walk_directory(source, (), quota))
                return [entry for file in files for entry in self._expand_entry(file, quota)]
            file = _describe_file(source.resolve(), (_normalize_name(source.name),))
            if not _is_zip(file):
                return [_limit_file_size(file)]
            quota = _create_zip_quota(source, MIN_DOWNLOAD_QUOTA_BYTES)
            return list(self._extract_zip(source, ArchiveEntry(()), quota))
        except QuotaExceededError as error:
            raise UserError(f"{source} {error}. Nothing was imported from it.") from None
        except InvalidZipError as error:
            raise UserError(
                f"{source} cannot be read as a zip ({error.__cause__}). If the download is "
                "incomplete, download it again."
            ) from None

    def _walk_directory(
        self, directory: Path, parts: tuple[str, ...], quota: ExtractionQuota
    ) -> Iterator[ArchiveEntry]:
        try:
            children = sorted(os.scandir(directory), key=lambda child: child.name)
        except OSError as error:
            message = f"cannot be read: {error.strerror}"
            yield ArchiveEntry(parts or (directory.name,), error_message=message)
            return
        for child in children:
            child_parts = (*parts, _normalize_name(child.name))
            if _is_ignored(child.name):
                self.ignored_count += 1
            elif child.is_dir(follow_symlinks=False):
                yield from self._walk_directory(Path(child), child_parts, quota)
            else:
                quota.consume(file_count=1, byte_count=0)
                yield _describe_file(Path(child), child_parts)

    def _expand_entry(self, file: ArchiveEntry, quota: ExtractionQuota) -> list[ArchiveEntry]:
        """Return `file` or, if it is a zip, its members. An invalid zip affects no other entry."""
        if file.path is None or not _is_zip(file):
            return [_limit_file_size(file)]
        if file.nesting_depth == MAX_NESTING_DEPTH:
            return [file.mark_unreadable(f"exceeds the limit of {MAX_NESTING_DEPTH} nested zips")]
        nested_quota = _create_zip_quota(file.path, MIN_NESTED_QUOTA_BYTES, quota)
        parent = replace(
            file,
            nesting_depth=file.nesting_depth + 1,
            zip_times=(*file.zip_times, file.modified_at),
        )
        try:
            entries = list(self._extract_zip(file.path, parent, nested_quota))
        except QuotaExceededError as error:
            if error.quota is not nested_quota:
                raise
            return [file.mark_unreadable(str(error))]
        except InvalidZipError:
            return [file.mark_unreadable("is a damaged or incomplete zip")]
        return entries or [file.mark_unreadable("is a zip with no files to grade")]

    def _extract_zip(
        self, path: Path, parent: ArchiveEntry, quota: ExtractionQuota
    ) -> Iterator[ArchiveEntry]:
        """Yield the entries of the zip at `path`. For the download, `parent` has no parts."""
        with _open_zip(path) as archive:
            members, ignored_count = _list_members(archive, parent)
            self.ignored_count += ignored_count
            errors = {entry.error_message for entry in members.values()}
            if not parent.parts and errors == {_MemberError.ENCRYPTED}:
                raise UserError(f"{path} has a password. Unzip it, and grade the directory.")
            members = {
                info: entry if entry.suffix == ".zip" else _limit_file_size(entry, info.file_size)
                for info, entry in members.items()
            }
            quota.consume(len(members), _sum_readable_bytes(members))
            for info, entry in members.items():
                file = entry if entry.error_message else self._extract_member(archive, info, entry)
                yield from self._expand_entry(file, quota)

    def _extract_member(
        self, archive: zipfile.ZipFile, info: zipfile.ZipInfo, entry: ArchiveEntry
    ) -> ArchiveEntry:
        path = next(self._output_paths)
        try:
            with path.open("wb") as file:
                file.writelines(_read_chunks(archive, info))
        except InvalidZipError:
            return entry.mark_unreadable("is damaged inside its zip")
        except OSError as error:  # a failed write does not name its file
            raise OSError(error.errno, error.strerror, str(path)) from error
        return replace(entry, path=path)


def _open_zip(source: Path | io.BytesIO) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(source)
    except _ZIP_ERRORS as error:
        raise InvalidZipError from error


def _read_chunks(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> Iterator[bytes]:
    """Decompress a member. zipfile stops at the declared size, so the quota holds."""
    try:
        with archive.open(info) as member:
            while chunk := member.read(_CHUNK_BYTES):
                yield chunk
    except _ZIP_ERRORS as error:
        raise InvalidZipError from error


def _list_members(
    archive: zipfile.ZipFile, parent: ArchiveEntry, ignore_hidden: bool = False
) -> tuple[_Members, int]:
    """Return the files of `archive` that are not ignored, and the number that are."""
    files = [info for info in archive.infolist() if not info.filename.endswith(("/", "\\"))]
    members = {
        info: entry for info in files if (entry := _describe_member(info, parent, ignore_hidden))
    }
    return members, len(files) - len(members)


def _describe_member(
    info: zipfile.ZipInfo, parent: ArchiveEntry, ignore_hidden: bool
) -> ArchiveEntry | None:
    """Return a member's entry, with an error if it must not be read, or None if it is ignored."""
    name = _decode_member_name(info)
    parts = PurePosixPath(name).parts
    if not parts or any(_is_ignored(part, ignore_hidden) for part in parts):
        return None
    modified_at = "{:04}-{:02}-{:02}T{:02}:{:02}:{:02}".format(*info.date_time)
    entry = replace(parent, parts=(*parent.parts, *parts), modified_at=modified_at, path=None)
    if ".." in parts:
        # A single part with a slash in it, so that ingest reads no student id from the name.
        entry = replace(entry, parts=(*parent.parts, name if "/" in name else f"/{name}"))
        return entry.mark_unreadable(_MemberError.UNSAFE_PATH)
    if stat.S_ISLNK(info.external_attr >> 16):
        return entry.mark_unreadable(_MemberError.LINK)
    if info.flag_bits & _ENCRYPTED_FLAG:
        return entry.mark_unreadable(_MemberError.ENCRYPTED)
    if info.compress_type not in _SUPPORTED_METHODS:
        return entry.mark_unreadable(_MemberError.UNSUPPORTED_METHOD)
    return entry


def _decode_member_name(info: zipfile.ZipInfo) -> str:
    """Return a member's name with forward slashes and, as `unzip` does, without a root."""
    name = info.filename
    if not info.flag_bits & _UTF8_FLAG:
        # Canvas and macOS write UTF-8 names without setting the flag.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode("utf-8")
    name = re.sub(r"^(/|[A-Za-z]:)+", "", _normalize_name(name).replace("\\", "/"))
    if len(name) > MAX_NAME_LENGTH:
        return f"{name[: MAX_NAME_LENGTH // 2]}…{name[-MAX_NAME_LENGTH // 2 :]}"
    return name


def _describe_file(path: Path, parts: tuple[str, ...]) -> ArchiveEntry:
    status = path.lstat()
    # These times are compared with those in zips, which have a resolution of two seconds.
    modified_at = datetime.fromtimestamp(status.st_mtime // 2 * 2).isoformat(timespec="seconds")
    entry = ArchiveEntry(parts, modified_at, path)
    if not stat.S_ISREG(status.st_mode):
        return entry.mark_unreadable("is a link or a device, not a file")
    if not os.access(path, os.R_OK):
        return entry.mark_unreadable("cannot be read: no permission")
    return entry


def _create_zip_quota(
    path: Path, min_bytes: int, parent: ExtractionQuota | None = None
) -> ExtractionQuota:
    max_bytes = max(min_bytes, MAX_COMPRESSION_RATIO * path.stat().st_size)
    return ExtractionQuota(MAX_DOWNLOAD_FILES, min(max_bytes, MAX_DOWNLOAD_BYTES), parent)


def _sum_readable_bytes(members: _Members) -> int:
    return sum(info.file_size for info, entry in members.items() if not entry.error_message)


def _limit_file_size(entry: ArchiveEntry, declared_size: int = 0) -> ArchiveEntry:
    """Mark `entry` unreadable if it is too large. `declared_size` applies before extraction."""
    size = entry.path.stat().st_size if entry.path else declared_size
    if size > MAX_FILE_BYTES:
        return entry.mark_unreadable(f"is larger than the limit of {MAX_FILE_BYTES >> 20} MB")
    return entry


def _is_zip(entry: ArchiveEntry) -> bool:
    """Whether to expand `entry`. The suffix excludes formats that are zips, such as .docx."""
    if entry.path is None or entry.suffix not in (".zip", ".ipynb", ""):
        return False
    with entry.path.open("rb") as file:
        header = file.read(8)
    return header.startswith(b"PK") or (entry.suffix == ".zip" and b"{" not in header)


def _is_ignored(name: str, ignore_hidden: bool = False) -> bool:
    return name in _IGNORED_NAMES or name.startswith("." if ignore_hidden else "._")


def _normalize_name(name: str) -> str:
    """Return `name` in Unicode NFC. macOS stores accented letters decomposed."""
    return unicodedata.normalize("NFC", name.encode(errors="backslashreplace").decode())
