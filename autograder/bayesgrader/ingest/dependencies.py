"""Find the files that a notebook requires: code that it imports or runs, and data that it names."""

import posixpath
import re
from collections.abc import Collection, Iterator, Mapping

from bayesgrader.storage.submitted import METADATA_FILES
from bayeslab.notebook import InvalidNotebookError, read_notebook

CODE_SUFFIXES = (".py", ".ipynb")
_NON_DATA_SUFFIXES = (".ipynb", ".ipynb.json", ".zip")
# An LMS or a browser renames a duplicate: helpers-1.py, helpers (2).py.
_COPY_SUFFIX = re.compile(r"(-\d{1,3}| ?\(\d{1,3}\)|-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})$")
_IMPORT_OR_RUN = re.compile(r"\b(?:import|from|run)[ \t]+([^\n#;]+)")
_RUN_MAGIC = re.compile(
    r"""(?:^[ \t]*%?run[ \t]+|run_line_magic\(\s*["']run["'],\s*["'])(?:-\w+[ \t]+)*"""
    r"""(?:"([^"\n]+)"|'([^'\n]+)'|((?:\\ |[^\s"'])+))""",
    re.MULTILINE,
)
_QUOTED_FILE = re.compile(r"""["'/](\w[\w ().-]{0,49}\.\w{1,8})(?=["'])""")
_SAFE_DIRECTORY = re.compile(r"(\w[\w -]{0,49}/){1,4}")
_SAFE_PATH = re.compile(r"(\w[\w ().-]{0,59}/){0,4}\w[\w ().-]{0,59}")
_ZIP_COMPONENT = re.compile(r"[^/]*\.zip/", re.IGNORECASE)


def find_required_files(
    notebook: bytes,
    base_directory: str,
    files: Mapping[str, bytes],
    required_paths: Collection[str] = (),
) -> dict[str, str]:
    """Map each of `files` that `notebook` requires, even indirectly, to the path that it expects.

    `notebook` is in `base_directory`. It requires `required_paths` even if it does not name them.
    """
    pending_code = [_extract_code(notebook)]
    targets: dict[str, str] = {}
    while pending_code:
        code = pending_code.pop()
        expected_paths = {*map(posixpath.normpath, required_paths), *_list_run_paths(code)}
        matches = {
            path: target
            for target in sorted(expected_paths.difference(targets.values()))
            for path in _find_files(target, base_directory, files)
        }
        names = _list_referenced_names(code)
        for path in sorted(files.keys() - targets.keys()):
            if target := matches.get(path) or _match_name(path, base_directory, names):
                targets[path] = target
                if path.endswith(".py"):
                    pending_code.append(files[path].decode(errors="replace"))
                elif path.endswith(".ipynb"):
                    pending_code.append(_extract_code(files[path]))
    return targets


def remove_copy_suffix(name: str) -> str:
    """Return the file name `name` as it was before renaming: helpers.py for helpers-1.py."""
    stem, dot, extension = name.rpartition(".")
    return _COPY_SUFFIX.sub("", stem) + dot + extension


def _extract_code(notebook: bytes) -> str:
    try:
        cells = read_notebook(notebook).cells
    except InvalidNotebookError:
        return ""
    return "\n".join(cell.source for cell in cells if cell.kind == "code")


def _list_run_paths(code: str) -> Iterator[str]:
    """Yield the paths that `%run` may open. Its argument need not have an extension."""
    for groups in _RUN_MAGIC.findall(code):
        path = posixpath.normpath("".join(groups).replace("\\ ", " "))
        if not _SAFE_PATH.fullmatch(path):
            path = posixpath.basename(path)
        yield from [path] if path.endswith(CODE_SUFFIXES) else [f"{path}.py", f"{path}.ipynb"]


def _list_referenced_names(code: str) -> set[str]:
    """Return the names of the modules and data files that `code` may open."""
    words = re.findall(r"\b\w{1,60}\b", " ".join(_IMPORT_OR_RUN.findall(code)))
    data = {name for name in _QUOTED_FILE.findall(code) if not name.endswith(_NON_DATA_SUFFIXES)}
    # A metadata file among the student's files would let them choose their submission time.
    return {f"{word}.py" for word in words} | data.difference(METADATA_FILES)


def _find_files(target: str, base_directory: str, paths: Collection[str]) -> list[str]:
    """Find `target` among `paths`, in its directory or else in any, since an LMS may flatten."""
    if not _SAFE_PATH.fullmatch(target) or target in METADATA_FILES:
        return []
    directory, name = posixpath.split(target)
    matches = [path for path in paths if name in _list_possible_names(path)]
    exact = [
        path for path in matches if _get_directory(path, base_directory).rstrip("/") == directory
    ]
    return exact or matches


def _match_name(path: str, base_directory: str, names: set[str]) -> str:
    """Return the path at which one of `names` refers to the file `path`, or ""."""
    directory = _get_directory(path, base_directory)
    if directory and path.endswith("/__init__.py"):
        package = directory.split("/")[-2]
        return f"{directory}__init__.py" if f"{package}.py" in names else ""
    return next((directory + name for name in _list_possible_names(path) if name in names), "")


def _list_possible_names(path: str) -> tuple[str, str]:
    return posixpath.basename(path), remove_copy_suffix(posixpath.basename(path))


def _get_directory(path: str, base_directory: str) -> str:
    """Return the directory of `path` relative to `base_directory`, or "" if outside or unsafe."""
    prefix = f"{base_directory}/" if base_directory else ""
    directory = _ZIP_COMPONENT.sub("", path[: path.rfind("/") + 1].removeprefix(prefix))
    return directory if path.startswith(prefix) and _SAFE_DIRECTORY.fullmatch(directory) else ""
