"""A column in use, and how its values become numbers. No row's numbers depend on another row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike

from agrupa.io.cells import is_numeric, levels_of
from agrupa.kernels.chunks import map_tasks
from agrupa.matrix.columns import ColumnType, Kind
from agrupa.preprocessing.numbers import Scaler
from agrupa.schema.column_format import ColumnFormat

BLANK = ""  # the level of an empty cell, in a column of ticks
_CHUNK_CELLS = 1 << 20
_KINDS: dict[str, Kind] = {"ordinal": "ordered", "category": "category", "yes/no": "yes/no"}


@dataclass(frozen=True)
class Feature:
    """Figures go through ``scaler``; words are looked up, by their key, in ``levels``."""

    name: str
    role: str
    form: ColumnFormat
    weight: float = 1.0
    scaler: Scaler = Scaler()  # noqa: RUF009  it is frozen
    levels: dict[str, float] | None = None
    is_count: bool = False

    @property
    def type(self) -> ColumnType:
        return ColumnType(_KINDS.get(self.role, "count" if self.is_count else "number"), self.weight)

    def unscaled(self, column: pd.Series) -> np.ndarray:
        """A value that has no level is missing."""
        if self.levels is None:
            return figures_of(column)
        codes, keys, _ = levels_of(column)
        return np.array([*(self.levels.get(key, np.nan) for key in keys), self.levels.get(BLANK, np.nan)])[codes]


def figures_of(column: pd.Series) -> np.ndarray:
    """Numbers as they are; dates and times in days."""
    if is_numeric(column):
        return column.to_numpy()
    since = column - pd.Timestamp(0).as_unit("us") if column.dtype.kind == "M" else column
    return (since / pd.Timedelta(days=1)).to_numpy()


def encode_rows(features: Sequence[Feature], values: Mapping[str, pd.Series], dtype: DTypeLike) -> np.ndarray:
    """The weighted matrix, with NaN for missing cells."""
    weights = np.array([[feature.weight] for feature in features])
    asymmetric = np.array([feature.role == "asymmetric" for feature in features])
    columns = [(feature.scaler, feature.unscaled(values[feature.name])) for feature in features]
    X, step = np.empty((len(columns[0][1]), len(features)), dtype), max(_CHUNK_CELLS // len(features), 8192)

    def one_chunk(start: int) -> None:
        block = np.array([scaler.apply(column[start : start + step]) for scaler, column in columns])
        # With each row's yeses scaled to length 1, distance depends on the yeses shared and not on the noes (Ochiai).
        block[asymmetric] /= np.sqrt(np.maximum(np.nansum(block[asymmetric], axis=0), 1))
        X[start : start + step] = (block * weights if (weights != 1).any() else block).T

    list(map_tasks(one_chunk, range(0, len(X), step)))
    return X
