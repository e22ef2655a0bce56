"""Start centres for a second stage: by a sweep over k, or by adjusting the groups that the first stage found."""

import numpy as np
from scipy.spatial.distance import cdist, pdist

from agrupa.kernels.chunks import map_tasks
from agrupa.kernels.kmeans import kmeans, kmeans_plus_plus
from agrupa.validity.crisp import worst_ratios

_STARTS = 5


def davies_bouldin(X: np.ndarray, weights: np.ndarray, centres: np.ndarray, labels: np.ndarray) -> float:
    """The index with weighted root mean squared spreads, as in Vesanto & Alhoniemi (2000). Lower is better."""
    gaps = X - centres[labels]
    totals = np.bincount(labels, weights, len(centres))
    if not (totals.all() and pdist(centres).all()):
        return np.inf
    spreads = np.sqrt(np.bincount(labels, weights * np.einsum("ij,ij->i", gaps, gaps)) / totals)
    return worst_ratios(spreads, centres)


def best_kmeans(X: np.ndarray, weights: np.ndarray, k: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The centres and labels of the best of five starts."""
    runs = (kmeans(X, kmeans_plus_plus(X, k, rng, weights), weights) for _ in range(_STARTS))
    return min(runs, key=lambda run: run[2])[:2]


def sweep(
    X: np.ndarray, weights: np.ndarray, largest: int, rng: np.random.Generator, n_jobs: int | None
) -> list[tuple[np.ndarray, np.ndarray]]:
    """``best_kmeans`` for k = 2..largest, as far as the rows, which must be distinct, allow."""
    counts = range(2, min(largest, len(X)) + 1)
    tasks = list(zip(counts, rng.spawn(len(counts)), strict=True))
    return list(map_tasks(lambda task: best_kmeans(X, weights, *task), tasks, n_jobs))


def merge_centres(centres: np.ndarray, sizes: np.ndarray, k: int) -> np.ndarray:
    """Merge the pair that adds the least squared error (Ward's rule) until k are left."""
    centres, sizes = centres.astype(np.float64), sizes.astype(np.float64)
    while len(centres) > k:
        costs = cdist(centres, centres, "sqeuclidean") / (1 / sizes + 1 / sizes[:, None])
        np.fill_diagonal(costs, np.inf)
        pair = list(np.unravel_index(costs.argmin(), costs.shape))
        centres[pair[0]], sizes[pair[0]] = np.average(centres[pair], axis=0, weights=sizes[pair]), sizes[pair].sum()
        centres, sizes = np.delete(centres, pair[1], axis=0), np.delete(sizes, pair[1])
    return centres
