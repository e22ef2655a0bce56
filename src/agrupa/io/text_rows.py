"""Of the rows that a piece of text splits into, which are data, which are refused, and on which lines they stand."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from agrupa.io.limits import MAX_CELL_BYTES, check_limit
from agrupa.io.skipped import EMPTY, REPEATED, Lines
from agrupa.io.stray_quotes import LINE_BREAK, swallows_rows
from agrupa.io.text_layout import TextLayout

_BLANKS = ["", "```", "\x1a"]


class Rows(NamedTuple):
    table: pa.Table
    lines: np.ndarray  # on which each starts
    noted: dict[str, Lines]  # see ``line_notes``


def first_lines(table: pa.Table, text: bytes, n_open: int) -> np.ndarray:
    """The line of the text on which each row starts, and the line after the last row."""
    starts = np.arange(1, len(table) + 2)
    if b'"' in text:
        returns = text.count(b"\r") - text.count(b"\r\n") if b"\r" in text else 0
        if text.count(b"\n") + returns - n_open > len(table):
            starts[1:] += np.cumsum(sum(pc.count_substring_regex(own, LINE_BREAK).to_numpy() for own in table.columns))
    return starts


def check_cells(table: pa.Table, starts: np.ndarray, layout: TextLayout) -> None:
    """Refuse a cell that holds other rows, or is too long."""
    if len(long := np.flatnonzero(np.diff(starts) > 1)):
        for row in long[swallows_rows(table, long, layout.dialect.delimiter, layout.named, layout.typed)][:1]:
            raise ValueError(
                f"Line {starts[row]} opens a quote that is closed only on line {starts[row + 1] - 1}, and those lines "
                "look like rows; remove the quote, or double it within a quoted cell."
            )
    for column in table.columns:
        if column.nbytes > MAX_CELL_BYTES:
            check_limit(pc.max(pc.binary_length(column)).as_py(), MAX_CELL_BYTES, "The length of a cell")


def data_rows(table: pa.Table, starts: np.ndarray, layout: TextLayout) -> Rows:
    """``starts`` are as ``first_lines`` gives them."""
    check_cells(table, starts, layout)
    lines = starts[:-1]
    table, closed = _closed_up(table, lines, layout)
    first, blanks = pc.utf8_trim_whitespace(table.column(0)), [_BLANKS] * table.num_columns
    empty, repeated = _rows_like(table, first, blanks), np.zeros(0, int)
    for name, *others in layout.headings:
        opening = [name, f"\ufeff{name}", f'\ufeff"{name}"']  # each of the joined files may have its byte order mark
        repeated = np.union1d(repeated, _rows_like(table, first, [opening, *([cell] for cell in others), *blanks]))
    continued = np.setdiff1d(np.arange(starts[0], starts[-1]), lines) if np.ptp(starts) > len(table) else lines[:0]
    noted = {
        EMPTY: Lines.of(lines[empty]),
        REPEATED: Lines.of(lines[repeated]),
        "Read runs of tabs as one in {}.": Lines.of(lines[closed]),
        "Cells in quotes run on into {}.": Lines.of(continued),
    }
    if len(empty) or len(repeated):
        kept = ~np.isin(np.arange(len(table)), np.append(empty, repeated))
        table, lines = table.filter(kept), lines[kept]
    return Rows(table, lines, noted)


def is_blank(column: pa.ChunkedArray) -> np.ndarray:
    return _among(column, _BLANKS)


def _closed_up(table: pa.Table, lines: np.ndarray, layout: TextLayout) -> tuple[pa.Table, np.ndarray]:
    """A row with too many cells is refused, unless tabs separate it and it fills just one cell for each column."""
    named, width, long = layout.named, len(layout.names), np.zeros(len(table), bool)
    for column in table.columns[named:]:
        long |= ~is_blank(column)
    if not long.any():
        return table.select(range(width)), long
    rows = table.filter(long).columns
    filled = ~np.transpose([*map(is_blank, rows)])
    for line in lines[long][(filled.sum(axis=1) != named) | (layout.dialect.delimiter != "\t")][:1]:
        raise ValueError(
            f"Line {line} has more cells than the table has columns; quote any cell that holds the delimiter."
        )
    cells = np.full((len(filled), width), "", object)
    cells[:, :named] = np.transpose([column.to_numpy() for column in rows])[filled].reshape(-1, named)
    columns = [
        pc.replace_with_mask(column.combine_chunks(), pa.array(long), pa.array(own, column.type))
        for column, own in zip(table.columns, cells.T, strict=False)
    ]
    return pa.table(columns, table.column_names[:width]), long


def _rows_like(table: pa.Table, first: pa.ChunkedArray, cells: list[list[str]]) -> np.ndarray:
    """The rows that have in each column one of the spellings given for it. ``first`` is the first column, trimmed."""
    rows = np.flatnonzero(pc.is_in(first, pa.array(cells[0], first.type)).to_numpy(False))
    for at in range(1, table.num_columns):
        if not len(rows):
            break
        rows = rows[_among(table.column(at).take(rows), cells[at])]
    return rows


def _among(column: pa.ChunkedArray, spellings: list[str]) -> np.ndarray:
    return pc.is_in(pc.utf8_trim_whitespace(column), pa.array(spellings, column.type)).to_numpy(False)
