"""Rows that sum up other rows."""

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from agrupa.tables.numbers import matches
from agrupa.tables.words import as_text, is_numeric, key_of

_SUM = (
    "(?:sub-?|grand )?tota(?:l|ls|le|is|les|al|ux)|sum|summe|soma|suma|somme|(?:ins)?gesamt[a-z]*|zusammen|"
    "итого|合计|合計"
)
_MEAN = r"average|avg|mean|média|promedio|moyenne|mittelwert|durchschnitt"
_TOLERANCE = 2e-3  # published totals are sums of unrounded figures


def find_totals(cells: pd.DataFrame, values: pd.DataFrame) -> np.ndarray:
    """A word alone is not enough, since a firm can be called Total: the figures must add up too."""
    totals = np.zeros(len(cells), bool)
    numbers = [column.to_numpy() for _, column in values.items() if is_numeric(column)]
    if not numbers or len(cells) < 3:
        return totals
    labels = _labelled_rows(cells, values)
    named = np.zeros(len(cells), bool)
    named[labels.index] = True
    if named.any():
        sums, means = _agreements(numbers, named)
        adds_up = pd.Series(sums > 0, np.flatnonzero(named))[labels.index]
        averages = pd.Series(2 * means > len(numbers), np.flatnonzero(named))[labels.index]
        # One chance agreement proves little for a label that many rows carry.
        borne_out = (adds_up | averages).groupby(labels.to_numpy()).transform("mean") >= 0.5
        closing = labels.str.fullmatch(f"(?:{_SUM}):?") & (labels.index == len(cells) - 1) & ~labels.duplicated(False)
        totals[labels.index[borne_out | closing]] = True
    if not totals.any() and len(cells) > 5:
        totals[-1] = _is_bare_sum(numbers)
    return totals


def _labelled_rows(cells: pd.DataFrame, values: pd.DataFrame) -> pd.Series:
    """The cells that hold a word for a total, indexed by the position of their row."""
    found: dict[int, str] = {}
    for name, column in cells.items():
        if column.dtype.kind in "biufMm":
            continue
        # In a column of figures, only the cells that were not read as figures can hold the word.
        rows = np.arange(len(column)) if values[name].dtype == "str" else np.flatnonzero(values[name].isna())
        text = as_text(column if len(rows) == len(column) else column.iloc[rows])
        hits = matches(text, rf"(?i)^\PL*(?:{_SUM}|{_MEAN})(?:\PL|$)|\PL(?:{_SUM})\PL*$")
        coded = pc.dictionary_encode(text.filter(hits)).combine_chunks()
        keys = np.array([key_of(label) for label in coded.dictionary.to_pylist()], dtype=object)
        found.update(zip(rows[hits].tolist(), keys[coded.indices.to_numpy()], strict=True))
    return pd.Series(found.values(), np.fromiter(found, int), dtype="str").sort_index()


def _agreements(numbers: list[np.ndarray], named: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """In how many columns each named row is the sum, and the mean, of the run above it, the run below, or all rows."""
    rows = np.flatnonzero(named)
    run = np.cumsum(named)[~named]
    sums, means = np.zeros(len(rows), int), np.zeros(len(rows), int)
    for column in numbers:
        plain = column[~named]
        run_sums = np.bincount(run, np.nan_to_num(plain), len(rows) + 1)
        run_sizes = np.bincount(run, ~np.isnan(plain), len(rows) + 1)
        total, size = (np.array([x[:-1], x[1:], np.full(len(rows), x.sum())]) for x in (run_sums, run_sizes))
        possible = (size > 1) & (total != 0)
        sums += (possible & np.isclose(column[rows], total, _TOLERANCE, 0)).any(axis=0)
        means += (possible & np.isclose(column[rows], total / np.maximum(size, 1), 5 * _TOLERANCE, 0)).any(axis=0)
    return sums, means


def _is_bare_sum(numbers: list[np.ndarray]) -> bool:
    """Whether the last row, with no word to say so, is the sum of the others in most of the columns that it fills."""
    filled = [column for column in numbers if not np.isnan(column[-1]) and column[-1] != 0]
    agree = sum(np.isclose(column[-1], np.nansum(column[:-1], dtype=float), 1e-4, 0) for column in filled)
    return 2 * agree > len(filled) and any(np.count_nonzero(column[:-1]) > 4 for column in filled)
