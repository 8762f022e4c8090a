"""Keep a student's directory of lessons up to date, without overwriting an edited notebook."""

import filecmp
import hashlib
import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bayeslab.files import write_atomically
from bayeslab.manifest import PACKAGE_DIRECTORY, get_notebook_directory, list_lessons, load_manifest
from bayeslab.progress.store import FILE_NAME

DEFAULT_DIRECTORY_NAME = "my-lessons"
# The key, in a notebook's `bayeslab` metadata, of its source hash at the time that it was copied.
_SOURCE_HASH_KEY = "edition"


def find_default_directory() -> Path:
    """Return `my-lessons`, unless there is none and the working directory holds the lessons."""
    directory = Path.cwd()
    if (directory / DEFAULT_DIRECTORY_NAME).is_dir():
        return directory / DEFAULT_DIRECTORY_NAME
    has_lessons = directory.name == DEFAULT_DIRECTORY_NAME or (directory / FILE_NAME).exists()
    return directory if has_lessons else directory / DEFAULT_DIRECTORY_NAME


def copy_notebooks(directory: Path) -> Iterator[str]:
    """Copy each missing or outdated lesson to `directory`, and yield a message for each update."""
    directory.mkdir(parents=True, exist_ok=True)
    if directory.samefile(get_notebook_directory()):
        return
    # In a student bundle the package is not installed, so notebooks import it from their directory.
    if (PACKAGE_DIRECTORY.parent / "requirements.txt").is_file():
        shutil.copytree(
            PACKAGE_DIRECTORY,
            directory / PACKAGE_DIRECTORY.name,
            dirs_exist_ok=True,
            ignore=shutil.ignore_patterns("__pycache__", "notebooks"),
        )
    for lesson in list_lessons():
        source = get_notebook_directory() / f"{lesson}.ipynb"
        if message := _copy_notebook(source, directory / source.name):
            yield message
        for name in load_manifest(lesson).get("files", ()):
            yield from _copy_data_file(source.parent / name, directory / name)


def _copy_data_file(source: Path, target: Path) -> Iterator[str]:
    if not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
    elif not filecmp.cmp(source, target, shallow=False):
        yield f"{target.name} is as you left it. The newest version is {source}."


def _copy_notebook(source: Path, target: Path) -> str:
    """Copy `source` to `target`, or beside it if it was edited. Return a message, or ""."""
    notebook = json.loads(source.read_bytes())
    release_hash = _compute_source_hash(notebook)
    notebook["metadata"]["bayeslab"][_SOURCE_HASH_KEY] = release_hash
    message = ""
    if target.exists():
        copied_hash, current_hash = _read_source_hashes(target)
        if release_hash in (copied_hash, current_hash):
            return ""
        if copied_hash and copied_hash == current_hash:
            message = f"Updated {target.name}, which you had not edited."
        else:
            target = target.with_stem(f"{source.stem}-update-{release_hash[:6]}")
            if target.exists():
                return ""
            message = f"{source.name} is as you left it. The newest version is {target.name}."
    write_atomically(target, json.dumps(notebook, indent=1, ensure_ascii=False))
    return message


def _compute_source_hash(notebook: dict[str, Any]) -> str:
    """Hash the cells' sources, which change when `notebook` is edited but not when it is run."""
    sources = ["".join(cell["source"]) for cell in notebook["cells"]]
    return hashlib.sha256(json.dumps(sources).encode()).hexdigest()[:16]


def _read_source_hashes(path: Path) -> tuple[str, str]:
    """Return the notebook's source hash when it was copied, and now. Either is "" if unknown."""
    try:
        notebook = json.loads(path.read_bytes())
        copied_hash = notebook["metadata"].get("bayeslab", {}).get(_SOURCE_HASH_KEY, "")
        return copied_hash, _compute_source_hash(notebook)
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return "", ""
