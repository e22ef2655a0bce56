"""Sums and extremes over rows."""

import math

import numpy as np

from agrupa.kernels.chunks import map_chunks, sum_chunks
from agrupa.kernels.jit import frozen, kernel
from agrupa.kernels.nearest import nearest_in_chunk
from agrupa.kernels.rows import AnyRows, Rows


@kernel
def add_rows(X: np.ndarray, labels: np.ndarray, weights: np.ndarray, sums: np.ndarray, totals: np.ndarray) -> None:
    """X (n, d), labels (n,) and weights (n,) or (0,) in; adds to sums (k, d) and totals (k,)."""
    for row in range(len(X)):
        weight = weights[row] if len(weights) else 1.0
        values, target = X[row], sums[labels[row]]
        totals[labels[row]] += weight
        for column in range(len(values)):
            target[column] += weight * values[column]


def label_sums(
    X: np.ndarray, labels: np.ndarray, n_labels: int, weights: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The weighted sum of the rows of each label in 0..n_labels-1, and their total weight, in float64."""
    sums, totals = np.zeros((n_labels, X.shape[1])), np.zeros(n_labels)
    weights = frozen(np.empty(0) if weights is None else weights, np.float64)
    add_rows(frozen(X), frozen(labels, np.intp), weights, sums, totals)
    return sums, totals


def nearest_sums(
    X: AnyRows, prototypes: np.ndarray, weights: np.ndarray | None = None, n_jobs: int | None = None
) -> tuple[np.ndarray, np.ndarray, float]:
    """One pass of K-means or of a batch SOM: ``label_sums`` by nearest prototype, and the weighted squared error."""
    prototypes = frozen(prototypes, X.dtype)

    def one_chunk(rows: np.ndarray, weights: np.ndarray | None) -> tuple[np.ndarray, np.ndarray, float]:
        index, distance = nearest_in_chunk(rows, prototypes)
        error = distance.sum(dtype=np.float64) if weights is None else distance @ weights
        return *label_sums(rows, index, len(prototypes), weights), float(error)

    # Each chunk returns a sum for every prototype, so chunks of few rows would mostly add up zeros.
    return sum_chunks(one_chunk, X, weights, row_work=min(prototypes.size, 1 << 13), n_jobs=n_jobs)


@kernel
def _extremes(X: np.ndarray, low: np.ndarray, high: np.ndarray) -> int:
    """Lowers low (d,) and raises high (d,) to span X (n, d); returns the number of NaN cells."""
    gaps = 0
    for row in range(len(X)):
        values = X[row]
        for column in range(len(values)):
            value = values[column]
            low[column] = value if value < low[column] else low[column]
            high[column] = value if value > high[column] else high[column]
            gaps += value != value
    return gaps


def column_extremes(X: AnyRows, n_jobs: int | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Each column's minimum and maximum in float64; all NaN if any cell is NaN."""
    if isinstance(X, Rows):
        return X.blocks.fold(
            lambda block, _: column_extremes(block, n_jobs),
            lambda one, other: (np.minimum(one[0], other[0]), np.maximum(one[1], other[1])),
        )

    def one_chunk(rows: np.ndarray) -> np.ndarray:
        # Folding several rows into one gives narrow tables a loop that is long enough to vectorise.
        fold = math.gcd(len(rows), 256 >> min(X.shape[1].bit_length(), 8))
        low, high = np.full((2, fold * X.shape[1]), [[np.inf], [-np.inf]], X.dtype)
        gaps = _extremes(frozen(rows).reshape(-1, len(low)), low, high)
        return np.array([low, high], np.float64).reshape(2 * fold, -1) * (np.nan if gaps else 1)

    ends = np.concatenate(list(map_chunks(one_chunk, X, n_jobs=n_jobs)))
    return ends.min(axis=0), ends.max(axis=0)
