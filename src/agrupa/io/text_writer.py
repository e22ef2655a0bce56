"""Cells to delimited text, in the dialect of the input."""

import codecs
from dataclasses import astuple

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from agrupa.io.cells import as_text
from agrupa.io.numbers import cast_numbers, is_number, matches
from agrupa.io.source import Dialect
from agrupa.kernels.chunks import map_tasks

_CHUNK_CELLS = 1 << 21
_HARMLESS = r"^-+$|^[-+]\p{Sc}?\d[\d.,: ]*[\pL°%/ ]*[²³]?$"  # dashes, or a figure and its unit, which can call nothing


def header_line(names: pd.Index, dialect: Dialect) -> bytes:
    encoding, delimiter, line_end, sep_line = astuple(dialect)
    cells = _safe_cells(as_text(names.to_series()), delimiter).to_pylist()
    return (f"sep={delimiter}{line_end}" * sep_line + delimiter.join(cells) + line_end).encode(encoding)


def row_lines(frame: pd.DataFrame, dialect: Dialect, decimal: str) -> bytes:
    delimiter, line_end = (pa.scalar(mark, pa.large_string()) for mark in (dialect.delimiter, dialect.line_end))
    step = max(_CHUNK_CELLS // frame.shape[1], 4096)

    def chunk(start: int) -> bytes:
        columns = frame.iloc[start : start + step].items()
        fields = [_safe_cells(_spelled(column, decimal), dialect.delimiter) for _, column in columns]
        lines = pc.binary_join_element_wise(*fields, delimiter).combine_chunks()
        text = pc.binary_join(pa.LargeListArray.from_arrays([0, len(lines)], lines), line_end)[0].as_py()
        encode = codecs.getincrementalencoder(dialect.encoding)().encode
        encode("")  # a byte order mark belongs to the header alone
        return encode(text + dialect.line_end)

    return b"".join(map_tasks(chunk, range(0, len(frame), step)))


def _spelled(column: pd.Series, decimal: str) -> pa.ChunkedArray:
    if column.dtype.kind not in "biuf":
        return pc.fill_null(as_text(column), "")
    text = pc.cast(pa.chunked_array(pa.array(column)), pa.large_string())
    return pc.fill_null(
        pc.utf8_upper(text) if column.dtype.kind == "b" else pc.replace_substring(text, ".", decimal), ""
    )


def _safe_cells(text: pa.ChunkedArray, delimiter: str) -> pa.ChunkedArray:
    """Quoted where they must be, and with an apostrophe before what a spreadsheet would run as a formula."""
    if delimiter in ",;\t|" and cast_numbers(text) is not None:
        return text
    formula = matches(text, r"^\s*[=+@-]")
    if formula.any():
        suspects = pc.utf8_trim_whitespace(text.filter(formula))
        formula[formula] = ~is_number(suspects) & ~matches(suspects, _HARMLESS)
        text = pc.if_else(formula, pc.utf8_replace_slice(text, 0, 0, "'"), text)
    # A spreadsheet may split at any of these, and so set free a formula in the middle of a cell.
    splits = r'["\r\n]|[,;\t]\s*[=+@-]|' + (r"\s|^$" if delimiter == " " else rf"\x{{{ord(delimiter):x}}}")
    quoted = matches(text, splits)
    if quoted.any():
        text = pc.if_else(
            quoted, pc.replace_substring_regex(pc.replace_substring(text, '"', '""'), r"(?s)^(.*)$", r'"\1"'), text
        )
    return text
