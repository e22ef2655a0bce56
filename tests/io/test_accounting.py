"""Every line of a text file is a labelled row, is counted in a note, or stops the run."""

import csv
import gzip
import io
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import agrupa
from agrupa import read_table
from agrupa.io.opening import open_table
from agrupa.io.source import ReadOptions

ROWS = [f"W{row},{row * 3 % 17}.25,{row * 5 % 7 + 2},{row % 9}.5" for row in range(1, 61)]
NAMES = ["well", "iron", "depth", "ph"]
HEADER = ",".join(NAMES)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(*lines, **options):
    Path("t.csv").write_text("\n".join(lines) + "\n", "utf-8")
    return read_table("t.csv", **options)


def noted_lines(notes):
    runs = re.findall(r"(\d+)(?:-(\d+))?", " ".join(re.findall(r"lines? ([-\d, ]+)", " ".join(notes))))
    return sorted(line for first, last in runs for line in range(int(first), int(last or first) + 1))


ODDITIES = [
    *("", " ", "n/a", "-", "?", "#N/A", "ND", "trace", "refused", "not asked", "<0.5", "> 20", "10+", "-999", "12B"),
    *("5 kg", "-3 °C", "$4", "45%", "1,5", "007", "2024-01-31", "Total", "Max", "Note: redo", "# 4", "iron", "é"),
    *('6" pipe', '"Best" buy', '"open', "a, b; c", "two\nlines", "tab\there", "(none)", "mg"),
]
PLACES = st.tuples(st.sampled_from([0, 0, 0, 1, 2, 17, 28, 29, 29, 29]), st.integers(0, 3))


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.dictionaries(PLACES, st.sampled_from(ODDITIES), max_size=7),
    st.sampled_from(",;\t|"),
    st.permutations(range(4)),
    st.booleans(),
    st.booleans(),
)
def test_the_labelled_file_has_every_row_and_cell_as_typed(odd, delimiter, order, titled, quoting):
    rows = [[odd.get((row, at), line.split(",")[at]) for at in order] for row, line in enumerate(ROWS[:30])]

    def typed(cell):  # by a program, or by a person who quotes only what would be split
        quoted = re.search(f"[{delimiter}\n]", cell) or (quoting and '"' in cell)
        return '"' + cell.replace('"', '""') + '"' if quoted else cell

    lines = ["Wells of the valley", ""] * titled + [delimiter.join(map(typed, row)) for row in [NAMES, *rows]]
    Path("t.csv").write_text(text := "\n".join(lines) + "\n", "utf-8")
    if not quoting and '"open' in odd.values():
        with pytest.raises(ValueError, match=r"Line \d+ (opens a quote|has more cells)"):
            read_table("t.csv", encoding="utf-8")
        return
    result = agrupa.cluster("t.csv", 2, method="kmeans", encoding="utf-8")
    result.to_file("out.csv")
    header, *written = csv.reader(io.StringIO(Path("out.csv").read_text("utf-8")), delimiter=delimiter)
    assert (header[:4], [row[:4] for row in written]) == (NAMES, [row for row in rows if "".join(row).strip()])
    assert len(written) + 1 + len(noted_lines(result.notes)) == text.count("\n")


@pytest.mark.parametrize("first", ["W0,<0.1,<2,<1", "W0,ND,BDL,trace", "W0,n.d.,ND,7.5", "Old well,dry,lost,none"])
@pytest.mark.parametrize("header", [HEADER, ",iron,depth,ph"])
def test_an_odd_first_row_is_neither_units_nor_names(header, first):
    frame = read(header, first, *ROWS)
    assert (list(frame)[1:], len(frame), frame.iloc[0, 0]) == (NAMES[1:], 61, first.split(",")[0])


@pytest.mark.parametrize("first", ["W0,<0.1,<2,<1", "W0,ND,BDL,trace", "Old well,3.25,refused,7.5"])
def test_an_odd_first_row_does_not_become_the_missing_header(first):
    assert read(first, *ROWS).shape == (61, 4)


@pytest.mark.parametrize(
    "below",
    [
        [",mg/L,m,"],
        ["unit,µg/kg,ft,-"],
        ["Which well?,How much iron is there?,How deep is it?,What is the pH?"],
        [",Response,Response,Response"],
        ["Well,Iron,Depth,pH", ",".join(f'"{{""ImportId"":""{name}""}}"' for name in NAMES)],
    ],
)
def test_units_and_questions_are_skipped_by_their_lines(below):
    frame = read(HEADER, *below, *ROWS)
    assert (list(frame), len(frame)) == (NAMES, 60)
    assert noted_lines(frame.attrs["notes"]) == list(range(2, 2 + len(below)))


@pytest.mark.parametrize("size", [60, 10**6])
def test_notes_give_the_lines_of_the_file_however_it_is_cut(monkeypatch, size):
    monkeypatch.setattr("agrupa.kernels.blocks.BLOCK_BYTES", size)
    lines = ['"Wells', 'in May"', HEADER, *ROWS[:2], '"W', '0",1,2,3', ",,,", "", *ROWS[2:8], "\ufeff" + HEADER]
    Path("t.csv").write_text("\n".join([*lines, *ROWS[8:10], "", "Source: a survey", "of 2024"]), "utf-8")
    source = open_table("t.csv", ReadOptions(), stream=True)
    assert len(source.blocks) == 11
    assert source.notes[1:] == [
        "Skipped lines 1-2 above the table (--header).",
        "Skipped lines 8-9, 19 with no filled cell.",
        "Skipped line 16 where the header is repeated.",
        "Cells in quotes run on into line 7.",
        "Skipped lines 20-21 of notes below the table.",
    ]
    assert list(read_table("t.csv", header=3)) == NAMES


def test_a_note_counts_the_lines_that_it_does_not_list():
    assert read(HEADER, *(f"{row}\n" for row in ROWS)).attrs["notes"][1] == (
        "Skipped lines 3, 5, 7, 9, 11, 13, 15, 17, 19, 21 and 50 more with no filled cell."
    )


def test_an_error_counts_the_lines_within_quotes():
    with pytest.raises(ValueError, match="Line 5 has more cells"):
        read(HEADER, '"W\n\n0",1,2,3', "W,1,2,3,4", *ROWS)


def test_a_repeated_header_over_words_is_found():
    rows = [f"{'red' if row % 2 else 'blue'},{'oak' if row % 3 else 'elm'},town {'abc'[row % 3]}" for row in range(12)]
    frame = read(*["colour,wood,place", *rows] * 3)
    assert (list(frame), len(frame)) == (["colour", "wood", "place"], 36)


@pytest.mark.parametrize("last", ["Note: dry,3.25,,", "# two,1,2,3", ",,,Note: dry"])
def test_a_last_row_with_values_is_no_footnote(last):
    assert len(read(HEADER, *ROWS, last)) == 61


@pytest.mark.parametrize(("opens", "closes"), [(3, 4), (3, 50), (0, 59), (58, 59)])
@pytest.mark.parametrize("column", [0, 4])
def test_quotes_that_swallow_rows_stop_the_run(opens, closes, column):
    rows = [[*row.split(",")] for row in [HEADER, *ROWS]]
    for at, row in enumerate(rows, -1):
        row.insert(column, {opens: '"Long rope', closes: 'rope 3"'}.get(at, "rope"))
    with pytest.raises(ValueError, match=f"Line {opens + 2} opens a quote that is closed only on line {closes + 2}"):
        read(*map(",".join, rows))


@pytest.mark.parametrize("cell", ["Flat 2\n12, High St", "a,b\nc,d", "came late, at 9\nand wet, 2 of 3\n\nsorry"])
def test_a_cell_of_several_lines_is_one_cell(cell):
    assert read("n,note", *(f'{row},"{cell}"' for row in range(20)))["note"].tolist() == [cell] * 20


def test_quotes_within_a_cell_are_kept():
    assert read("n,title", '1,"Best" buy', '2,"a, ""b"""', '3,6" pipe')["title"].tolist() == [
        '"Best" buy',
        'a, "b"',
        '6" pipe',
    ]


@pytest.mark.parametrize("header", [[], [HEADER]])
@pytest.mark.parametrize("doubled", [[5], range(0, 300, 2), [280]])
def test_doubled_tabs_are_closed_up(header, doubled):
    rows = [row.replace(",", ",,", 1 + at % 2) if at in doubled else row for at, row in enumerate(ROWS * 5)]
    frame = read(*(line.replace(",", "\t") for line in header + rows))
    assert frame.to_numpy().tolist() == read(HEADER, *ROWS * 5).to_numpy().tolist()


def test_an_empty_cell_between_tabs_stays_in_its_column():
    frame = read(*(line.replace(",", "\t") for line in [HEADER, "W0,,4,5", "W0,3,4", *ROWS]))
    np.testing.assert_array_equal(frame.iloc[:2, 1:], [[np.nan, 4, 5], [3, 4, np.nan]])


def test_a_long_row_is_refused_without_a_header_too():
    lines = [*ROWS[:9], "W0,1,5,3,2.5", *ROWS[9:]]
    with pytest.raises(ValueError, match="Line 10 has more cells"):
        read(*lines)
    assert read(*lines, header=0).shape == (61, 5)


@pytest.mark.parametrize("mark", ["#", "%", "//"])
def test_comments_above_the_table_are_no_rows(mark):
    comments = [f"{mark} 60,4,1,1", f"{mark} taken in May, June, July, August"]
    assert read(*comments, HEADER, *ROWS).equals(read(HEADER, *ROWS))
    assert read(comments[0], *ROWS).shape == (60, 4)


@pytest.mark.parametrize("delimiter", ",;\t ")
@pytest.mark.parametrize(
    "lines",
    [
        ["x,y", "a,1.5,2.5", "a,3.5,4.5", "b,5.5,1.5", "b,2.5,0.5"],
        ["x,y", "a,1.5,2.5", "b,3.5,", "c,5.5,1.5", "d,2.5,0.5", "e,2.5,0.5"],
        ["x,y", "a,red,2.5", "b,red,4.5", "c,blue,1.5", "d,red,0.5"],
        ["x,y", "7,1.5,2.5", "3,3.5,4.5", "9,5.5,1.5", "4,2.5,0.5"],
    ],
)
def test_a_header_may_leave_out_the_first_name(lines, delimiter):
    frame = read(*(line.replace(",", delimiter) for line in lines))
    assert (list(frame), len(frame), frame["y"][0]) == (["column_1", "x", "y"], len(lines) - 1, 2.5)


@pytest.mark.parametrize("header", ["well,<50,<100,<200", "n,512,33,1097", "n,<18,18-64,>64"])
def test_figures_unlike_their_columns_are_names(header):
    rows = [row.removeprefix("W") if header[0] == "n" else row for row in ROWS]
    assert list(read(header, *(row.replace(".25", "") for row in rows))) == header.split(",")


def test_an_index_without_a_name_may_be_the_only_figures():
    frame = read(",wood,colour", "7,oak,red", "3,elm,red", "3,oak,blue", "5,ash,red")
    assert (list(frame), len(frame)) == (["column_1", "wood", "colour"], 4)


def test_the_header_tells_the_delimiter_from_marks_within_cells():
    assert list(read("tags\tplace", *["a;b|c\tLund,SE", "a;c|d\tOslo,NO"] * 9)) == ["tags", "place"]
    places = ["Lund, Skåne, Sweden", "Oslo, Norway"] * 9
    assert read("place", *places, encoding="utf-8")["place"].tolist() == places


def test_a_huge_cell_is_refused_before_the_rest_is_unpacked(monkeypatch):
    monkeypatch.setattr("agrupa.io.text_layout.MAX_ROW_BYTES", 2_000_000)
    monkeypatch.setattr("agrupa.io.text_layout._DETECTED_BYTES", 1_000)
    Path("t.gz").write_bytes(gzip.compress(b"a,b\n1," + b"x" * 9_000_000)[:-9])  # its damaged end is never reached
    with pytest.raises(ValueError, match="length of a cell"):
        agrupa.cluster("t.gz")
