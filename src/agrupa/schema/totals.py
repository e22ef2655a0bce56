"""Rows that sum up other rows."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import takewhile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from agrupa.io.cells import as_text, is_numeric, key_of
from agrupa.io.numbers import matches

_SUM = (
    "(?:sub-?|grand )?tota(?:l|ls|le|is|les|al|ux)|sum|summe|soma|suma|somme|(?:ins)?gesamt[a-z]*|zusammen|"
    "итого|合计|合計"
)
_MEAN = r"average|avg|mean|média|promedio|moyenne|mittelwert|durchschnitt"
_STATISTIC = (
    r"min(?:imum)?|max(?:imum)?|m[íá][nx]imo|count|anzahl|n|mediana?|mode|range|var(?:iance)?|[27]5%|50%|"
    r"sd|se|sem|std|st(?:d|andard)?\.? ?(?:dev(?:iation)?|err(?:or)?)"
)
_LAST_ROWS = 200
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
    closing: pd.Series  # the labels in the table's last rows that are just the name of a statistic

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
        return cls(labels.set_axis(rows + start), named, sums, sizes, last, nonzero, labels[:0])

    def __add__(self, below: Runs) -> Runs:
        def joined(upper: np.ndarray, lower: np.ndarray) -> np.ndarray:
            return np.concatenate([upper[:-1], upper[-1:] + lower[:1], lower[1:]])

        labels, named = pd.concat([self.labels, below.labels]), np.concatenate([self.named, below.named])
        sums, sizes = joined(self.sums, below.sums), joined(self.sizes, below.sizes)
        closing = pd.concat([self.closing, below.closing])
        return Runs(labels, named, sums, sizes, below.last, self.nonzero + below.nonzero, closing)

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
        if len(labels):  # one chance agreement proves little for a label that many rows carry
            found = labels.index[self.support() >= 0.5].to_numpy()
        found = np.union1d(found, self._summary_rows(found, n_rows))
        return np.array([n_rows - 1]) if not len(found) and n_rows > 5 and self._ends_in_a_sum() else found

    def _summary_rows(self, found: np.ndarray, n_rows: int) -> np.ndarray:
        """A last row called Total, or several last rows that are each called after another statistic."""
        repeated = [*self.closing[self.closing.duplicated()], *self.labels[self.labels.duplicated()]]
        named = {**self.closing[~self.closing.isin(repeated)], **dict.fromkeys(found, "total")}
        words = [named[row] for row in takewhile(named.__contains__, range(n_rows - 1, n_rows // 2 - 1, -1))][::-1]
        sure = [bool(re.fullmatch(f"(?:{_SUM}|{_MEAN}|count):?", word)) for word in words]
        if sure[:2] == [False, True]:  # just above the total, Max is a name and SD a state
            words = words[1:]
        enough = len(words) > 1 or any(re.fullmatch(f"(?:{_SUM}):?", word) for word in words)
        return np.arange(n_rows - len(words) * enough, n_rows)

    def _ends_in_a_sum(self) -> bool:
        """Whether the last row, with no word to say so, is the sum of the others in most columns that it fills."""
        filled = ~np.isnan(self.last) & (self.last != 0)
        others = self.sums.sum(axis=0) + np.nansum(self.named, axis=0) - self.last
        agree = np.isclose(self.last, others, 1e-4, 0)[filled].sum()
        return bool(2 * agree > filled.sum() and (self.nonzero[filled] > 5).any())


def find_runs(cells: Mapping[str, pd.Series], values: Mapping[str, pd.Series], start: int, n_rows: int) -> Runs:
    """The runs of a block whose first row has this number, in a table of ``n_rows``."""
    labels = _labelled_rows(cells, values, rf"^\PL*(?:{_SUM}|{_MEAN})(?:\PL|$)|\PL(?:{_SUM})\PL*$", 0)
    runs = Runs.of(values, labels, start)
    # An everyday word, such as a rating of "average", must neither break up the runs nor fill the memory.
    for copies in (_COMMON_LABEL, 1):
        if len(labels) > _MANY_NAMED:
            doubtful = (runs.support() < _LEAST_SUPPORT).to_numpy() & (labels.map(labels.value_counts()) >= copies)
            labels = labels[~doubtful | (runs.labels.index == n_rows - 1)]
            runs = Runs.of(values, labels, start)
    first = max(n_rows - _LAST_ROWS - start, 0)
    closing = _labelled_rows(cells, values, rf"^\s*(?:{_SUM}|{_MEAN}|{_STATISTIC})[.:]?\s*$", first)
    return replace(runs, closing=closing.set_axis(closing.index + start))


def _labelled_rows(
    cells: Mapping[str, pd.Series], values: Mapping[str, pd.Series], pattern: str, first: int
) -> pd.Series:
    """The leftmost cell that matches in each row from ``first`` on, indexed by the position of its row."""
    found: dict[int, str] = {}
    texts = []
    for name, read in reversed([*values.items()]):
        if first >= len(read):
            break
        # In a column of figures, only the cells that were not read as figures can hold the word.
        is_text = read.dtype.kind == "O"
        rows = np.arange(first, len(read)) if is_text else first + np.flatnonzero(pd.isna(read.to_numpy()[first:]))
        if not len(rows) or (column := cells[name]).dtype.kind in "biufMm":
            continue
        texts.append((rows, as_text(column.iloc[rows] if len(rows) < len(column) else column)))
    # All columns at once, since the pattern takes longer to compile than to run on a short one.
    joined = pa.chunked_array([chunk for _, text in texts for chunk in text.chunks], pa.large_string())
    matched = matches(joined, f"(?i){pattern}")
    for (rows, text), hits in zip(texts, np.split(matched, np.cumsum([len(rows) for rows, _ in texts])), strict=False):
        if not hits.any():
            continue
        coded = pc.dictionary_encode(text.filter(hits)).combine_chunks()
        keys = np.array([key_of(label) for label in coded.dictionary.to_pylist()], dtype=object)
        found.update(zip(rows[hits].tolist(), keys[coded.indices.to_numpy()], strict=True))
    return pd.Series(found.values(), np.fromiter(found, int), dtype="str").sort_index()
