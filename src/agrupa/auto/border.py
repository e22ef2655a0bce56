"""What the rows of two pieces look like along the line that best tells them apart."""

from typing import NamedTuple

import numpy as np

from agrupa.auto.mixture import TINY
from agrupa.kernels.jit import kernel

_BINS = 20  # from one piece's median to the other's
_WINDOWS = (3, 5, 7, 10, 14)
_DEEP = 0.7  # a deep valley is below this share of the lower peak
SURE = 3.0  # the z-score at which a valley counts


class Border(NamedTuple):
    separation: float  # between the means, in pooled standard deviations
    valley: float  # z-score for fewer rows somewhere between the pieces than on both sides
    deep_valley: float  # the same, for a deep valley
    density: float  # rows at the border, as a share of those at the sparser centre
    tails: float  # the third moment of the sides that face away: 0.80 for bells, 0.65 for boxes

    def has_deep_valley(self, strictness: float = 1.0) -> bool:
        return self.deep_valley > SURE * strictness


def measure_border(first: np.ndarray, second: np.ndarray) -> Border:
    """The evidence between two sets of rows."""
    fitted, held_out = project(first, second)
    n = len(first)
    scatter = n * held_out[:n].var() + len(second) * held_out[n:].var()
    separation = max((held_out[n:].mean() - held_out[:n].mean()) / np.sqrt(scatter / len(held_out) + TINY), 0.1)
    low, high = np.median(held_out[:n]), np.median(held_out[n:])
    # Past the medians, half as far again: enough to hold both peaks.
    bins = np.floor(_BINS * (0.5 + (held_out - low) / max(high - low, TINY)))
    counts = np.bincount(bins[(bins >= 0) & (bins < 2 * _BINS)].astype(np.intp), minlength=2 * _BINS)

    widths = fitted[:n].std() + 1e-6, fitted[n:].std() + 1e-6
    border = widths[0] / sum(widths)
    near = 0.5 + (np.abs(fitted - np.array([[border], [0], [1]])) < 0.45 * min(border, 1 - border)).sum(axis=1)
    outward = np.maximum(np.concatenate([-fitted[:n] / widths[0], (fitted[n:] - 1) / widths[1]]), 0)
    tails = max(float(outward**2 @ outward) / len(outward), 0.1)
    return Border(separation, _valley(counts, 1.0), _valley(counts, _DEEP), near[0] / near[1:].min(), tails)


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
def _valley(counts: np.ndarray, depth: float) -> float:
    """The best z-score for a window between the medians holding under ``depth`` of the lower peak beside it."""
    best, windows = -np.inf, np.empty(len(counts))
    for width in _WINDOWS:
        last = len(counts) - width
        for start in range(last + 1):
            windows[start] = counts[start : start + width].sum()
        for start in range(_BINS // 2, _BINS + _BINS // 2 - width + 1):
            peak = min(windows[:start].max(), windows[start + 1 : last + 1].max())
            best = max(best, (depth * peak - windows[start]) / np.sqrt(depth * depth * peak + windows[start] + 1))
    return best
