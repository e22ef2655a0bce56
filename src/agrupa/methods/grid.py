"""The geometry of a self-organising map."""

import math
from dataclasses import dataclass

import numpy as np

ADJACENT = 1.01  # neighbouring units lie 1 apart on either grid
_MOST_UNITS = 2_500  # of an automatic map; beyond, time would grow faster than the rows


@dataclass(frozen=True)
class Grid:
    """Units are numbered row by row. On a hexagonal grid, odd rows lie half a unit to the right."""

    rows: int
    cols: int
    hexagonal: bool = True

    @classmethod
    def for_data(cls, n_rows: int, variances: np.ndarray, hexagonal: bool) -> Grid:
        """The SOM Toolbox's size: about 5 sqrt(n) units, with sides in the ratio of the two main spreads."""
        units = min(math.ceil(5 * math.sqrt(n_rows)), _MOST_UNITS)
        if len(variances) == 1:
            return cls(units, 1, hexagonal)
        first, second = variances
        ratio = 1 if first == 0 or second * units < first else math.sqrt(first / second)
        cols = max(1, min(units, round(math.sqrt(units / ratio * cls(1, 1, hexagonal).row_step))))
        return cls(round(units / cols), cols, hexagonal)

    @property
    def size(self) -> int:
        return self.rows * self.cols

    @property
    def row_step(self) -> float:
        return math.sqrt(0.75) if self.hexagonal else 1.0

    @property
    def shift(self) -> float:
        return 0.5 if self.hexagonal else 0.0

    @property
    def positions(self) -> np.ndarray:
        """The x and y of each unit."""
        row, col = np.divmod(np.arange(self.size), self.cols)
        return np.column_stack([col + self.shift * (row % 2), row * self.row_step])

    @property
    def neighbours(self) -> np.ndarray:
        """Each pair of adjacent units, once."""
        from scipy.spatial import KDTree

        return KDTree(self.positions).query_pairs(ADJACENT, output_type="ndarray")

    def u_matrix(self, prototypes: np.ndarray, median: bool) -> np.ndarray:
        """Distances between adjacent prototypes in the cells between their units; a unit's cell averages its own."""
        cells = np.zeros((2 * self.rows - 1, 2 * self.cols - 1))
        pairs = self.neighbours
        lengths = np.linalg.norm(prototypes[pairs[:, 0]] - prototypes[pairs[:, 1]], axis=1)
        cells[(pairs // self.cols).sum(axis=1), (pairs % self.cols).sum(axis=1)] = lengths
        if not self.hexagonal:
            # A cell amid four units holds the mean of the two diagonals, scaled to a step of one.
            sheet = prototypes.reshape(self.rows, self.cols, -1)
            diagonals = [sheet[1:, 1:] - sheet[:-1, :-1], sheet[1:, :-1] - sheet[:-1, 1:]]
            cells[1::2, 1::2] = np.linalg.norm(diagonals, axis=3).mean(axis=0) / math.sqrt(2)
        if len(pairs):
            order = np.argsort(pairs, axis=None)
            around = np.split(lengths[order // 2], np.cumsum(np.bincount(pairs.ravel()))[:-1])
            average = np.median if median else np.mean
            cells[::2, ::2] = np.reshape([average(own) for own in around], (self.rows, self.cols))
        return cells
