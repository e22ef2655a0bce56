"""What the rows of two pieces look like along the line that best tells them apart."""

from typing import NamedTuple

import numpy as np

from agrupa.auto.mixture import TINY
from agrupa.kernels.jit import kernel

_BINS = 20  # from one piece's median to the other's
_WINDOWS = (3, 5, 7, 10, 14)
_DEPTHS = np.array([1.0, 0.7, 0.3])  # any valley, a deep one and a gap lie below these shares of the lower peak
_SURE = 3.0  # the z-score at which a valley counts
_LINKS, _NARROW = 8, 0.25


class Border(NamedTuple):
    """Where a measure compares the border with a piece's centre, it takes the centre that makes the border look
    least like a valley, and its ``far_`` twin takes the other."""

    separation: float  # between the means, in pooled standard deviations
    valley: float  # z-score for fewer rows somewhere between the pieces than on both sides
    deep_valley: float
    gap: float
    density: float  # rows at the border, as a share of those at a centre
    far_density: float
    neck: float  # neighbour links that cross the border, as a share of those that cross a centre
    far_neck: float
    thinning: float  # by how much the log density around rows is lower at the border than at a centre
    far_thinning: float
    girth: float  # the links that cross the thinner centre
    outer_tails: float  # the third moment of the sides that face away: 0.80 for bells, 0.65 for boxes
    inner_tails: float
    widths: float  # the wider piece's spread over the narrower's
    margin: float  # the empty stretch between the pieces, in spreads; negative where they overlap

    def is_clear(self) -> bool:
        """On one line, a waist or a bend looks like a valley. A true one thins the rows as well."""
        return self.neck < _NARROW or (self.deep_valley > _SURE and self.thinning > 0)


def measure_border(
    X: np.ndarray, neighbours: np.ndarray, sparsity: np.ndarray, first: np.ndarray, second: np.ndarray
) -> Border:
    """The evidence between the rows numbered ``first`` and ``second``. Sparsity is minus the log density."""
    fitted, held_out = project(X[first], X[second])
    n, rows = len(first), np.concatenate([first, second])
    scatter = n * held_out[:n].var() + len(second) * held_out[n:].var()
    separation = max((held_out[n:].mean() - held_out[:n].mean()) / np.sqrt(scatter / len(rows) + TINY), 0.1)
    low, high = _middle(held_out[:n]), _middle(held_out[n:])
    # Past the medians, half as far again: enough to hold both peaks.
    bins = np.floor(_BINS * (0.5 + (held_out - low) / max(high - low, TINY)))
    totals = np.bincount(1 + bins[(bins >= 0) & (bins < 2 * _BINS)].astype(np.intp), minlength=2 * _BINS + 1).cumsum()

    widths = fitted[:n].std() + 1e-6, fitted[n:].std() + 1e-6
    places = np.full(len(X), np.nan)
    places[rows] = fitted
    count, crossing, sparse = _soundings(places, rows, neighbours, sparsity, *widths).tolist()
    outward = np.concatenate([-fitted[:n] / widths[0], (fitted[n:] - 1) / widths[1]])
    outer, inner = np.maximum(outward, 0), np.maximum(-outward, 0)
    return Border._make(
        (
            separation,
            *(_valley(totals, depth) for depth in _DEPTHS),
            *(count[0] / centre for centre in sorted(count[1:])),
            *(crossing[0] / centre for centre in sorted(crossing[1:])),
            *(sparse[0] - centre for centre in sorted(sparse[1:], reverse=True)),
            min(crossing[1:]),
            *(max(side**2 @ side / len(rows), 0.1) for side in (outer, inner)),
            max(widths) / min(widths),
            (fitted[n:].min() - fitted[:n].max()) / sum(widths),
        )
    )


def _middle(values: np.ndarray) -> float:
    return np.partition(values, len(values) // 2)[len(values) // 2]


@kernel
def _soundings(
    places: np.ndarray, rows: np.ndarray, neighbours: np.ndarray, sparsity: np.ndarray, first: float, second: float
) -> np.ndarray:
    """Rows nearby, links across, and the sparsity of the densest rows nearby: at the border and at both centres.

    ``first`` and ``second`` are the pieces' spreads. Rows of other pieces have the place NaN.
    """
    border, found, usual = first / (first + second), np.empty((3, 3)), 0.0
    for row in rows:
        usual += sparsity[row] / len(rows)
    for at, (spot, width) in enumerate(((border, min(first, second)), (0.0, first), (1.0, second))):
        count, crossing, total, weights = 0.5, 1.0, 0.0, 1e-12
        for row in rows:
            offset, excess = places[row] - spot, sparsity[row] - usual
            count += abs(offset) < 0.45 * min(border, 1 - border)
            for rank in range(min(_LINKS, neighbours.shape[1])):
                crossing += offset * (places[neighbours[row, rank]] - spot) < 0
            weight = np.exp(-3 * (offset / width) ** 2 - min(max(excess, -5.0), 5.0)) + 1e-12
            total, weights = total + weight * excess, weights + weight
        found[0, at], found[1, at], found[2, at] = count, crossing, total / weights
    return found


def project(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's place on Fisher's direction, with the means at 0 and 1.

    The place comes twice. The second leaves the row out of the fit, since in many columns a direction
    that is fitted to the rows always shows a valley.
    """
    d, sizes = first.shape[1], (len(first), len(second))
    centres = first.mean(axis=0), second.mean(axis=0)
    residuals, side = np.concatenate([first - centres[0], second - centres[1]]), np.repeat([0.0, 1.0], sizes)
    scatter = residuals.T @ residuals
    inverse = np.linalg.inv(scatter + (scatter.trace() / len(side) + TINY) * np.eye(d))
    direction = inverse @ (centres[1] - centres[0])
    squared = float((centres[1] - centres[0]) @ direction) + TINY
    along, leverage = residuals @ direction, np.einsum("ij,ij->i", residuals @ inverse, residuals)

    # Removing a row shifts its mean and takes one rank off the scatter (Sherman-Morrison).
    pull = 1 / np.maximum(np.repeat(sizes, sizes) - 1, 1)
    shift = (2 * side - 1) * pull
    moved = along - shift * leverage
    without = (1 + pull) * moved / np.maximum(1 - (1 + pull) * leverage, 0.05)
    squared_without = np.maximum(squared - shift * (along + moved) + moved * without, TINY)
    return side + along / squared, side + without / squared_without


@kernel
def _valley(totals: np.ndarray, depth: float) -> float:
    """The best z-score for a window between the medians holding under ``depth`` of the lower peak beside it.

    ``totals`` are the counts of rows below each edge of a bin.
    """
    best, windows = -np.inf, np.empty(2 * _BINS)
    for width in _WINDOWS:
        last = 2 * _BINS - width
        for start in range(last + 1):
            windows[start] = totals[start + width] - totals[start]
        for start in range(_BINS // 2, _BINS + _BINS // 2 - width + 1):
            left = right = 0.0
            for other in range(start):
                left = max(left, windows[other])
            for other in range(start + 1, last + 1):
                right = max(right, windows[other])
            peak = min(left, right)
            best = max(best, (depth * peak - windows[start]) / np.sqrt(depth * depth * peak + windows[start] + 1))
    return best
