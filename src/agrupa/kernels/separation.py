"""The gap between two groups: the distance between their means over the sum of their spreads along that line.

Two halves of a Gaussian have a gap of 1.3, of a uniform segment 1.7, and unit Gaussians 6 apart have 3. The distance
is first reduced by that expected between two samples of one group, or small groups of wide rows would all look apart.
"""

import math

import numpy as np

from agrupa.kernels.jit import inlined, kernel
from agrupa.kernels.sums import label_sums

CLEAR_GAP = 2.5
_PRIOR_ROWS = 10  # a few rows may line up by chance, so their variance leans on the pair's as on this many rows


@inlined
def _dot_from(origin: np.ndarray, one: np.ndarray, other: np.ndarray) -> float:
    total = 0.0
    for column in range(len(origin)):
        total += (one[column] - origin[column]) * (other[column] - origin[column])
    return total


@kernel
def _update_gaps(
    X: np.ndarray, weights: np.ndarray, labels: np.ndarray, means: np.ndarray, changed: int, gaps: np.ndarray
) -> None:
    """Fill the row and column of gaps (k, k) for the group ``changed``, or all of them for -1. Label -1 is skipped."""
    k = len(means)
    scatter = np.zeros((k, k))  # [a, b]: a's weighted squares, projected on the unscaled line from a to b
    totals, sizes, squares = np.zeros(k), np.zeros(k), np.zeros(k)
    for row in range(len(X)):
        own, weight = labels[row], weights[row]
        if own >= 0:
            totals[own] += weight
            sizes[own] += 1
            squares[own] += weight * _dot_from(means[own], X[row], X[row])
            for other in range(k) if changed < 0 or own == changed else range(changed, changed + 1):
                along = _dot_from(means[own], X[row], means[other])
                scatter[own, other] += weight * along * along
    for one in range(k):
        for other in range(one):
            if changed < 0 or changed in (one, other):
                length = math.sqrt(_dot_from(means[one], means[other], means[other]))
                gaps[one, other] = gaps[other, one] = _gap(one, other, length, scatter, squares, totals, sizes)


@inlined
def _gap(
    one: int, other: int, length: float, scatter: np.ndarray, squares: np.ndarray, totals: np.ndarray, sizes: np.ndarray
) -> float:
    if sizes[one] < 2 or sizes[other] < 2:
        return 0.0
    total, rows = totals[one] + totals[other], sizes[one] + sizes[other]
    variance = (squares[one] + squares[other]) / total * rows / (rows - 2)
    chance = math.sqrt(variance * (1 / sizes[one] + 1 / sizes[other]))
    pooled, spread = (scatter[one, other] + scatter[other, one]) / total, 0.0
    for end, towards in ((one, other), (other, one)):
        trust = sizes[end] / (sizes[end] + _PRIOR_ROWS)
        spread += math.sqrt(trust * scatter[end, towards] / totals[end] + (1 - trust) * pooled)
    return (length - chance) * length / spread if length > chance else 0.0


def group_gaps(X: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    """(k, k) gaps, infinite on the diagonal. A group of fewer than two rows has a gap of 0 to every other."""
    rows, gaps = unit_scale(X)[0], np.full((k, k), np.inf)
    sums, sizes = label_sums(rows, labels, k)
    _update_gaps(rows, np.ones(len(X)), labels, sums / sizes.clip(1)[:, None], -1, gaps)
    return gaps


def unit_scale(X: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """(X - origin) / scale within -1..1, where fourth powers are safe in float64; the origin; the scale."""
    origin = X[0].astype(np.float64)
    scale = float(np.abs(X - origin).max()) or 1.0
    return np.ascontiguousarray((X - origin) / scale), origin, scale


def merge_close(X: np.ndarray, weights: np.ndarray, labels: np.ndarray, means: np.ndarray, limit: float) -> np.ndarray:
    """The labels after merging the pair of smallest gap while that is under the limit. X is of unit scale."""
    labels, means, gaps = labels.copy(), means.copy(), np.full((len(means), len(means)), np.inf)
    totals, changed = np.bincount(labels + 1, weights)[1:], -1
    while True:
        _update_gaps(X, weights, labels, means, changed, gaps)
        gaps[totals == 0] = gaps[:, totals == 0] = np.inf
        changed, absorbed = divmod(int(gaps.argmin()), len(gaps))
        if gaps[changed, absorbed] >= limit:
            return labels
        means[changed] += totals[absorbed] / (totals[changed] + totals[absorbed]) * (means[absorbed] - means[changed])
        totals[changed], totals[absorbed] = totals[changed] + totals[absorbed], 0
        labels[labels == absorbed] = changed
