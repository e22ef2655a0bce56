"""A test for a valley in a histogram."""

import numpy as np

from agrupa.kernels.jit import kernel

BINS = 20  # in the middle half of the histogram, where a valley is sought
_WINDOWS = (3, 5, 7, 10, 14)


@kernel
def valley_score(totals: np.ndarray, depth: float) -> float:
    """The best z-score for a window in the middle half holding under ``depth`` of the lower peak beside it.

    ``totals`` are the counts of rows below each edge of a bin.
    """
    best, windows = -np.inf, np.empty(2 * BINS)
    for width in _WINDOWS:
        last = 2 * BINS - width
        for start in range(last + 1):
            windows[start] = totals[start + width] - totals[start]
        for start in range(BINS // 2, BINS + BINS // 2 - width + 1):
            left = right = 0.0
            for other in range(start):
                left = max(left, windows[other])
            for other in range(start + 1, last + 1):
                right = max(right, windows[other])
            peak = min(left, right)
            best = max(best, (depth * peak - windows[start]) / np.sqrt(depth * depth * peak + windows[start] + 1))
    return best
