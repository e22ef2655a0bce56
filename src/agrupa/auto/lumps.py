"""Lumps in a column that come from how it was recorded: favourite answers, a detection limit, a pile of zeros.

They are valleys and peaks of density like any others, so they would pass for groups.
"""

import numpy as np

_FEW_ANSWERS, _MANY_TIES, _MISSING_SHARE = 12, 10, 0.03
_PILE_ROWS, _PILE_SHARE, _PILE_HEIGHT, _PILE_REACH = 8, 0.05, 2.5, 0.2
_TRUE_GAP = 0.25  # of the column's range
_WEAK_BOND, _BOND_ROWS = 0.25, 2_000


def find_lumps(counts: np.ndarray, widths: np.ndarray) -> np.ndarray:
    """Marks the steps between a column's sorted rows that are in a lump, from each value's count and room.

    That is all of them if a few answers have a valley between them, and otherwise those in and around a pile.
    """
    n, ends, density = counts.sum(), counts.cumsum(), counts / widths
    if np.sort(counts)[-_FEW_ANSWERS:].sum() > 0.95 * n and 2 * counts[counts >= _MANY_TIES].sum() > n:
        filled = np.minimum(np.maximum.accumulate(density), np.maximum.accumulate(density[::-1])[::-1])
        return np.full(n - 1, filled @ widths > (1 + _MISSING_SHARE) * n)
    lumpy, reach = np.zeros(n - 1, bool), int(_PILE_REACH * n)
    for pile in np.flatnonzero(counts >= max(_PILE_ROWS, _PILE_SHARE * n)):
        sides = counts[max(pile - 3, 0) : pile], counts[pile + 1 : pile + 4]
        if counts[pile] > _PILE_HEIGHT * max(side.mean() for side in sides if len(side)):
            lumpy[max(ends[pile] - counts[pile] - reach, 0) : ends[pile] + reach] = True
    return lumpy


def without_lumps(X: np.ndarray, lumps: dict[int, np.ndarray], rng: np.random.Generator) -> np.ndarray:
    """In these columns, the marked steps become those of a normal sample. Order, mean, spread and true gaps stay."""
    X, tail = X.copy() if lumps else X, len(X) // 50
    for position, lumpy in lumps.items():
        column = X[:, position]
        order, gap = column.argsort(), np.zeros(len(lumpy), bool)
        steps, bulk = np.diff(column[order]), slice(tail, len(lumpy) - tail)
        gap[bulk] = steps[bulk] > _TRUE_GAP * steps[bulk].sum()
        normal = np.where(gap, 0, steps).cumsum().std() * np.diff(np.sort(rng.standard_normal(len(X))))
        values = np.r_[0, np.where(lumpy & ~gap, normal, steps).cumsum()]
        column[order] = column.mean() + (values - values.mean()) * (column.std() / values.std())
    return X


def unrelated(X: np.ndarray, lumps: dict[int, np.ndarray]) -> dict[int, np.ndarray]:
    """The lumps of the columns that go with no other column. Nothing in the table can bear those out."""
    if not lumps:
        return lumps
    rows = X[:_BOND_ROWS] - X[:_BOND_ROWS].mean(axis=0)
    rows /= np.linalg.norm(rows, axis=0) + 1e-300
    bonds = np.abs(rows[:, list(lumps)].T @ rows)
    bonds[range(len(lumps)), list(lumps)] = 0
    weak = bonds.max(axis=1) < max(_WEAK_BOND, 3.5 / np.sqrt(len(rows)))
    return {position: lumpy for (position, lumpy), alone in zip(lumps.items(), weak, strict=True) if alone}
