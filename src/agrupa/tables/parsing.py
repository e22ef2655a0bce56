"""Lines of delimited text to columns of cells."""

import io
import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv


def parse_regular(data: bytes | bytearray, encoding: str, delimiter: str, skipped: int, width: int) -> pa.Table | None:
    """Arrow's parser is many times quicker than pandas', but takes only rows of one length; None for others."""
    names = [str(position) for position in range(width)]
    # Two blocks let two threads parse. More would cost a wide table dearly, as each column gets a chunk for each.
    block = min(max(len(data) // 2 + 1, 1 << 21), 1 << 24)
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(data),
            arrow_csv.ReadOptions(column_names=names, skip_rows=skipped, encoding=encoding, block_size=block),
            arrow_csv.ParseOptions(delimiter=delimiter, newlines_in_values=b'"' in data, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    except pa.ArrowInvalid:
        return None
    # Arrow lets a quote that is never closed swallow the rest of the file.
    last = table.columns[-1][-1].as_py() if len(table) else ""
    unclosed = f'{delimiter}"{last}'.encode(encoding).removeprefix("".encode(encoding))
    return None if "\n" in last or data.endswith(unclosed) else table


def parse_ragged(
    data: bytes | bytearray, encoding: str, delimiter: str, skipped: int, width: int, above: int
) -> pa.Table:
    """``above`` is the number of lines in the file before the first of these rows."""
    text = io.TextIOWrapper(io.BytesIO(data), encoding, newline="")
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
            raise _too_many_cells(above + int(long_row[1])) from None
        if open_quote := re.search(r"inside string starting at row (\d+)", str(error)):
            raise unclosed_quote(above + int(open_quote[1]) + 1) from None
        raise ValueError(f"The text cannot be split into rows and columns ({str(error).strip()}).") from None
    if len(frame) and not isinstance(frame.index, pd.RangeIndex):  # pandas takes a long first row to have an index
        raise _too_many_cells(above + 1)
    return pa.Table.from_pandas(frame.fillna(""), preserve_index=False)


def unclosed_quote(line: int) -> ValueError:
    return ValueError(f"Line {line} opens a quote that is never closed.")


def _too_many_cells(line: int) -> ValueError:
    return ValueError(
        f"Line {line} has more cells than the table has columns; quote any cell that holds the delimiter."
    )


def refuse_extra_cells(table: pa.Table, named: int, above: int) -> None:
    for column in table.columns[named:]:
        row = pc.index(pc.not_equal(pc.utf8_trim_whitespace(column), ""), True).as_py()
        if row >= 0:
            raise _too_many_cells(above + row + 1)


def blank(column: pa.ChunkedArray) -> np.ndarray:
    return pc.is_in(pc.utf8_trim_whitespace(column), pa.array(["", "```", "\x1a"], column.type)).to_numpy(False)


def without_empty_rows(table: pa.Table) -> pa.Table:
    empty = np.flatnonzero(blank(table.column(0)))
    for column in table.columns[1:]:
        empty = empty[blank(column.take(empty))] if len(empty) else empty
    return table.filter(~np.isin(np.arange(len(table)), empty)) if len(empty) else table
