import datetime
import gzip
import zipfile
from compression import zstd

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from agrupa import read_table

CLEAN = "name,size,cost\nJosé,3,1234.5\nAna,7,20.25\nLi,4,-0.5\nBo,9,81\n"
EXPECTED = pd.DataFrame({"name": ["José", "Ana", "Li", "Bo"], "size": [3, 7, 4, 9], "cost": [1234.5, 20.25, -0.5, 81]})
HEADER, BODY = CLEAN.split("\n", 1)
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, **options)

    return read


VARIANTS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", "   "),
    "padded": CLEAN.replace(",", " , "),
    "padded quotes": CLEAN.replace(",3,", ', "3",'),
    "decimal commas": EUROPEAN,
    "decimal commas between spaces": EUROPEAN.replace(";", " "),
    "quoted decimal commas": 'name,size,cost\nJosé,3,"1.234,5"\nAna,7,"20,25"\nLi,4,"-0,5"\nBo,9,81\n',
    "money": 'name,size,cost\nJosé,3%,"$1,234.50"\nAna,7 %,$20.25\nLi,4%,($0.50)\nBo,9%,$ 81\n',
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "cp1252": EUROPEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "zstd": zstd.compress(CLEAN.encode()),
    "sep line": "sep=;\n" + EUROPEAN,
    "title": "Costs, by person\n\n" + CLEAN,
    "title with another delimiter": "Costs, by person\n" + EUROPEAN,
    "title of two lines": '"Costs\nby person",,\n' + CLEAN,
    "export details": "Exported,2024-01-31\nRows,4\n\n" + CLEAN,
    "group names": "Who,Figures,\n" + CLEAN,
    "units": f"{HEADER}\n,(m),(EUR)\n{BODY}",
    "no units": f"{HEADER}\n,-,-\n{BODY}",
    "empty rows": f"\n{HEADER}\n\n{BODY},,\n  \n",
    "empty columns": CLEAN.replace("\n", ",,\n").replace(",", ",,"),
    "delimiter after the data only": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "footnotes": CLEAN + "\nSource: the ledger, 2024\nFigures are provisional\n",
    "units in the cells": CLEAN.replace(",3,", ",3 kg,")
    .replace(",7,", ",7kg,")
    .replace(",4,", ",4 kg,")
    .replace(",9,", ",9 kg,"),
    "header as a comment": "# " + CLEAN.replace(",", " "),
    "nul": CLEAN.replace("Ana", "Ana\0"),
}


@pytest.mark.parametrize("content", VARIANTS.values(), ids=VARIANTS)
def test_a_file_as_people_save_it_reads_like_the_clean_one(read, content):
    pd.testing.assert_frame_equal(read(content), EXPECTED)


@pytest.mark.parametrize(("encoding", "word"), [("utf-8", "São Paulo"), ("utf-8", "東京"), ("cp1250", "Łódź")])
def test_the_encoding_is_found_from_an_accent_deep_in_the_file(read, encoding, word):
    text = "town,size\n" + "Springfield,12\n" * 30_000 + f"{word},5\n"
    assert read(text.encode(encoding))["town"].iloc[-1] == word


@pytest.mark.parametrize(
    ("content", "names", "rows"),
    [
        ("5.1,3.5,a\n4.9,3.0,b\n4.7,3.2,a\n", ["column_1", "column_2", "column_3"], 3),
        ("5.1,,\n4.9,3.0,7\n4.7,3.2,8\n4.1,3.3,2\n", ["column_1", "column_2", "column_3"], 4),
        ("5.1,a\nrefused,b\n4.7,a\n4.2,b\n4.4,b\n", ["column_1", "column_2"], 5),
        ("x,s,n\nx,y,n\nb,s,w\nx,s,w\n", ["column_1", "column_2", "column_3"], 4),
        ("colour,shape\nred,round\nblue,flat\n", ["colour", "shape"], 2),
        ("land,2019,2020\nPeru,4.5,3.1\nChad,2.2,7.4\nFiji,1.5,1.2\n", ["land", "2019", "2020"], 3),
        ("400,402.5,405\n0.3,0.1,0.4\n0.2,0.5,0.1\n0.7,0.2,0.3\n", ["400", "402.5", "405"], 3),
        (",0,1\n0,0.3,0.1\n1,0.7,0.5\n2,0.2,0.4\n", ["column_1", "0", "1"], 3),
        ("land,2024-01-01,2024-02-01\nPeru,4,3\nChad,2,7\nFiji,1,1\n", ["land", "2024-01-01", "2024-02-01"], 3),
        ('"a" "b"\n"r1" 1.5 2\n"r2" 3 4\n"r3" 5 1\n', ["column_1", "a", "b"], 3),
        ("a,a,a_2\n1,5,3\n4,2,6\n", ["a", "a_3", "a_2"], 2),
        ("Report,Sales\nYear,2024\n\nx,y\n1.5,2\n3,4\n5,1\n", ["x", "y"], 3),
        ("name,age\nBo,unknown\nAl,31\nCy,45\nDi,28\n", ["name", "age"], 4),
        ("body mass\n1,5\n2,25\n3\n", ["body mass"], 3),
        ("home town\nNew York\nOslo\nSan Luis Obispo\nLima\n", ["home town"], 4),
        ("land,2019\nPeru,4.5\nChad,2.2\nFiji,1.5\n", ["land", "2019"], 3),
        ("soil,443,490,665\n" + "a,0.1,0.2,0.4\nb,0.2,0.3,0.6\n" * 3, ["soil", "443", "490", "665"], 6),
        ("pupil,1,2,3\nAl,1,5,3\nBo,4,2,2\nCy,1,2,3\n", ["pupil", "1", "2", "3"], 3),
        ("1,2,3\n1,5,3\n4,2,2\n1,1,3\n", ["column_1", "column_2", "column_3"], 4),
        ("1,5\n2,05\n3,25\n", ["column_1"], 3),
        (" 1.5  2.5\t1\n 3.5 -1.0\t2\n 0.5  4.0\t1\n", ["column_1", "column_2", "column_3"], 3),
        ("home town,size\nNew York 2,5\nOslo 7,3\n", ["home town", "size"], 2),
        ("n;note\n" + '5;"came 2 days\nlate, at 9\nand wet, 2 of 3"\n' * 3, ["n", "note"], 3),
        ("a,b,c\n1,2,3\n4,5\n6,7,8\n", ["a", "b", "c"], 3),
    ],
)
def test_the_header_is_told_from_the_data(read, content, names, rows):
    frame = read(content)
    assert (list(frame), len(frame)) == (names, rows)


def test_options_overrule_the_decisions(read):
    frame = read("1;2\n1.500;x\n2.250;7\n", header=1, delimiter=";", decimal=",", missing=["x"], encoding="latin-1")
    assert frame["1"].tolist() == [1500, 2250]
    assert frame["2"].fillna(0).tolist() == [0, 7]
    assert len(read("a,b\nc,d\n", header=0)) == 2


def test_codes_keep_their_zeros_and_digits(read):
    frame = read("code,card,hour\n0001,4000123412341234567,01\n0002,4000123412341234568,11\n")
    assert frame.to_numpy().tolist() == [["0001", "4000123412341234567", 1], ["0002", "4000123412341234568", 11]]


def test_a_stray_word_is_a_gap_and_is_reported_with_its_place(read):
    frame = read("a,b\n1.5,n/a\n2.5,3\nabout 4,?\n3.5,4\n4.5,#DIV/0!\n")
    assert frame.isna().sum().tolist() == [1, 3]
    assert [note for note in frame.attrs["notes"] if "gap" in note] == [
        "In row 3 of a, the cell is no number and is read as a gap."
    ]


def test_a_column_that_could_be_thousands_follows_the_other_columns(read):
    assert read("a;b\n1.234;0,5\n2.500;1,25\n")["a"].tolist() == [1234, 2500]
    assert read("a;b\n1.234;0.5\n2.500;1.25\n")["a"].tolist() == [1.234, 2.5]
    alone = read('a,b\n"1,234",x\n950,y\n')
    assert alone["a"].tolist() == [1234, 950]
    assert "read two ways" in alone.attrs["notes"][-1]


def test_dates_that_read_two_ways_need_an_option_or_another_column(read):
    with pytest.raises(ValueError, match=r"'when', 01/02/2024 could have the day or the month first.*--dates"):
        read("when,n\n01/02/2024,1\n03/04/2024,2\n")
    assert read("when,n\n01/02/2024,1\n03/04/2024,2\n", dates="mdy")["when"][0] == pd.Timestamp("2024-01-02")
    assert read("when,end\n01/02/2024,25/03/2024\n03/04/2024,1/5/2024\n")["when"][0] == pd.Timestamp("2024-02-01")


def test_a_count_of_days_is_a_date_only_under_a_name_that_says_so(read):
    frame = read("start_date,OrderDate,salary\n45322,20240131,45322\n45323,20240201,45323\n")
    assert frame.iloc[0].tolist() == [pd.Timestamp("2024-01-31"), pd.Timestamp("2024-01-31"), 45322]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (" \n,,\n", "is empty"),
        ("a,b\n", "no rows"),
        ("a,b\n1,2\n3,4,5\n6,7\n", "Line 3 has more cells"),
        ("a,b\n" + "1,2\n" * 300 + "3,4,5\n", "Line 302 has more cells"),
        ("a,b\n" + "1,x\n" * 300 + '3,"y\n4,z\n', "Line 302 opens a quote"),
        (bytes(range(256)) * 20, "not a table"),
        (gzip.compress(CLEAN.encode())[:-9], "gzip file is damaged"),
        (b"PK\x03\x04 and no more", "cannot be read as a workbook"),
        (b"PAR1\x15 and no more", "Parquet file is damaged"),
        ("1," * 50_001, "number of columns is over the limit"),
        ("a,b\n1," + "x" * 1_000_001, "length of a cell is over the limit"),
        ("a,b\n" + "1,x\n" * 300 + "1," + "x" * 1_000_001, "length of a cell is over the limit"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "bytes",
)
def test_a_broken_file_is_refused_with_its_cause(read, content, message):
    with pytest.raises(ValueError, match=f"^table.csv: .*{message}"):
        read(content)


@pytest.mark.parametrize(("encoding", "message"), [("utf-8", "not all in utf-8"), ("klingon", "no text encoding")])
def test_a_wrong_encoding_is_refused(read, encoding, message):
    with pytest.raises(ValueError, match=message):
        read(CLEAN.encode("cp1252"), encoding=encoding)


def test_packed_files_are_refused_by_their_unpacked_size(read, tmp_path, monkeypatch):
    monkeypatch.setattr("agrupa.io.opening.MAX_UNPACKED_BYTES", 1000)
    monkeypatch.setattr("agrupa.io.workbook.MAX_WORKBOOK_BYTES", 1000)
    with zipfile.ZipFile(tmp_path / "big.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet", " " * 1001)
    for content in (gzip.compress(b"1\n" * 501), (tmp_path / "big.xlsx").read_bytes()):
        with pytest.raises(ValueError, match="unpacked size in bytes is over the limit of 1,000"):
            read(content)


def test_the_sheet_with_the_data_is_found_and_others_can_be_named(tmp_path):
    path = tmp_path / "book.xlsx"
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("About").write_column(0, 0, ["Notes", "Collected in May", "by post"])
        sheet = book.add_worksheet("Data")
        sheet.write(0, 1, "Costs by person")
        for row, cells in enumerate([[*EXPECTED, "paid"], *EXPECTED.to_numpy().tolist()], 2):
            sheet.write_row(row, 1, cells)
        sheet.write(4, 3, "20,25")
        sheet.write_datetime(3, 4, datetime.date(2024, 2, 1), book.add_format({"num_format": "d/m/yy"}))
    frame = read_table(path)
    pd.testing.assert_frame_equal(frame.drop(columns="paid"), EXPECTED)
    assert frame["paid"].dropna().tolist() == [pd.Timestamp("2024-02-01")]
    assert list(read_table(path, sheet="about")) == list(read_table(path, sheet=1)) == ["Notes"]
    with pytest.raises(ValueError, match="no sheet 'Sums'; the sheets are About, Data"):
        read_table(path, sheet="Sums")


def test_frames_and_parquet_read_like_text(tmp_path):
    EXPECTED.to_parquet(tmp_path / "t.parquet")
    for data in (tmp_path / "t.parquet", pl.from_pandas(EXPECTED), EXPECTED.astype(object), EXPECTED.convert_dtypes()):
        pd.testing.assert_frame_equal(read_table(data), EXPECTED)


def test_numbers_in_another_unit_are_gaps_rather_than_wrong():
    frame = read_table(pd.DataFrame({"mass": [f"{kg} kg" for kg in range(1, 20)] + ["500 g"]}))
    assert frame["mass"].fillna(0).tolist() == [*range(1, 20), 0]


def test_a_float_array_is_not_copied():
    X = np.random.default_rng(0).normal(size=(50, 3))
    assert np.shares_memory(read_table(X)["column_2"].to_numpy(), X)


@pytest.mark.parametrize(
    ("name", "shape", "gaps", "column", "mean"),
    [
        ("penguins_raw.csv", (344, 17), 336, "Body Mass (g)", 4201.7544),
        ("Mall_Customers.csv", (200, 5), 0, "Annual Income (k$)", 60.56),
        ("Wholesale customers data.csv", (440, 8), 0, "Fresh", 12000.2977),
        ("faithful.csv", (272, 2), 0, "eruptions", 3.4878),
        ("marketing_campaign.csv", (2240, 29), 24, "Income", 52247.2514),
        ("AirQualityUCI.csv", (9357, 15), 16701, "CO(GT)", 2.1527),
        ("btw17_strukturdaten.csv", (316, 52), 280, "Fläche am 31.12.2015 (km²)", 3392.8804),
        ("EastWestAirlinesCluster.xlsx", (3999, 12), 0, "Balance", 73601.3276),
    ],
)
def test_public_tables_read_right_with_no_options(public_data, name, shape, gaps, column, mean):
    frame = read_table(public_data / "tables" / name)
    assert (frame.shape, frame.isna().sum().sum()) == (shape, gaps)
    assert frame[column].mean() == pytest.approx(mean, abs=1e-4)
