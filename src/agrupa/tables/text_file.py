"""Delimited text to cells, each kept as it was typed."""

import codecs
import csv
import io
import re
from dataclasses import dataclass
from itertools import islice
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from agrupa.tables.delimiter import DELIMITERS, find_delimiter, named_delimiter
from agrupa.tables.encoding import decoding, find_encoding
from agrupa.tables.layout import HEAD_ROWS, Layout, column_names, find_layout
from agrupa.tables.limits import MAX_CELL_BYTES, MAX_COLUMNS, check_limit
from agrupa.tables.parsing import blank, parse_ragged, parse_regular, refuse_extra_cells, without_empty_rows
from agrupa.tables.source import Dialect, ReadOptions, Source

_MARKUP = {"JSON": r'\s*(\[\s*)?\{\s*"[^"]*"\s*:', "HTML or XML": r"(?i)\s*<(!doctype|\?xml|html|table)\b"}
_HEAD_CHARACTERS = 4_000_000


@dataclass(frozen=True)
class TextPlan:
    """What the first lines of a file say about all the others."""

    dialect: Dialect
    names: list[str]  # one for each cell of a row; empty where the header has none
    named: int | None  # the cells of the header, past which a row must be empty
    skipped: int  # the lines above the first row
    padded: bool
    notes: list[str]

    def parse(self, data: bytes | bytearray, encoding: str, skipped: int, above: int = 0) -> pa.Table:
        """The rows that are not empty, after ``skipped`` lines of bytes that have ``above`` lines before them."""
        how = data, encoding, self.dialect.delimiter, skipped, len(self.names)
        table = None if self.padded else parse_regular(*how)
        if table is None:
            table = parse_ragged(*how, above + skipped)
        for column in table.columns:
            check_limit(pc.max(pc.binary_length(column)).as_py() or 0, MAX_CELL_BYTES, "The length of a cell")
        if self.named is not None:
            refuse_extra_cells(table, self.named, above + skipped)
        return without_empty_rows(table)

    def filled(self, table: pa.Table) -> list[int]:
        """The positions of the columns that have a name or a cell."""
        return [at for at, name in enumerate(self.names) if name.strip() or not blank(table.column(at)).all()]

    def cells(self, table: pa.Table, kept: list[int]) -> pd.DataFrame:
        return table.select(kept).to_pandas().set_axis(column_names(self.names[at] for at in kept), axis=1)


def read_text(data: bytes, options: ReadOptions) -> Source:
    plan = plan_text(io.BytesIO(data), options)
    with decoding(plan.dialect.encoding):
        table = plan.parse(data, plan.dialect.encoding, plan.skipped)
    return Source(plan.cells(table, plan.filled(table)), dialect=plan.dialect, notes=plan.notes)


def plan_text(file: IO[bytes], options: ReadOptions) -> TextPlan:
    encoding = options.encoding or find_encoding(file)
    file.seek(0)
    with decoding(encoding):
        return _plan(file, codecs.lookup(encoding).name, options)


def _plan(file: IO[bytes], encoding: str, options: ReadOptions) -> TextPlan:
    lines = _first_lines(file, encoding, HEAD_ROWS + (options.header or 0))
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
    line_end = "\r\n" if lines[-1 if declared else 0].endswith("\r\n") else "\n"
    notes = [
        f"Read as {encoding} text, separated by {DELIMITERS.get(delimiter, delimiter)}s (--encoding, --delimiter)."
    ]
    dialect, named = (
        Dialect(encoding, delimiter, line_end, bool(declared)),
        None if layout.header is None else len(names),
    )
    return TextPlan(dialect, names + [""] * (width - len(names)), named, skipped, padded, notes + layout.notes())


def _first_lines(file: IO[bytes], encoding: str, count: int) -> list[str]:
    lines, size = [], 0
    with io.TextIOWrapper(file, encoding, newline="") as text:
        for line in islice(text, count):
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
