"""The verdict on a grouping, and the evidence for it, whatever method made it."""

from typing import NamedTuple

import numpy as np

from agrupa.assignment.cells import FEWEST_ROWS, concealed
from agrupa.assignment.grouping import Grouping, Prototypes
from agrupa.assignment.metric import Metric
from agrupa.assignment.prototypes import grouping_around
from agrupa.assignment.sizes import numbered_by_size
from agrupa.auto.borders import group_borders
from agrupa.auto.drift import drifts, moves_slowly
from agrupa.auto.sample import draw_sample
from agrupa.auto.search import Search
from agrupa.kernels.chunks import one_blas_thread
from agrupa.kernels.nearest import nearest
from agrupa.kernels.rows import AnyRows, fold
from agrupa.matrix.labels import cross_counts, first_of_equal_rows, renumbered
from agrupa.matrix.sampling import rows_of_rare_groups
from agrupa.matrix.typed_rows import TypedRows
from agrupa.options import Seed, generator, spread_rows

_KEPT_WHOLE = 0.9  # the share of a distinct group that must keep one label
_CELL_ROWS, _ENOUGH_ROWS = 10_000, 20


class Verdict(NamedTuple):
    word: str
    borders: np.ndarray  # see ``group_borders``
    drifts: bool


def verdict_on(grouping: Grouping, search: Search, natural: np.ndarray | None, n_jobs: int | None) -> Verdict:
    """``natural`` labels the sample's first rows as the search does when told nothing; None if the grouping is that."""
    sample, components = search.sample, search.density.components()
    labels = grouping.predict(sample.rows, n_jobs)
    borders, distinct = group_borders(sample, labels, components, n_jobs)
    drifting = moves_slowly(sample) and drifts(sample, grouping.predict(sample.drawn, n_jobs))
    if not (grouping.n_clusters > 1 if natural is None else natural.any()):
        return Verdict("none", borders, drifting)
    if natural is not None:
        points = sample.points
        natural = renumbered(
            np.r_[natural, natural[nearest(points[len(natural) :], points[: len(natural)], n_jobs)[0]]]
        )
        # Labels that cut through a distinct group have a border with no valley.
        shared = cross_counts(natural, labels)
        whole = all(shared.max(axis=1) >= _KEPT_WHOLE * shared.sum(axis=1))
        distinct = whole and group_borders(sample, natural, components, n_jobs).distinct
    return Verdict("distinct" if distinct and not drifting else "overlapping", borders, drifting)


@one_blas_thread()
def assess(
    typed: TypedRows, prototypes: np.ndarray, labels: np.ndarray, random_state: Seed = 0, n_jobs: int | None = None
) -> tuple[Grouping, Verdict]:
    """For another method's prototypes and their labels. Those of a label that no row takes are dropped."""
    X, rng = typed.complete, generator(random_state)
    search, prototypes = (
        Search(draw_sample(typed.informative, typed.columns, rng, n_jobs), None, rng),
        prototypes.astype(X.dtype),
    )
    rows, (hits, closest) = X[spread_rows(len(X), _CELL_ROWS)], _hits(X, prototypes, n_jobs)
    exposed = (hits < FEWEST_ROWS) | (closest <= 1e-9 * rows.var(axis=0, dtype=np.float64).sum())
    if (exposed := exposed & (hits > 0)).any():
        prototypes = concealed(prototypes, exposed, rows, Metric.plain(X.shape[1]))
        hits = _hits(X, prototypes, n_jobs)[0]
    kept = np.isin(labels, labels[hits > 0])
    own = Prototypes(prototypes[kept], renumbered(labels[kept]), np.zeros(kept.sum()))
    each = X.map(lambda block: own.labels[nearest(block, own.means, n_jobs)[0]])
    more = rows_of_rare_groups(each, np.bincount(own.labels, hits[kept]).astype(int).tolist(), len(rows), _ENOUGH_ROWS)
    rows = rng.permutation(np.concatenate([rows, X[more]]))
    distinct = first_of_equal_rows(rows)
    in_rows, dimension = own.labels[nearest(rows, own.means, n_jobs)[0]], search.sample.graph.dimension()
    grouping = numbered_by_size(grouping_around(own, rows, in_rows, distinct, dimension), typed.every, 1, n_jobs)[0]
    return grouping, verdict_on(grouping, search, search.labels, n_jobs)


def _hits(X: AnyRows, prototypes: np.ndarray, n_jobs: int | None) -> tuple[np.ndarray, np.ndarray]:
    """The number of rows that each prototype wins, and the squared distance to the nearest of them."""

    def one_block(block: np.ndarray, _: int) -> tuple[np.ndarray, np.ndarray]:
        (winners, squared), closest = nearest(block, prototypes, n_jobs), np.full(len(prototypes), np.inf, block.dtype)
        np.minimum.at(closest, winners, squared)
        return np.bincount(winners, minlength=len(prototypes)), closest

    return fold(X, one_block, lambda one, other: (one[0] + other[0], np.minimum(one[1], other[1])))
