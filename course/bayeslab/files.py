"""Write a student's files so that an interruption cannot truncate them."""

import os
from pathlib import Path


def write_atomically(path: Path, text: str) -> None:
    """Replace the file at `path` with `text` in UTF-8, by renaming a temporary file."""
    temporary_path = path.with_name(f".{path.name}.{os.getpid()}.part")
    temporary_path.write_text(text, encoding="utf-8")
    temporary_path.replace(path)
