"""Columns that show groups on their own. Among many columns of noise, distances between rows do not."""

import numpy as np

from agrupa.auto.boundary import BINS, valley_score

_DEPTH, _SURE = 0.6, 3.0
_MOST_TIED = 0.08


def split_columns(X: np.ndarray, tied: np.ndarray) -> np.ndarray:
    """The positions of the columns that have a deep valley, with many rows on both sides.

    ``tied`` is X before its ties were spread. Columns with many are left out, as ties alone must make no groups.
    """
    ordered, tail = np.sort(X.T, axis=1), len(X) // 100
    # The valley is sought in the middle half of the edges, which is here the middle 80% of the range.
    edges = np.linspace(-0.3, 1.3, 2 * BINS + 1)
    totals = (own.searchsorted(own[tail] + edges * (own[-1 - tail] - own[tail])) for own in ordered)
    split = np.flatnonzero([valley_score(own, _DEPTH) > _SURE for own in totals])
    ties = np.array([np.unique(tied[:, at], return_counts=True)[1].max() for at in split])
    return split[ties <= max(_MOST_TIED * len(X), 1)]
