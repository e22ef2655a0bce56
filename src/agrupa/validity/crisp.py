"""Indices of a crisp partition, NaN unless there are two groups and one of them has two rows.

They equal scikit-learn's. Its calls cost milliseconds at any size, which would be most of the time of ``select_k``.
"""

import numpy as np
from scipy.spatial.distance import cdist, pdist, squareform

from agrupa.kernels.sums import label_sums

CRISP_INDICES = ("silhouette", "davies_bouldin", "calinski_harabasz")

_SILHOUETTE_ROWS = 600


def silhouette(distances: np.ndarray, labels: np.ndarray) -> float:
    """Rousseeuw (1987), from the distances between all rows. Higher is better."""
    _, group, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    if not 1 < len(sizes) < len(group):
        return np.nan
    sums, own = label_sums(distances, group, len(sizes))[0], (group, np.arange(len(group)))
    inside = sums[own] / np.maximum(sizes[group] - 1, 1)
    sums[own] = np.inf
    outside = (sums / sizes[:, None]).min(axis=0)
    scored = (sizes[group] > 1) & (inside + outside > 0)
    return float(((outside - inside)[scored] / np.maximum(inside, outside)[scored]).sum() / len(group))


def worst_ratios(spreads: np.ndarray, centres: np.ndarray) -> float:
    """The index of Davies & Bouldin (1979), from any measure of each group's spread. Lower is better."""
    apart = cdist(centres, centres)
    return float(((spreads[:, None] + spreads) / np.where(apart > 0, apart, np.inf)).max(axis=1).mean())


class CrispScorer:
    """Scores any labels of the same shuffled rows. The silhouette, which takes all pairs, sees only the first rows."""

    def __init__(self, X: np.ndarray) -> None:
        self.rows = X - X.mean(axis=0, dtype=np.float64)
        self.distances = squareform(pdist(self.rows[:_SILHOUETTE_ROWS]))

    def __call__(self, labels: np.ndarray) -> dict[str, float]:
        scores = dict.fromkeys(CRISP_INDICES, np.nan)
        _, group, sizes = np.unique(labels, return_inverse=True, return_counts=True)
        if 1 < (k := len(sizes)) < (n := len(group)):
            centres = label_sums(self.rows, group, k)[0] / sizes[:, None]
            offsets = self.rows - centres.take(group, axis=0)
            squared = np.einsum("ij,ij->i", offsets, offsets)
            within, between = squared.sum(), sizes @ np.square(centres).sum(axis=1)
            scores["silhouette"] = silhouette(self.distances, labels[:_SILHOUETTE_ROWS])
            scores["davies_bouldin"] = worst_ratios(np.bincount(group, np.sqrt(squared)) / sizes, centres)
            scores["calinski_harabasz"] = between * (n - k) / (within * (k - 1)) if within else 1.0
        return scores
