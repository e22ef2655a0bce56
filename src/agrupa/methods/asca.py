"""The ant system-based clustering algorithm."""

import math
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import pdist, squareform

from agrupa.checks import rows_to_fit
from agrupa.kernels.asca import collect, lay_trails
from agrupa.kernels.nearest import nearest, nearest_in_chunk
from agrupa.kernels.separation import merge_close, unit_scale
from agrupa.methods.prototypes import PrototypeClusterer, group_means, weighted_rows
from agrupa.options import Seed, check_count, check_number, generator, sample_index

_MIN_MEMBERS = 3
_MIN_SHARE = 0.05  # of the cluster being divided
_REACH = 3  # in root mean squared distances from a cluster's centre
_GATHER_ROUNDS = 10


class ASCA(PrototypeClusterer):
    """Divides clusters along ant trails and merges close ones until nothing changes (Kuo et al. 2005).

    The paper names the procedures; what each does is our reconstruction.

    Parameters
    ----------
    merge_factor : two clusters merge if their centres are nearer than this many times the sum of their spreads.
    rho : the evaporation of pheromone, which weakens the trails between far rows.
    max_iter : the most rounds of dividing and merging.
    max_samples : dividing takes memory for all pairs, so larger data are fitted on a random sample of this size.

    Attributes
    ----------
    cluster_centers_, prototypes_ : the centres.
    outlier_ : True for each row beyond the reach of its cluster. It is labelled all the same.
    """

    def __init__(
        self,
        *,
        merge_factor: float = 2.25,
        rho: float = 0.9,
        max_iter: int = 20,
        max_samples: int = 2_000,
        random_state: Seed = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.merge_factor = merge_factor
        self.rho = rho
        self.max_iter = max_iter
        self.max_samples = max_samples
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        check_number(self.merge_factor, "merge_factor")
        check_number(self.rho, "rho", 0, 1)
        check_count(self.max_iter, "max_iter")
        check_count(self.max_samples, "max_samples")
        all_rows = rows_to_fit(self, X)
        rows, weights = weighted_rows(all_rows, sample_weight)
        sample = sample_index(len(rows), self.max_samples, generator(self.random_state))
        clusters = _Clusters(rows[sample], weights[sample])

        errors: list[float] = []
        while len(errors) < self.max_iter:
            # Two halves of a lattice of groups look like those of one wide group, and would merge again at once.
            clusters.divide(float(self.rho))
            clusters.divide(float(self.rho))
            clusters.gather()
            clusters.merge(float(self.merge_factor))
            clusters.gather()
            clusters.remove()
            errors.append(clusters.error)
            if any(math.isclose(errors[-1], earlier, rel_tol=1e-9) for earlier in errors[:-1]):
                break
        self.n_iter_ = len(errors)

        kept = self._label_rows(all_rows, clusters.origin + clusters.scale * clusters.centres)[0]
        self.cluster_centers_ = self.prototypes_
        reach = clusters.scale**2 * clusters.squared_reach[kept]
        self.outlier_ = nearest(all_rows, self.prototypes_, self.n_jobs)[1] > reach[self.labels_]
        return self


class _Clusters:
    """The labels of the rows (-1: unassigned) and each cluster's centre and spread, kept in step."""

    def __init__(self, X: np.ndarray, weights: np.ndarray) -> None:
        self.X, self.origin, self.scale = unit_scale(X)
        self.weights = (weights / weights.max()).clip(1e-100)
        self.distances = squareform(pdist(self.X).astype(np.float32))
        self._assign(np.zeros(len(X), np.intp))

    def _assign(self, labels: np.ndarray) -> None:
        """Take these labels, less the clusters that are too small; the largest always stays."""
        sizes = np.bincount(labels[labels >= 0])
        kept = sizes >= _MIN_MEMBERS
        kept[sizes.argmax()] = True
        self.labels = np.where((labels >= 0) & kept[labels], np.cumsum(kept)[labels] - 1, -1)
        own, weights = self.labels.clip(0), self.weights * (self.labels >= 0)
        self.centres, totals = group_means(self.X, own, weights)
        gaps = self.X - self.centres[own]
        self.squared = np.einsum("ij,ij->i", gaps, gaps)
        errors = np.bincount(own, weights * self.squared)
        # The floor keeps rounding from putting the rows of a cluster without spread out of its reach.
        self.squared_reach = np.maximum(_REACH**2 * errors / totals, 1e-20)
        self.error = float(errors.sum())

    def divide(self, rho: float) -> None:
        """Split each cluster into the ants' large collections and the rest. Merging undoes a false split."""
        # Unassigned rows take part, or a small group far from every centre could never become a cluster.
        homes = np.where(self.labels < 0, nearest_in_chunk(self.X, self.centres)[0], self.labels)
        labels, unused = self.labels.copy(), len(self.centres)
        for cluster in range(len(self.centres)):
            members = np.flatnonzero(homes == cluster)
            if len(members) < 2 * _MIN_MEMBERS:
                continue
            weights, ants = self.weights[members], np.zeros(len(members), np.intp)
            trails = np.empty((len(members), len(members)), np.float32)
            lay_trails(self.distances, members, weights, rho, trails)
            collect(trails, weights, ants)
            large = (np.bincount(ants) >= _MIN_MEMBERS) & (np.bincount(ants, weights) >= _MIN_SHARE * weights.sum())
            large[0] = False
            if large.any():
                labels[members] = unused + np.where(large[ants], ants, 0)
                unused += len(large)
        self._assign(labels)

    def gather(self) -> None:
        """The paper's Agglomerate_obj: each row joins its nearest centre, if within reach."""
        for _ in range(_GATHER_ROUNDS):
            labels, squared = nearest_in_chunk(self.X, self.centres)
            labels[squared > self.squared_reach[labels]] = -1
            if np.array_equal(labels, self.labels):
                return
            self._assign(labels)

    def merge(self, limit: float) -> None:
        """The paper's Agglomerate."""
        self._assign(merge_close(self.X, self.weights, self.labels, self.centres, limit))

    def remove(self) -> None:
        self._assign(np.where(self.squared > self.squared_reach[self.labels], -1, self.labels))
