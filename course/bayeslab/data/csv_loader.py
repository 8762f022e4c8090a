"""Load labelled texts from a student's CSV or TSV file."""

import csv
import io
import re
import statistics
import unicodedata
from collections import Counter
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

MAX_FILE_BYTES = 20_000_000
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # By priority. More candidates misread short files.
_LABEL_NAMES = {"label", "labels", "class", "category", "target", "sentiment", "tag", "v1", "y"}
_TEXT_NAMES = {"text", "texts", "message", "sms", "body", "content", "review", "sentence", "v2"}
_QUOTED_CELL = re.compile(r'(?<![^\t;,|\n]) *+"(?:[^"]++|"")*+"(?![^\t;,|\n])')
_SEPARATOR = re.compile(r"[\t;,|\n]")
Rows = dict[int, list[str]]  # The cells of each non-blank row, by line number.
Column = str | int | None


class LabelledTexts(NamedTuple):
    """A list of `texts`, and an array of `labels` with one entry for each text."""

    texts: list[str]
    labels: np.ndarray


def labelled_text(
    path: str | Path,
    *,
    label: Column = None,
    text: Column = None,
    header: bool | None = None,
    quoted: bool | None = None,
    encoding: str | None = None,
) -> LabelledTexts:
    """Return (texts, labels) from the CSV or TSV file at `path`. None means detect.

    `label` and `text` are column names or indices from 0. Rows at the start with a unique label (a
    title or header), and totals at the end, are skipped with a notice; `header=False` keeps the
    former. `quoted=False` reads quotation marks as ordinary characters.
    """
    rows = _parse_rows(_decode_file(Path(path).expanduser(), encoding), quoted)
    header_line, width, *columns = _find_layout(rows, label, text, header)
    pairs = {n: [(cells + [""] * width)[i] for i in columns] for n, cells in rows.items()}
    examples = _select_examples(pairs, header_line, header)
    labels = {name.casefold(): name for name, _ in reversed(examples.values())}
    for line, (name, body) in examples.items():
        if any(rows[line][width:]):
            problem = f"has over {width} columns. Put quotes around a text with a delimiter"
        elif not name or not body or len(name) > 100 or "\n" in name:
            problem = "needs a text, and a one-line label of up to 100 characters"
        elif name != labels[name.casefold()]:
            problem = f"spells the label {labels[name.casefold()]!r} differently. Use one spelling"
        elif quoted is None and "\n" in body and labels.keys() & _SEPARATOR.split(body.casefold()):
            problem = "seems to quote other rows. If so, pass quoted=False; if not, quoted=True"
        else:
            continue
        raise ValueError(f"Line {line} {rows[line]!s:.60} {problem}.")
    names, texts = zip(*examples.values(), strict=True)
    return LabelledTexts(list(texts), np.array(names))


def _decode_file(path: Path, encoding: str | None) -> str:
    from charset_normalizer import from_bytes  # a notebook that loads no file need not have it

    if path.stat().st_size > MAX_FILE_BYTES:
        raise ValueError(f"{path.name} is over 20 MB. Save a sample of its rows.")
    raw = path.read_bytes()
    fix = 'Open it, choose Save As or Export, and pick "CSV UTF-8"'
    if raw.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):  # .xlsx, .ods, .numbers; .xls
        raise ValueError(f"{path.name} is a spreadsheet (or a zip to extract), not CSV. {fix}.")
    if encoding:
        return raw.decode(encoding)
    matches = from_bytes(raw, cp_isolation=_ENCODINGS, threshold=np.inf, preemptive_behaviour=False)
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if not match or "\0" in str(match) or (match.encoding == "cp1252" and match.chaos > 0.5):
        raise ValueError(f'Cannot decode {path.name}. {fix}, or pass e.g. encoding="cp1251".')
    if match.encoding == "cp1252":  # Similar code pages cannot be distinguished from it.
        words = {c: word for word in str(match).split() for c in word if not c.isascii()}
        print(f"Decoded as cp1252. If this is garbled, pass `encoding`: {words!s:.300}")
    return str(match)


def _parse_rows(content: str, quoted: bool | None) -> Rows:
    content = unicodedata.normalize("NFC", re.sub(r"\r\n?", "\n", content.lstrip("\ufeff")))
    # A delimiter is on most lines, and seldom before a space. csv.Sniffer fails on a title line.
    masked = _QUOTED_CELL.sub("x", content)
    patterns = {d: (f"[{d}].*", f"[{d}](?! ).*") for d in "\t,;|"}
    delimiter = max(patterns, key=lambda d: sum(len(re.findall(p, masked)) for p in patterns[d]))
    if quoted is None:  # Many programs write TSV unquoted: then few quotes enclose a cell.
        quoted = delimiter != "\t" or 2 * masked.count('"') <= content.count('"')
    mode: Literal[0, 3] = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    csv.field_size_limit(max(csv.field_size_limit(), len(content)))
    file = io.StringIO(content)
    reader = csv.reader(file, delimiter=delimiter, quoting=mode, skipinitialspace=True, strict=True)
    rows, line = {}, 1
    try:
        for cells in reader:
            rows[line], line = [cell.strip() for cell in cells], reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"Line {line} has a stray quote. Fix it or pass quoted=False.") from error
    return {line: cells for line, cells in rows.items() if any(cells)}


def _find_layout(rows: Rows, label: Column, text: Column, header: bool | None) -> tuple[int, ...]:
    """Return the line of a header with known names (or 0), the row width, and the two indices."""
    rows = {n: cells for n, cells in rows.items() if len(cells) - cells.count("") > 1}
    if not rows:
        raise ValueError("No row has a label and a text, separated by a comma, semicolon or tab.")
    names = {n: [cell.casefold() for cell in rows[n]] for n in list(rows)[:20]}
    given = [{s.strip().casefold()} for s in (label, text) if isinstance(s, str)]
    required = given or [_LABEL_NAMES, _TEXT_NAMES]
    header_lines = [n for n in names if all(s.intersection(names[n]) for s in required)]
    line = header_lines[0] if header_lines and header is not False else 0
    width = len(rows[line]) if line else statistics.mode(map(len, reversed(rows.values())))
    table = [cells[:width] for n, cells in rows.items() if n >= line and len(cells) >= width]
    # Labels have fewer distinct values than texts, and are shorter.
    sizes = [(len(set(v)), len("".join(v)), i) for i, v in enumerate(zip(*table, strict=True))]
    indices = [index for _, length, index in sorted(sizes) if length]
    candidates = []
    for selector, defaults in ((label, _LABEL_NAMES), (text, _TEXT_NAMES)):
        accepted = {selector.strip().casefold()} if isinstance(selector, str) else defaults
        named = [i for i in indices if line and names[line][i] in accepted]
        matches = named if isinstance(selector, str) else [i for i in indices if i == selector]
        candidates.append((named or indices) if selector is None else matches)
    choices = [(i, j) for i in candidates[0] for j in candidates[1] if i != j]
    if len({frozenset(choice) for choice in choices}) != 1:
        columns = {i: cell[:30] for i, cell in enumerate(table[0])}
        raise ValueError(f"Choose two of {columns} by index or name, as in label=0, text=1.")
    return line, width, *choices[0]


def _resembles_example(label: str, text: str) -> bool:
    """Whether a last row with a unique `label` is a rare class, and not a total or a footnote."""
    return text[:1].isalpha() and " " in text and not re.search(r"[\s:]", label)


def _select_examples(pairs: Rows, header_line: int, header: bool | None) -> Rows:
    """Return the rows from the first to the last whose label recurs, and report the others."""
    body = {n: p for n, p in pairs.items() if n > header_line and p != pairs.get(header_line)}
    # Copies of a row, and numbers such as subtotals, are no evidence of a class.
    counts = Counter(k.casefold() for k, v in set(map(tuple, body.values())) if not v.isdigit())
    del counts[""]
    unique = [n for n, (label, _) in body.items() if counts[label.casefold()] <= 1]
    recurring = sorted(body.keys() - unique)
    lines = sorted({n for n in body if all(body[n])}.union(recurring))
    lines = lines[1:] if header and not header_line else lines
    if not lines:
        raise ValueError("No row below the header has both a label and a text.")
    if len(counts) > max(10, 0.9 * len(body)):
        raise ValueError("Almost every label is unique. Pass the column of classes as `label`.")
    start, end = lines[0], lines[-1]
    is_start_known = header_line or header is False
    if sum(count > 1 for count in counts.values()) > 1:  # With fewer, a unique label is no outlier.
        start = start if is_start_known else max(start, recurring[0])
        end = max(recurring + [n for n in lines if _resembles_example(*body[n])])
    elif header is None and not header_line and start in unique:
        raise ValueError(f"Is line {start} {body[start]} a header? Pass header=True or False.")
    examples = {n: pair for n, pair in body.items() if start <= n <= end}
    if skipped := {n: p for n, p in pairs.items() if n not in examples and n != header_line}:
        print(f"Lines skipped as a title, header or total ({len(skipped)}): {skipped!s:.400}")
    if rare := {n: body[n][0] for n in unique if n in examples}:
        print(f"Lines whose label no other row has ({len(rare)}): {rare!s:.400}")
    return examples
