"""The prepared rows of a table, with the type of each column and NaN for each missing cell."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from agrupa.kernels.rows import Rows
from agrupa.matrix.columns import ColumnType
from agrupa.matrix.imputation import imputed
from agrupa.messages import count_of

_MOST_CELLS = 0.65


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

    @cached_property
    def fewest_cells(self) -> int:
        """Of a row to learn from: most cells or, if few rows have that many, as many as the fuller half have."""
        at_least = self.counts[::-1].cumsum()[::-1]
        fewest = min(int(_MOST_CELLS * len(self.columns)) + 1, np.flatnonzero(2 * at_least >= at_least[1])[-1])
        if at_least[fewest] < 3:
            rows = count_of(at_least[fewest], "usable row")
            raise ValueError(f"The table has only {rows}, and finding groups takes 3 or more.")
        return int(fewest)

    @cached_property
    def complete(self) -> Rows:
        """The rows with ``fewest_cells``, filled in. The others would be near copies of donors, and form groups."""
        return self._filled(self.fewest_cells)

    @cached_property
    def usable(self) -> Rows:
        """The rows that get a label, filled in."""
        return self._filled(1) if self.counts[1 : self.fewest_cells].any() else self.complete

    def _filled(self, fewest: int) -> Rows:
        rows = self.every.where(lambda X: n_present(X) >= fewest) if self.counts[:fewest].any() else self.every
        return rows.map(partial(imputed, donors=self.donors)).kept() if self.counts[fewest:-1].any() else rows


def n_present(X: np.ndarray) -> np.ndarray:
    """The number of cells that each row has."""
    return np.count_nonzero(X == X, axis=1) if np.isnan(X.min(initial=0)) else np.full(len(X), X.shape[1])
