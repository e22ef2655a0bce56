import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agrupa.io.cells import levels_of
from agrupa.io.numbers import parse_numbers
from agrupa.schema.dates import parse_dates, parse_times


def text(*cells):
    return pa.chunked_array([cells], pa.large_string())


@pytest.mark.parametrize(
    ("cell", "decimal", "value"),
    [
        ("1,234,567.5", ".", 1234567.5),
        ("12,34,567", ".", 1234567),
        ("1'234.5", ".", 1234.5),
        ("1\N{NO-BREAK SPACE}234,5", ",", 1234.5),
        ("R$ 1.234,50", ",", 1234.5),
        ("-12,5 €", ",", -12.5),
        ("-$3", ".", -3),
        ("$-3", ".", -3),
        ("(3.5)", ".", -3.5),
        ("3.5-", ".", -3.5),
        ("\N{MINUS SIGN}2", ".", -2),
        ("+1,5E-2", ",", 0.015),
        ("5%", ".", 5),
        ("12.5", ",", np.nan),
        ("1,23", ".", np.nan),
        ("0,123", ".", np.nan),
        ("1-2", ".", np.nan),
        ("$", ".", np.nan),
        ("5$5", ".", np.nan),
    ],
)
def test_numbers(cell, decimal, value):
    np.testing.assert_equal(parse_numbers(text(cell), decimal), [value])


@given(st.integers(-(10**12), 10**12), st.sampled_from([",.", ".,", " ,", "'."]))
def test_any_amount_survives_its_thousands_marks(cents, marks):
    cell = f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks))
    assert parse_numbers(text(cell), marks[1])[0] == cents / 100


@given(st.lists(st.text("0123456789.,-+eE()$% '", max_size=8), min_size=1))
def test_no_cell_makes_the_parsers_fail(cells):
    assert len(parse_numbers(text(*cells), ",")) == len(parse_dates(text(*cells), "dmy")) == len(cells)


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-02-03", "2024/2/3", "03/02/2024", "3.2.24", "3 Feb 2024", "03-FEB-24", "February 3rd, 2024"),
        *("Sat, 3 Feb 2024", "3 de fevereiro de 2024", "3. Februar 2024", "2024年2月3日", "3/2/2024 12:00 AM"),
        *("2024-02-03T05:30:00+05:30", "2024-02-02T21:00:00-0300", "2024-02-03T00:00:00Z"),
    ],
)
def test_dates(cell):
    assert parse_dates(text(cell, None), "dmy").astype(str).tolist() == ["2024-02-03T00:00:00.000000", "NaT"]


def test_impossible_dates_are_gaps():
    assert np.isnat(parse_dates(text("30/02/2024", "1/13/2024", "soon"), "dmy")).all()


def test_times_of_day():
    hours = parse_times(text("18:30", "6:30 PM", "18.30.00", "late")) / np.timedelta64(1, "h")
    np.testing.assert_equal(hours, [18.5, 18.5, 18.5, np.nan])


def test_spellings_of_one_value_share_a_level():
    codes, _, spellings = levels_of(pd.Series(["Café  Bar", "CAFÉ BAR", "cafe\u0301 bar.", None, "Cafe Bar"]))
    assert codes.tolist() == [0, 0, 0, -1, 1]
    assert spellings == ["Café  Bar", "Cafe Bar"]
