import gzip
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pyarrow import parquet

import agrupa
from agrupa.io.opening import open_table
from agrupa.io.source import ReadOptions, stacked
from agrupa.kernels.blocks import HeldBlocks
from agrupa.validity.scaling import fit_scaling

pytestmark = pytest.mark.usefixtures("small_sample")


def both_ways(path, **options):
    """Cluster a file whole and streamed, check that the two agree, and return the streamed result."""
    whole, streamed = (agrupa.cluster(path, stream=stream, **options) for stream in (False, True))
    assert not isinstance(streamed.labelled.assigned, HeldBlocks)
    assert streamed.model.preparer.columns_ == whole.model.preparer.columns_
    assert (streamed.notes, streamed.sizes, streamed.verdict) == (whole.notes, whole.sizes, whole.verdict)
    np.testing.assert_array_equal(streamed.labels, whole.labels)
    pd.testing.assert_frame_equal(streamed.table, whole.table, check_categorical=False)
    return whole, streamed


def outcome(read):
    try:
        source = read()
    except ValueError as error:
        return str(error)
    return stacked(list(source.blocks)).map(str.strip).to_dict("list"), source.notes


CELLS = ["1", "2.5", "", "a b", '"x,y"', '"two\nlines"', '"say ""hi"""', '5" pipe', "é", '"\r\n"', "Note: sic"]


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.lists(st.sampled_from(CELLS), max_size=3), max_size=12),
    st.sampled_from([[], [], ["1,2,3,4"], ['1,2,"3']]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.integers(2, 80),
)
def test_text_cut_anywhere_reads_as_it_does_whole(monkeypatch, rows, last, line_end, encoding, size):
    monkeypatch.setattr("agrupa.kernels.blocks.BLOCK_BYTES", 10**6)
    monkeypatch.setattr("agrupa.io.text_layout.HEAD_ROWS", 4)
    lines = ["A title", "a,b,c", *["1,2,3"] * 4, *map(",".join, rows), *last]
    Path("t.csv").write_bytes(line_end.join(lines).encode(encoding))
    options = ReadOptions(encoding=encoding, delimiter=",")
    whole = outcome(lambda: open_table("t.csv", options, False))
    monkeypatch.setattr("agrupa.kernels.blocks.BLOCK_BYTES", size)
    assert outcome(lambda: open_table("t.csv", options, True)) == whole


@pytest.mark.parametrize(("encoding", "pack"), [("cp1252", bytes), ("utf-16", gzip.compress)])
def test_a_csv_as_people_save_it_gives_the_same_labelled_file(customers, encoding, pack):
    frame = customers.assign(comments="=fine")
    frame.loc[5_900, "comments"] = 'naïve; said "não"\nand left à pé'
    lines = frame.to_csv(sep=";", decimal=",", index=False, lineterminator="\r\n").split("\r\n")
    total = frame.sum(numeric_only=True).reindex(frame.columns).astype(object)
    total.iloc[0] = "Total"
    totals = total.to_frame().T.to_csv(sep=";", index=False, header=False).strip().replace(".", ",")
    text = ["Customers, 2024", "", *lines[:3_000], "", ";;;", *lines[3_000:], totals, "", "Source: made up"]
    Path("in.csv").write_bytes(pack("\r\n".join(text).encode(encoding)))
    whole, streamed = both_ways("in.csv")
    assert (streamed.n_rows, streamed.labels[-1], streamed.n_clusters) == (6_001, -1, 4)
    whole.to_file("whole.csv")
    streamed.to_file("streamed.csv")
    assert Path("streamed.csv").read_bytes() == Path("whole.csv").read_bytes()
    np.testing.assert_array_equal(streamed.model.predict("in.csv", stream=True), whole.labels)


def test_late_rows_that_the_sample_misses_still_count(blobs):
    X = blobs[0]
    frame = pd.DataFrame(X).add_prefix("x").round(3).astype(object)
    frame = frame.assign(flag=0, day="01/02/2024", size=np.resize(["low", "medium", "high"], len(X)), late="")
    frame.loc[29_990, ["x0", "x1", "x2", "flag"]] = "oops", -9999, None, 1
    frame.loc[29_991, ["day", "size", "late"]] = "12/31/2024", "very high", "7.5"
    frame.to_csv("in.csv", index=False)
    whole, streamed = both_ways("in.csv", weights={"size": 0.01})
    assert streamed.notes[:5] == whole.notes[:5]
    for told in ("month first", "Read -9999 as a gap in x1", "In row 29991 of x0, the cell"):
        assert told in " ".join(streamed.notes)
    assert "very high" in streamed.model.preparer.features_[-1].levels
    assert streamed.roles["flag"] == "yes/no"
    assert streamed.labelled.table.schema.formats["late"].kind == "number"


def test_a_rare_group_at_the_end_is_kept_described_and_counted(blobs):
    X, truth = blobs
    pd.DataFrame(X).add_prefix("x").to_parquet("in.parquet")
    result = both_ways("in.parquet")[1]
    np.testing.assert_array_equal(result.labels, truth)
    assert result.describe()["size"].tolist() == np.bincount(truth).tolist()
    assert result.describe()["recall"].min() > 0.95
    assert result.described.rows[result.evidence.typical[4]].min() >= 30_000
    result.to_html("report.html")
    assert "30,030 rows" in Path("report.html").read_text("utf-8")


@pytest.mark.parametrize("scale", ["zscore", "mad", "range"])
def test_a_fixed_scale_is_that_of_all_rows(blobs, scale):
    pd.DataFrame(blobs[0] + 1e6).add_prefix("x").to_parquet("in.parquet")
    expected = fit_scaling(blobs[0] + 1e6, scale)
    for result in both_ways("in.parquet", scale=scale):
        found = [(own.scaler.centre, own.scaler.spread) for own in result.model.preparer.features_]
        np.testing.assert_allclose(np.transpose(found), [expected.centre, expected.spread], rtol=1e-9)


def test_subtotals_are_set_aside_and_an_everyday_average_is_not(blobs):
    frame = pd.DataFrame(blobs[0][::5] + 50).add_prefix("x").assign(rating=np.resize(["average", "good"], 6_006))
    frame["shop"] = "a"
    parts = [frame[start : start + 1_001] for start in range(0, 6_006, 1_001)]
    sums = [part.sum(numeric_only=True).to_frame().T.assign(shop="Subtotal") for part in parts]
    pd.concat([piece for pair in zip(parts, sums, strict=True) for piece in pair]).to_csv("in.csv", index=False)
    result = agrupa.cluster("in.csv", stream=True, ignore=["rating"])
    assert np.flatnonzero(result.labels < 0).tolist() == list(range(1_001, 6_012, 1_002))


@pytest.mark.parametrize("method", ["fcm", "somk", "kmeans", "soinn"])
def test_other_methods_agree(customers, method):
    customers.to_parquet("in.parquet", row_group_size=2_500)
    both_ways("in.parquet", method=method, n_clusters=None if method == "soinn" else 4)


def test_a_method_that_learns_from_a_part_still_sees_the_rare_group(blobs, monkeypatch):
    monkeypatch.setattr("agrupa.methods.stand_in._MOST_ROWS", 2_000)
    pd.DataFrame(blobs[0]).add_prefix("x").to_parquet("in.parquet")
    result = agrupa.cluster("in.parquet", 5, method="kmeans", stream=True)
    np.testing.assert_array_equal(result.labels, blobs[1])
    assert "learnt from 2,000 rows" in " ".join(result.notes)


def test_parquet_keeps_its_types(customers, monkeypatch):
    monkeypatch.setattr("agrupa.kernels.blocks.BLOCK_BYTES", 50_000)
    monkeypatch.setattr("agrupa.schema.batch._MOST_PIECES", 1)
    table = pa.table(customers).replace_schema_metadata()
    table = table.append_column("kind", pa.array([f"k{row // 20}" for row in range(6_000)]).dictionary_encode())
    table = table.append_column("n", pa.array([None, 3, 4] * 2_000, pa.int16()))
    table = table.append_column("tags", pa.array([["a"], None, []] * 2_000))
    parquet.write_table(table, "in.parquet")
    both_ways("in.parquet", ignore=["tags"])[1].to_file("out.parquet")
    assert parquet.read_table("out.parquet").select(table.column_names).to_pydict() == table.to_pydict()
    assert parquet.read_schema("out.parquet").types[:-3] == parquet.read_schema("in.parquet").types


def test_a_folder_is_one_table_in_the_order_of_its_names(customers):
    for number in range(12):
        folder = Path("all", f"year={2020 + number // 6}")
        folder.mkdir(parents=True, exist_ok=True)
        part = customers[500 * number : 500 * number + 500]
        part[part.columns[:: 1 if number < 11 else -1]].to_parquet(folder / f"part-{number}.parquet", index=False)
    Path("all/_SUCCESS").touch()
    Path("all/old-agrupa").mkdir()
    customers.assign(cluster=0).to_parquet("all/old-agrupa/labelled.parquet")
    result = both_ways("all", ignore=["year"])[1]
    assert result.table["customer_id"].tolist() == customers["customer_id"].tolist()
    assert agrupa.read_table("all")["year"].tolist() == [2020] * 3_000 + [2021] * 3_000
    with pytest.raises(ValueError, match="part of the input's folder"):
        result.to_file("all/labelled.parquet")
    customers[["age"]].to_parquet("all/zz.parquet")
    with pytest.raises(ValueError, match=r"zz\.parquet and .* do not have the same columns"):
        agrupa.cluster("all")


def test_an_index_that_restarts_with_each_file_is_no_measurement(blobs):
    Path("all").mkdir()
    for number in range(20):
        part = pd.DataFrame(blobs[0][number::100]).add_prefix("x").rename_axis("__null_dask_index__")
        part.to_parquet(f"all/part.{number}.parquet", index=True)
    assert agrupa.cluster("all", stream=True).set_aside == {"__null_dask_index__": "identifier"}


def test_size_alone_decides_to_stream_files_and_pipes(customers, monkeypatch):
    text = customers.to_csv(index=False).encode()
    Path("in.csv.gz").write_bytes(gzip.compress(text))
    Path("in.parquet.gz").write_bytes(gzip.compress(customers.to_parquet()))
    Path("in.csv").write_bytes(text)
    for limit, streams in ((10**9, False), (200_000, True)):
        monkeypatch.setattr("agrupa.io.opening.LARGE_BYTES", limit)
        for name in ("in.csv", "in.csv.gz", "in.parquet.gz", "-"):
            with open("in.csv") as piped:
                monkeypatch.setattr(sys, "stdin", piped)
                opened = open_table(name, ReadOptions())
            assert isinstance(opened.blocks, HeldBlocks) != streams
            assert sum(map(len, opened.blocks)) == 6_000
    assert opened.scratch.closed  # or Windows would not let it be read


def test_labels_outlive_the_file_but_its_rows_are_not_taken_from_another(customers):
    customers.to_csv("in.csv", index=False)
    result = agrupa.cluster("in.csv", stream=True)
    customers[::-1].to_csv("in.csv", index=False)
    assert np.bincount(result.labels).tolist() == result.sizes
    with pytest.raises(ValueError, match="has changed"):
        result.to_folder("out")
    assert not Path("out").exists()
