"""Coordinates for the values of a category, placed by what their rows are like in the other columns.

This is one step of optimal scaling (Gifi, Nonlinear Multivariate Analysis, 1990). Columns of zeros and ones, one for
each value, would exclude each other, and so look like groups even in a table of pure noise.
"""

import numpy as np
from scipy import sparse

MAX_LEVELS = 200
_MAX_DIRECTIONS = 4
_WORTH_A_DIRECTION = 0.3  # in variances of other columns explained, beyond chance
_WIDEST = 1.5  # between two values along a direction, in spreads of a number column


def common_levels(codes: np.ndarray, keys: list[str]) -> list[int]:
    """The codes of the values that are common enough to be placed, in the order of their keys."""
    counts = np.bincount(codes[codes >= 0], minlength=len(keys))
    fewest = max(np.clip(counts.sum() // 20, 1, 5), counts.sum() / MAX_LEVELS)
    return sorted(np.flatnonzero(counts >= fewest).tolist(), key=keys.__getitem__)


def place_levels(categories: list[np.ndarray], numbers: np.ndarray) -> list[np.ndarray]:
    """For each category, given as codes from 0 with -1 for a gap, an array of (values, directions).

    ``numbers`` holds the other columns of the same rows, standardised, with 0 for a gap.
    """
    members = [_members(codes) for codes in categories]
    everyone = sparse.hstack(members, format="csc")
    owner = np.repeat(np.arange(len(members)), [block.shape[1] for block in members])
    root_share = np.sqrt(everyone.mean(axis=0))
    places = []
    for position, block in enumerate(members):
        counts, others = block.sum(axis=0), owner != position
        sums = np.hstack([block.T @ numbers, (block.T @ everyone).toarray()[:, others] / root_share[others]])
        places.append(_directions(sums / counts[:, None], counts))
    return places


def _members(codes: np.ndarray) -> sparse.csc_array:
    rows = np.flatnonzero(codes >= 0)
    return sparse.csc_array((np.ones(len(rows)), (rows, codes[rows])), shape=(len(codes), codes.max() + 1))


def _directions(means: np.ndarray, counts: np.ndarray) -> np.ndarray:
    share = counts / counts.sum()
    root = np.sqrt(share)[:, None]
    profiles = root * (means - share @ means)
    if len(counts) == 2 or np.abs(profiles).max(initial=0) < 1e-9:  # nothing to place them by
        scores = np.arange(len(counts), dtype=float)[:, None]
    else:
        vectors, strengths, _ = np.linalg.svd(profiles, full_matrices=False)
        chance = (np.sqrt(means.shape[0]) + np.sqrt(means.shape[1])) ** 2 / counts.sum()
        kept = np.clip(np.count_nonzero(strengths**2 > 2 * chance + _WORTH_A_DIRECTION), 1, _MAX_DIRECTIONS)
        scores = vectors[:, :kept] * strengths[:kept] / root
        scores *= np.where(scores[0] > 0, -1, 1)  # the sign of a singular vector is arbitrary
    scores -= share @ scores
    # As much spread as an even yes/no column has, at most.
    width = 1.0 if len(counts) == 2 else _WIDEST
    return scores / max(2 * np.sqrt(share @ scores[:, 0] ** 2), np.ptp(scores, axis=0).max() / width)
