"""One-hot encoding of the categories in a typed matrix."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from agrupa.matrix.columns import ColumnType

_ALL_LEVELS, _FEWEST_LEVELS = 1_000, 6


class Encoding(NamedTuple):
    """A feature is a column as it is, or 1 where a category has one of its values."""

    sources: np.ndarray  # each feature's column
    levels: np.ndarray  # the value that it marks; NaN for a column as it is

    @classmethod
    def plain(cls, n_columns: int) -> Encoding:
        return cls(np.arange(n_columns), np.full(n_columns, np.nan))

    @classmethod
    def fit(cls, X: np.ndarray, columns: Sequence[ColumnType]) -> Encoding:
        """Among very many values, only each category's commonest get a feature."""
        categories = [at for at, column in enumerate(columns) if column.kind == "category"]
        levels = [np.full(1, np.nan)] * len(columns)
        for at in categories:
            values, counts = np.unique(X[~np.isnan(X[:, at]), at], return_counts=True)
            most = max(_ALL_LEVELS // len(categories), _FEWEST_LEVELS)
            levels[at] = values[np.argsort(-counts, kind="stable")[:most]] if len(values) else levels[at]
        return cls(np.repeat(np.arange(len(columns)), [*map(len, levels)]), np.concatenate(levels))

    def __call__(self, X: np.ndarray) -> np.ndarray:
        """A missing cell stays NaN in all its features."""
        plain = np.isnan(self.levels)
        if plain.all():
            return X
        features = X.take(self.sources, axis=1)
        return np.where(plain | np.isnan(features), features, features == self.levels.astype(X.dtype))
