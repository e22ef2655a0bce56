"""Each row's nearest neighbours, and what they say about density and dimension."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from agrupa.kernels.neighbours import nearest_among
from agrupa.matrix.labels import cross_counts

_NEIGHBOURS = 24
_CLOSE_NEIGHBOURS = 10
_MOST_AXES = 24


@dataclass(frozen=True, eq=False)
class Graph:
    neighbours: np.ndarray  # (n, k) nearest first, without the row itself
    log_distance: np.ndarray  # (n, k)
    slope: np.ndarray  # (n,) its mean over some rows is 1 / their intrinsic dimension (Levina & Bickel 2004)
    thick_axes: int  # noise on the other axes raises the measured dimension, but not the one that counts

    def dimension(self, rows: np.ndarray | slice = slice(None)) -> float:
        return 1 / max(float(self.slope[rows].mean()), 1 / self.thick_axes)

    @cached_property
    def sparsity(self) -> np.ndarray:
        """Minus the log density around each row, up to a constant."""
        sparsity = self.dimension() * (self.reaches[:, 2] + self.reaches[:, 3]) / 2
        return sparsity - sparsity.mean()

    @cached_property
    def reaches(self) -> np.ndarray:
        """(n, 4) the log distance to the 1st, 3rd, 8th and 20th neighbour."""
        return self.log_distance.take([0, 2, 7, 19], axis=1, mode="clip")

    def close_neighbours(self, rows: np.ndarray) -> np.ndarray:
        return self.neighbours[rows, :_CLOSE_NEIGHBOURS]

    def among(self, rows: np.ndarray) -> np.ndarray:
        """The close neighbours of these rows, by position in ``rows``; a row stands in for those outside."""
        position = np.full(len(self.neighbours), -1)
        position[rows] = np.arange(len(rows))
        index = position[self.close_neighbours(rows)]
        return np.where(index < 0, position[rows, None], index)

    def main_axes(self, X: np.ndarray, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """These rows on their principal axes, without the axes that are too thin to hold structure."""
        own = X[rows]
        centred = own - np.ones(len(own)) @ own / len(own)  # several times as fast as ``mean``
        if X.shape[1] <= 2:
            return centred
        variances, axes = np.linalg.eigh(centred.T @ centred / len(own))
        spacing = np.exp(2 * self.log_distance[rows, 0].mean())
        thick = int(np.count_nonzero(variances > min(0.01 * variances[-1], 0.3 * spacing)))
        return centred @ axes[:, -max(2, min(thick, _MOST_AXES, len(own) // 4)) :]


def neighbour_graph(X: np.ndarray, n_jobs: int | None = None) -> Graph:
    """X is centred and on about the unit scale."""
    enough = np.tile(X, (3, 1)) if len(X) < 3 else X
    index, squared = (found[: len(X)] for found in nearest_among(enough, min(_NEIGHBOURS + 1, len(enough)), n_jobs))
    log_distance = 0.5 * np.log(np.maximum(squared[:, 1:], 1e-30), dtype=np.float64)
    slope = np.minimum(log_distance[:, -1] - log_distance[:, :-1].mean(axis=1), 2)
    graph = Graph(index[:, 1:].copy() if enough is X else index[:, 1:] % len(X), log_distance, slope, X.shape[1])
    return replace(graph, thick_axes=graph.main_axes(X).shape[1])


def links_between(labels: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """A symmetric matrix: how many neighbour links join each two labels."""
    links = cross_counts(labels[:, None], labels[neighbours], (labels.max() + 1,) * 2)
    np.fill_diagonal(links, 0)
    return links + links.T
