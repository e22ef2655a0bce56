"""Lumps in a column that come from how it was recorded: favourite answers, a detection limit, a pile of zeros.

The one-hot flags of a category are another such trace. All are valleys and peaks of density like any others,
so they would pass for groups.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components

from agrupa.matrix.labels import ranked, rows_by_label

_FEW_ANSWERS, _MANY_TIES, _MISSING_SHARE = 12, 10, 0.03
_PILE_ROWS, _PILE_SHARE, _PILE_HEIGHT, _PILE_REACH = 8, 0.05, 2.5, 0.2
_GAP_IN_ANSWERS = 0.25
_GAP_AT_A_PILE = 0.6  # a logarithm alone can leave half of the range empty beside a pile of zeros
_MOST_COLUMNS = 2_000  # comparing every two would cost more than the search, so beyond this all count as related
_WEAK_BOND, _BOND_ROWS = 0.25, 2_000
_TELLING_ROWS = 4  # that would have both of two flags, if they were independent
_DAMPING_ROWS = 5  # added to a flag's sum of squares, as rare flags often agree by chance


class Lumps(NamedTuple):
    steps: np.ndarray  # marks the steps between the column's sorted rows that are in a lump
    true_gap: float  # the share of the column's range from which a step is no part of one


def find_lumps(values: np.ndarray, counts: np.ndarray, widths: np.ndarray) -> Lumps | None:
    """From a column's distinct values, their counts and their room.

    The whole column is lumpy if a few answers have a valley between them; otherwise, the rows in and around a pile are.
    """
    n, ends, density = counts.sum(), counts.cumsum(), counts / widths
    # Uneven steps mark the places of a category, and not a rounded measurement.
    few = _FEW_ANSWERS * (1 + (ranked(np.diff(values), 0.5) > 1.05 * np.diff(values).min()))
    if np.sort(counts)[-few:].sum() > 0.95 * n and 2 * counts[counts >= _MANY_TIES].sum() > n:
        filled = np.minimum(np.maximum.accumulate(density), np.maximum.accumulate(density[::-1])[::-1])
        return Lumps(np.ones(n - 1, bool), _GAP_IN_ANSWERS) if filled @ widths > (1 + _MISSING_SHARE) * n else None
    lumpy, reach = np.zeros(n - 1, bool), int(_PILE_REACH * n)
    for pile in np.flatnonzero(counts >= max(_PILE_ROWS, _PILE_SHARE * n)):
        sides = counts[max(pile - 3, 0) : pile], counts[pile + 1 : pile + 4]
        if counts[pile] > _PILE_HEIGHT * max(side.mean() for side in sides if len(side)):
            lumpy[max(ends[pile] - counts[pile] - reach, 0) : ends[pile] + reach] = True
    return Lumps(lumpy, _GAP_AT_A_PILE) if lumpy.any() else None


def without_lumps(X: np.ndarray, lumps: dict[int, Lumps], rng: np.random.Generator) -> np.ndarray:
    """In these columns, the marked steps become those of a normal sample. Order, mean, spread and true gaps stay."""
    X, tail = X.copy() if lumps else X, len(X) // 50
    for position, (lumpy, true_gap) in lumps.items():
        column = X[:, position]
        order, gap = column.argsort(), np.zeros(len(lumpy), bool)
        steps, bulk = np.diff(column[order]), slice(tail, len(lumpy) - tail)
        gap[bulk] = steps[bulk] > true_gap * steps[bulk].sum()
        normal = np.where(gap, 0, steps).cumsum().std() * np.diff(np.sort(rng.standard_normal(len(X))))
        values = np.r_[0, np.where(lumpy & ~gap, normal, steps).cumsum()]
        column[order] = column.mean() + (values - values.mean()) * (column.std() / values.std())
    return X


def unrelated(X: np.ndarray, lumps: dict[int, Lumps]) -> dict[int, Lumps]:
    """The lumps of the columns that go with no other column. Nothing in the table can bear those out."""
    threshold, sets = max(_WEAK_BOND, 3.5 / np.sqrt(len(X[:_BOND_ROWS]))), [[position] for position in lumps]
    return {own[0]: lumps[own[0]] for own, bond in zip(sets, _bonds(X, sets), strict=True) if bond < threshold}


def unrelated_one_hots(X: np.ndarray, levels: np.ndarray) -> list[int]:
    """The columns of each set of flags that exclude each other, as one category's do, and go with no other column."""
    if len(flags := np.flatnonzero(levels == 2)) < 2 or X.shape[1] > _MOST_COLUMNS:
        return []
    ticks = (X[:, flags] > X[:, flags].min(axis=0)).astype(np.float32)
    both = ticks.T @ ticks
    exclusive = (both == 0) & (np.outer(both.diagonal(), both.diagonal()) > _TELLING_ROWS * len(X))
    sets = [flags[own].tolist() for own in rows_by_label(connected_components(exclusive)[1]) if len(own) > 1]
    threshold = max(_WEAK_BOND / 2, 4 / np.sqrt(len(X[:_BOND_ROWS])))  # a flag carries only part of its category's bond
    bonds = _bonds(X, sets, _DAMPING_ROWS * (levels == 2) * np.ptp(X, axis=0) ** 2)
    return [position for own, bond in zip(sets, bonds, strict=True) if bond < threshold for position in own]


def _bonds(X: np.ndarray, sets: list[list[int]], damping: np.ndarray | float = 0) -> list[float]:
    """The strongest correlation between each set of columns and any other column."""
    if not sets or X.shape[1] > _MOST_COLUMNS:
        return [1.0] * len(sets)
    rows = X[:_BOND_ROWS] - X[:_BOND_ROWS].mean(axis=0, dtype=np.float64)
    rows /= np.sqrt(np.square(rows).sum(axis=0) + damping) + 1e-300
    bonds = np.split(np.abs(rows[:, np.concatenate(sets)].T @ rows), np.cumsum([*map(len, sets)])[:-1])
    return [np.delete(bond, own, axis=1).max(initial=0) for own, bond in zip(sets, bonds, strict=True)]
