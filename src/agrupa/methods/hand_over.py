"""What a fitted first stage gives to the second, and the number of groups that this suggests."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from agrupa.checks import count_distinct_rows
from agrupa.kernels.kmeans import kmeans_plus_plus
from agrupa.kernels.nearest import nearest
from agrupa.kernels.rows import AnyRows, winners_and_hits
from agrupa.kernels.separation import CLEAR_GAP, group_gaps
from agrupa.methods.asca import ASCA
from agrupa.methods.choose_centres import best_kmeans, davies_bouldin, merge_centres, sweep
from agrupa.methods.prototypes import group_means
from agrupa.methods.soinn import SOINN
from agrupa.methods.som import SOM
from agrupa.options import sample_index

_GAP_SAMPLE = 2_000
_DRAWS_PER_GROUP = 20


@dataclass
class HandOver:
    """The prototypes that win a row of X, and how many each wins."""

    X: Any  # in blocks only after a map, and then only until ``needs_rows``
    prototypes: np.ndarray
    weights: np.ndarray
    max_clusters: int
    groups: tuple[np.ndarray, np.ndarray] | None  # the means and sizes of the first stage's own groups
    only_centres: bool  # the prototypes are those means, which leaves a centre-based stage nothing to do with them
    n_jobs: int | None

    @classmethod
    def of(cls, first: Any, X: Any, max_clusters: int | None, n_jobs: int | None) -> HandOver:
        if isinstance(first, SOM):
            prototypes, weights = first.prototypes_, first.hits_.ravel().astype(np.float64)
        else:
            prototypes = _settled(first.first_nodes_, X, n_jobs) if isinstance(first, SOINN) else first.prototypes_
            weights = _rows_won(X, prototypes, n_jobs)
        groups = group_means(X, first.labels_) if isinstance(first, ASCA | SOINN) else None
        # SOINN may keep very few nodes, so it gets the range that a map of these rows would.
        units = 5 * math.sqrt(len(X)) if isinstance(first, SOINN) else len(prototypes)
        largest = max_clusters or math.ceil(math.sqrt(units))
        only_centres = isinstance(first, ASCA)
        return cls(X, prototypes[weights > 0], weights[weights > 0], largest, groups, only_centres, n_jobs)

    def find_centres(self, rng: np.random.Generator) -> tuple[np.ndarray, dict[int, float]]:
        """Centres for the number of groups found, and the Davies-Bouldin index of each k tried."""
        if self.groups and self.only_centres:
            return self.groups[0], {}
        solutions = sweep(self.prototypes, self.weights, self.max_clusters, rng, self.n_jobs)
        # With a prototype to each group, no group has a spread and the index is 0 whatever the data.
        scored = [solution for solution in solutions if len(solution[0]) < len(self.prototypes)]
        scores = {len(solution[0]): davies_bouldin(self.prototypes, self.weights, *solution) for solution in scored}
        if self.groups:
            centres = self.groups[0]
        else:
            centres = min((own for own, _ in scored), key=lambda own: scores[len(own)], default=self.prototypes)

        # Both criteria tend to see two near groups as one when a third lies far off.
        sample = self.X[sample_index(len(self.X), _GAP_SAMPLE, rng)]
        winners = nearest(sample, self.prototypes, self.n_jobs)[0]
        for finer, labels in reversed(solutions):
            if len(finer) > len(centres) and group_gaps(sample, labels[winners], len(finer)).min() >= CLEAR_GAP:
                return finer, scores
        return centres, scores

    def centres_for(self, k: int, rng: np.random.Generator) -> np.ndarray:
        """Exactly k start centres."""
        if self.groups and len(self.groups[0]) >= k:
            return merge_centres(*self.groups, k)
        rows, weights = (self.X, None) if self.needs_rows(k) else (self.prototypes, self.weights)
        if self.groups or weights is None:
            return kmeans_plus_plus(rows, k, rng, weights, start=self.groups[0] if self.groups else self.prototypes)
        return best_kmeans(rows, weights, k, rng)[0]

    def needs_rows(self, k: int) -> bool:
        return self.only_centres or len(self.prototypes) < k

    def draw_prototypes(self, k: int, rng: np.random.Generator) -> None:
        """Replace the prototypes by well-spread rows, enough of them for k groups."""
        self.prototypes = kmeans_plus_plus(self.X, count_distinct_rows(self.X, _DRAWS_PER_GROUP * k), rng)
        self.weights = _rows_won(self.X, self.prototypes, self.n_jobs)


def _settled(nodes: np.ndarray, X: np.ndarray, n_jobs: int | None) -> np.ndarray:
    """Each node moved to the mean of the rows that it wins: on wide rows, most nodes are still single inputs."""
    return group_means(X, nearest(X, nodes, n_jobs)[0])[0].astype(X.dtype)


def _rows_won(X: AnyRows, prototypes: np.ndarray, n_jobs: int | None) -> np.ndarray:
    return winners_and_hits(X, prototypes, n_jobs)[1].astype(np.float64)
