"""What the first lines of a text file say about all the others: its dialect, its header and where its rows start."""

import codecs
import io
import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import accumulate
from statistics import mode
from typing import IO

import chardet

from agrupa.io.csv_split import split_head
from agrupa.io.delimiter import DELIMITERS, find_delimiter, named_delimiter
from agrupa.io.layout import HEAD_ROWS, Layout, find_layout
from agrupa.io.limits import MAX_CELL_BYTES, MAX_ROW_BYTES, check_limit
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
    typed: list[int]  # the columns of figures
    headings: list[list[str]]  # see ``Layout.headings``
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
    starts = [*accumulate((len((",".join(row) + "\n").encode().splitlines()) for row in rows), initial=1)]
    lengths = [*map(len, rows)]
    rows = _without_tab_runs(rows) if delimiter == "\t" else rows
    header = options.header and (
        bisect_right(starts, options.header) if options.header < starts[-1] else options.header
    )
    layout, names = _header(rows, find_layout(rows, header), delimiter, guessed=header is None)
    width = max(len(names), *lengths[layout.start :], 1)
    line_end = "\r\n" if lines[-1 if declared else 0].endswith("\r\n") else "\n"
    note = f"Read as {encoding} text, separated by {DELIMITERS.get(delimiter, delimiter)}s (--encoding, --delimiter)."
    return TextLayout(
        Dialect(encoding, delimiter, line_end, bool(declared)),
        names + [""] * (width - len(names)),
        len(names) or _usual_length(rows[layout.start :], guessed=header is None),
        layout.typed,
        layout.headings(rows),
        typed[: starts[layout.start] - 1],
        padded,
        len(head) / len(rows),
        [note, *layout.notes(starts)],
    )


def _first_lines(file: IO[bytes], encoding: str, count: int) -> list[str]:
    lines, size = list[str](), 0
    with io.TextIOWrapper(file, encoding, newline="") as text:
        while len(lines) < count and (line := text.readline(MAX_ROW_BYTES)):
            if len(line) > MAX_CELL_BYTES:  # refused before any time is spent on its dialect
                longest = max(map(len, re.split(r"[,;|\s]", line))) if len(line) < MAX_ROW_BYTES else len(line)
                check_limit(longest, MAX_CELL_BYTES, "The length of a cell")
            lines.append(line)
            size += len(line)
            if size > _HEAD_CHARACTERS and len(lines) > 10:
                break
    return lines or [""]


def _without_tab_runs(rows: list[list[str]]) -> list[list[str]]:
    """Rows that all fill as many cells, but not the same ones, were lined up by eye with extra tabs."""
    filled = [[cell for cell in row if cell.strip()] for row in rows]
    most = max(map(len, filled))
    full = [at for at, row in enumerate(filled) if len(row) == most]
    ends = {max(at for at, cell in enumerate(rows[row]) if cell.strip()) for row in full}
    even = all(len(row) in (0, most) for row in filled[full[0] : full[-1]]) and 2 * len(full) > sum(map(bool, filled))
    return filled if even and len(ends) > 1 and len({len(rows[row]) for row in full}) > 1 else rows


def _usual_length(rows: list[list[str]], guessed: bool) -> int:
    """Without a header, a few long rows among many of one length may have had their cells shifted."""
    lengths = [len(row) for row in rows if row] or [1]
    usual = mode(lengths)
    return usual if guessed and lengths.count(usual) >= 0.9 * len(lengths) else max(lengths)


def _header(rows: list[list[str]], layout: Layout, delimiter: str, guessed: bool) -> tuple[Layout, list[str]]:
    """The names, each over its column."""
    if layout.header is None:
        # Names that stand one column too far left may have passed for a title, or for a short row.
        for row in range(max(layout.start - 1, 0), layout.start + 1) if guessed else ():
            initials = "".join(cell.strip()[:1] or " " for cell in rows[row])
            named = initials.isalpha() or (initials.isdigit() and 0 not in layout.typed)
            if named and layout.typed and _has_row_names(rows[row], rows[row + 1 :], delimiter):
                return replace(layout, header=row, start=row + 1), ["", *rows[row]]
        return layout, []
    names, body = rows[layout.header], rows[layout.start :]
    if names[:1] == ["#"] and len(names) > max(map(len, body), default=len(names)):  # NumPy's header is a comment
        return layout, names[1:]
    return layout, ["", *names] if _has_row_names(names, body, delimiter) else names


def _has_row_names(names: list[str], rows: list[list[str]], delimiter: str) -> bool:
    """R, and pandas when it prints a table, write no name over the first column."""
    longer = [row for row in rows if len(row) == len(names) + 1]
    if len(longer) < max(2, 0.8 * sum(map(bool, rows))) or not any(row[-1].strip() for row in longer):
        return False
    # Otherwise the extra cell may be what follows a decimal comma.
    unique = len({row[0] for row in longer}) == len(longer)
    return unique or delimiter != "," or not all(row[-1].isdigit() for row in longer)
