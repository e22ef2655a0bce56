"""Bring a partition_of to the number of groups that the user asked for."""

import numpy as np
from scipy.cluster.hierarchy import cut_tree

from agrupa.auto.borders import group_borders, merge_order
from agrupa.auto.cutting import cut_into_components
from agrupa.auto.merge_model import join
from agrupa.auto.sample import Sample
from agrupa.auto.search import Partition, partition_of
from agrupa.checks import count_distinct_rows
from agrupa.kernels.kmeans import kmeans, kmeans_plus_plus
from agrupa.kernels.nearest import nearest
from agrupa.matrix.labels import renumbered, rows_by_label

_LOWER_THRESHOLDS = (-1.0, -2.0, -3.0)
_SPECK = 0.02
_STARTS = 8


def towards_k_groups(
    sample: Sample, found: Partition, k: int, smallest: int, rng: np.random.Generator, n_jobs: int | None
) -> np.ndarray:
    """Lower the thresholds until there are enough groups, then merge the least separated until there are k.

    Where density does not show k groups there are fewer labels, and ``divide`` makes up the rest.
    """
    if found.labels.max() + 1 < k and found.verdict != "none":
        component_graph = cut_into_components(sample, smallest, rng, n_jobs)
        bolder = (partition_of(component_graph, join(component_graph, threshold)) for threshold in _LOWER_THRESHOLDS)
        found = next((other for other in bolder if other.labels.max() + 1 >= k), found)
    if found.labels.max() + 1 < k:
        # Overlapping segments are one way to cut among many, so they need not be kept whole.
        return found.labels if found.verdict == "distinct" else np.zeros_like(found.labels)
    labels = _without_specks(sample.points, found.labels, k)
    if labels.max() + 1 == k:
        return labels
    return cut_tree(merge_order(group_borders(sample, labels, found.components, n_jobs), labels.max() + 1), k)[
        labels, 0
    ]


def _without_specks(X: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    """Give up tiny groups before merging large ones, however far away they lie."""
    sizes = np.bincount(labels)
    spare = np.argsort(-sizes, kind="stable")[k:]
    loose = np.isin(labels, spare[sizes[spare] < _SPECK * len(labels)])
    labels = labels.copy()
    labels[loose] = labels[~loose][nearest(X[loose], X[~loose])[0]]
    return renumbered(labels)


def divide(X: np.ndarray, labels: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    """Cut groups by K-means until there are k, giving each new part to the group whose error it lowers most."""
    groups = [X[rows] for rows in rows_by_label(labels)]

    def cut(group: int, parts: int, starts: int = 1) -> tuple[np.ndarray, float]:
        rows = groups[group]
        if count_distinct_rows(rows, parts) < parts:
            return np.empty(0), np.inf
        fits = (kmeans(rows, kmeans_plus_plus(rows, parts, rng), tol=1e-5)[1:] for _ in range(starts))
        return min(fits, key=lambda fit: fit[1])

    parts = np.ones(len(groups), np.intp)
    if len(groups) == 1:
        parts[0] = k
    elif len(groups) < k:
        errors = np.array([[cut(group, 1)[1], cut(group, 2, 2)[1]] for group in range(len(groups))])
        while parts.sum() < k:
            group = int(np.argmin(errors[:, 1] - errors[:, 0]))
            parts[group] += 1
            errors[group] = errors[group, 1], cut(group, parts[group] + 1, 2)[1]
    divided = np.empty_like(labels)
    for group, first in enumerate(parts.cumsum() - parts):
        divided[labels == group] = first + (cut(group, parts[group], _STARTS)[0] if parts[group] > 1 else 0)
    return divided
