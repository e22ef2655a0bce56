"""Cut groups into small patches, whose means stand for their rows."""

import hashlib
from typing import NamedTuple

import numpy as np

from agrupa.assignment.grouping import Cells
from agrupa.assignment.metric import Metric
from agrupa.kernels.kmeans import kmeans
from agrupa.kernels.nearest import nearest_in_chunk
from agrupa.kernels.neighbours import k_nearest
from agrupa.matrix.labels import ranked, rows_by_label
from agrupa.methods.prototypes import group_means

FEWEST_ROWS = 5  # distinct ones behind a mean that is stored as it is
_BLUR = 0.2  # of the distance to the nearest other mean


class Cut(NamedTuple):
    cell: np.ndarray  # of each row; -1 for a stray one
    labels: np.ndarray  # of each cell, rising
    n_distinct: np.ndarray  # the rows of each cell

    def means(self, X: np.ndarray) -> np.ndarray:
        return group_means(X, self.cell.clip(0), (self.cell >= 0).astype(float))[0].astype(X.dtype)


def cut_groups(points: np.ndarray, labels: np.ndarray, distinct: np.ndarray, counts: np.ndarray) -> Cut:
    """Up to ``counts[g]`` cells for group g, by K-means from its first rows. Cells that are too small are dropped."""
    cell = np.empty(len(points), np.intp)
    owners: list[int] = []
    for group, (rows, count) in enumerate(zip(rows_by_label(labels), counts, strict=True)):
        own = kmeans(points[rows], points[rows[distinct[rows]][:count]], max_iter=4)[1] if count > 1 else 0 * rows
        kept = np.bincount(own, distinct[rows]) >= FEWEST_ROWS
        own, kept = (own, kept) if kept.any() else (0 * rows, np.ones(1, bool))
        cell[rows] = np.where(kept, len(owners) + kept.cumsum() - 1, -1)[own]
        owners += [group] * np.count_nonzero(kept)
    return Cut(cell, np.array(owners), np.bincount(cell + 1, distinct)[1:])


def concealed(means: np.ndarray, exposed: np.ndarray, rows: np.ndarray, metric: Metric) -> np.ndarray:
    """Move the ``exposed`` means, which would give rows away, in a direction that only those rows determine."""
    if not exposed.any():
        return means
    rng = np.random.default_rng(list(hashlib.sha256(rows.tobytes()).digest()))
    noise, points = rng.standard_normal(means[exposed].shape), metric.place(means)
    room = np.sqrt(k_nearest(points[exposed], points, min(2, len(points)))[1][:, -1:], dtype=np.float64)
    room[room == 0] = float(np.ptp(metric.place(rows), axis=0).max() or np.abs(points).max() or 1)
    transform = metric.transform
    lengths = np.linalg.norm(noise @ transform if transform.ndim == 2 else noise * transform, axis=1, keepdims=True)
    means = means.copy()
    means[exposed] += noise * _BLUR * room / lengths
    return means


def describe_cells(
    means: np.ndarray, owners: np.ndarray, metric: Metric, points: np.ndarray, labels: np.ndarray, dimension: float
) -> Cells:
    """Give each cell the reach and the softness that its group's rows show."""
    centres, groups = metric.place(means), [points[rows] for rows in rows_by_label(labels)]
    own_cells = (centres[owners == group] for group in range(len(groups)))
    scales = np.hstack([_scales(*each, max(dimension, 1)) for each in zip(groups, own_cells, strict=True)])
    if len(centres) == len(groups) > 1:
        # Between Gaussians, the softness is twice the variance along the line to the nearest other mean.
        steps = (centres[k_nearest(centres, centres, 2)[0][:, 1]] - centres).astype(np.float64)
        steps /= np.linalg.norm(steps, axis=1, keepdims=True) + 1e-300
        along = np.array([np.var(rows @ step) for rows, step in zip(groups, steps, strict=True)])
        scales[1] = np.where(along > 0, 2 * along, scales[1])
    if not scales.all():  # a group of equal rows has no spread of its own
        scales[scales == 0] = max(np.median(scales), 1e-3 * float(np.ptp(points, axis=0).max()) ** 2) or 1
    return Cells(means, owners, *scales)


def _scales(points: np.ndarray, centres: np.ndarray, dimension: float) -> np.ndarray:
    cell, distance = nearest_in_chunk(points, centres)
    far = 4 * ranked(distance, 0.95 - 0.5 / len(points))  # one wild row must not widen a cell
    spread = np.bincount(cell, distance.clip(max=far), len(centres)) / np.bincount(cell, None, len(centres)).clip(1)
    usual = ranked(spread[cell], 0.5)
    # Distances vary less in more dimensions. The factors match confidence to the error rate on generated groups.
    reach = max(usual * (1 + 4 / np.sqrt(dimension)) ** 2, far)
    return np.array([np.full(len(centres), reach), np.maximum(spread, usual) * 5 / dimension**1.3])
