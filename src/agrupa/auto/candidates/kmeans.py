"""K-means for many k. Its partitions also start the mixtures."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from agrupa.kernels.kmeans import kmeans, kmeans_plus_plus
from agrupa.matrix.labels import renumbered
from agrupa.methods.prototypes import group_means

_USUAL = (2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 15, 20, 28, 40, 60, 90)
_CELLS, _RESTARTED = 240, 12
_ROWS_PER_GROUP, _JUMPS = 10, 2


class KMeansSweep:
    """Ward's tree of small cells gives each k a start that changes little with the rows drawn."""

    def __init__(self, X: np.ndarray, rng: np.random.Generator) -> None:
        self.X, self.cell = X, np.arange(len(X))
        if len(X) > _CELLS:
            self.cell = renumbered(kmeans(X, kmeans_plus_plus(X, _CELLS, rng, trials=1), max_iter=2)[1])
        cells = group_means(X, self.cell)[0]
        self.tree = linkage(cells if len(cells) > 1 else cells.repeat(2, axis=0), "ward")

    def usual_ks(self) -> list[int]:
        """A grid, and the numbers at which the tree's heights jump most."""
        heights = self.tree[::-1, 2][: min(len(self.X) // 3, _CELLS // 2)] + 1e-3 * self.tree[-1, 2] + 1e-30
        jumps = 2 + np.argsort(heights[1:] / heights[:-1])[:_JUMPS]
        return sorted({*jumps.tolist(), *(k for k in _USUAL if k <= max(len(self.X) / _ROWS_PER_GROUP, 3))})

    def fit(self, k: int, rng: np.random.Generator) -> np.ndarray:
        X, k = self.X, min(k, len(self.X))
        by_tree = group_means(X, fcluster(self.tree, k, "maxclust")[self.cell].astype(np.intp))[0]
        starts = [kmeans_plus_plus(X, k, rng, start=by_tree) if len(by_tree) < k else by_tree]
        starts += [kmeans_plus_plus(X, k, rng) for _ in range(2 * (k <= _RESTARTED))]
        return renumbered(min((kmeans(X, start, tol=2e-4) for start in starts), key=lambda fit: fit[2])[1])
