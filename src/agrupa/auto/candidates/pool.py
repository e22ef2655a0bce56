"""Gather the partitions that every family proposes."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from agrupa.auto.candidates.communities import find_communities
from agrupa.auto.candidates.gaussians import SharedCovariance, fit_own_covariances
from agrupa.auto.candidates.kmeans import KMeansSweep
from agrupa.auto.candidates.latent_classes import LatentClasses
from agrupa.auto.candidates.space import principal_space
from agrupa.auto.density.search import DensitySearch
from agrupa.auto.sample import CANDIDATE_ROWS, Sample
from agrupa.kernels.chunks import map_tasks
from agrupa.kernels.nearest import nearest
from agrupa.matrix.labels import renumbered

DENSITY = "density", "bold_density", "cautious_density"  # in the order of ``DensitySearch.joins``
FAMILIES = "kmeans", "latent_classes", "shared_covariance", "own_covariances", "communities", *DENSITY
_MOST_CLASSES, _MOST_SHARED, _MOST_OWN = 20, 40, 12
_FEWEST_ROWS, _FEWEST_SHARE = 3, 0.003


class Candidate(NamedTuple):
    family: str
    labels: np.ndarray  # of the sample's first rows

    @property
    def k(self) -> int:
        return int(self.labels.max()) + 1


class Pool:
    """The models of a sample, which both propose partitions and score them."""

    def __init__(self, sample: Sample, rng: np.random.Generator) -> None:
        self.sample, self.space = sample, principal_space(sample, rng)
        self.sweep = KMeansSweep(self.space.scores, rng)
        self.classes, self.shared = LatentClasses(sample, self.space.scores), SharedCovariance(self.space.scores)

    def usual(self, density: DensitySearch, rng: np.random.Generator) -> list[Candidate]:
        found = [Candidate(name, density.labels(which)[:CANDIDATE_ROWS]) for which, name in enumerate(DENSITY)]
        found += [Candidate("communities", labels) for labels in find_communities(self.space.neighbours)]
        return found + self.of_sizes(self.sweep.usual_ks(), rng)

    def of_sizes(self, ks: Sequence[int], rng: np.random.Generator) -> list[Candidate]:
        """From the families that are told a number of groups."""

        def fit(task: tuple[int, np.random.Generator]) -> list[Candidate]:
            k, rng = task
            found = {"kmeans": (start := self.sweep.fit(k, rng))}
            if k <= _MOST_CLASSES:
                found["latent_classes"] = self.classes.fit(start)
            if k <= _MOST_SHARED:
                found["shared_covariance"] = self.shared.fit(start)
            if k <= _MOST_OWN:
                found["own_covariances"] = fit_own_covariances(self.space.scores, start, rng)
            return [*map(Candidate._make, found.items())]

        tasks = list(zip(ks, rng.spawn(len(ks)), strict=True))
        return [candidate for own in map_tasks(fit, tasks, self.sample.n_jobs) for candidate in own]

    def tidied(self, candidates: Iterable[Candidate], fewest: int = 0) -> list[Candidate]:
        """Without tiny groups, partitions of one group, and repeats within a family."""
        X = self.space.scores
        found: dict[tuple[object, int], Candidate] = {}
        for family, labels in candidates:
            loose = np.bincount(labels)[labels] < max(fewest, _FEWEST_ROWS, _FEWEST_SHARE * len(X))
            if loose.any() and not loose.all():
                labels = labels.copy()
                labels[loose] = labels[~loose][nearest(X[loose], X[~loose], 1)[0]]
            if not loose.all() and (labels := renumbered(labels)).any():
                found.setdefault((family in DENSITY or family, labels.max()), Candidate(family, labels))
        return list(found.values())
