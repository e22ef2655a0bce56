"""Where the prototypes of a map begin."""

from typing import NamedTuple

import numpy as np

from agrupa.kernels.rows import AnyRows
from agrupa.kernels.sums import column_extremes
from agrupa.methods.grid import Grid
from agrupa.options import sample_index

_SAMPLE = 2_048
_EXACT_COLUMNS = 48  # up to here a full eigendecomposition costs no more than iterating
_SUBSPACE, _ITERATIONS = 8, 4


class Plane(NamedTuple):
    """The mean, and the two main axes (one, for one column) as rows, with the variance along each."""

    mean: np.ndarray
    axes: np.ndarray
    variances: np.ndarray


def main_plane(X: AnyRows, rng: np.random.Generator) -> Plane:
    """Principal components of a bounded sample; of wide rows, by subspace iteration."""
    sample = X[sample_index(len(X), _SAMPLE, rng)].astype(np.float64)
    mean = sample.mean(axis=0)
    sample -= mean
    if X.shape[1] <= _EXACT_COLUMNS:
        basis = np.eye(X.shape[1])
    else:
        basis = rng.standard_normal((X.shape[1], _SUBSPACE))
        for _ in range(_ITERATIONS):
            basis = np.linalg.qr(sample.T @ (sample @ basis))[0]
    scores = sample @ basis
    variances, vectors = np.linalg.eigh(scores.T @ scores / max(len(sample) - 1, 1))
    axes = (basis @ vectors[:, :-3:-1]).T
    axes *= np.sign(axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)])[:, None]
    return Plane(mean, axes, variances[:-3:-1].clip(0))


def linear_start(X: AnyRows, plane: Plane, grid: Grid) -> np.ndarray:
    """A sheet one standard deviation to each side of the mean, its longer side along the main axis."""
    if X.shape[1] == 1:
        return np.linspace(*column_extremes(X), grid.size)
    steps = plane.axes * np.sqrt(plane.variances)[:, None]
    down, across = steps if grid.rows >= grid.cols else steps[::-1]
    sheet = _evenly(grid.rows)[:, None, None] * down + _evenly(grid.cols)[:, None] * across
    return plane.mean + sheet.reshape(grid.size, -1)


def _evenly(count: int) -> np.ndarray:
    return (2 * np.arange(count) - (count - 1)) / max(count - 1, 1)
