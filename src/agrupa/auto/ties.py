"""Remove the structure that ties alone would give a table: repeated rows, ratings, counts and flags."""

import numpy as np

_FEW_DISTINCT, _FEW_COPIES = 30, 10


def distinct_rows(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct rows in an order that does not depend on the input's, and how often each occurs."""
    X = np.ascontiguousarray(X + 0)  # adding 0 makes -0.0 and 0.0 one value
    order = np.argsort(X[:, 0])
    first = X[order, 0]
    fresh = np.r_[True, first[1:] != first[:-1]]
    if len(tied := np.flatnonzero(~fresh | np.r_[~fresh[1:], False])):  # only these need the other columns
        order[tied] = order[tied[np.lexsort(X[order[tied]].T[::-1])]]
        rows = X[order[tied]]
        fresh[tied[1:]] = (rows[1:] != rows[:-1]).any(axis=1)
    starts = np.flatnonzero(fresh)
    return X.take(order[starts], axis=0), np.diff(starts, append=len(X))


def without_copies(rows: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """How often each distinct row counts as evidence. Copies do not; a value that many rows truly share does."""
    if counts.max() == 1:
        return counts
    # Where one column of several tells the rows apart, they are measurements, which never agree by chance.
    measured = rows.shape[1] > 1 and any(len(np.unique(column)) > 0.9 * len(rows) for column in rows.T)
    if len(rows) < _FEW_DISTINCT and not (measured and counts.max() <= _FEW_COPIES and len(rows) > 4):
        return counts
    return np.maximum(counts // np.quantile(counts, 0.95 if measured else 0.1, method="lower"), 1)


def spread_ties(X: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Spread each column's tied values over the steps between them."""
    ordered = np.sort(np.ascontiguousarray(X.T), axis=1)
    levels = 1 + np.count_nonzero(ordered[:, 1:] != ordered[:, :-1], axis=1)
    spread = np.array(X.T, np.float64, order="C")
    for position in np.flatnonzero((levels > 1) & (levels < 0.9 * len(X))):
        column = spread[position]
        values, which, counts = np.unique(column, return_inverse=True, return_counts=True)
        low, high = _room(values, counts)
        column += (counts > 1)[which] * (low[which] + (high - low)[which] * rng.random(len(column)))
    return np.ascontiguousarray(spread.T)


def closed_steps(steps: np.ndarray) -> np.ndarray:
    """A step far wider than those on both sides is a true gap, of which only their width counts."""
    beside = np.maximum(np.r_[0, steps[:-1]], np.r_[steps[1:], 0])
    gaps = steps > 3 * beside
    # A step at either end has one neighbour, so it must also dwarf the range of many other values.
    gaps[[0, -1]] &= (len(steps) > 10) & (steps > 3 * (steps.sum() - steps))[[0, -1]]
    return np.where(gaps, beside, steps)


def _room(values: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How far below and above itself each distinct value may move."""
    steps = closed_steps(np.diff(values))
    # The rarer value takes more of the step, so that most rows of a rare flag hardly move.
    up = counts[1:] / (counts[1:] + counts[:-1])
    below, above = steps * (1 - up), steps * up
    return -np.r_[min(above[0], steps[0] / 2), below], np.r_[above, min(below[-1], steps[-1] / 2)]
