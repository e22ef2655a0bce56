"""Open a workbook and load the sheet that holds the data, unless that would fill the memory."""

import io
import re
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum
from xlsxwriter.utility import xl_cell_to_rowcol, xl_col_to_name

from agrupa.io.cells import key_of
from agrupa.io.layout import HEAD_ROWS
from agrupa.io.limits import MAX_SHEET_CELLS, MAX_SPARSE_CELLS, check_limit
from agrupa.messages import some_of

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>\s*<[^/]')


class Workbook:
    def __init__(self, data: bytes, archive: zipfile.ZipFile | None) -> None:
        self.archive = archive
        self.is_ods = archive is not None and "content.xml" in archive.namelist()
        try:
            self.book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        except CalamineError:
            if _has_password(data):
                raise ValueError("The workbook is protected by a password; save a copy without one.") from None
            raise

    def named_sheet(self, wanted: str | int) -> Any:
        names = self.book.sheet_names
        numbered = {str(number): name for number, name in enumerate(names, 1)}
        name = (numbered | {key_of(name): name for name in names}).get(key_of(wanted))
        if name is None:
            raise ValueError(f"There is no sheet {wanted!r}; the sheets are {some_of(names, 20)}.")
        return self._load(name)

    def fullest_sheet(self) -> Any:
        def size(sheet: Any) -> float:
            """About how many cells are filled. Prose counts for less than numbers, as it tends to describe the data."""
            head = sheet.to_python(nrows=HEAD_ROWS)
            filled = sum(0.25 if isinstance(cell, str) else 1 for row in head for cell in row if cell != "")
            return filled * sheet.height / max(len(head), 1)

        sheets = [sheet for sheet in self.book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        shown = [sheet for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible] or sheets
        if not shown:
            raise ValueError("The workbook has no sheet of cells.")
        return max((self._load(sheet.name) for sheet in shown), key=size)

    def _load(self, name: str) -> Any:
        if self.archive:
            with suppress(LookupError, ElementTree.ParseError):  # not xlsx, or damaged, which calamine will report
                _refuse_far_cells(self.archive, name)
        sheet = self.book.get_sheet_by_name(name, load_merged_cells=not self.is_ods)
        check_limit((sheet.total_height + 1) * (sheet.total_width + 1), MAX_SHEET_CELLS, "The number of cells")
        return sheet


def _has_password(data: bytes) -> bool:
    """Calamine says so only of a file whose suffix tells it the format."""
    with tempfile.TemporaryDirectory() as folder:
        for suffix in ("xlsx", "xls", "ods"):
            (path := Path(folder, f"book.{suffix}")).write_bytes(data)
            try:
                CalamineWorkbook.from_path(path).close()
            except CalamineError as error:
                if isinstance(error, PasswordError):
                    return True
    return False


def _refuse_far_cells(archive: zipfile.ZipFile, name: str) -> None:
    """Calamine takes 32 bytes for every cell up to the farthest filled one, so that must be known beforehand."""
    sheets, links = (
        ElementTree.fromstring(archive.read(part)) for part in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")
    )
    link = {own.get("name"): value for own in sheets.iter() for key, value in own.items() if key.endswith("}id")}[name]
    target = {own.get("Id"): own.attrib["Target"] for own in links}[link]
    part = archive.getinfo(target[1:] if target.startswith("/") else f"xl/{target}")
    most = max(MAX_SPARSE_CELLS, part.file_size)  # a filled cell takes some twenty bytes
    with archive.open(part) as content:
        start = content.read(4096)
        if declared := re.search(rb'dimension ref="\w+:([A-Z]+\d+)"', start):
            row, column = xl_cell_to_rowcol(declared[1].decode())
            if (row + 1) * (column + 1) <= most:
                return
        # The declared size also counts cells that have only a format.
        height, letters = 0, {b"A"}
        for cell in _FILLED_CELL.finditer(start + content.read()):
            height = max(height, int(cell[2]))
            letters.add(cell[1])
    last = max(xl_cell_to_rowcol(f"{own.decode()}1")[1] for own in letters)
    if height * (last + 1) > most:
        raise ValueError(
            f"Sheet {name!r} is nearly empty, yet has cells as far as row {height} and column {xl_col_to_name(last)}; "
            "delete the stray ones, or read another sheet (--sheet)."
        )
