"""The prepared rows of a table, with the type of each column and NaN for each missing cell."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from agrupa.kernels.rows import Rows
from agrupa.matrix.columns import ColumnType
from agrupa.matrix.imputation import imputed
from agrupa.messages import count_of
from agrupa.options import TooFewRows

_MOST_CELLS, _SOME_CELLS = 0.65, 0.3


@dataclass(frozen=True, eq=False)
class TypedRows:
    every: Rows  # a row for each of the table's; one with no usable value is all NaN
    columns: list[ColumnType]
    donors: np.ndarray  # complete rows to fill missing cells from

    @cached_property
    def counts(self) -> np.ndarray:
        """How many rows have 0, 1, ... cells."""
        length = len(self.columns) + 1
        return self.every.blocks.fold(lambda X, _: np.bincount(n_present(X), minlength=length), np.add)

    def fewest_cells(self, share: float = _MOST_CELLS) -> int:
        """Of a row to learn from: over this share or, if few rows have that many, as many as the fuller half have."""
        at_least = self.counts[::-1].cumsum()[::-1]
        fewest = min(int(share * len(self.columns)) + 1, np.flatnonzero(2 * at_least >= at_least[1])[-1])
        if at_least[fewest] < 3:
            rows = count_of(at_least[fewest], "usable row")
            raise TooFewRows(f"The table has only {rows}, and finding groups takes 3 or more.")
        return int(fewest)

    @cached_property
    def informative(self) -> Rows:
        """The rows that a method which leaves missing cells out can learn from."""
        return self._with_cells(self.fewest_cells(_SOME_CELLS))

    @cached_property
    def complete(self) -> Rows:
        """The rows with most of their cells, filled in. The others would be near copies of donors, and form groups."""
        rows = self._with_cells(fewest := self.fewest_cells())
        return rows.map(partial(imputed, donors=self.donors)).kept() if self.counts[fewest:-1].any() else rows

    def _with_cells(self, fewest: int) -> Rows:
        return self.every.where(lambda X: n_present(X) >= fewest) if self.counts[:fewest].any() else self.every


def n_present(X: np.ndarray) -> np.ndarray:
    """The number of cells that each row has."""
    return np.count_nonzero(X == X, axis=1) if np.isnan(X.min(initial=0)) else np.full(len(X), X.shape[1])
