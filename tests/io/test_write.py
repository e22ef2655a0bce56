import csv
import datetime
import io
import zipfile

import pandas as pd
import pyarrow as pa
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet
from python_calamine import CalamineWorkbook

from agrupa.io.opening import open_table
from agrupa.io.output_files import write_files
from agrupa.io.source import ReadOptions
from agrupa.io.writing import write_table
from agrupa.schema.inference import infer_table
from agrupa.schema.result_columns import free_names


def written_back(data, target):
    table = infer_table(source := open_table(data, ReadOptions()), ReadOptions(), {})
    frames = source.blocks.map(lambda cells, _: cells.assign(confidence=0.5))
    write_table(target, frames, next(iter(frames)), source, table.decimal)
    return target.read_bytes()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_keeps_its_cells_and_its_dialect(tmp_path, encoding):
    lines = ["id;town;cost", "0001; São Paulo ;1.200,50", '0002;"a;b ""c""";-1,9', "0003;n/a;-"]
    (tmp_path / "in.csv").write_bytes("".join(f"{line}\r\n" for line in lines).encode(encoding))
    expected = "".join(f"{line};{ours}\r\n" for line, ours in zip(lines, ["confidence", *["0,5"] * 3], strict=True))
    assert written_back(tmp_path / "in.csv", tmp_path / "out.csv") == expected.encode(encoding)


def test_formulas_stay_text_and_numbers_stay_numbers(tmp_path):
    cells = ["=1+1", " @SUM(A1)", "+A1", "-2+3", "-1.9", "+5", "-5%", "-$3", "-", "a=b"]
    rows = written_back(pd.DataFrame({"=name": cells}), tmp_path / "out.csv").decode().splitlines()
    assert [row.removesuffix(",0.5") for row in rows[1:]] == [*("'" + cell for cell in cells[:4]), *cells[4:]]
    assert rows[0] == "'=name,confidence"


@given(st.lists(st.text('ab ,;"\n\r\té0', max_size=6), min_size=1, max_size=8))
def test_any_cell_comes_back_as_it_was(tmp_path_factory, cells):
    content = written_back(pd.DataFrame({"text": cells}), tmp_path_factory.mktemp("any") / "out.csv")
    assert [row[0] for row in csv.reader(io.StringIO(content.decode(), newline=""))][1:] == cells


def test_a_workbook_keeps_the_type_of_each_cell(tmp_path):
    rows = [
        ["id", "note", "paid"],
        ["0001", "=1+1", True],
        ["0002", 2.5, False],
        ["0003", datetime.date(2024, 2, 1), ""],
    ]
    with xlsxwriter.Workbook(
        tmp_path / "in.xlsx", {"strings_to_formulas": False, "default_date_format": "d/m/yy"}
    ) as book:
        sheet = book.add_worksheet("Sales")
        for position, row in enumerate(rows):
            sheet.write_row(position, 0, row)
    written_back(tmp_path / "in.xlsx", tmp_path / "out.xlsx")
    back = (
        CalamineWorkbook.from_path(tmp_path / "out.xlsx")
        .get_sheet_by_name("Sales", load_merged_cells=False)
        .to_python()
    )
    assert [row[:3] for row in back] == rows
    assert b"<f>" not in zipfile.ZipFile(tmp_path / "out.xlsx").read("xl/worksheets/sheet1.xml")


def test_parquet_keeps_its_types(tmp_path):
    columns = {"big": pa.array([2**60 + 1, None]), "day": [datetime.date(2024, 2, 1)] * 2, "tags": [["a"], []]}
    table = pa.table(columns | {"kind": pa.array(["a", "b"]).dictionary_encode()})
    parquet.write_table(table, tmp_path / "in.parquet")
    written_back(tmp_path / "in.parquet", tmp_path / "out.parquet")
    assert parquet.read_table(tmp_path / "out.parquet").drop_columns("confidence").to_pydict() == table.to_pydict()


def test_our_columns_give_way_to_the_tables():
    assert free_names(["cluster", "outlier"], ["a"]) == ["cluster", "outlier"]
    assert free_names(["cluster", "outlier"], ["Cluster", "outlier_2"]) == ["cluster_3", "outlier_3"]


def test_drafts_of_a_killed_run_are_cleared_but_not_those_of_a_live_one(tmp_path):
    def write_twice(path):
        with path.open("w") as file:
            write_files({tmp_path / "a.csv": lambda inner: inner.write_text("inner")})
            file.write("outer")

    for name in (".0123abcd-a.csv", ".notes-a.csv", ".89abcdef-a.csv.parts/part"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("old")
    write_files({tmp_path / "a.csv": write_twice})
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a.csv": "outer", ".notes-a.csv": "old"}


def test_a_failure_leaves_the_old_files_and_nothing_else(tmp_path):
    def full_disk(path):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    (tmp_path / "a").write_text("old")
    with pytest.raises(OSError, match="No space left") as caught:
        write_files({tmp_path / "a": lambda path: path.write_text("new"), tmp_path / "b": full_disk})
    assert caught.value.filename == str(tmp_path / "b")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a": "old"}
