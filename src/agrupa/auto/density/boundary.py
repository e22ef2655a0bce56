"""What the rows of two components look like along the line that best tells them apart."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from agrupa.auto.density.mixture import TINY
from agrupa.auto.neighbour_graph import Graph
from agrupa.auto.valley import BINS, valley_score
from agrupa.kernels.chunks import map_tasks
from agrupa.kernels.jit import kernel
from agrupa.matrix.labels import ranked

_DEPTHS = np.array([1.0, 0.7, 0.3])  # any valley, a deep one and a gap lie below these shares of the lower peak
_SURE = 3.0  # the z-score at which a valley counts
_LINKS, _NARROW = 8, 0.25
_FAR = 9.0  # groups this far apart are distinct, though they may have too few rows to show a valley
_CELLS_FOR_THREADS = 40_000


class Boundary(NamedTuple):
    """Where a measure compares the border with a component's centre, it takes the centre that makes the border look
    least like a valley, and its ``far_`` version takes the other."""

    separation: float  # between the means, in pooled standard deviations
    valley: float  # z-score for fewer rows somewhere between the components than on both sides
    deep_valley: float
    gap: float
    density: float  # rows at the border, as a share of those at a centre
    far_density: float
    cut_ratio: float  # neighbour links that cross the border, as a share of those that cross a centre
    far_cut_ratio: float
    thinning: float  # by how much the log density around rows is lower at the border than at a centre
    far_thinning: float
    cut_size: float  # the links that cross the thinner centre
    outer_tails: float  # the third moment of the sides that face away: 0.80 for Gaussians, 0.65 for boxes
    inner_tails: float
    widths: float  # the wider component's spread over the narrower's
    margin: float  # the empty stretch between the components, in spreads; negative where they overlap

    def is_clear(self) -> bool:
        """In projection a narrow or bent group can show a valley. A true one also has a lower density."""
        valley = self.deep_valley > _SURE and self.thinning > 0
        return valley or self.cut_ratio < _NARROW or self.separation > _FAR


def measure_boundaries(
    X: np.ndarray, graph: Graph, pairs: Sequence[Sequence[np.ndarray]], n_jobs: int | None = None
) -> list[Boundary]:
    """The evidence between each two sets of row numbers."""
    measure = partial(_measure, X, graph.neighbours, graph.sparsity)
    return list(map_tasks(lambda pair: measure(*pair), pairs, n_jobs if X.size >= _CELLS_FOR_THREADS else 1))


def _measure(
    X: np.ndarray, neighbours: np.ndarray, sparsity: np.ndarray, first: np.ndarray, second: np.ndarray
) -> Boundary:
    n, rows = len(first), np.concatenate([first, second])
    both = project(X.take(rows, axis=0), n)
    (fitted, held_out), sizes = both, [n, len(second)]
    means = np.add.reduceat(both, [0, n], axis=1) / sizes
    scatters = np.add.reduceat(np.square(both - means.repeat(sizes, axis=1)), [0, n], axis=1)
    separation = max((means[1, 1] - means[1, 0]) / np.sqrt(scatters[1].sum() / len(rows) + TINY), 0.1)
    low, high = ranked(held_out[:n], 0.5), ranked(held_out[n:], 0.5)
    # Past the medians, half as far again: enough to hold both peaks.
    bins = np.floor(BINS * (0.5 + (held_out - low) / max(high - low, TINY)))
    totals = np.bincount(1 + bins[(bins >= 0) & (bins < 2 * BINS)].astype(np.intp), minlength=2 * BINS + 1).cumsum()

    widths = (np.sqrt(scatters[0] / sizes) + 1e-6).tolist()
    places = np.full(len(X), np.nan)
    places[rows] = fitted
    count, crossing, sparse = _local_densities(places, rows, neighbours, sparsity, *widths).tolist()
    outward = np.concatenate([-fitted[:n] / widths[0], (fitted[n:] - 1) / widths[1]])
    outer, inner = np.maximum(outward, 0), np.maximum(-outward, 0)
    return Boundary._make(
        (
            separation,
            *(valley_score(totals, depth) for depth in _DEPTHS),
            *(count[0] / centre for centre in sorted(count[1:])),
            *(crossing[0] / centre for centre in sorted(crossing[1:])),
            *(sparse[0] - centre for centre in sorted(sparse[1:], reverse=True)),
            min(crossing[1:]),
            *(max(side**2 @ side / len(rows), 0.1) for side in (outer, inner)),
            max(widths) / min(widths),
            (fitted[n:].min() - fitted[:n].max()) / sum(widths),
        )
    )


@kernel
def _local_densities(
    places: np.ndarray, rows: np.ndarray, neighbours: np.ndarray, sparsity: np.ndarray, first: float, second: float
) -> np.ndarray:
    """Rows nearby, links across, and the sparsity of the densest rows nearby: at the border and at both centres.

    ``first`` and ``second`` are the components' spreads. Rows of other components have the place NaN.
    """
    border, usual = first / (first + second), 0.0
    spots, widths, near = (border, 0.0, 1.0), (min(first, second), first, second), 0.45 * min(border, 1 - border)
    found, weights = np.zeros((3, 3)), np.zeros(3)
    for row in rows:
        usual += sparsity[row] / len(rows)
    for row in rows:
        here, excess, low, high = places[row], sparsity[row] - usual, np.inf, -np.inf
        for rank in range(min(_LINKS, neighbours.shape[1])):
            there = places[neighbours[row, rank]]
            low, high = there if there < low else low, there if there > high else high
        for at in range(3):
            offset = here - spots[at]
            found[0, at] += abs(offset) < near
            for rank in range(min(_LINKS, neighbours.shape[1]) if min(low, here) < spots[at] < max(high, here) else 0):
                found[1, at] += offset * (places[neighbours[row, rank]] - spots[at]) < 0
            exponent = -3 * (offset / widths[at]) ** 2 - min(max(excess, -5.0), 5.0)
            weight = (np.exp(exponent) if exponent > -40 else 0.0) + 1e-12
            found[2, at] += weight * excess
            weights[at] += weight
    for at in range(3):
        found[0, at], found[1, at], found[2, at] = found[0, at] + 0.5, found[1, at] + 1, found[2, at] / weights[at]
    return found


def project(X: np.ndarray, n: int) -> np.ndarray:
    """Each row's place on Fisher's direction, with the mean of the first n rows at 0 and that of the others at 1.

    The place comes twice. The second leaves the row out of the fit, since in many columns a direction
    that is fitted to the rows always shows a valley.
    """
    side, own = np.zeros(len(X)), np.full(len(X), float(n))
    side[n:], own[n:] = 1, len(X) - n
    members = np.array([1 - side, side])
    centres = (members / own) @ X
    residuals = X - members.T @ centres
    scatter = residuals.T @ residuals
    scatter.flat[:: X.shape[1] + 1] += scatter.trace() / len(X) + TINY
    inverse = np.linalg.inv(scatter)
    direction = inverse @ (centres[1] - centres[0])
    squared = float((centres[1] - centres[0]) @ direction) + TINY
    along, leverage = residuals @ direction, np.einsum("ij,ij->i", residuals @ inverse, residuals)

    # Removing a row shifts its mean and takes one rank off the scatter (Sherman-Morrison).
    pull = 1 / np.maximum(own - 1, 1)
    shift = (2 * side - 1) * pull
    moved = along - shift * leverage
    without = (1 + pull) * moved / np.maximum(1 - (1 + pull) * leverage, 0.05)
    squared_without = np.maximum(squared - shift * (along + moved) + moved * without, TINY)
    return side + np.array([along / squared, without / squared_without])
