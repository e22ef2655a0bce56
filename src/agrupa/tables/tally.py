"""What a sample cannot tell of a column, gathered over every row: gaps, stray cells, and values that it missed."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from agrupa.tables.read import Strays, find_strays
from agrupa.tables.reading import Reading

_FEW_WORDS = 200  # a column with more is a category or an identifier, which the sample alone decides
_MOST_MISSED = 200
_COPIES = 3  # enough to show that a value repeats, and too few to make it common


class Tally(NamedTuple):
    gaps: int
    strays: Strays
    missed: np.ndarray  # distinct values, in order; of very many, the lowest and the highest
    counts: np.ndarray

    def merged(self, later: "Tally") -> "Tally":
        strays = (self.strays if self.strays.number else later.strays)._replace(
            number=self.strays.number + later.strays.number
        )
        missed, counts = self.missed, self.counts
        if len(later.missed):
            missed, places = np.unique(np.concatenate([missed, later.missed]), return_inverse=True)
            counts = np.bincount(places, np.concatenate([counts, later.counts])).astype(int)
        return Tally(self.gaps + later.gaps, strays, _ends(missed), _ends(counts))

    def completed(self, sample: pd.Series) -> pd.Series:
        """The sample, then a few copies of each value that it missed, and a gap if it missed those."""
        more = pd.Series(np.repeat(self.missed, np.minimum(self.counts, _COPIES)), dtype=sample.dtype)
        column = pd.concat([sample, more], ignore_index=True).rename(sample.name)
        return column.reindex(range(len(column) + 1)) if self.gaps and not column.hasnans else column


@dataclass(frozen=True, eq=False)
class Watch:
    """What the sample holds of one column: the ends of its range, or its words."""

    reading: Reading
    seen: Any

    @classmethod
    def of(cls, reading: Reading, sample: pd.Series) -> "Watch":
        sample = sample.dropna()
        if reading.kind != "text":
            return cls(reading, (sample.to_numpy().min(), sample.to_numpy().max()) if len(sample) else None)
        words = sample.unique()
        return cls(reading, list(words) if len(words) <= _FEW_WORDS else None)

    def tally(self, cells: pd.Series, values: pd.Series, start: int, left_out: np.ndarray) -> Tally:
        """The rows ``left_out`` count only for their stray cells."""
        strays = find_strays(cells, values, self.reading, start)
        values = values.iloc[np.delete(np.arange(len(values)), left_out)] if len(left_out) else values
        if self.reading.kind == "text":
            gaps = values.isna().to_numpy()
            missed = (values[:0] if self.seen is None else values[~(values.isin(self.seen) | gaps)]).to_numpy(object)
        else:
            figures = values.to_numpy()
            gaps = np.isnan(figures)
            missed = figures[~gaps if self.seen is None else (figures < self.seen[0]) | (figures > self.seen[1])]
        return Tally(int(np.count_nonzero(gaps)), strays, *map(_ends, np.unique(missed, return_counts=True)))


def _ends(values: np.ndarray) -> np.ndarray:
    half = _MOST_MISSED // 2
    return values if len(values) <= _MOST_MISSED else np.concatenate([values[:half], values[-half:]])
