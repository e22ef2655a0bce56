"""The search for groups in a sample: gaps first, then valleys, then overlapping segments."""

from typing import NamedTuple

import numpy as np

from agrupa.auto.gaps import split_at_gaps
from agrupa.auto.graph import FEW_DIMENSIONS
from agrupa.auto.labels import renumbered, rows_by_label
from agrupa.auto.pieces import find_pieces
from agrupa.auto.sample import Sample
from agrupa.auto.segments import find_segments
from agrupa.auto.valleys import Region
from agrupa.kernels.chunks import map_tasks
from agrupa.kernels.nearest import nearest
from agrupa.methods.prototypes import group_means


class Finding(NamedTuple):
    labels: np.ndarray  # for each row of the sample
    pieces: np.ndarray  # about Gaussian parts of the groups
    verdict: str


def usual_smallest(sample: Sample) -> int:
    """The fewest rows of a sample that can show a group among others."""
    return max(8, int(np.sqrt(len(sample.rows)) / 2))


def find_groups(sample: Sample, smallest: int, rng: np.random.Generator, n_jobs: int | None) -> Finding:
    found = split_by_density(sample, smallest, rng, n_jobs)
    rows = np.flatnonzero(found.labels == np.bincount(found.labels).argmax())
    if 2 * len(rows) <= len(found.labels):
        return found
    segments = find_segments(sample.columns[rows], sample.rows[np.ix_(rows, sample.telling)], smallest, rng, n_jobs)
    if segments is None:
        return found
    if _cuts_a_shape(sample, rows, segments):
        if found.labels.max():
            return found
        # The rows are now known to be more than one plain cloud, so a narrower gap will do.
        bolder = split_by_density(sample, smallest, rng, n_jobs, strictness=0.75)
        if bolder.labels.max():
            return bolder._replace(verdict="overlapping")
    # The spreading of ties served the test; the rows as given place the borders better.
    given = sample.rows[rows]
    segments = nearest(given, group_means(given, segments)[0], n_jobs)[0]
    labels, pieces = found.labels.copy(), found.pieces.copy()
    labels[rows], pieces[rows] = labels.max() + 1 + segments, pieces.max() + 1 + segments
    return Finding(renumbered(labels), renumbered(pieces), "overlapping")


def split_by_density(
    sample: Sample, smallest: int, rng: np.random.Generator, n_jobs: int | None, strictness: float = 1.0
) -> Finding:
    """The groups that gaps and valleys part. A strictness below 1 lowers every bar."""
    graph = sample.graph

    def split(task: tuple[np.ndarray, np.random.Generator]) -> tuple[np.ndarray, np.ndarray, int]:
        rows, rng = task
        pieces = np.zeros(len(rows), np.intp)
        if len(rows) >= 3 * smallest:
            axes = graph.main_axes(sample.points, rows)
            pieces = find_pieces(axes, graph.among(rows), smallest, rng)
        if not pieces.max():
            return pieces, pieces, 1
        groups, clear = Region(graph, rows, axes, pieces).groups(strictness)
        return groups[pieces], pieces, clear

    regions = rows_by_label(split_at_gaps(graph, smallest, strictness))
    parts = list(map_tasks(split, list(zip(regions, rng.spawn(len(regions)), strict=True)), n_jobs))
    labels, pieces = np.full((2, len(sample.rows)), -1)
    for rows, (own_labels, own_pieces, _) in zip(regions, parts, strict=True):
        labels[rows], pieces[rows] = labels.max() + 1 + own_labels, pieces.max() + 1 + own_pieces
    splits, clear_splits = labels.max(), sum(clear for *_, clear in parts) - 1
    verdict = "none" if not splits else "distinct" if 2 * clear_splits >= splits else "overlapping"
    return Finding(labels, pieces, verdict)


def _cuts_a_shape(sample: Sample, rows: np.ndarray, segments: np.ndarray) -> bool:
    """K-means cuts any curved group cleanly, so in few dimensions its cuts must also be wide and thinly filled."""
    if sample.graph.dimension(rows) > FEW_DIMENSIONS:
        return False
    region = Region(sample.graph, rows, sample.graph.main_axes(sample.points, rows), segments)
    return any(region.thinning(pair).mean() < 0.3 or region.border(pair).separation < 4.3 for pair in region.spine)
