import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import agrupa
from agrupa.schema.durations import parse_durations

SECONDS = np.r_[np.arange(100, 160), np.arange(4_000, 4_600, 10)]
SPELLINGS = {
    "pandas": lambda s: str(pd.Timedelta(seconds=s)),
    "clock": lambda s: f"{s // 3600:02}:{s // 60 % 60:02}:{s % 60:02}",
    "minutes": lambda s: f"{s // 60}:{s % 60:02}",
    "letters": lambda s: f"{s // 3600}h " * (s >= 3600) + f"{s // 60 % 60}m {s % 60}s",
}


def test_spellings_have_the_worked_minutes():
    cells = ["6:30", "1:02:30", "2 days 01:00:00", "1 day, 0:01:00", "9h 59m", "1 H 30 min", "45s", "soon", None]
    minutes = parse_durations(pa.chunked_array([cells], pa.large_string()))
    np.testing.assert_array_equal(minutes, [6.5, 62.5, 2940, 1441, 599, 90, 0.75, np.nan, np.nan])


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_model_of_stored_durations_reads_typed_ones(spelling, tmp_path):
    stored = pd.DataFrame({"Call duration": pd.to_timedelta(SECONDS, "s")})
    typed = pd.DataFrame({"Call duration": [SPELLINGS[spelling](int(s)) for s in SECONDS]})
    np.testing.assert_allclose(agrupa.read_table(typed)["Call duration"], SECONDS / 60)
    result = agrupa.cluster(stored)
    assert (result.roles, result.sizes) == ({"Call duration": "number"}, [60, 60])
    result.save(tmp_path / "model")
    np.testing.assert_array_equal(agrupa.load(tmp_path / "model").predict(typed), result.labels)


def test_times_of_day_and_metres_are_no_durations():
    table = pd.DataFrame({"start": ["08:30", "17:45", "12:00"], "length": ["5 m", "12 m", "7 m"]})
    read = agrupa.read_table(table)
    assert (read["start"].dtype.kind, read["length"].tolist()) == ("m", [5, 12, 7])


def test_one_year_shares_its_unit_with_two_years():
    years = np.arange(30) % 5 + 1
    table = pd.DataFrame({"tenure": [f"{n} year{'s' * (n > 1)}" for n in years.tolist()]})
    assert agrupa.read_table(table)["tenure"].tolist() == years.tolist()


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        ("x", ["-1 days +23:56:00", "0 days 01:30:00", "-1 day, 23:00:00"], [-4, 90, -60]),
        ("delay", ["-0:02:00", "0:01:30", "-1:30"], [-2, 1.5, -1.5]),
        ("x", ["45m", "2h", "1 hour", "30 minutes"], [45, 120, 60, 30]),
        ("sleep duration", ["7:30", "7:30:00", "6:00"], [450, 450, 360]),
        ("duration (hh:mm)", ["7:30", "6:00"], [450, 360]),
        ("length", ["2:30", "1:30:15"], [2.5, 90.25]),
        ("x", ["50 m2", "120 m2"], [50, 120]),
        ("x", ["500 sq ft", "1200 sq ft"], [500, 1200]),
        ("x", ["1 inch", "2 inches"], [1, 2]),
        ("x", ["-5 °C", "21.5°C", "\N{MINUS SIGN}3 °C"], [-5, 21.5, -3]),
    ],
)
def test_cells_read_as_these_numbers(name, cells, expected):
    assert agrupa.read_table(pd.DataFrame({name: cells * 4}))[name].tolist() == expected * 4


def test_scores_are_no_durations():
    assert agrupa.read_table(pd.DataFrame({"score": ["26:24", "70:30", "12:10"] * 4}))["score"].dtype.kind not in "if"


def test_whole_hours_in_a_new_table_are_read_as_the_models_minutes():
    result = agrupa.cluster(
        pd.DataFrame({"sleep": [f"{hours}h {m}m" for hours in (1, 6) for m in [*range(0, 60, 3)] * 2]})
    )
    assert result.model.predict(pd.DataFrame({"sleep": ["7h", "1h"]})).tolist() == result.labels[[-1, 0]].tolist()
