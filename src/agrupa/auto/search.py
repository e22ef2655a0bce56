"""The search for groups in a sample: cut it into pieces, join those, and try overlapping segments on what is left."""

from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components

from agrupa.auto.cutting import cut_into_pieces, settled_pieces
from agrupa.auto.graph import FEW_DIMENSIONS
from agrupa.auto.judge import join
from agrupa.auto.labels import renumbered
from agrupa.auto.mosaic import Mosaic
from agrupa.auto.sample import Sample
from agrupa.auto.segments import find_segments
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
    mosaic = cut_into_pieces(sample, smallest, rng, n_jobs)
    found = join_pieces(mosaic, 0)
    rows = np.flatnonzero(found.labels == np.bincount(found.labels).argmax())
    if 2 * len(rows) <= len(found.labels):
        return found
    segments = find_segments(sample.columns[rows], sample.rows[np.ix_(rows, sample.telling)], smallest, rng, n_jobs)
    if segments is None:
        return found
    # The spreading of ties served the test; the rows as given place the borders better.
    given = sample.rows[rows]
    segments = nearest(given, group_means(given, segments)[0], n_jobs)[0]
    pieces = _replaced(found.pieces, rows, segments)
    # K-means cuts any curved shape cleanly, so the judge hears the segments too. Having passed a test, they
    # meet a lower bar: the more so where shapes are unlikely, and where little else was found.
    bar = (2 * len(rows) / len(pieces) - 1) * (-2 if sample.graph.dimension(rows) <= FEW_DIMENSIONS else -4)
    segments = join(Mosaic(sample.graph, mosaic.axes, pieces, found.labels), bar)[pieces[rows]]
    if segments.min() == segments.max():
        return found
    return Finding(_replaced(found.labels, rows, segments), pieces, "overlapping")


def _replaced(labels: np.ndarray, rows: np.ndarray, parts: np.ndarray) -> np.ndarray:
    labels = labels.copy()
    labels[rows] = labels.max() + 1 + parts
    return renumbered(labels)


def join_pieces(mosaic: Mosaic, bar: float) -> Finding:
    """The groups whose log odds of being apart reach the bar. They are distinct if half of the splits are clear."""
    groups = join(mosaic, bar)
    splits = groups.max()
    densest = dict(zip(map(tuple, np.sort(groups[mosaic.seams.ends[::-1]])), mosaic.borders[::-1], strict=True))
    touching = np.zeros((splits + 1, splits + 1), bool)
    for pair, border in densest.items():
        touching[pair] = not border.is_clear()
    clear_splits = connected_components(touching, directed=False)[0] - 1
    verdict = "none" if not splits else "distinct" if 2 * clear_splits >= splits else "overlapping"
    pieces = settled_pieces(mosaic, groups)
    return Finding(renumbered(groups[pieces]), renumbered(pieces), verdict)
