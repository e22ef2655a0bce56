"""The labelled file: every row of the input with its cells as typed, then our columns."""

import codecs
import datetime
import re
from collections.abc import Collection, Iterator
from dataclasses import astuple
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import xlsxwriter
from pyarrow import parquet

from agrupa.tables.limits import check_limit
from agrupa.tables.numbers import cast_numbers, is_number, matches
from agrupa.tables.read import Table
from agrupa.tables.source import Dialect
from agrupa.tables.words import as_text, key_of

_BLOCK_CELLS = 1 << 19
_FOR_FRAMES = Dialect("utf-8", ",", "\n", sep_line=False)


def free_names(ours: Collection[str], taken: Collection[str]) -> list[str]:
    """Our columns' names, all with the same number added if the table has any of them already."""
    keys = {key_of(name) for name in taken}
    suffixes = (f"_{number}" if number > 1 else "" for number in count(1))
    suffix = next(suffix for suffix in suffixes if keys.isdisjoint(name + suffix for name in ours))
    return [name + suffix for name in ours]


def earlier_results(names: Collection[str]) -> set[str]:
    """The columns that an earlier clustering left. A column called confidence counts only beside one called cluster."""
    found = {name: re.fullmatch(r"(cluster|confidence|outlier|membership_\d+)(_\d+)?", key_of(name)) for name in names}
    runs = {match[2] for match in found.values() if match and match[1] == "cluster"}
    return {name for name, match in found.items() if match and match[2] in runs}


def write_labelled(path: Path, table: Table, added: pd.DataFrame) -> None:
    """The format follows the path's suffix, and text follows the dialect of the input."""
    frame, suffix = side_by_side(table.source.cells, added), path.suffix.lower()
    if suffix == ".parquet":
        parquet.write_table(arrow_table(frame), path)
    elif suffix == ".xlsx":
        _write_workbook(path, frame, table.source.sheet)
    else:
        form = TextForm.of(table)
        with path.open("wb") as file:
            file.write(form.opening(frame.columns))
            file.writelines(form.lines(frame))


def side_by_side(cells: pd.DataFrame, added: pd.DataFrame) -> pd.DataFrame:
    return pd.concat([cells.reset_index(drop=True), added], axis=1)


def arrow_table(frame: pd.DataFrame) -> pa.Table:
    mixed = {name: "str" for name, column in frame.items() if _lacks_a_parquet_type(column)}
    return pa.Table.from_pandas(frame.astype(mixed) if mixed else frame, preserve_index=False, nthreads=1)


def _lacks_a_parquet_type(column: pd.Series) -> bool:
    values = column.cat.categories if isinstance(column.dtype, pd.CategoricalDtype) else column
    return pd.api.types.infer_dtype(values) in ("mixed", "mixed-integer", "interval")


class TextForm(NamedTuple):
    dialect: Dialect
    decimal: str

    @classmethod
    def of(cls, table: Table) -> "TextForm":
        return cls(table.source.dialect, table.decimal) if table.source.dialect else cls(_FOR_FRAMES, ".")

    def opening(self, columns: pd.Index) -> bytes:
        encoding, delimiter, line_end, sep_line = astuple(self.dialect)
        names = _safe_cells(as_text(columns.to_series()), delimiter).to_pylist()
        return (f"sep={delimiter}{line_end}" * sep_line + delimiter.join(names) + line_end).encode(encoding)

    def lines(self, frame: pd.DataFrame) -> Iterator[bytes]:
        dialect, encode = self.dialect, codecs.getincrementalencoder(self.dialect.encoding)().encode
        encode("")  # a byte order mark belongs to the opening alone
        marks = (dialect.delimiter, dialect.line_end, "")
        delimiter, line_end, nothing = (pa.scalar(mark, pa.large_string()) for mark in marks)
        step = max(_BLOCK_CELLS // frame.shape[1], 4096)
        columns = [column for _, column in frame.items()]
        for start in range(0, len(frame), step):
            cells = columns if len(frame) <= step else (column.iloc[start : start + step] for column in columns)
            fields = [_safe_cells(_spelled(own, self.decimal), dialect.delimiter) for own in cells]
            lines = pc.binary_join_element_wise(*fields, delimiter).combine_chunks()
            text = pc.binary_join(pa.LargeListArray.from_arrays([0, len(lines)], lines), line_end)
            yield encode(pc.binary_join_element_wise(text, line_end, nothing)[0].as_py())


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
        formula[formula] = ~is_number(suspects) & ~matches(suspects, r"^-+$")
        text = pc.if_else(formula, pc.utf8_replace_slice(text, 0, 0, "'"), text)
    # A spreadsheet may split at any of these, and so set free a formula in the middle of a cell.
    splits = r'["\r\n]|[,;\t]\s*[=+@-]|' + (r"\s|^$" if delimiter == " " else rf"\x{{{ord(delimiter):x}}}")
    quoted = matches(text, splits)
    if quoted.any():
        text = pc.if_else(
            quoted, pc.replace_substring_regex(pc.replace_substring(text, '"', '""'), r"(?s)^(.*)$", r'"\1"'), text
        )
    return text


def check_workbook_rows(n_rows: int) -> None:
    check_limit(n_rows + 1, 1_048_576, "The number of rows for a workbook")


def _write_workbook(path: Path, frame: pd.DataFrame, sheet_name: str | None) -> None:
    check_workbook_rows(len(frame))
    check_limit(frame.shape[1], 16_384, "The number of columns for a workbook")
    options = {"constant_memory": True, "remove_timezone": True, "nan_inf_to_errors": True, "use_zip64": True}
    with path.open("wb") as file, xlsxwriter.Workbook(file, options) as book:
        sheet = book.add_worksheet(re.sub(r"[][:*?/\\']", " ", sheet_name or "labelled")[:31])
        shapes = {"date": "yyyy-mm-dd", "datetime": "yyyy-mm-dd hh:mm:ss", "time": "hh:mm:ss", "timedelta": "[h]:mm:ss"}
        formats = {kind: book.add_format({"num_format": shape}) for kind, shape in shapes.items()}
        sheet.set_column(0, frame.shape[1] - 1, 18)
        sheet.freeze_panes(1, 0)
        cells = frame.astype(object).where(frame.notna(), None)
        for row, values in enumerate([frame.columns, *cells.to_numpy()]):
            for column, value in enumerate(values):
                if isinstance(value, bool | np.bool_):
                    sheet.write_boolean(row, column, value)
                elif isinstance(value, float) or (isinstance(value, int) and abs(value) < 2**53):
                    sheet.write_number(row, column, value)
                elif isinstance(value, datetime.date | datetime.time | datetime.timedelta):
                    sheet.write_datetime(
                        row, column, value, formats[type(value).__name__.lower().replace("timestamp", "datetime")]
                    )
                elif value is not None:  # as a string, whatever it starts with
                    check_limit(len(str(value)), 32_767, "The length of a cell for a workbook")
                    sheet.write_string(row, column, str(value))
