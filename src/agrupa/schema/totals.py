"""Rows that sum up other rows."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from agrupa.io.cells import as_text, is_numeric, key_of
from agrupa.io.numbers import matches

_SUM = (
    "(?:sub-?|grand )?tota(?:l|ls|le|is|les|al|ux)|sum|summe|soma|suma|somme|(?:ins)?gesamt[a-z]*|zusammen|"
    "итого|合计|合計"
)
_MEAN = r"average|avg|mean|média|promedio|moyenne|mittelwert|durchschnitt"
_MANY_NAMED, _COMMON_LABEL, _LEAST_SUPPORT = 100, 20, 0.25
_TOLERANCE = 2e-3  # published totals are sums of unrounded figures


@dataclass(frozen=True)
class Runs:
    """All that deciding on totals needs of some rows: those that are named like totals, and the runs between them."""

    labels: pd.Series  # indexed by row number
    named: np.ndarray  # (labels, columns of numbers)
    sums: np.ndarray  # (labels + 1, columns)
    sizes: np.ndarray
    last: np.ndarray  # the figures of the last row
    nonzero: np.ndarray  # counted in each column

    @classmethod
    def of(cls, values: Mapping[str, pd.Series], labels: pd.Series, start: int) -> Runs:
        numbers = [column.to_numpy() for column in values.values() if is_numeric(column)]
        rows = labels.index.to_numpy()
        sums, sizes = np.zeros((2, len(rows) + 1, len(numbers)))
        starts = np.append(0, rows)
        for at, column in enumerate(numbers):
            plain = ~np.isnan(column)
            plain[rows] = False
            if not len(rows) and plain.all():
                sums[0, at], sizes[0, at] = column.sum(dtype=float), len(column)
            else:  # a named row opens its run, and adds nothing to it
                sums[:, at] = np.add.reduceat(np.where(plain, column, 0), starts, dtype=float)
                sizes[:, at] = np.add.reduceat(plain, starts, dtype=float)
        named = np.array([column[rows] for column in numbers], float).reshape(len(numbers), len(rows)).T
        last, nonzero = np.array([(column[-1], np.count_nonzero(column)) for column in numbers]).reshape(-1, 2).T
        return cls(labels.set_axis(rows + start), named, sums, sizes, last, nonzero)

    def __add__(self, below: Runs) -> Runs:
        def joined(upper: np.ndarray, lower: np.ndarray) -> np.ndarray:
            return np.concatenate([upper[:-1], upper[-1:] + lower[:1], lower[1:]])

        labels, named = pd.concat([self.labels, below.labels]), np.concatenate([self.named, below.named])
        sums, sizes = joined(self.sums, below.sums), joined(self.sizes, below.sizes)
        return Runs(labels, named, sums, sizes, below.last, self.nonzero + below.nonzero)

    def support(self) -> pd.Series:
        """For each named row, the share of the rows with its label whose figures are a sum or a mean.

        They may be that of the run above, the run below, or all rows.
        """
        sums, means = np.zeros((2, len(self.labels)), int)
        for figures, *runs in zip(self.named.T, self.sums.T, self.sizes.T, strict=True):
            total, size = (np.array([x[:-1], x[1:], np.full(len(figures), x.sum())]) for x in runs)
            possible = (size > 1) & (total != 0)
            sums += (possible & np.isclose(figures, total, _TOLERANCE, 0)).any(axis=0)
            means += (possible & np.isclose(figures, total / np.maximum(size, 1), 5 * _TOLERANCE, 0)).any(axis=0)
        agrees = pd.Series((sums > 0) | (2 * means > len(self.last)), self.labels.index)
        return agrees.groupby(self.labels.to_numpy()).transform("mean")

    def totals(self, n_rows: int) -> np.ndarray:
        """A word alone is not enough, since a firm can be called Total: the figures must add up too."""
        labels, found = self.labels, np.zeros(0, int)
        if not len(self.last) or n_rows < 3:
            return found
        if len(labels):
            closing = labels.str.fullmatch(f"(?:{_SUM}):?") & (labels.index == n_rows - 1) & ~labels.duplicated(False)
            # One chance agreement proves little for a label that many rows carry.
            found = labels.index[(self.support() >= 0.5) | closing].to_numpy()
        return np.array([n_rows - 1]) if not len(found) and n_rows > 5 and self._ends_in_a_sum() else found

    def _ends_in_a_sum(self) -> bool:
        """Whether the last row, with no word to say so, is the sum of the others in most columns that it fills."""
        filled = ~np.isnan(self.last) & (self.last != 0)
        others = self.sums.sum(axis=0) + np.nansum(self.named, axis=0) - self.last
        agree = np.isclose(self.last, others, 1e-4, 0)[filled].sum()
        return bool(2 * agree > filled.sum() and (self.nonzero[filled] > 5).any())


def find_runs(cells: Mapping[str, pd.Series], values: Mapping[str, pd.Series], start: int, n_rows: int) -> Runs:
    """The runs of a block whose first row has this number, in a table of ``n_rows``."""
    labels = _labelled_rows(cells, values)
    runs = Runs.of(values, labels, start)
    # An everyday word, such as a rating of "average", must neither break up the runs nor fill the memory.
    for copies in (_COMMON_LABEL, 1):
        if len(labels) > _MANY_NAMED:
            doubtful = (runs.support() < _LEAST_SUPPORT).to_numpy() & (labels.map(labels.value_counts()) >= copies)
            labels = labels[~doubtful | (runs.labels.index == n_rows - 1)]
            runs = Runs.of(values, labels, start)
    return runs


def _labelled_rows(cells: Mapping[str, pd.Series], values: Mapping[str, pd.Series]) -> pd.Series:
    """The cells that hold a word for a total, indexed by the position of their row."""
    found: dict[int, str] = {}
    for name, read in values.items():
        # In a column of figures, only the cells that were not read as figures can hold the word.
        rows = np.arange(len(read)) if read.dtype.kind == "O" else np.flatnonzero(pd.isna(read.to_numpy()))
        if not len(rows) or (column := cells[name]).dtype.kind in "biufMm":
            continue
        text = as_text(column.iloc[rows] if len(rows) < len(column) else column)
        hits = matches(text, rf"(?i)^\PL*(?:{_SUM}|{_MEAN})(?:\PL|$)|\PL(?:{_SUM})\PL*$")
        coded = pc.dictionary_encode(text.filter(hits)).combine_chunks()
        keys = np.array([key_of(label) for label in coded.dictionary.to_pylist()], dtype=object)
        found.update(zip(rows[hits].tolist(), keys[coded.indices.to_numpy()], strict=True))
    return pd.Series(found.values(), np.fromiter(found, int), dtype="str").sort_index()
