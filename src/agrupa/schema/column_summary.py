"""What a sample cannot tell of a column, gathered over every row: missing values, stray cells and rare values."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from agrupa.io.cells import as_text, tidy
from agrupa.schema.column_format import ColumnFormat

MOST_VALUES = 200
_COPIES = 3  # enough to show that a value repeats, and too few to make it common


class Strays(NamedTuple):
    """The cells of a column that hold something which could not be read."""

    number: int = 0
    first_row: int = 0
    first_text: str = ""


class ColumnSummary(NamedTuple):
    n_missing: int
    strays: Strays
    values: np.ndarray  # distinct and in order; of very many, the lowest and the highest
    counts: np.ndarray

    @classmethod
    def of(
        cls, cells: pd.Series, values: pd.Series, form: ColumnFormat, rows: np.ndarray, count: bool
    ) -> ColumnSummary:
        """``rows`` are the numbers of these rows. Words are listed only if ``count`` says so."""
        if form.kind == "text":
            words = values.value_counts().sort_index() if count else pd.Series(dtype=int)
            return cls(
                as_text(values).null_count, Strays(), _ends(words.index.to_numpy(object)), _ends(words.to_numpy())
            )
        ordered = np.sort(values.to_numpy())
        ordered = ordered[: len(ordered) - np.count_nonzero(np.isnan(ordered))]
        edges = np.flatnonzero(np.r_[True, ordered[1:] != ordered[:-1], True][: len(ordered) + 1])
        starts, stops, n_missing = _ends(edges[:-1]), _ends(edges[1:]), len(values) - len(ordered)
        return cls(
            n_missing, _strays(cells, values, form, rows) if n_missing else Strays(), ordered[starts], stops - starts
        )

    def merged(self, later: ColumnSummary) -> ColumnSummary:
        first = self.strays if self.strays.number else later.strays
        strays = first._replace(number=self.strays.number + later.strays.number)
        values, places = np.unique(np.concatenate([self.values, later.values]), return_inverse=True)
        counts = np.bincount(places, np.concatenate([self.counts, later.counts])).astype(int)
        return ColumnSummary(self.n_missing + later.n_missing, strays, _ends(values), _ends(counts))

    def completed(self, sample: pd.Series) -> pd.Series:
        """The sample; then a few copies of each extreme or word that it lacks, and a missing value if needed."""
        seen = sample.dropna().to_numpy()
        if seen.dtype == object or not len(seen):
            new = ~pd.Index(self.values).isin(seen)
        else:
            new = (self.values < seen.min()) | (self.values > seen.max())
        more = pd.Series(np.repeat(self.values[new], np.minimum(self.counts[new], _COPIES)), dtype=sample.dtype)
        column = pd.concat([sample, more], ignore_index=True).rename(sample.name)
        return column.reindex(range(len(column) + 1)) if self.n_missing and len(seen) == len(sample) else column


def _strays(cells: pd.Series, values: pd.Series, form: ColumnFormat, rows: np.ndarray) -> Strays:
    if cells.dtype.kind in "biufMm":
        return Strays()
    missing = np.flatnonzero(pd.isna(values.to_numpy()))
    text = tidy(as_text(cells.iloc[missing]), form.missing)
    unread = pc.is_valid(text).to_numpy(False)
    if form.codes:
        unread &= replace(form, codes=()).parse(cells.iloc[missing]).isna().to_numpy()
    at = np.flatnonzero(unread)
    return Strays(len(at), int(rows[missing[at[0]]]), text[at[0]].as_py()[:40]) if len(at) else Strays()


def _ends(values: np.ndarray) -> np.ndarray:
    half = MOST_VALUES // 2
    return values if len(values) <= MOST_VALUES else np.concatenate([values[:half], values[-half:]])
