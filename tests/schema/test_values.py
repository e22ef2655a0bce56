"""A guess about a column never changes an ordinary value."""

import numpy as np
import pandas as pd
import pytest

import agrupa
from agrupa import TablePreparer, read_table

N = 400
rng = np.random.default_rng(0)
OTHER = rng.normal(size=N)


def with_value(value, share, low=20, high=60):
    return np.where(np.arange(N) < share * N, value, np.linspace(low, high, N).round(2))


@pytest.mark.parametrize(
    ("columns", "missing"),
    [
        ([(-80, 0.05)], [0]),
        ([(-20, 0.4), (-20, 0.4), (-20, 0.4)], [0, 0, 0]),
        ([(999, 0.4)], [0]),
        ([(999, 0.6), (999, 0.6)], [0, 0]),
        ([(-200, 0.5)], [0]),
        ([(999, 0.05)], [20]),
        ([(-999, 0.6)], [240]),
        ([(-200, 0.9), (-200, 0.05)], [360, 20]),
        ([(999, 0.5), (999, 0.5), (999, 0.5)], [200, 200, 200]),
    ],
)
def test_a_code_needs_more_evidence_the_more_rows_have_it(columns, missing):
    assert read_table(np.transpose([with_value(*own) for own in columns])).isna().sum().tolist() == missing


@pytest.mark.parametrize(("counts", "missing"), [([70, 20, 6, 3, 0, 0, 0, 0, 0, 3], 0), ([70, 40, *[0] * 7, 3], 3)])
def test_nine_is_a_code_beside_a_scale_but_not_in_the_tail_of_a_count(counts, missing):
    assert read_table({"a": np.repeat(np.arange(10), counts)})["a"].isna().sum() == missing


@pytest.mark.parametrize("cells", [["1", "2", "3", "1,3", "2,3", "1,2"], ["1", "2", "4", "4,1", "1,2,4"]])
def test_ticked_boxes_stay_as_typed(cells):
    assert read_table({"a": cells * 9})["a"].tolist() == cells * 9


def test_decimal_commas_are_no_ticked_boxes():
    assert read_table({"a": ["1", "2", "5", "1,5", "2,5"]})["a"].tolist() == [1, 2, 5, 1.5, 2.5]
    assert read_table({"a": ["1", "2", "1,2", "2,5"], "b": ["0,25"] * 4})["a"].tolist() == [1, 2, 1.2, 2.5]


@pytest.mark.parametrize("odd", [["7B"], ["3M", "12K"], ["4A", "4B"]])
def test_the_letter_of_a_flat_multiplies_nothing(odd):
    flats = [*odd, *map(str, range(1, 90))]
    assert read_table({"flat": flats})["flat"].max() == 89
    preparer = TablePreparer().fit({"flat": rng.integers(1, 90, N) + 0.5})
    assert np.abs(preparer.transform({"flat": flats})).max() < 3


def test_a_letter_multiplies_beside_figures_of_its_size():
    assert read_table({"pay": ["52K", *["48000", "61500"] * 20]})["pay"][0] == 52_000


def test_a_late_amount_in_another_currency_is_a_stray():
    amounts = [f"{'$' if row % 2 else 'USD '}{row % 70}" for row in range(9_000)]
    frame = read_table({"price": [*amounts, "¥900", "R$ 4", "12"]})
    np.testing.assert_array_equal(frame["price"], [*np.arange(9_000) % 70, np.nan, np.nan, 12])
    assert "In row 9001 of price, the cell is no amount in $" in frame.attrs["notes"][-1]
    with pytest.raises(ValueError, match=r"should hold amounts in \$"):
        TablePreparer().fit({"price": amounts}).transform({"price": ["€5"] * 9})


def test_a_saved_model_of_shares_reads_percentages(tmp_path):
    agrupa.cluster({"rate": rng.random(N).round(2)}, 2, method="kmeans").save(tmp_path / "model")
    model = agrupa.load(tmp_path / "model")
    high, low = model.predict({"rate": [0.75, 0.1]})
    assert high != low
    assert model.predict({"rate": ["75%", "10%"]}).tolist() == [high, low]
    assert model.predict({"rate": ["0.75%", "0.1%"]}).tolist() == [high, low]
    points = TablePreparer().fit({"rate": 100 * rng.random(N)})
    np.testing.assert_array_equal(points.transform({"rate": ["25%"]}), points.transform({"rate": [25]}))


def test_a_labelled_file_reads_as_its_source(tmp_path):
    table = pd.DataFrame({"x": OTHER[:40], "cold": [f"{own - 20} °C" for own in range(40)], "to": ["@a", "=b"] * 20})
    agrupa.cluster(table, 2, method="kmeans").to_file(tmp_path / "out.csv")
    assert ",-20 °C,'@a," in (tmp_path / "out.csv").read_text("utf-8")
    assert read_table(tmp_path / "out.csv", encoding="utf-8")[["cold", "to"]].equals(read_table(table)[["cold", "to"]])


@pytest.mark.parametrize(
    ("name", "values", "role"),
    [
        ("a", rng.normal(np.tile([3e8, 7e8], N // 2), 3e7), "number"),
        ("a", rng.normal(5e9, 6e8, N), "number"),
        ("Net sales", rng.integers(10**8, 10**9, N), "number"),
        ("contact", rng.choice([2_120_000_000, 9_170_000_000], N) + rng.integers(0, 10**7, N), "identifier"),
        ("ProductKey", rng.integers(1, 40, N), "identifier"),
        ("fk_shop", rng.integers(1, 40, N), "identifier"),
        ("depot ref", rng.integers(200, 260, N), "identifier"),
        ("custno", rng.integers(1, 40, N), "identifier"),
        ("billing account number", rng.integers(1, 40, N), "identifier"),
        ("created_by", rng.integers(1, 40, N), "identifier"),
        ("a", rng.integers(1001, 1040, N), "identifier"),
        ("year", rng.integers(2001, 2025, N), "number"),
        ("atomic number", rng.integers(1, 90, N), "number"),
        ("won by", rng.integers(1, 40, N), "number"),
    ],
)
def test_amounts_are_told_from_references(name, values, role):
    assert TablePreparer().fit({name: values.astype(int), "other": OTHER}).roles_[name] == role


@pytest.mark.parametrize(
    ("last", "set_aside"),
    [
        (["Total", "Mean", "Min", "Max", "Count"], 5),
        (["count", "mean", "std", "min", "25%", "50%", "75%", "max"], 8),
        (["Minimum", "Maximum"], 2),
        (["Max", "Total"], 1),
        (["Max"], 0),
    ],
)
@pytest.mark.parametrize("stream", [False, True])
def test_statistics_below_the_table_get_no_group(tmp_path, monkeypatch, last, set_aside, stream):
    monkeypatch.setattr("agrupa.kernels.blocks.BLOCK_BYTES", 300)
    names = [f"shop {row}" for row in range(40 - len(last))] + last
    pd.DataFrame({"name": names, "x": OTHER[:40].round(2)}).to_csv(tmp_path / "t.csv", index=False)
    labels = agrupa.cluster(tmp_path / "t.csv", 2, method="kmeans", stream=stream).labels
    assert np.flatnonzero(labels < 0).tolist() == list(range(40 - set_aside, 40))
