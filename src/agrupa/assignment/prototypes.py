"""Condense labelled rows into cells, and into prototypes that give those rows their labels back."""

from typing import NamedTuple

import numpy as np

from agrupa.kernels.kmeans import kmeans
from agrupa.kernels.nearest import nearest, nearest_in_chunk
from agrupa.kernels.neighbours import k_nearest
from agrupa.matrix.labels import ranked, rows_by_label
from agrupa.methods.prototypes import group_means

_MOST_CELLS, _FEW_WRONG, _CASCADE = 1024, 0.01, 10


class Cells(NamedTuple):
    """The cell fields of a ``Grouping``."""

    cells: np.ndarray
    cell_labels: np.ndarray
    cell_reach: np.ndarray
    cell_softness: np.ndarray


def make_cells(X: np.ndarray, labels: np.ndarray, dimension: float) -> Cells:
    """Cut each group into cells. X must be in random order: its first rows are the starting centres."""
    groups = [X[rows] for rows in rows_by_label(labels)]
    counts = np.sqrt([len(rows) for rows in groups])
    counts = np.maximum(counts * min(1, _MOST_CELLS / counts.sum()), 1).astype(int)
    cells = _cells(X, groups, counts, dimension)
    # Among columns of noise, cells follow the noise. Where whole groups place more rows right, they are the cells.
    errors = np.count_nonzero(cells.cell_labels[nearest(X, cells.cells)[0]] != labels)
    means = group_means(X, labels)[0]
    if not errors or np.count_nonzero(nearest(X, means)[0] != labels) >= errors:
        return cells
    cells = _cells(X, groups, np.ones_like(counts), dimension)
    # Between Gaussians, the softness is twice the variance along the line to the nearest other mean.
    steps = means[k_nearest(means, means, 2)[0][:, 1]] - means
    along = np.array([np.var(rows @ step) / (step @ step or 1) for rows, step in zip(groups, steps, strict=True)])
    return cells._replace(cell_softness=np.where(along > 0, 2 * along, cells.cell_softness))


def _cells(X: np.ndarray, groups: list[np.ndarray], counts: np.ndarray, dimension: float) -> Cells:
    parts = [_cut(rows, count, max(dimension, 1)) for rows, count in zip(groups, counts, strict=True)]
    cell_labels = np.repeat(np.arange(len(groups)), [len(centres) for centres, _ in parts])
    scales = np.concatenate([scales for _, scales in parts], axis=1)
    # A group of equal rows has no spread of its own.
    if not scales.all():
        scales[scales == 0] = max(np.median(scales), 1e-3 * float(np.ptp(X, axis=0).max()) ** 2) or 1
    return Cells(np.concatenate([centres for centres, _ in parts]), cell_labels, *scales)


def _cut(X: np.ndarray, count: int, dimension: float) -> tuple[np.ndarray, np.ndarray]:
    """The centres of a group's cells, and their reach and softness."""
    centres, cell, _ = kmeans(X, X[:count], max_iter=3)
    # A cell of one or two rows would shelter outliers.
    sizes = np.bincount(cell, minlength=count)
    centres = centres[sizes >= min(3, int(sizes.max()))]
    cell, distance = nearest_in_chunk(X, centres)
    # Nor may one wild row widen a cell.
    far = 4 * ranked(distance, 0.95 - 0.5 / len(X))
    spread = np.bincount(cell, distance.clip(max=far), len(centres)) / np.bincount(cell, None, len(centres)).clip(1)
    usual = ranked(spread[cell], 0.5)
    # Distances vary less in more dimensions. The factors match confidence to the error rate on generated groups.
    reach = max(usual * (1 + 4 / np.sqrt(dimension)) ** 2, far)
    return centres, np.array([np.full(len(centres), reach), np.maximum(spread, usual) * 5 / dimension**1.3])


def faithful_prototypes(X: np.ndarray, labels: np.ndarray, cells: Cells) -> tuple[np.ndarray, np.ndarray]:
    """The cells, plus the rows that they would mislabel (after Hart 1968). Equal rows must have equal labels."""
    kept = wrong = cells.cell_labels[nearest(X, cells.cells)[0]] != labels
    # Among columns of noise, each row that is added can draw in more of other groups than it saves.
    few_wrong = (np.bincount(labels, wrong) <= _FEW_WRONG * np.bincount(labels)).all()
    most = _CASCADE * (wrong.sum() + 1) if few_wrong and len(cells.cells) == labels.max() + 1 else len(X)
    found = cells.cells, cells.cell_labels
    while wrong.any():
        if kept.sum() > most:
            return cells.cells, cells.cell_labels
        found = np.concatenate([X[kept], cells.cells]), np.concatenate([labels[kept], cells.cell_labels])
        wrong = (found[1][nearest(X, found[0])[0]] != labels) & ~kept
        kept = kept | wrong
    return found
