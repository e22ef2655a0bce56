"""What the first lines of a text file say about all the others: its dialect, its header and where its rows start."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import IO

import chardet

from agrupa.io.csv_split import split_head
from agrupa.io.delimiter import DELIMITERS, find_delimiter, named_delimiter
from agrupa.io.layout import HEAD_ROWS, Layout, find_layout
from agrupa.io.source import Dialect, ReadOptions

_CODE_PAGES = ("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp932", "gb18030", "cp949")
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", *_CODE_PAGES)
_MARKUP = {"JSON": r'\s*(\[\s*)?\{\s*"[^"]*"\s*:', "HTML or XML": r"(?i)\s*<(!doctype|\?xml|html|table)\b"}
_HEAD_CHARACTERS, _DETECTED_BYTES = 4_000_000, 16_000_000


@dataclass(frozen=True)
class TextLayout:
    dialect: Dialect
    names: list[str]  # one for each cell of a row; empty where the header has none
    named: int  # the cells past which a row must be empty
    above: list[str]  # the lines before the first row
    padded: bool
    row_bytes: float  # the mean length of the first rows
    notes: list[str]


@contextmanager
def decoding(encoding: str) -> Iterator[None]:
    """Turn the errors of reading in this encoding into sentences."""
    try:
        yield
    except UnicodeError:
        raise ValueError(f"The text is not all in {encoding}; name its encoding with --encoding.") from None
    except LookupError as error:
        if type(error) is not LookupError:
            raise
        raise ValueError(f"There is no text encoding called {encoding!r}.") from None


def find_text_layout(file: IO[bytes], options: ReadOptions) -> TextLayout:
    encoding = options.encoding or chardet.detect(
        file.read(_DETECTED_BYTES), max_bytes=_DETECTED_BYTES, include_encodings=_ENCODINGS, compat_names=False
    ).get("encoding")
    if encoding is None:
        raise ValueError("This is not a table: it is neither text, a workbook nor Parquet.")
    file.seek(0)
    with decoding(encoding):
        encoding = codecs.lookup(encoding).name.replace("ascii", "utf-8")
        typed = _first_lines(file, encoding, HEAD_ROWS + (options.header or 0))
    for kind, opening in _MARKUP.items():
        if re.match(opening, "".join(typed[:5])):
            raise ValueError(f"This is {kind}, which is not read; save the table as CSV, xlsx or Parquet.")
    declared = re.fullmatch(r'"?sep=(.)"?\W*', typed[0], re.IGNORECASE)
    lines = ["\n", *typed[1:]] if declared else typed
    given = options.delimiter or (declared and declared[1])
    delimiter = named_delimiter(given) if given else find_delimiter(lines)
    head = "".join(lines).removesuffix("\n") + "\n"
    padded = f'{delimiter} "' in head
    rows = split_head(head.encode(), delimiter, padded)
    if not any(cell.strip() for row in rows for cell in row):
        raise ValueError("The first row opens a quote that is never closed." if '"' in head else "The file is empty.")
    layout = find_layout(rows, options.header)
    names = _header(rows, layout)
    width = max(len(names), *map(len, rows[layout.start :]), 1)
    n_above = sum(len((",".join(row) + "\n").encode().splitlines()) for row in rows[: layout.start])
    line_end = "\r\n" if lines[-1 if declared else 0].endswith("\r\n") else "\n"
    note = f"Read as {encoding} text, separated by {DELIMITERS.get(delimiter, delimiter)}s (--encoding, --delimiter)."
    return TextLayout(
        Dialect(encoding, delimiter, line_end, bool(declared)),
        names + [""] * (width - len(names)),
        len(names) or width,
        typed[:n_above],
        padded,
        len(head) / len(rows),
        [note, *layout.notes()],
    )


def _first_lines(file: IO[bytes], encoding: str, count: int) -> list[str]:
    lines, size = [], 0
    with io.TextIOWrapper(file, encoding, newline="") as text:
        for line in islice(text, count):
            lines.append(line)
            size += len(line)
            if size > _HEAD_CHARACTERS and len(lines) > 10:
                break
    return lines or [""]


def _header(rows: list[list[str]], layout: Layout) -> list[str]:
    if layout.header is None:
        return []
    names = rows[layout.header]
    body = [row for row in rows[layout.start :] if row]
    # NumPy writes its header as a comment.
    names = names[1:] if names[:1] == ["#"] and body and len(names) > max(map(len, body)) else names
    # R writes no name over its column of row names.
    row_names = len(body) > 1 and all(len(row) == len(names) + 1 and row[-1] for row in body)
    return ["", *names] if row_names and len({row[0] for row in body}) == len(body) else names
