"""Verdict, confidence, outliers and evidence for the groups of any method that labels by nearest prototype."""

from typing import NamedTuple

import numpy as np

from agrupa.auto.cells import Cells, make_cells
from agrupa.auto.evidence import group_borders, merge_order
from agrupa.auto.grouping import Grouping
from agrupa.auto.labels import cross_counts, ranks_by_size, renumbered
from agrupa.auto.sample import Sample, draw_sample
from agrupa.auto.search import Finding, find_groups, usual_smallest
from agrupa.kernels.chunks import one_blas_thread
from agrupa.kernels.nearest import nearest
from agrupa.options import Seed, generator

_KEPT_WHOLE = 0.9  # the share of a distinct group that must keep one label


class Assessment(NamedTuple):
    grouping: Grouping  # groups are numbered by falling size
    labels: np.ndarray
    verdict: str
    borders: np.ndarray  # see ``group_borders``
    merges: np.ndarray  # see ``merge_order``


@one_blas_thread()
def assess(
    X: np.ndarray,
    prototypes: np.ndarray,
    prototype_labels: np.ndarray,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> Assessment:
    """Prototypes keep their order; those of a label that no row takes are dropped."""
    rng = generator(random_state)
    sample = draw_sample(X, rng, n_jobs)
    found = find_groups(sample, usual_smallest(sample), rng, n_jobs)
    return conclude(X, sample, found, prototypes.astype(X.dtype), prototype_labels, n_jobs)


def conclude(
    X: np.ndarray,
    sample: Sample,
    found: Finding,
    prototypes: np.ndarray,
    prototype_labels: np.ndarray,
    n_jobs: int | None,
    cells: Cells | None = None,
    min_size: int = 1,
) -> Assessment:
    """Label every row, and judge those labels against what the search found in the sample."""
    while True:
        labels = prototype_labels[nearest(X, prototypes, n_jobs)[0]]
        sizes = np.bincount(labels, minlength=prototype_labels.max() + 1)
        kept = sizes[prototype_labels] >= min(min_size, sizes.max())
        if kept.all():
            break
        prototypes, prototype_labels, cells = prototypes[kept], prototype_labels[kept], None
    rank = ranks_by_size(sizes)
    labels, prototype_labels = rank[labels], rank[prototype_labels]
    in_sample = prototype_labels[nearest(sample.rows, prototypes, n_jobs)[0]]
    if cells is None:
        rows, own = _with_rare_groups(X, labels, sample.rows, in_sample)
        cells = make_cells(rows, own, sample.graph.dimension())
    else:
        cells = cells._replace(cell_labels=rank[cells.cell_labels])
    order = np.argsort(cells.cell_labels, kind="stable")
    grouping = Grouping(prototypes, prototype_labels, *(array[order] for array in cells))
    borders = group_borders(sample, in_sample, found.pieces)
    return Assessment(grouping, labels, _verdict(found, in_sample), borders, merge_order(borders, grouping.n_clusters))


def _with_rare_groups(
    X: np.ndarray, labels: np.ndarray, rows: np.ndarray, own: np.ndarray, enough: int = 20
) -> tuple[np.ndarray, np.ndarray]:
    """The sample's rows and labels, with more rows of the groups that it hardly holds."""
    rare = np.flatnonzero(np.bincount(own, minlength=labels.max() + 1) < enough * (len(rows) < len(X)))
    more = np.concatenate([np.empty(0, np.intp), *(np.flatnonzero(labels == label)[:enough] for label in rare)])
    return np.concatenate([rows, X[more]]), np.concatenate([own, labels[more]])


def _verdict(found: Finding, labels: np.ndarray) -> str:
    """Labels that cut through a distinct group have a border with no valley."""
    if found.verdict != "distinct":
        return found.verdict
    counts = cross_counts(found.labels, renumbered(labels))
    return "distinct" if (counts.max(axis=1) >= _KEPT_WHOLE * counts.sum(axis=1)).all() else "overlapping"
