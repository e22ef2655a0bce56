"""The search for groups in a sample: several families of model propose partitions, and a chooser picks one."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from agrupa.auto import chooser, no_groups
from agrupa.auto.candidates.features import MEASURES, describe, measure, table_features
from agrupa.auto.candidates.pool import DENSITY, Candidate, Pool
from agrupa.auto.density.search import search_density, usual_smallest
from agrupa.auto.given_k import candidates_of_sizes
from agrupa.auto.one_population import contrasts
from agrupa.auto.sample import MEASURED, Sample
from agrupa.kernels.chunks import map_tasks
from agrupa.matrix.labels import cross_counts

_FEWEST_ROWS, _FEWEST_TO_TEST, _FAVOURITES, _MOST_GROUPS = 6, 4, 2, 200
_SURELY_JOINED, _SURELY_APART = -1.0, 3.0


class Search:
    """Each stage runs when it is first needed, with randomness of its own. Labels are of the sample's first rows."""

    def __init__(self, sample: Sample, fewest: int | None, rng: np.random.Generator) -> None:
        """``fewest`` are the rows of the sample that a group needs, if the user says."""
        self.sample, self.fewest, self._rngs = sample, fewest or 0, rng.spawn(4)
        smallest = usual_smallest(sample) if fewest is None else max(_FEWEST_TO_TEST, fewest)
        self.density = search_density(sample, smallest, rng, sample.n_jobs)

    @cached_property
    def labels(self) -> np.ndarray:
        """All 0 if there are no groups."""
        if self.density_is_clear:
            return self.density.labels()
        if len(self.sample.rows) >= _FEWEST_ROWS and self.candidates:
            merits = chooser.merits(*self.described)
            if no_groups.has_groups(no_groups.evidence(self.sample_evidence(), self.described[0], merits)):
                return self._on_more_rows(self.candidates[merits.argmax()])
        return np.zeros(len(self.sample.rows), np.intp)

    def labels_of_size(self, ks: Sequence[int]) -> np.ndarray | None:
        """The best partition into one of these numbers of groups; None if no family gives one."""
        if self.labels.max() + 1 in ks:
            return self.labels
        if 1 in ks and len(ks) == 1:
            return np.zeros_like(self.labels)
        if len(self.sample.rows) < _FEWEST_ROWS or not self.candidates:
            return None
        ks = [k for k in ks if 1 < k <= min(len(self.pool.space.scores) // 2, _MOST_GROUPS)]
        best = np.argsort(-chooser.merits(*self.described), kind="stable")[:_FAVOURITES]
        candidates, features, rand = self.with_sizes(ks, [self.candidates[at] for at in best])
        if not (fits := np.flatnonzero([own.k in ks for own in candidates])).size:
            return None
        large = np.array([np.bincount(candidates[at].labels).min() >= self._fewest_of_pool for at in fits])
        return self._on_more_rows(candidates[fits[np.lexsort((-chooser.merits(features, rand)[fits], ~large))[0]]])

    @cached_property
    def density_is_clear(self) -> bool:
        """Whether the merge model found groups with no doubt either way, so that other models would add nothing."""
        groups, joined, apart = self.density.joins[0]
        sample, relevant = self.sample, self.sample.relevant
        measured = np.isin(sample.kinds, MEASURED) & relevant
        smooth = 2 * measured.sum() > len(set(sample.variables[relevant])) and sample.shapes.piles[measured].max() < 0.1
        return bool(groups.any() and smooth and joined < _SURELY_JOINED and (apart > _SURELY_APART).all())

    @cached_property
    def pool(self) -> Pool:
        return Pool(self.sample, self._rngs[0])

    @cached_property
    def candidates(self) -> list[Candidate]:
        return self.pool.tidied(self.pool.usual(self.density, self._rngs[1]), self._fewest_of_pool)

    @cached_property
    def described(self) -> tuple[np.ndarray, np.ndarray]:
        """The candidates' features, and their adjusted Rand indices with each other."""
        return describe(self.candidates, self._measures, table_features(self.pool, self.density), len(self.candidates))

    def sample_evidence(self) -> np.ndarray:
        return np.r_[contrasts(self.sample, self._rngs[2]), no_groups.column_features(self.sample)]

    def with_sizes(
        self, ks: Sequence[int], favourites: list[Candidate]
    ) -> tuple[list[Candidate], np.ndarray, np.ndarray]:
        """The usual candidates and those of these sizes, and what ``described`` gives for them all."""
        more = candidates_of_sizes(self.pool, self.candidates, favourites, ks, self._rngs[3])
        candidates, measures = self.candidates + more, np.concatenate([self._measures, self._measure(more)])
        return candidates, *describe(
            candidates, measures, table_features(self.pool, self.density), len(self.candidates)
        )

    @cached_property
    def _measures(self) -> np.ndarray:
        return self._measure(self.candidates)

    def _measure(self, candidates: list[Candidate]) -> np.ndarray:
        found = map_tasks(lambda own: measure(self.pool, own.labels), candidates, self.sample.n_jobs)
        return np.reshape(list(found), (-1, len(MEASURES)))

    @property
    def _fewest_of_pool(self) -> int:
        return self.fewest * len(self.pool.space.scores) // len(self.sample.rows)

    def _on_more_rows(self, chosen: Candidate) -> np.ndarray:
        """The search by density has labelled the whole sample, which shows thin shapes better."""
        if chosen.family in DENSITY:
            labels = self.density.labels(DENSITY.index(chosen.family))
            shared = cross_counts(labels[: len(chosen.labels)], chosen.labels, (labels.max() + 1, chosen.k))
            if (np.count_nonzero(shared, axis=1) == 1).all():
                return shared.argmax(axis=1)[labels]
        return chosen.labels
