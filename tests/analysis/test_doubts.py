import numpy as np
import pandas as pd
import pytest

import agrupa
from agrupa.io.source import ReadOptions


@pytest.fixture
def table():
    """Two equal groups, ten apart in x and y. z is noise."""
    rng = np.random.default_rng(0)
    return pd.DataFrame(rng.normal(size=(600, 3)) + np.outer(np.arange(600) % 2, [10, 10, 0]), columns=[*"xyz"])


@pytest.mark.parametrize("options", [{}, {"method": "fcm", "n_clusters": 2}], ids=["auto", "fcm"])
def test_a_row_is_only_as_sure_as_the_cells_that_it_has(table, options):
    model = agrupa.cluster(table, **options).model
    assert model.label(table.assign(x=np.nan, y=np.nan))["confidence"].mean() == pytest.approx(0.55, abs=0.07)
    for gap in "xz":
        assert model.label(table.assign(**{gap: np.nan}))["confidence"].mean() > 0.85


@pytest.mark.parametrize("stream", [False, True])
def test_predicting_names_the_columns_that_were_missing(table, stream, tmp_path):
    table.assign(x=np.nan, z=table["z"].mask(table.index < 150)).to_csv(tmp_path / "new.csv", index=False)
    labelled = agrupa.cluster(table).model.apply(tmp_path / "new.csv", ReadOptions(), stream)
    assert "Gaps and new values were left out of the comparison: x (100%), z (25%)." in labelled.table.notes


def test_a_drift_is_pointed_out_but_a_sorted_table_is_not(table):
    def cautioned(rows):
        return any("drift" in note for note in agrupa.cluster(rows).notes)

    assert cautioned(np.random.default_rng(0).normal(size=(2_000, 3)).cumsum(axis=0))
    assert not cautioned(table.sort_values("x"))


def test_no_groups_in_a_few_rows_comes_with_a_caution(table):
    assert any("So few rows" in note for note in agrupa.cluster(table[:30:2]).notes)
