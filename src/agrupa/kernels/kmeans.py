"""Weighted K-means as one compiled call, for the many small problems on which scikit-learn's overhead dominates."""

import numpy as np

from agrupa.kernels.jit import frozen, inlined, kernel, read_only
from agrupa.kernels.nearest import nearest, search_nearest
from agrupa.kernels.sums import add_rows


@inlined
def _draw(masses: np.ndarray, uniform: float) -> int:
    """The index at which the running sum of the masses passes this share of their total."""
    left, last = uniform * masses.sum(), 0
    for row in range(len(masses)):
        if masses[row] > 0:
            left, last = left - masses[row], row
            if left < 0:
                break
    return last


@kernel
def _seed(columns: np.ndarray, weights: np.ndarray, closest: np.ndarray, draws: np.ndarray, picks: np.ndarray) -> None:
    """columns (d, n) and draws (k, trials) in; closest (n,) in and out; picks (k,) out."""
    n = len(weights)
    masses, trial, best = np.empty(n), np.empty(n, columns.dtype), np.empty(n, columns.dtype)
    for centre in range(len(picks)):
        first = closest[0] == np.inf
        for row in range(n):
            masses[row] = weights[row] * (1.0 if first else closest[row])
        lowest = np.inf
        for attempt in range(1 if first else draws.shape[1]):
            pick = _draw(masses, draws[centre, attempt])
            trial[:] = 0
            for values in columns:
                value = values[pick]
                for row in range(n):
                    trial[row] += (values[row] - value) * (values[row] - value)
            error = 0.0
            for row in range(n):
                trial[row] = trial[row] if trial[row] < closest[row] else closest[row]
                error += weights[row] * trial[row]
            if error < lowest:
                lowest, picks[centre], best, trial = error, pick, trial, best
        for row in range(n):
            closest[row] = best[row]


def kmeans_plus_plus(
    X: np.ndarray,
    k: int,
    rng: np.random.Generator | np.random.RandomState,
    weights: np.ndarray | None = None,
    *,
    start: np.ndarray | None = None,
    trials: int | None = None,
) -> np.ndarray:
    """k centres by greedy k-means++ (Arthur & Vassilvitskii 2007), keeping any given in ``start``.

    Each centre is the best of ``trials`` draws (default 2 + ln k). X is copied, so pass a sample of large data.
    """
    start = X[:0] if start is None else start.astype(X.dtype)
    closest = nearest(X, start)[1] if len(start) else np.full(len(X), np.inf, X.dtype)
    picks = np.zeros(k - len(start), np.intp)
    draws = rng.random((len(picks), trials or 2 + int(np.log(k))))
    _seed(frozen(X.T), _ones_if_none(weights, X), closest, draws, picks)
    return np.concatenate([start, X[picks]])


@kernel
def move_centres(
    X: np.ndarray, weights: np.ndarray, labels: np.ndarray, distance: np.ndarray, centres: np.ndarray
) -> None:
    """Move each centre to the mean of its rows; one with none restarts at the farthest row, using up ``distance``."""
    sums, totals = np.zeros(centres.shape), np.zeros(len(centres))
    add_rows(X, labels, weights, sums, totals)
    for centre in range(len(centres)):
        if totals[centre] > 0:
            for column in range(X.shape[1]):
                centres[centre, column] = sums[centre, column] / totals[centre]
            continue
        farthest, reach = 0, -1.0
        for row in range(len(X)):
            if weights[row] > 0 and distance[row] > reach:
                farthest, reach = row, distance[row]
        distance[farthest] = -1
        for column in range(X.shape[1]):
            centres[centre, column] = X[farthest, column]


@kernel
def lloyd_rounds(
    X: np.ndarray, weights: np.ndarray, centres: np.ndarray, labels: np.ndarray, max_iter: int, tol: float
) -> float:
    """X (n, d) and weights (n,) in; centres (k, d) in and out; labels (n,) out. Returns the squared error."""
    distance, error = np.empty(len(X), X.dtype), np.inf
    for done in range(max_iter + 1):
        search_nearest(X, read_only(centres), labels, distance)
        before, error = error, 0.0
        for row in range(len(X)):
            error += weights[row] * distance[row]
        if done == max_iter or error >= before * (1 - tol):
            break
        move_centres(X, weights, read_only(labels), distance, centres)
    return error


def kmeans(
    X: np.ndarray, centres: np.ndarray, weights: np.ndarray | None = None, *, max_iter: int = 300, tol: float = 0.0
) -> tuple[np.ndarray, np.ndarray, float]:
    """Lloyd's rounds from these centres, until one lowers the error by no more than the share ``tol``.

    Returns the centres, each row's nearest one and the weighted squared error. It runs on the calling thread
    without the GIL, so that several starts can run side by side.
    """
    centres, labels = np.array(centres, X.dtype, order="C"), np.empty(len(X), np.intp)
    return centres, labels, lloyd_rounds(frozen(X), _ones_if_none(weights, X), centres, labels, max_iter, float(tol))


def _ones_if_none(weights: np.ndarray | None, X: np.ndarray) -> np.ndarray:
    return frozen(np.ones(len(X)) if weights is None else weights, np.float64)
