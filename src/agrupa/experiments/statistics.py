"""Intervals and paired tests over the runs of an experiment."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

LEVEL = 0.05
_ROUNDING = 1e-12


class Paired(NamedTuple):
    difference: float  # the first less the second
    t: float
    p: float


def paired_test(first: ArrayLike, second: ArrayLike) -> Paired:
    """Student's two-sided test, on the runs that have both values. With fewer than two, t and p are NaN."""
    differences = np.asarray(first, np.float64) - np.asarray(second, np.float64)
    differences = differences[np.isfinite(differences)]
    # Equal partitions, numbered differently, give scores that differ in the last digit.
    differences[np.abs(differences) < _ROUNDING] = 0
    n = len(differences)
    if n < 2:
        return Paired(float(differences[0]) if n else np.nan, np.nan, np.nan)
    mean, error = differences.mean(), differences.std(ddof=1) / np.sqrt(n)
    t = mean / error if error else np.copysign(np.inf, mean) if mean else 0
    return Paired(float(mean), float(t), float(2 * stats.t.sf(abs(t), n - 1)))


def paired_tests(runs: pd.DataFrame) -> pd.DataFrame:
    """For runs indexed by (method, run): a row for each measure and each two methods."""
    methods, rows = runs.index.unique("method"), []
    for measure in runs:
        values = runs[measure].unstack("method")
        rows += [(measure, *pair, *paired_test(*(values[name] for name in pair))) for pair in combinations(methods, 2)]
    table = pd.DataFrame(rows, columns=["measure", "first", "second", *Paired._fields])
    return table.assign(significant=table["p"] < LEVEL)


def summarise(runs: pd.DataFrame) -> pd.DataFrame:
    """Sum up over the last level of the index: a row for each value of the other levels and each measure.

    The 95% interval takes Student's t where the paper takes 1.96, which would be too narrow for a few runs.
    """
    values = runs.where(np.isfinite(runs)).rename_axis(columns="measure").stack()
    levels = [*runs.index.names[:-1], "measure"]
    table = values.groupby(levels, sort=False).agg(runs="count", mean="mean", sd="std", min="min", max="max")
    margin = stats.t.isf(LEVEL / 2, table["runs"] - 1) * table["sd"] / np.sqrt(table["runs"])
    return table.assign(ci_low=table["mean"] - margin, ci_high=table["mean"] + margin)
