"""Small operations on arrays of labels and values."""

import numpy as np


def renumbered(labels: np.ndarray) -> np.ndarray:
    """The same groups, numbered 0, 1, ... with no number left out."""
    return (np.cumsum(np.bincount(labels) > 0) - 1)[labels]


def rows_by_label(labels: np.ndarray) -> list[np.ndarray]:
    """The row numbers of each label 0, 1, ..."""
    return np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])


def reduce_by(operation: np.ufunc, values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The sum, least or greatest of the values (along axis 0) of each label 0, 1, ... Every label must occur."""
    sizes = np.bincount(labels)
    return operation.reduceat(values[np.argsort(labels, kind="stable")], sizes.cumsum() - sizes)


def cross_counts(first: np.ndarray, second: np.ndarray, shape: tuple[int, ...] | None = None) -> np.ndarray:
    """How often each label of ``first`` meets each of ``second``; the two are broadcast together."""
    shape = shape or (first.max() + 1, second.max() + 1)
    return np.bincount((first * shape[1] + second).ravel(), minlength=shape[0] * shape[1]).reshape(shape)


def agreed(labels: np.ndarray, twin: np.ndarray) -> np.ndarray:
    """Give all rows that share a ``twin`` number their most frequent label."""
    pairs, votes = np.unique(twin * (labels.max() + 1) + labels, return_counts=True)
    twins, candidates = np.divmod(pairs[np.argsort(votes, kind="stable")], labels.max() + 1)
    winner = np.empty(twin.max() + 1, np.intp)
    winner[twins] = candidates  # of repeated indices the last one stays, which has the most votes
    return renumbered(winner[twin])


def ranks_by_size(sizes: np.ndarray) -> np.ndarray:
    """Each group's number when 0 is the largest; equal sizes keep their order."""
    return np.argsort(np.argsort(-sizes, kind="stable"))


def ranked(values: np.ndarray, share: float) -> float:
    """The value that has this share of the others below it. ``np.quantile`` has far more overhead."""
    place = int(share * (len(values) - 1) + 0.5)
    return float(np.partition(values, place)[place])


def first_of_equal_rows(X: np.ndarray) -> np.ndarray:
    """Marks one of each set of equal rows, or of equal values."""
    first = np.zeros(len(X), bool)
    first[np.unique(X, axis=0 if X.ndim > 1 else None, return_index=True)[1]] = True
    return first
