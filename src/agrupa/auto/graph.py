"""Each row's nearest neighbours, and what they say about density and dimension."""

from typing import NamedTuple

import numpy as np

from agrupa.kernels.nearest import k_nearest

NEIGHBOURS = 24


class Graph(NamedTuple):
    index: np.ndarray  # (n, k) neighbours, nearest first, without the row itself
    log_distance: np.ndarray  # (n, k)
    slope: np.ndarray  # (n,) its mean over some rows is 1 / their intrinsic dimension (Levina & Bickel 2004)

    def dimension(self, rows: np.ndarray | slice = slice(None)) -> float:
        return 1 / max(float(self.slope[rows].mean()), 1e-3)


def neighbour_graph(X: np.ndarray, n_jobs: int | None = None) -> Graph:
    """X holds at least three rows, on about the unit scale."""
    index, squared = k_nearest(X, X, min(NEIGHBOURS + 1, len(X)), n_jobs)
    log_distance = 0.5 * np.log(np.maximum(squared[:, 1:], 1e-30))
    slope = np.minimum(log_distance[:, -1] - log_distance[:, :-1].mean(axis=1), 2)
    return Graph(np.ascontiguousarray(index[:, 1:]), log_distance, slope)
