"""Candidates with the number of groups that the user asked for."""

from collections.abc import Sequence

import numpy as np

from agrupa.auto.candidates.pool import DENSITY, Candidate, Pool
from agrupa.auto.candidates.space import Space
from agrupa.checks import count_distinct_rows
from agrupa.kernels.kmeans import kmeans, kmeans_plus_plus
from agrupa.kernels.sums import label_sums
from agrupa.matrix.labels import cross_counts, renumbered, rows_by_label

_TINY_SHARE, _STARTS = 0.02, 8


def candidates_of_sizes(
    pool: Pool, usual: Sequence[Candidate], favourites: Sequence[Candidate], ks: Sequence[int], rng: np.random.Generator
) -> list[Candidate]:
    """Each family's answer for each k. Those that cannot be told a k, and the ``favourites``, are merged or divided."""
    found = pool.of_sizes(ks, rng)
    for k in ks:
        sources = list(favourites)
        for families in (DENSITY, ("communities",)):
            own = [candidate for candidate in usual if candidate.family in families]
            sources += sorted(own, key=lambda candidate: (candidate.k < k, abs(candidate.k - k)))[:1]
        for source in sources:
            larger = [own for own in pool.tidied([source], int(_TINY_SHARE * len(source.labels))) if own.k >= k]
            labels = _merge(pool.space, (larger or [source])[0].labels, k)
            if count_distinct_rows(pool.space.scores, k) == k:
                found.append(source._replace(labels=divide(pool.space.scores, labels, k, rng)))
    return [candidate for candidate in found if candidate.k in ks]


def _merge(space: Space, labels: np.ndarray, k: int) -> np.ndarray:
    """Join the groups that share most links until there are k; and of those that share none, the nearest."""
    while (count := labels.max() + 1) > k:
        links = cross_counts(labels[:, None], labels[space.neighbours], (count, count))
        sums, sizes = label_sums(space.scores, labels, count)
        means = sums / sizes[:, None]
        ward = np.square(means[:, None] - means).sum(axis=2) / (1 / sizes[:, None] + 1 / sizes)
        closeness = (links + links.T) / np.minimum.outer(sizes, sizes) - 1e-7 * ward
        np.fill_diagonal(closeness, -np.inf)
        kept, gone = divmod(closeness.argmax(), count)
        labels = renumbered(np.where(labels == gone, kept, labels))
    return labels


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
