import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import agrupa
from agrupa.tables.durations import parse_durations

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
