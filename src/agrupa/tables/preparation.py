"""A fitted recipe that turns a table into the matrix that is clustered. It looks at no row but the one in hand."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from agrupa.tables.access import read_whole
from agrupa.tables.choices import ColumnFinder
from agrupa.tables.curves import Curve
from agrupa.tables.gaps import fill_gaps
from agrupa.tables.read import Table, interpret
from agrupa.tables.reading import Reading
from agrupa.tables.source import ReadOptions, Source
from agrupa.tables.words import is_numeric, levels_of, shortened, some_of

BLANK = ""  # the level of an empty cell, in a column of ticks
_BLOCK_CELLS = 1 << 20


@dataclass(frozen=True)
class Feature:
    """A column in use. Figures go through ``curve``; words are looked up, by their key, in ``levels``."""

    name: str
    role: str
    reading: Reading
    weight: float = 1.0
    curve: Curve = Curve()  # noqa: RUF009  it is frozen
    levels: dict[str, float] | None = None

    def encode(self, column: pd.Series) -> np.ndarray:
        """A number for each row, before weighting. A value that has no level is a gap."""
        if self.levels is None:
            return self.curve.apply(figures_of(column))
        codes, keys, _ = levels_of(column)
        return np.array([*(self.levels.get(key, np.nan) for key in keys), self.levels.get(BLANK, np.nan)])[codes]


def figures_of(column: pd.Series) -> np.ndarray:
    """Numbers as they are; dates and times in days."""
    if is_numeric(column):
        return column.to_numpy()
    since = column - pd.Timestamp(0) if column.dtype.kind == "M" else column
    return (since / pd.Timedelta(days=1)).to_numpy()


def encode_rows(features: list[Feature], values: pd.DataFrame, dtype: np.dtype) -> tuple[np.ndarray, np.ndarray]:
    """The weighted matrix, with NaN for gaps, and the share of the features that each row has."""
    weights = np.array([[feature.weight] for feature in features])
    asymmetric = np.array([feature.role == "asymmetric" for feature in features])
    columns = [(feature, values[feature.name]) for feature in features]
    X, present = np.empty((len(values), len(features)), dtype), np.empty(len(values), np.float32)
    step = max(_BLOCK_CELLS // len(features), 4096)
    for start in range(0, len(X), step):
        rows = slice(start, start + step)
        block = np.array(
            [feature.encode(column if len(X) <= step else column.iloc[rows]) for feature, column in columns]
        )
        # With each row's yeses scaled to length 1, distance depends on the yeses shared and not on the noes (Ochiai).
        block[asymmetric] /= np.sqrt(np.maximum(np.nansum(block[asymmetric], axis=0), 1))
        gaps = np.isnan(block)
        present[rows] = 1 - gaps.mean(axis=0) if gaps.any() else 1
        if (weights != 1).any():
            block *= weights
        X[rows] = block.T
    return X, present


class Encoded(NamedTuple):
    X: np.ndarray  # a finite row for each row of the table
    present: np.ndarray  # the share of the features that it had; 0 for a row of totals
    gaps: np.ndarray  # a bit for each cell that was filled; no columns if none was

    def unpacked(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        return np.unpackbits(self.gaps[rows], axis=1, count=self.X.shape[1]).view(bool)


@dataclass(frozen=True)
class Preparation:
    features: list[Feature]
    donors: np.ndarray  # prepared rows to fill gaps from; they have the type of the matrix
    keep_totals: bool

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self.features]

    def matrix(self, table: Table, n_jobs: int | None = None) -> Encoded:
        X, present = encode_rows(self.features, table.values, self.donors.dtype)
        gaps = np.empty((len(X), 0), np.uint8)
        if present.min() < 1:
            gaps = np.packbits(np.isnan(X), axis=1)
            fill_gaps(X, self.donors, n_jobs)
        present[table.totals] = 0
        return Encoded(X, present, gaps)

    def gap_notes(self, table: Table, rows: Encoded) -> list[str]:
        """Which columns of a new table had cells to fill, the emptiest first."""
        shares = rows.unpacked(~table.totals).mean(axis=0) if rows.gaps.size and not table.totals.all() else np.zeros(0)
        named = [
            f"{shortened(self.names[at], 40)} ({max(shares[at], 0.01):.0%})"
            for at in np.argsort(-shares, kind="stable")
            if shares[at]
        ]
        return [f"Gaps and new values were filled in from similar rows: {some_of(named)}."] if named else []

    def apply(self, data: Any, options: ReadOptions) -> tuple[Table, Encoded]:
        """Read another table as the first was read, and return it with what ``matrix`` makes of it."""
        source = read_whole(data, options)
        matched, known, options = self.matched(source, options)
        table = interpret(source, options, known, settled=known)
        table.refuse_doubtful_dates(known)
        table.refuse_unreadable(known)
        return table, matched.matrix(table)

    def matched(self, source: Source, options: ReadOptions) -> tuple["Preparation", dict[str, Reading], ReadOptions]:
        """This recipe with the names that another table has, and the readings and options to read that table with."""
        finder = ColumnFinder(source.cells.columns)
        if absent := [name for name in self.names if finder.find(name) is None]:
            raise ValueError(f"The model needs columns that {source.name} lacks: {some_of(map(repr, absent))}.")
        features = [replace(feature, name=str(finder.find(feature.name))) for feature in self.features]
        # Yes and no may be spelled in words in one file and in figures in the next.
        known = {feature.name: feature.reading for feature in features if feature.role not in ("yes/no", "asymmetric")}
        options = replace(options, keep_totals=options.keep_totals or self.keep_totals)
        return replace(self, features=features), known, options
