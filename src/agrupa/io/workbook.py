"""Read the sheet of a workbook that holds the data, and write one. Each cell keeps its type."""

import datetime
import io
import re
import zipfile
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xlsxwriter
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from agrupa.io.cells import key_of
from agrupa.io.input_file import InputFile
from agrupa.io.layout import HEAD_ROWS, closing_marks, column_names, count_footnotes, find_layout
from agrupa.io.limits import MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES, check_limit
from agrupa.io.source import ReadOptions, Source
from agrupa.kernels.blocks import Blocks, one_block
from agrupa.messages import show_number, some_of


def open_workbook(file: InputFile, options: ReadOptions) -> Source:
    with file.open() as content:
        return _read(content.read(), options)


def _read(data: bytes, options: ReadOptions) -> Source:
    try:
        if data.startswith(b"PK"):
            unpacked = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist())
            check_limit(unpacked, MAX_WORKBOOK_BYTES, "The workbook's unpacked size in bytes")
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheet = _named_sheet(book, options.sheet) if options.sheet is not None else _fullest_sheet(book)
        check_limit((sheet.total_height + 1) * (sheet.total_width + 1), MAX_SHEET_CELLS, "The number of cells")
        rows = sheet.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise ValueError(f"It cannot be read as a workbook ({error}).") from None
    rows = [[cell.value if isinstance(cell, CellError) else cell for cell in row] for row in rows]
    head = [[_as_typed(cell) for cell in row] for row in rows[: HEAD_ROWS + (options.header or 0)]]
    if not any(cell.strip() for row in head for cell in row):
        raise ValueError(f"Sheet {sheet.name!r} is empty.")

    layout = find_layout(head, options.header)
    names = [""] * len(head[0]) if layout.header is None else head[layout.header]
    body = [row for row in rows[layout.start :] if any(map(_is_filled, row))]
    kept = [at for at, name in enumerate(names) if name.strip() or any(_is_filled(row[at]) for row in body)]
    n_notes, below = count_footnotes(closing_marks([row[at] for at in kept] for row in reversed(body)), len(body))
    cells = pd.DataFrame(body[: len(body) - n_notes], columns=range(len(names)), dtype=object)[kept].infer_objects()
    cells.columns = column_names(names[at] for at in kept)
    notes = [f"Read sheet {sheet.name!r} (--sheet).", *layout.notes(), *below]
    return Source(one_block(cells), cells.iloc[:0], suffix=".xlsx", sheet=sheet.name, notes=notes)


def _is_filled(cell: object) -> bool:
    return bool(cell.strip()) if isinstance(cell, str) else cell is not None


def _as_typed(cell: object) -> str:
    return "" if cell is None else show_number(cell, 15) if isinstance(cell, float) else str(cell)


def _named_sheet(book: CalamineWorkbook, wanted: str | int) -> Any:
    numbered = {str(number): name for number, name in enumerate(book.sheet_names, 1)}
    name = (numbered | {key_of(name): name for name in book.sheet_names}).get(key_of(wanted))
    if name is None:
        raise ValueError(f"There is no sheet {wanted!r}; the sheets are {some_of(book.sheet_names, 20)}.")
    return book.get_sheet_by_name(name, load_merged_cells=False)


def _fullest_sheet(book: CalamineWorkbook) -> Any:
    def size(sheet: Any) -> float:
        """About how many cells are filled. Prose counts for less than numbers, as it tends to describe the data."""
        head = sheet.to_python(nrows=HEAD_ROWS)
        filled = sum(0.25 if isinstance(cell, str) else 1 for row in head for cell in row if cell != "")
        return filled * sheet.height / max(len(head), 1)

    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    shown = [sheet for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible] or sheets
    if not shown:
        raise ValueError("The workbook has no sheet of cells.")
    return max((book.get_sheet_by_name(sheet.name, load_merged_cells=False) for sheet in shown), key=size)


def write_workbook(path: Path, frames: Blocks, names: pd.Index, sheet_name: str | None) -> None:
    check_limit(len(frames) + 1, 1_048_576, "The number of rows for a workbook")
    check_limit(len(names), 16_384, "The number of columns for a workbook")
    options = {"constant_memory": True, "remove_timezone": True, "nan_inf_to_errors": True, "use_zip64": True}
    rows = chain.from_iterable(frame.astype(object).where(frame.notna(), None).to_numpy() for frame in frames)
    with path.open("wb") as file, xlsxwriter.Workbook(file, options) as book:
        sheet = book.add_worksheet(re.sub(r"[][:*?/\\']", " ", sheet_name or "labelled")[:31])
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
                    sheet.write_datetime(
                        row, column, value, formats[type(value).__name__.lower().replace("timestamp", "datetime")]
                    )
                elif value is not None:  # as a string, whatever it starts with
                    check_limit(len(str(value)), 32_767, "The length of a cell for a workbook")
                    sheet.write_string(row, column, str(value))
