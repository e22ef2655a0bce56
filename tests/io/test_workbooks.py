import datetime
import os
import zipfile
from pathlib import Path

import pandas as pd
import pytest
import xlsxwriter
from python_calamine import CalamineWorkbook, CellError

import agrupa

ROWS = [[row * 3 % 17 + 0.5, row % 7] for row in range(30)]


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def book():
    """Its first sheet has a table in columns A and B, down to row 31."""
    book = xlsxwriter.Workbook("t.xlsx")
    sheet = book.add_worksheet("Data")
    for row, cells in enumerate([["x", "y"], *ROWS]):
        sheet.write_row(row, 0, cells)
    return book


def write_ods(rows, sheet="Data", manifest=""):
    space = "urn:oasis:names:tc:opendocument:xmlns"
    cells = "".join(
        f"<table:table-row>{''.join(f'<table:table-cell {c}/>' for c in row)}</table:table-row>" for row in rows
    )
    with zipfile.ZipFile("t.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr(
            "META-INF/manifest.xml",
            f'<manifest:manifest xmlns:manifest="{space}:manifest:1.0"><manifest:file-entry>{manifest}'
            "</manifest:file-entry></manifest:manifest>",
        )
        archive.writestr(
            "content.xml",
            f'<office:document-content xmlns:office="{space}:office:1.0" xmlns:table="{space}:table:1.0"><office:body>'
            f'<office:spreadsheet><table:table table:name="{sheet}">{cells}</table:table></office:spreadsheet>'
            "</office:body></office:document-content>",
        )


def labelled_sheet(name):
    agrupa.cluster(name, 2, method="kmeans").to_file("out.xlsx")
    return CalamineWorkbook.from_path("out.xlsx").get_sheet_by_index(0, load_merged_cells=False)


def test_other_sheets_and_skipped_rows_are_named(book):
    for row, cells in {32: ["x", "y"], 33: [1, 2], 34: ["Source: made up"]}.items():
        book.worksheets()[0].write_row(row, 0, cells)
    book.add_worksheet("Last year").write(0, 0, 5)
    book.close()
    frame = agrupa.read_table("t.xlsx")
    assert frame.to_numpy().tolist() == [*ROWS, [1, 2]]
    assert frame.attrs["notes"] == [
        "Read sheet 'Data', and not 'Last year' (--sheet).",
        "Skipped line 32 with no filled cell.",
        "Skipped line 33 where the header is repeated.",
        "Skipped line 35 of notes below the table.",
    ]


def test_a_merged_cell_holds_for_its_rows_and_adds_none(book):
    sheet = book.worksheets()[0]
    sheet.write("C1", "farm")
    sheet.merge_range("C2:C11", "Hill")
    sheet.merge_range("C22:C40", "Dale")
    book.close()
    assert agrupa.read_table("t.xlsx")["farm"].fillna("").tolist() == ["Hill"] * 10 + [""] * 10 + ["Dale"] * 10


def test_a_far_cell_is_refused_but_a_far_format_is_not(book):
    book.worksheets()[0].write_blank("XFD1048576", None, book.add_format({"bold": True}))
    book.add_worksheet("Odd").write_row("XFC1048576", ["x"])
    book.worksheets()[1].write("A1", 1)
    book.close()
    assert agrupa.read_table("t.xlsx", sheet="Data").shape == (30, 2)
    with pytest.raises(ValueError, match=r"'Odd' is nearly empty.* row 1048576 and column XFC"):
        agrupa.read_table("t.xlsx")


def test_an_error_stays_an_error_and_text_stays_text(book):
    book.worksheets()[0].write_error("A3", "#N/A")
    book.worksheets()[0].write_string("A4", "#N/A")
    book.close()
    assert agrupa.read_table("t.xlsx")["x"].isna().sum() == 2
    assert [type(row[0]) for row in labelled_sheet("t.xlsx").to_python(preserve_errors=True)[2:4]] == [CellError, str]


def test_long_durations_and_a_long_name_with_an_emoji_are_read_and_written():
    hours = [3, 23, 24, 100] * 3
    rows = [[f'office:value-type="time" office:time-value="PT{own:02}H30M00S"'] for own in hours]
    write_ods([['office:value-type="string" office:string-value="x"'], *rows], "a" * 30 + "\N{ROCKET} and more")
    assert agrupa.read_table("t.ods")["x"].tolist() == [60 * own + 30 for own in hours]
    sheet = labelled_sheet("t.ods")
    assert (sheet.name, sheet.to_python()[4][0]) == ("a" * 30, datetime.timedelta(hours=100.5))


def test_a_password_is_named():
    write_ods([], manifest="<manifest:encryption-data></manifest:encryption-data>")
    with pytest.raises(ValueError, match="protected by a password"):
        agrupa.read_table("t.ods")


def test_a_full_disk_is_an_error_of_the_file_and_leaves_nothing(monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    result = agrupa.cluster(pd.DataFrame(ROWS), 2, method="kmeans")
    monkeypatch.setattr(zipfile.ZipFile, "write", full)
    monkeypatch.setattr("tempfile.tempdir", os.getcwd())
    with pytest.raises(OSError, match=r"No space left.*out\.xlsx"):
        result.to_file("out.xlsx")
    assert not list(Path().iterdir())
