"""Quotes that were typed as part of a cell, and that a parser would take for its borders."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from agrupa.io.cells import tidy
from agrupa.io.numbers import matches

LINE_BREAK = r"\r\n|\r|\n"
_FEWEST_DELIMITERS, _CHECKED_COLUMNS = 8, 8


def keep_literal_quotes(text: bytes, delimiter: str) -> bytes:
    """Quote each cell that goes on after its closing quote, as "Deluxe" pipe does. Arrow would drop those two."""
    if b'"' not in text:
        return text
    codes = np.frombuffer(text, np.uint8)
    may_follow = np.isin(np.arange(256), list(f'{delimiter}"\r\n'.encode()))
    if may_follow[codes[np.flatnonzero(codes[:-1] == ord('"'))[1::2] + 1]].all():  # every second quote closes a cell
        return text

    def quoted(cell: re.Match[bytes]) -> bytes:
        literal = cell[1].strip() and len(cell[0].splitlines()) == 1
        return b'"' + cell[0].replace(b'"', b'""') + b'"' if literal else cell[0]

    within = rf"[^\x{ord(delimiter):02x}\r\n]"
    return re.sub(rf'"(?<!{within}")(?:[^"]++|"")*+"({within}*)'.encode(), quoted, text)


def swallows_rows(table: pa.Table, rows: np.ndarray, delimiter: str, width: int, typed: list[int]) -> np.ndarray:
    """For each of these rows, which run over several lines, whether most of its lines would be rows by themselves.

    The table has ``width`` columns, not counting empty ones at its end, and the ``typed`` ones hold figures.
    """
    joined = pc.binary_join_element_wise(*table.take(rows).columns, pa.scalar(delimiter, pa.large_string()))
    split = pc.split_pattern_regex(joined.combine_chunks(), LINE_BREAK)
    lines, owners = split.flatten(), pc.list_parent_indices(split).to_numpy()
    marks = pc.count_substring(lines, delimiter).to_numpy()
    if width > 1 and matches(table.column(1)[:100], "^ ").mean() < 0.5:  # a space follows only the commas of prose
        marks = marks - pc.count_substring(lines, delimiter + " ").to_numpy()
    alike = marks >= width - 1
    if typed := [at for at in typed if at < width][:_CHECKED_COLUMNS]:
        parts = pc.split_pattern(lines.filter(alike), delimiter)
        cells = [tidy(pa.chunked_array([pc.list_element(parts, at)])) for at in typed]
        figures = np.array([matches(own, r"^\PL*\d[^\pL\s]*(?:[eE][-+]?\d+|[ T]\PL+Z?)?$") for own in cells])
        alike[alike] = figures.any(axis=0) & (figures | [own.is_null().to_numpy() for own in cells]).all(axis=0)
    else:
        alike &= marks < table.num_columns
    n_alike, n_lines = np.bincount(owners, alike), np.bincount(owners, matches(lines, r"\S"))
    return (n_alike > np.maximum(n_lines / 2, 1)) & (bool(typed) | (n_alike * (width - 1) >= _FEWEST_DELIMITERS))
