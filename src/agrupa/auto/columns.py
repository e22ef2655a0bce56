"""Columns that show groups on their own. Among many columns of noise, distances between rows do not."""

import numpy as np

from agrupa.auto.border import BINS, valley_score
from agrupa.auto.graph import neighbour_graph
from agrupa.auto.sample import Sample

_DEPTH, _SURE = 0.6, 3.0
_MOST_TIED = 0.08


def on_split_columns(sample: Sample, n_jobs: int | None) -> Sample | None:
    """The sample as those columns alone show it; None if they are none, or all."""
    split = [at for at in split_columns(sample.columns) if not _is_tied(sample.rows[:, sample.telling[at]])]
    if len(split) in (0, sample.columns.shape[1]):
        return None
    points, telling = sample.columns.take(split, axis=1), sample.telling[split]
    return Sample(sample.rows, sample.twin, points, telling, points, neighbour_graph(points, n_jobs))


def _is_tied(column: np.ndarray) -> bool:
    """Ties alone must make no groups."""
    return bool(np.unique(column, return_counts=True)[1].max() > max(_MOST_TIED * len(column), 1))


def split_columns(X: np.ndarray) -> np.ndarray:
    """The positions of the columns that have a deep valley, with many rows on both sides."""
    ordered, tail = np.sort(X.T, axis=1), len(X) // 100
    # The valley is sought in the middle half of the edges, which is here the middle 80% of the range.
    edges = np.linspace(-0.3, 1.3, 2 * BINS + 1)
    totals = (own.searchsorted(own[tail] + edges * (own[-1 - tail] - own[tail])) for own in ordered)
    return np.flatnonzero([valley_score(own, _DEPTH) > _SURE for own in totals])
