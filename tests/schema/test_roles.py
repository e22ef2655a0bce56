import numpy as np
import pandas as pd
import pytest

from agrupa import TablePreparer
from agrupa.io.opening import open_table
from agrupa.io.source import ReadOptions
from agrupa.schema.inference import infer_table
from agrupa.schema.missing_codes import find_codes

N = 300
rng = np.random.default_rng(0)
AMOUNTS = rng.integers(10, 900, N).astype(float)


@pytest.mark.parametrize(
    ("name", "values", "role"),
    [
        ("a", np.arange(N), "identifier"),
        ("a", rng.permutation(3 * N)[:N], "identifier"),
        ("a", np.tile(np.arange(100), 3), "identifier"),
        ("a", rng.integers(10**9, 10**10, N), "identifier"),
        ("StoreID", rng.integers(0, 20, N), "identifier"),
        ("Ticket no.", rng.integers(0, 10**7, N), "identifier"),
        ("a", [f"K-{i}" for i in range(N)], "identifier"),
        ("salary", np.sort(rng.integers(20_000, 90_000, N)), "number"),
        ("age", np.sort(rng.integers(18, 90, N)), "number"),
        ("Number of children", rng.integers(0, 5, N), "number"),
        ("NO", rng.gamma(2, 30, N).astype(int), "number"),
        ("paid", rng.integers(0, 500, N), "number"),
        ("rating", rng.integers(1, 6, N), "ordinal"),
        ("a", rng.choice(["Low", "high", "medium"], N), "ordinal"),
        ("a", rng.choice(["under 18", "18-24", "25-64", "65+"], N), "ordinal"),
        ("a", rng.choice(["0", "1", "2", "3+"], N), "ordinal"),
        ("a", pd.Categorical(rng.choice(["b", "a", "c"], N), ["c", "a", "b"], ordered=True), "ordinal"),
        ("Region", rng.integers(1, 4, N), "category"),
        ("a", rng.choice(["M", "F"], N), "category"),
        ("a", rng.choice(["Yes", "NO", "yes "], N), "yes/no"),
        ("a", rng.random(N) < 0.5, "yes/no"),
        ("a", pd.date_range("2024-01-01", periods=N, tz="Asia/Tokyo"), "date"),
        ("a", [f"the parcel came {i} days later than promised" for i in range(N)], "text"),
        ("a", rng.choice(["same", "SAME"], N), "constant"),
        ("a", [None] * N, "constant"),
    ],
)
def test_roles(name, values, role):
    assert TablePreparer().fit(pd.DataFrame({name: values, "x": AMOUNTS + 0.5})).roles_[name] == role


def test_a_value_that_the_sample_misses_still_makes_a_column_vary():
    flags = np.zeros((200_000, 8))
    flags[np.arange(8) * 20_011, np.arange(8)] = 1
    assert set(TablePreparer().fit(flags).roles_.values()) == {"yes/no"}


@pytest.mark.parametrize(
    ("values", "added", "codes"),
    [
        (AMOUNTS, [-200] * 9, (-200,)),
        (AMOUNTS, [-999, 9999, 9999], (-999, 9999)),
        (rng.normal(10, 8, N), [-200] * 9, (-200,)),
        (rng.integers(1, 6, N), [99] * 4, (99,)),
        (AMOUNTS, [-1] * 60, (-1,)),
        (AMOUNTS, [-50], ()),
        (AMOUNTS, [999] * 9, ()),
        (rng.normal(0, 80, N).clip(-190), [-200] * 9, ()),
        (rng.integers(0, 15, N), [-1] * 20, ()),
        (rng.integers(0, 2, N), [-1] * 100, ()),
        (rng.choice([99, 199, 299], N), [999] * 9, ()),
    ],
)
def test_codes_for_a_gap_are_told_from_real_extremes(values, added, codes):
    assert find_codes(np.append(values, added).astype(float)) == codes


def totals_of(rows, **options):
    settings = ReadOptions(**options)
    table = infer_table(open_table(pd.DataFrame(rows, columns=["name", "a", "b"]), settings), settings, {})
    return table.schema.totals.tolist()


NORTH = [["Ash", 10, 0.5], ["Elm", 25, 0.7], ["Oak", 31, 0.2]]
SOUTH = [["Fig", 7, 0.4], ["Yew", 12, 0.9], ["Box", 44, 0.1]]


def test_totals_are_found_wherever_they_stand():
    rows = [*NORTH, ["North total", 66, 0.5], *SOUTH, ["Subtotal", 63, 0.5], ["TOTAL", 129, 0.5]]
    assert totals_of(rows) == [3, 7, 8]
    assert totals_of(rows, keep_totals=True) == []
    assert totals_of([["Total", 129, 0.5], *NORTH, *SOUTH]) == [0]
    assert totals_of([*NORTH, *SOUTH, [None, 129, 2.8]]) == [6]
    assert totals_of([*NORTH, *SOUTH, ["Total", 129, 2.8], ["Average", 21.5, 0.467]]) == [6, 7]


def test_a_firm_called_total_is_no_total():
    assert totals_of([*NORTH, ["Total", 18, 0.3], *SOUTH, ["Total Wine", 20, 0.6]]) == []


def test_public_tables(public_data):
    glass = TablePreparer().fit(public_data / "uci" / "glass.data")
    assert glass.set_aside_ == {"column_1": "identifier"}
    penguins = TablePreparer().fit(public_data / "tables" / "penguins_raw.csv")
    assert set(penguins.set_aside_) == {"Sample Number", "Individual ID", "Region", "Stage", "Date Egg", "Comments"}
