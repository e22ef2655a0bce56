"""Read the sheet of a workbook that holds the data, and write one. Each cell keeps its type."""

import datetime
import io
import re
import zipfile
import zlib
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from shutil import rmtree
from typing import Any

import numpy as np
import pandas as pd
import xlsxwriter
from python_calamine import CalamineError, CellError
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.worksheet import FORMULA_ERROR_CODES

from agrupa.io.input_file import InputFile
from agrupa.io.layout import HEAD_ROWS, column_names, find_layout
from agrupa.io.limits import MAX_WORKBOOK_BYTES, check_limit
from agrupa.io.sheets import Workbook
from agrupa.io.skipped import EMPTY, REPEATED, Lines, closing_rows, find_footnotes, line_notes
from agrupa.io.source import ReadOptions, Source
from agrupa.kernels.blocks import Blocks, one_block
from agrupa.messages import show_number, some_of

_DURATION = re.compile(r"(-?)PT(\d+)H(\d+)M([\d.]+)S")  # calamine leaves those of ODS as text from 24 hours on


@dataclass(frozen=True)
class _Error:
    """A cell such as #N/A. Unlike calamine's, it can be sent to a worker."""

    code: str

    def __str__(self) -> str:
        return self.code


def open_workbook(file: InputFile, options: ReadOptions) -> Source:
    with file.open() as content:
        return _read(content.read(), options)


def _read(data: bytes, options: ReadOptions) -> Source:
    try:
        if archive := zipfile.ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None:
            unpacked = sum(part.file_size for part in archive.infolist())
            check_limit(unpacked, MAX_WORKBOOK_BYTES, "The workbook's unpacked size in bytes")
        book = Workbook(data, archive)
        sheet = book.named_sheet(options.sheet) if options.sheet is not None else book.fullest_sheet()
        rows = sheet.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
    except (CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise ValueError(f"It cannot be read as a workbook ({error}).") from None
    for row in rows:
        row[:] = [_Error(cell.value) if isinstance(cell, CellError) else cell for cell in row]
        row[:] = map(_as_duration, row) if book.is_ods else row
    head = [[*map(_as_typed, row)] for row in rows[: HEAD_ROWS + (options.header or 0)]]
    if not any(cell.strip() for row in head for cell in row):
        raise ValueError(f"Sheet {sheet.name!r} is empty.")

    layout = find_layout(head, options.header)
    names = [""] * len(head[0]) if layout.header is None else head[layout.header]
    headings, lines = layout.headings(head), {EMPTY: [], REPEATED: [], "": list[int]()}
    for line, row in enumerate(rows[layout.start :], layout.start + 1):
        repeats = any(
            all(_as_typed(cell).strip() == name for cell, name in zip(row, own, strict=True)) for own in headings
        )
        lines[REPEATED if repeats else "" if any(map(_is_filled, row)) else EMPTY].append(line)
    body = {line: rows[line - 1] for line in lines.pop("")}
    kept = [at for at, name in enumerate(names) if name.strip() or any(_is_filled(row[at]) for row in body.values())]
    closing = closing_rows((line, [body[line][at] for at in kept]) for line in reversed(body))
    n_notes, below = find_footnotes(closing, len(body))
    for (top, column), (bottom, _) in [] if book.is_ods else sheet.merged_cell_ranges:
        if top + 1 in body and column < len(names):  # a merged cell holds for each row that it spans
            for row in rows[top + 1 : bottom + 1]:
                row[column] = rows[top][column]
    cells = pd.DataFrame([*body.values()][: len(body) - n_notes], columns=range(len(names)), dtype=object)
    cells = cells[kept].infer_objects().set_axis(column_names(names[at] for at in kept), axis=1)
    others = [repr(name) for name in book.book.sheet_names if name != sheet.name]
    notes = [
        f"Read sheet {sheet.name!r}{f', and not {some_of(others, 20)}' if others else ''} (--sheet).",
        *layout.notes(range(1, len(head) + 2)),
        *line_notes({what: Lines.of(own) for what, own in lines.items()} | below),
    ]
    return Source(one_block(cells), cells.iloc[:0], suffix=".xlsx", sheet=sheet.name, notes=notes)


def _as_duration(cell: object) -> object:
    if not (isinstance(cell, str) and (parts := _DURATION.fullmatch(cell))):
        return cell
    length = datetime.timedelta(hours=int(parts[2]), minutes=int(parts[3]), seconds=float(parts[4]))
    return -length if parts[1] else length


def _is_filled(cell: object) -> bool:
    return bool(cell.strip()) if isinstance(cell, str) else cell is not None


def _as_typed(cell: object) -> str:
    return "" if cell is None else show_number(cell, 15) if isinstance(cell, float) else str(cell)


def write_workbook(path: Path, frames: Blocks, names: pd.Index, sheet_name: str | None) -> None:
    check_limit(len(frames) + 1, 1_048_576, "The number of rows for a workbook")
    check_limit(len(names), 16_384, "The number of columns for a workbook")
    options = {"constant_memory": True, "remove_timezone": True, "nan_inf_to_errors": True, "use_zip64": True}
    rows = chain.from_iterable(frame.astype(object).where(frame.notna(), None).to_numpy() for frame in frames)
    # Excel allows a name 31 units of UTF-16, of which an emoji takes two.
    title = re.sub(r"[][:*?/\\']", " ", sheet_name or "labelled").encode("utf-16-le")[:62].decode("utf-16-le", "ignore")
    (scratch := path.with_name(path.name + ".parts")).mkdir(0o700)  # XlsxWriter leaves its files behind when it fails
    try:
        book = xlsxwriter.Workbook(path, options | {"tmpdir": str(scratch)})
        _fill_sheet(book, book.add_worksheet(title), names, rows)
        book.close()
    except FileCreateError as error:
        raise error.args[0] from None
    finally:
        rmtree(scratch, ignore_errors=True)


def _fill_sheet(book: Any, sheet: Any, names: pd.Index, rows: Any) -> None:
    shapes = {"date": "yyyy-mm-dd", "datetime": "yyyy-mm-dd hh:mm:ss", "time": "hh:mm:ss", "timedelta": "[h]:mm:ss"}
    formats = {kind: book.add_format({"num_format": shape}) for kind, shape in shapes.items()}
    sheet.set_column(0, len(names) - 1, 18)
    sheet.freeze_panes(1, 0)
    for row, values in enumerate(chain([names], rows)):
        for column, value in enumerate(values):
            if isinstance(value, bool | np.bool_):
                sheet.write_boolean(row, column, value)
            elif isinstance(value, float) or (isinstance(value, int) and abs(value) < 2**53):
                sheet.write_number(row, column, value)
            elif isinstance(value, datetime.date | datetime.time | datetime.timedelta):
                kind = type(value).__name__.lower().replace("timestamp", "datetime")
                sheet.write_datetime(row, column, value, formats[kind])
            elif isinstance(value, _Error) and value.code in FORMULA_ERROR_CODES:
                sheet.write_error(row, column, value.code)
            elif value is not None:  # as a string, whatever it starts with
                check_limit(len(str(value)), 32_767, "The length of a cell for a workbook")
                sheet.write_string(row, column, str(value))
