"""Condense labelled rows into cells, and into prototypes that give every one of those rows its label back."""

from typing import NamedTuple

import numpy as np

from agrupa.kernels.kmeans import kmeans
from agrupa.kernels.nearest import nearest

_CELLS_PER_ROOT = 1.0  # a group of n rows gets this many cells per sqrt(n)
_MOST_CELLS = 1024


class Cells(NamedTuple):
    """The cell fields of a ``Grouping``."""

    cells: np.ndarray
    cell_labels: np.ndarray
    cell_reach: np.ndarray
    cell_softness: np.ndarray


def rows_by_label(labels: np.ndarray) -> list[np.ndarray]:
    """The row numbers of each label 0, 1, ..."""
    return np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])


def make_cells(X: np.ndarray, labels: np.ndarray) -> Cells:
    """Cut each group into cells. X must be in random order: its first rows are the starting centres."""
    groups = rows_by_label(labels)
    counts = _CELLS_PER_ROOT * np.sqrt([len(rows) for rows in groups])
    counts = np.maximum(counts * min(1, _MOST_CELLS / counts.sum()), 1).astype(int)
    centres, spreads = zip(*(_cut(X[rows], count) for rows, count in zip(groups, counts, strict=True)), strict=True)
    spread = np.maximum(np.concatenate(spreads), np.finfo(X.dtype).tiny)
    cell_labels = np.repeat(np.arange(len(groups)), [len(part) for part in centres])
    return Cells(np.concatenate(centres), cell_labels, 9 * spread, 2 * spread)


def _cut(X: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    centres, cell, _ = kmeans(X, X[:count], max_iter=3)
    # A cell of one or two rows would shelter outliers.
    sizes = np.bincount(cell, minlength=count)
    centres = centres[sizes >= min(3, sizes.max())]
    cell, distance = nearest(X, centres)
    spread = np.bincount(cell, distance, len(centres)) / np.maximum(np.bincount(cell, minlength=len(centres)), 1)
    return centres, np.maximum(spread, np.median(spread))


def faithful_prototypes(X: np.ndarray, labels: np.ndarray, cells: Cells) -> tuple[np.ndarray, np.ndarray]:
    """The cells, plus the rows that they would mislabel (after Hart 1968). Equal rows must have equal labels."""
    kept = np.zeros(len(X), bool)
    while True:
        prototypes = np.concatenate([X[kept], cells.cells])
        prototype_labels = np.concatenate([labels[kept], cells.cell_labels])
        wrong = (prototype_labels[nearest(X, prototypes)[0]] != labels) & ~kept
        if not wrong.any():
            return prototypes, prototype_labels
        kept |= wrong
