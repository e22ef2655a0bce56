"""Delimited text to cells, each kept as it was typed."""

import codecs
import csv
import io
import re
from itertools import islice

import chardet
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from agrupa.tables.delimiter import DELIMITERS, find_delimiter, named_delimiter
from agrupa.tables.layout import HEAD_ROWS, Layout, column_names, find_layout
from agrupa.tables.limits import MAX_CELL_BYTES, MAX_COLUMNS, check_limit
from agrupa.tables.source import Dialect, ReadOptions, Source

_CODE_PAGES = ("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp932", "gb18030", "cp949")
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", *_CODE_PAGES)
_LIKE_CP1252, _TELLING_LETTERS = ("cp1250", "cp1254"), 3
_OTHER_ALPHABETS = ("cp1251", "cp1253", "cp1255", "cp1256")
_MARKUP = {"JSON": r'\s*(\[\s*)?\{\s*"[^"]*"\s*:', "HTML or XML": r"(?i)\s*<(!doctype|\?xml|html|table)\b"}
_BLOCK = 1 << 16
_HEAD_CHARACTERS = 4_000_000


def read_text(data: bytes, options: ReadOptions) -> Source:
    encoding = options.encoding or _encoding_of(data)
    try:
        return _read(data, codecs.lookup(encoding).name, options)
    except UnicodeError:
        raise ValueError(f"The text is not all in {encoding}; name its encoding with --encoding.") from None
    except LookupError as error:
        if type(error) is not LookupError:
            raise
        raise ValueError(f"There is no text encoding called {encoding!r}.") from None


def _encoding_of(data: bytes) -> str:
    # Encodings differ only outside ASCII, so the detector gets the first cells that go there. Each is given once,
    # as a word that repeats sways it more than its letters warrant.
    start = next((at for at in range(0, len(data), _BLOCK) if not data[at : at + _BLOCK].isascii()), 0)
    cells = re.split(rb'[,;\t\r\n"]', data[start : start + 3 * _BLOCK])
    telling = b" ".join(cell for cell in dict.fromkeys(cells) if not cell.isascii()) or data[:_BLOCK]
    # One or two accented letters cannot tell the Latin code pages apart, so the commonest is left to win.
    unlikely = _LIKE_CP1252 * (len({byte for byte in telling if byte > 127}) < _TELLING_LETTERS)
    # A word in another alphabet would be a run of such bytes.
    unlikely += _OTHER_ALPHABETS * (not re.search(rb"[\x80-\xff]{3}", telling))
    candidates = [encoding for encoding in _ENCODINGS if encoding not in unlikely]
    found = chardet.detect(telling, include_encodings=candidates, compat_names=False)
    if found["encoding"] is None:
        raise ValueError("This is not a table: it is neither text, a workbook nor Parquet.")
    return found["encoding"].replace("ascii", "utf-8")


def _read(data: bytes, encoding: str, options: ReadOptions) -> Source:
    lines = _first_lines(data, encoding, HEAD_ROWS + (options.header or 0))
    for kind, opening in _MARKUP.items():
        if re.match(opening, "".join(lines[:5])):
            raise ValueError(f"This is {kind}, which is not read; save the table as CSV, xlsx or Parquet.")
    declared = re.fullmatch(r'"?sep=(.)"?\W*', lines[0], re.IGNORECASE)
    if declared:
        lines[0] = "\n"
    given = options.delimiter or (declared and declared[1])
    delimiter = named_delimiter(given) if given else find_delimiter(lines)
    rows, ends = _split(lines, delimiter)
    if not any(cell.strip() for row in rows for cell in row):
        raise ValueError("The file is empty.")
    layout = find_layout(rows, options.header)
    names = _header(rows, layout)
    width = max(len(names), *map(len, rows[layout.start :]), 1)

    skipped = ends[layout.start - 1] if layout.start else 0
    padded = delimiter == " " or any(f'{delimiter} "' in line for line in lines)
    table = None if padded else _parse_regular(data, encoding, delimiter, skipped, width)
    if table is None:
        table = _parse_ragged(data, encoding, delimiter, skipped, width)
    for column in table.columns:
        check_limit(pc.max(pc.binary_length(column)).as_py() or 0, MAX_CELL_BYTES, "The length of a cell")
    if layout.header is not None:
        _refuse_extra_cells(table, len(names), skipped)

    line_end = "\r\n" if lines[-1 if declared else 0].endswith("\r\n") else "\n"
    notes = [
        f"Read as {encoding} text, separated by {DELIMITERS.get(delimiter, delimiter)}s (--encoding, --delimiter)."
    ]
    cells = _without_blanks(table, names + [""] * (width - len(names)))
    return Source(cells, dialect=Dialect(encoding, delimiter, line_end, bool(declared)), notes=notes + layout.notes())


def _open(data: bytes, encoding: str) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(data), encoding, newline="")


def _first_lines(data: bytes, encoding: str, count: int) -> list[str]:
    lines, size = [], 0
    for line in islice(_open(data, encoding), count):
        lines.append(line)
        size += len(line)
        if size > _HEAD_CHARACTERS and len(lines) > 10:
            break
    return lines or [""]


def _split(lines: list[str], delimiter: str) -> tuple[list[list[str]], list[int]]:
    """The first rows, and for each the number of the line that it ends on."""
    if delimiter == " ":
        lines = [line.replace("\t", " ").strip() + "\n" for line in lines]
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_BYTES))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        numbered = [(row, reader.line_num) for row in reader]
    except csv.Error:
        raise ValueError(f"The length of a cell is over the limit of {MAX_CELL_BYTES:,}.") from None
    check_limit(max(len(row) for row, _ in numbered), MAX_COLUMNS, "The number of columns")
    return [row for row, _ in numbered], [end for _, end in numbered]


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


def _parse_regular(data: bytes, encoding: str, delimiter: str, skipped: int, width: int) -> pa.Table | None:
    """Arrow's parser is many times quicker than pandas', but takes only rows of one length; None for others."""
    names = [str(position) for position in range(width)]
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(data),
            arrow_csv.ReadOptions(column_names=names, skip_rows=skipped, encoding=encoding, block_size=1 << 24),
            arrow_csv.ParseOptions(delimiter=delimiter, newlines_in_values=b'"' in data, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    except pa.ArrowInvalid:
        return None
    # Arrow lets a quote that is never closed swallow the rest of the file.
    return None if len(table) and "\n" in table.columns[-1][-1].as_py() else table


def _parse_ragged(data: bytes, encoding: str, delimiter: str, skipped: int, width: int) -> pa.Table:
    text = _open(data, encoding)
    for _ in range(skipped):
        text.readline()
    try:
        frame = pd.read_csv(
            text,
            sep=r"\s+" if delimiter == " " else delimiter,
            names=range(width),
            dtype="str",
            na_filter=False,
            skipinitialspace=True,
            skip_blank_lines=False,
        )
    except pd.errors.ParserError as error:
        if long_row := re.search(r"in line (\d+), saw", str(error)):
            raise _too_many_cells(skipped + int(long_row[1])) from None
        if open_quote := re.search(r"inside string starting at row (\d+)", str(error)):
            raise ValueError(f"Line {skipped + int(open_quote[1]) + 1} opens a quote that is never closed.") from None
        raise ValueError(f"The text cannot be split into rows and columns ({str(error).strip()}).") from None
    return pa.Table.from_pandas(frame.fillna(""), preserve_index=False)


def _too_many_cells(line: int) -> ValueError:
    return ValueError(
        f"Line {line} has more cells than the table has columns; quote any cell that holds the delimiter."
    )


def _refuse_extra_cells(table: pa.Table, named: int, skipped: int) -> None:
    for column in table.columns[named:]:
        row = pc.index(pc.not_equal(pc.utf8_trim_whitespace(column), ""), True).as_py()
        if row >= 0:
            raise _too_many_cells(skipped + row + 1)


def _without_blanks(table: pa.Table, names: list[str]) -> pd.DataFrame:
    """Drop the rows that are empty, and the columns that are empty and unnamed."""

    def blank(column: pa.ChunkedArray) -> np.ndarray:
        return pc.is_in(pc.utf8_trim_whitespace(column), pa.array(["", "```", "\x1a"], column.type)).to_numpy(False)

    empty = np.flatnonzero(blank(table.column(0)))
    for column in table.columns[1:]:
        empty = empty[blank(column.take(empty))] if len(empty) else empty
    if len(empty):
        table = table.filter(~np.isin(np.arange(len(table)), empty))
    kept = [at for at, name in enumerate(names) if name.strip() or not blank(table.column(at)).all()]
    return table.select(kept).to_pandas().set_axis(column_names(names[at] for at in kept), axis=1)
