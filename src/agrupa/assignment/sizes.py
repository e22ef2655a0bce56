"""Number groups by their size among all rows, and hold them to a smallest size."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy.spatial.distance import cdist

from agrupa.assignment.grouping import Grouping
from agrupa.kernels.rows import AnyRows, Rows, fold
from agrupa.matrix.labels import ranks_by_size

_MOST_ROUNDS = 2_000


def numbered_by_size(
    grouping: Grouping, X: AnyRows, fewest: int, n_jobs: int | None
) -> tuple[Grouping, AnyRows, list[int]]:
    """The grouping without groups of under ``fewest`` rows and with 0 for the largest, the labels, and the sizes."""
    while True:
        predict, k = partial(grouping.predict, n_jobs=n_jobs), grouping.n_clusters
        labels = X.map(predict) if isinstance(X, Rows) else predict(X)
        sizes = _sizes(labels, k)
        rank = ranks_by_size(sizes)
        if k == 1 or sizes.min() >= fewest:
            break
        # The rows of one small group may be enough to save another.
        grouping = grouping.renumbered(np.where((rank == k - 1) | (sizes == 0), -1, rank))
    numbered = np.append(rank, -1).take
    labels = labels.map(numbered) if isinstance(labels, Rows) else numbered(labels)
    return grouping.renumbered(rank), labels, sorted(sizes.tolist(), reverse=True)


def _sizes(labels: AnyRows, k: int) -> np.ndarray:
    return fold(labels, lambda block, _: np.bincount(block + 1, minlength=k + 1)[1:], lambda one, other: one + other)


def with_larger_groups(grouping: Grouping, rows: np.ndarray, fewest: int) -> Grouping:
    """Move the borders, by the prototypes' offsets, until each group has ``fewest`` of these rows."""
    means, owners, offsets = grouping.prototypes
    distances = cdist(grouping.place(rows), grouping.metric.place(means), "sqeuclidean") + offsets
    by_group = np.column_stack([distances[:, owners == group].min(axis=1) for group in range(grouping.n_clusters)])
    bonus = np.zeros(grouping.n_clusters)
    for _ in range(_MOST_ROUNDS):
        costs = by_group - bonus
        sizes = np.bincount(costs.argmin(axis=1), minlength=len(bonus))
        if sizes[group := sizes.argmin()] >= fewest:
            break
        margins = np.unique(needed := costs[:, group] - np.delete(costs, group, axis=1).min(axis=1))
        last = margins.searchsorted(np.partition(needed, fewest - 1)[fewest - 1])
        bonus[group] += margins[last : last + 2].mean()
    offsets = offsets - bonus[owners]
    return replace(grouping, prototypes=grouping.prototypes._replace(offsets=offsets - offsets.min()))
