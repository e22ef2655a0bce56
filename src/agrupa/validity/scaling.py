"""Put columns on a common scale. Gaps (NaN) are skipped in the statistics and stay gaps."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from agrupa.options import check_choice

SCALINGS = ("range", "zscore", "mad")


@dataclass(frozen=True, eq=False)
class Scaling:
    """The map ``(x - centre) / spread`` of each column. The two arrays are all that needs storing."""

    centre: np.ndarray
    spread: np.ndarray  # 0 for a constant or empty column, which maps to 0

    def apply(self, X: ArrayLike) -> np.ndarray:
        """Scale these rows, old or new, into a new float64 array."""
        X = _numbers(X)
        if X.shape[1:] != np.shape(self.centre):
            raise ValueError(f"X has shape {X.shape}, but the scaling was fitted to {np.size(self.centre)} columns.")
        scaled = X - self.centre
        scaled /= np.where(self.spread > 0, self.spread, np.inf)
        return scaled

    def invert(self, scaled: ArrayLike) -> np.ndarray:
        """Take scaled rows, such as centres, back to the original units."""
        return np.asarray(scaled) * self.spread + self.centre


def fit_scaling(X: ArrayLike, method: str = "zscore") -> Scaling:
    """The statistics of a table's columns, or of one 1-D column.

    ``"range"`` maps a column onto [-1, 1]. ``"zscore"`` divides by the standard deviation (divisor n - 1) and
    ``"mad"`` by the mean absolute deviation; both are taken about the mean.
    """
    check_choice(method, "The scaling", *SCALINGS)
    X = _numbers(X)
    if not len(X):
        raise ValueError("Cannot fit a scaling to no rows.")
    low, high = np.nan_to_num([np.fmin.reduce(X), np.fmax.reduce(X)])
    half_range = high / 2 - low / 2
    by_range = Scaling(low + half_range, half_range)
    if method == "range":
        return by_range

    # Inside [-1, 1] squares cannot overflow, and a constant column is exactly 0 rather than rounding noise.
    unit = by_range.apply(X)
    present = ~np.isnan(unit)
    counts = present.sum(axis=0)
    mean = unit.sum(axis=0, where=present) / np.maximum(counts, 1)
    unit -= mean
    if method == "mad":
        spread = np.abs(unit, out=unit).sum(axis=0, where=present) / np.maximum(counts, 1)
    else:
        spread = np.sqrt(np.square(unit, out=unit).sum(axis=0, where=present) / np.maximum(counts - 1, 1))
    return Scaling(by_range.invert(mean), spread * half_range)


def scale(X: ArrayLike, method: str = "zscore") -> np.ndarray:
    """X scaled by its own statistics; see ``fit_scaling``."""
    return fit_scaling(X, method).apply(X)


def _numbers(X: ArrayLike) -> np.ndarray:
    X = np.asarray(X, dtype=np.float64)
    if X.ndim not in (1, 2):
        raise ValueError(f"X must be a column or a table, not an array of shape {X.shape}.")
    if np.isinf(X).any():
        raise ValueError("X contains infinity.")
    return X
