"""Condense labelled rows into a grouping that gives those rows their labels back, and holds none of them."""

from typing import NamedTuple

import numpy as np

from agrupa.assignment.cells import FEWEST_ROWS, Cut, concealed, cut_groups, describe_cells
from agrupa.assignment.grouping import Grouping, Prototypes, nearest_with_offsets
from agrupa.assignment.metric import Metric
from agrupa.kernels.neighbours import k_nearest
from agrupa.kernels.sums import label_sums
from agrupa.methods.prototypes import group_means

_MOST_CELLS, _FEW_WRONG = 1024, 0.002
_PRICE_OF_A_CELL = 0.1  # in mislabelled rows


class _Option(NamedTuple):
    wrong: float
    metric: Metric
    cut: Cut
    offsets: np.ndarray


def fit_grouping(
    rows: np.ndarray, labels: np.ndarray, distinct: np.ndarray, metric: Metric, dimension: float
) -> Grouping:
    """The rows are in random order. ``distinct`` marks one row of each set of equal ones.

    Cells follow curved groups, and means are better among columns of noise. Whichever places more rows right is
    kept, under the given metric or the groups' own Mahalanobis distance.
    """
    features, scales = _completed(metric.encoding(rows), labels)
    points, sizes = metric.place(features), np.bincount(labels, distinct)
    usual, means, fine = _counts(np.sqrt(sizes), sizes), np.ones(len(sizes), int), _counts(sizes / 7, sizes)
    options = [_option(metric, points, labels, distinct, usual)]
    if options[0].wrong > _FEW_WRONG * len(rows):
        whitened = metric.whitened(points - group_means(points, labels)[0][labels])
        white, offsets = whitened.place(features), 2 * np.log(np.bincount(labels).max() / np.bincount(labels))
        options += [_option(metric, points, labels, distinct, counts) for counts in (means, fine)]
        options += [_option(whitened, white, labels, distinct, counts) for counts in (usual, means)]
        options += [_option(whitened, white, labels, distinct, means, offsets)]
    _, metric, cut, offsets = min(options, key=lambda own: own.wrong + _PRICE_OF_A_CELL * len(own.offsets))
    centres = concealed(cut.means(features), cut.n_distinct < FEWEST_ROWS, features, metric)
    cells = describe_cells(centres, cut.labels, metric, metric.place(features), labels, dimension)
    return Grouping(metric, Prototypes(centres, cut.labels, offsets), cells, scales)


def grouping_around(
    prototypes: Prototypes, rows: np.ndarray, labels: np.ndarray, distinct: np.ndarray, dimension: float
) -> Grouping:
    """For a method that has prototypes of its own, from complete rows with the labels that those give them."""
    metric, sizes = Metric.plain(rows.shape[1]), np.bincount(labels, distinct)
    counts = _counts(np.sqrt(sizes), sizes), np.ones(len(sizes), int)
    cut = min((_option(metric, rows, labels, distinct, own) for own in counts), key=lambda own: own.wrong).cut
    centres = concealed(cut.means(rows), cut.n_distinct < FEWEST_ROWS, rows, metric)
    cells = describe_cells(centres, cut.labels, metric, rows, labels, dimension)
    return Grouping(metric, prototypes, cells, _completed(rows, labels)[1])


def _completed(features: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Missing cells take their group's mean. Also one over each feature's spread within groups."""
    present, k = ~np.isnan(features), labels.max() + 1
    known = features if present.all() else np.where(present, features, 0)
    sums, counts = label_sums(known, labels, k)[0], label_sums(present.astype(known.dtype), labels, k)[0]
    seen = np.maximum(counts.sum(axis=0), 1)
    overall = sums.sum(axis=0) / seen
    means = np.where(counts >= FEWEST_ROWS, sums / np.maximum(counts, 1), overall)
    if not present.all():
        features = np.where(present, features, means[labels]).astype(features.dtype)
    offsets = features - means[labels]
    within, between = np.einsum("ij,ij->j", offsets, offsets), (counts * np.square(means - overall)).sum(axis=0)
    spreads = np.sqrt((within + 0.02 * between) / seen)
    return features, np.divide(1, spreads, out=np.zeros_like(spreads), where=spreads > 1e-150)


def _counts(wanted: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    return np.minimum(wanted * min(1, _MOST_CELLS / wanted.sum()), sizes / (FEWEST_ROWS + 1)).clip(1).astype(int)


def _option(
    metric: Metric,
    points: np.ndarray,
    labels: np.ndarray,
    distinct: np.ndarray,
    counts: np.ndarray,
    offsets: np.ndarray | None = None,
) -> _Option:
    cut = cut_groups(points, labels, distinct, counts)
    centres = cut.means(points)
    if offsets is not None or len(centres) == 1:
        offsets = np.zeros(1) if offsets is None else offsets
        found = cut.labels[nearest_with_offsets(points, centres, offsets)]
    else:
        # A row draws its own cell towards it, which new rows will not do.
        (index, squared), offsets = k_nearest(points, centres, 2), np.zeros(len(centres))
        sizes = np.bincount(cut.cell[cut.cell >= 0])[index[:, 0]]
        own = (index[:, 0] == cut.cell) & (counts[labels] > 1)
        second = own & (squared[:, 0] * np.square(sizes / np.maximum(sizes - 1, 1)) > squared[:, 1])
        found = cut.labels[np.where(second, index[:, 1], index[:, 0])]
    lost = labels.max() + 1 - len(np.unique(found))
    return _Option(np.count_nonzero(found != labels) + lost * len(labels), metric, cut, offsets)
