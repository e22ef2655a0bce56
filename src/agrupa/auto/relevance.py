"""Which columns can tell of groups: those that depend on another column, or have a valley of their own."""

from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.special import chdtrc, ndtr

from agrupa.auto.valley import BINS, valley_score

_MOST_ROWS, _FEWEST_ROWS, _MOST_FEATURES, _MOST_NONLINEAR = 2_000, 40, 2_000, 100
_FALSE_DISCOVERIES, _SURE = 0.1, 1e-3
PILE, _DEPTH, _FAR_OFF = 0.05, 0.7, 0.65
_EDGES = np.linspace(-0.3, 1.3, 2 * BINS + 1)  # a valley is sought in their middle half: the middle 80% of the range
_EXPECTED_BOTH = 4  # rows that would have both of two flags, if they were independent


def one_hot_sets(flags: np.ndarray) -> np.ndarray:
    """A number that flags share if they exclude each other, as those made from one category do."""
    if not 1 < flags.shape[1] <= _MOST_FEATURES:
        return np.arange(flags.shape[1])
    ticks = (flags > np.fmin.reduce(flags)).astype(np.float32)
    both = ticks.T @ ticks
    sets = connected_components((both == 0) & (np.outer(*[both.diagonal()] * 2) > _EXPECTED_BOTH * len(flags)))[1]
    exclusive = (ticks @ (sets[:, None] == np.arange(sets.max() + 1))).max(axis=0) <= 1
    return np.where(exclusive[sets], sets, sets.max() + 1 + np.arange(len(sets)))


class Shapes(NamedTuple):
    """Of each column on its own."""

    valleys: np.ndarray  # the z-score of the deepest valley that has many rows on both sides
    piles: np.ndarray  # the share of the rows at the lowest or the highest value
    gaps: np.ndarray  # the widest step between common values, as a share of their range


def column_shapes(X: np.ndarray, spread: np.ndarray, measured: np.ndarray) -> Shapes:
    """``spread`` is X with its ties spread. Only the ``measured`` columns can have a valley.

    A pile of zeros or at a detection limit comes from the recording, so it makes no valley unless it lies far off.
    """
    tied, tail = np.sort(X.T, axis=1), len(X) // 50
    low, high = (np.count_nonzero(tied == end, axis=1) for end in (tied[:, :1], tied[:, -1:]))
    steps = np.diff(tied[:, tail : len(X) - tail], axis=1)
    gaps = measured * steps.max(axis=1, initial=0) / (steps.sum(axis=1) + 1e-300)
    valleys, fewest = np.full(len(tied), -3.0), max(PILE * len(X), 3)
    for at, own in zip(np.flatnonzero(measured), np.sort(spread.T[measured], axis=1), strict=True):
        if gaps[at] < _FAR_OFF:
            own = own[low[at] * (low[at] > fewest) : len(own) - high[at] * (high[at] > fewest)]
        if len(own):
            first, last = own[len(own) // 100], own[-1 - len(own) // 100]
            valleys[at] = valley_score(own.searchsorted(first + _EDGES * (last - first)), _DEPTH)
    return Shapes(valleys, np.maximum(low, high) / len(X), gaps)


def relevant_features(X: np.ndarray, variables: np.ndarray, valleys: np.ndarray) -> np.ndarray:
    """Marks all features if none stands out. Those of one variable share a number in ``variables``, and an answer."""
    if len(X) < _FEWEST_ROWS:
        return np.ones(X.shape[1], bool)
    chances = np.minimum(_dependence(X[:_MOST_ROWS], variables), ndtr(-valleys - 1))
    by_variable = np.ones(variables.max() + 1)
    np.minimum.at(by_variable, variables, chances * np.bincount(variables)[variables])
    ordered = np.sort(by_variable) * len(by_variable)
    passed = np.flatnonzero(ordered <= _FALSE_DISCOVERIES * np.arange(1, len(ordered) + 1))  # Benjamini & Hochberg 1995
    if ordered[0] > _SURE:
        return np.ones(X.shape[1], bool)
    return (by_variable * len(by_variable) <= ordered[passed[-1]])[variables]


def _dependence(X: np.ndarray, variables: np.ndarray) -> np.ndarray:
    """For each feature, the chance of its strongest or its summed correlations if it were independent of the others."""
    n, width = X.shape
    if width > _MOST_FEATURES:
        return np.zeros(width)
    present = ~np.isnan(X)

    def centred(values: np.ndarray) -> np.ndarray:
        values = np.where(present, values - np.nansum(values, axis=0) / np.maximum(present.sum(axis=0), 1), 0)
        return (values / (np.sqrt(np.square(values).mean(axis=0)) + 1e-300)).astype(np.float32)

    scores = centred(X)
    if width <= _MOST_NONLINEAR:  # rings and crosses show in the sizes of values
        scores = np.hstack([scores, centred(np.where(present, np.abs(scores).clip(max=2), np.nan))])
    owners, squares = np.resize(variables, scores.shape[1]), np.square(scores)
    others = owners[:width, None] != owners
    # Dividing by the products' own spread keeps rare flags and long tails from agreeing by chance.
    z2 = np.square(scores.T @ scores) / np.maximum(squares.T @ squares, n) * (owners[:, None] != owners)
    count, folded = np.maximum(others.sum(axis=1), 1), z2.reshape(-1, width, len(owners))
    strongest = chdtrc(1, folded.max(axis=(0, 2)).astype(float)) * count * len(folded)
    # The sum varies more than a chi-square, as far as the other features go together.
    inflation = np.maximum(z2.sum(axis=0).mean() / n, 0) + len(folded) ** 2
    return 2 * np.minimum(strongest, chdtrc(count / inflation, folded[0].sum(axis=1) / inflation))
