import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ttest_rel

from agrupa.experiments.statistics import paired_test, paired_tests, summarise


def runs_of(**methods):
    return pd.concat({name: pd.DataFrame({"ari": values}) for name, values in methods.items()}, names=["method", "run"])


def test_the_summary_of_three_runs_worked_by_hand():
    summary = summarise(runs_of(b=[1.0, 2, 3, np.nan], a=[5.0], failed=[np.nan])).xs("ari", level="measure")
    margin = 4.302653 / 3**0.5
    assert summary.loc["b"].tolist() == pytest.approx([3, 2, 1, 1, 3, 2 - margin, 2 + margin])
    assert summary["runs"].to_dict() == {"b": 3, "a": 1, "failed": 0}
    assert summary.loc[["a", "failed"], "ci_low"].isna().all()


def test_a_paired_test_worked_by_hand():
    # The differences 1, 2, 3 give t = 2 sqrt(3); with two degrees of freedom p = 1 - t / sqrt(2 + t^2).
    tests = paired_tests(runs_of(b=[11.0, 22, 33, 7], a=[10.0, 20, 30, np.nan]))
    assert tests.iloc[0].tolist() == ["ari", "b", "a", 2, pytest.approx(12**0.5), pytest.approx(0.0741799), False]


def test_runs_without_variance_or_without_a_partner():
    assert paired_test([0.3, 0.3], [0.1 + 0.2, 0.1 + 0.2]) == (0, 0, 1)
    assert paired_test([1, 2], [2, 3]) == (-1, -np.inf, 0)
    assert np.isnan(paired_test([1], [2]).p)


@given(st.integers(0, 10**6), st.integers(2, 40))
def test_the_paired_test_is_scipys(seed, n):
    first, second = np.random.default_rng(seed).normal(size=(2, n))
    assert paired_test(first, second)[1:] == pytest.approx(tuple(ttest_rel(first, second)))
