"""Read users' files, write files atomically, and hash the files of installed code."""

import hashlib
import os
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from bayesgrader.errors import UserError


def read_user_text(path: Path) -> str:
    """Return the text of the UTF-8 file `path`, which a user may have saved with any editor."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None


def write_atomically(path: Path, content: bytes | str) -> None:
    """Replace `path` with `content` in one step, so that a killed run leaves no partial file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.getpid()}.partial")
    data = content.encode(errors="replace") if isinstance(content, str) else content
    try:
        partial.write_bytes(data)
        partial.replace(path)
    except OSError as error:
        # A failed write() names no file, and a failed open() names the temporary one.
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        with suppress(OSError):
            partial.unlink()


@cache
def compute_code_digest(module_names: tuple[str, ...]) -> str:
    """Return a hash of the code and settings of the modules or packages `module_names`."""
    digest = hashlib.sha256()
    for spec in map(find_spec, module_names):
        assert spec and spec.origin
        origin = Path(spec.origin)
        paths = sorted(origin.parent.rglob("*")) if spec.submodule_search_locations else [origin]
        for path in paths:
            if path.suffix in (".py", ".toml"):
                digest.update(path.read_bytes())
    return digest.hexdigest()
