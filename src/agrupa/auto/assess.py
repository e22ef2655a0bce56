"""Verdict, confidence, outliers and evidence for the groups of any method that labels by nearest prototype."""

from typing import Any, NamedTuple

import numpy as np

from agrupa.assignment.grouping import Grouping
from agrupa.assignment.prototypes import Cells, make_cells
from agrupa.auto.borders import group_borders, merge_order
from agrupa.auto.sample import Sample, draw_sample
from agrupa.auto.search import Partition, find_groups, usual_smallest
from agrupa.kernels.chunks import one_blas_thread
from agrupa.kernels.nearest import nearest
from agrupa.kernels.rows import AnyRows, Rows, per_row, winners_and_hits
from agrupa.matrix.labels import cross_counts, ranks_by_size, renumbered
from agrupa.matrix.sampling import rows_of_rare_groups
from agrupa.options import Seed, generator

_KEPT_WHOLE = 0.9  # the share of a distinct group that must keep one label
_ENOUGH_ROWS = 20


class Assessment(NamedTuple):
    grouping: Grouping  # groups are numbered by falling size
    labels: Any  # as ``per_row`` gives them
    verdict: str
    borders: np.ndarray  # see ``group_borders``
    merges: np.ndarray  # see ``merge_order``


@one_blas_thread()
def assess(
    X: AnyRows,
    prototypes: np.ndarray,
    prototype_labels: np.ndarray,
    random_state: Seed = 0,
    n_jobs: int | None = None,
    everyone: AnyRows | None = None,
) -> Assessment:
    """Prototypes keep their order; those of a label that no row takes are dropped."""
    rng = generator(random_state)
    sample = draw_sample(X, rng, n_jobs)
    found = find_groups(sample, usual_smallest(sample), rng, n_jobs)
    return conclude(
        X if everyone is None else everyone, sample, found, prototypes.astype(X.dtype), prototype_labels, n_jobs
    )


def conclude(
    X: AnyRows,
    sample: Sample,
    found: Partition,
    prototypes: np.ndarray,
    prototype_labels: np.ndarray,
    n_jobs: int | None,
    cells: Cells | None = None,
    min_size: int = 1,
) -> Assessment:
    """Label every row, and judge those labels against what the search found in the sample."""
    while True:
        winners, hits = winners_and_hits(X, prototypes, n_jobs)
        sizes = np.bincount(prototype_labels, hits).astype(np.intp)
        kept = sizes[prototype_labels] >= min(min_size, sizes.max())
        if kept.all() and sizes.max() < min_size and np.count_nonzero(sizes) > 1:  # equal groups, all too small
            kept = prototype_labels != sizes.argmax()
        if kept.all():
            break
        prototypes, prototype_labels, cells = prototypes[kept], prototype_labels[kept], None
    rank = ranks_by_size(sizes)
    prototype_labels = rank[prototype_labels]
    labels = per_row(winners, prototype_labels.take)
    in_sample = prototype_labels[nearest(sample.rows, prototypes, n_jobs)[0]]
    if cells is None:
        each = winners.map(prototype_labels.take) if isinstance(winners, Rows) else labels
        more = X[rows_of_rare_groups(each, sorted(sizes, reverse=True), len(sample.rows), _ENOUGH_ROWS)]
        rows = np.concatenate([sample.rows, more])
        cells = make_cells(rows, prototype_labels[nearest(rows, prototypes)[0]], sample.graph.dimension())
    else:
        cells = cells._replace(cell_labels=rank[cells.cell_labels])
    order = np.argsort(cells.cell_labels, kind="stable")
    grouping = Grouping(prototypes, prototype_labels, **{name: own[order] for name, own in cells._asdict().items()})
    borders = group_borders(sample, in_sample, found.components, n_jobs)
    return Assessment(grouping, labels, _verdict(found, in_sample), borders, merge_order(borders, grouping.n_clusters))


def _verdict(found: Partition, labels: np.ndarray) -> str:
    """Labels that cut through a distinct group have a border with no valley."""
    if found.verdict != "distinct":
        return found.verdict
    counts = cross_counts(found.labels, renumbered(labels))
    return "distinct" if (counts.max(axis=1) >= _KEPT_WHOLE * counts.sum(axis=1)).all() else "overlapping"
