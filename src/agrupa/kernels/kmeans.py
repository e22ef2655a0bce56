"""Weighted K-means as one compiled call, for the many small problems on which scikit-learn's overhead dominates."""

import numpy as np

from agrupa.kernels.jit import frozen, inlined, kernel, read_only
from agrupa.kernels.nearest import add_squares, fill_tile, nearest, new_tile, search_nearest
from agrupa.kernels.simd import lanes, load, splat, store
from agrupa.kernels.sums import add_rows


@inlined
def _draw(running: np.ndarray, uniform: float) -> int:
    """The index at which a running sum passes this share of its total."""
    low, high, mark = 0, len(running) - 1, uniform * running[-1]
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if running[middle] > mark or running[middle] == running[-1] else (middle + 1, high)
    return low


@kernel
def _seed(X: np.ndarray, weights: np.ndarray, closest: np.ndarray, draws: np.ndarray, picks: np.ndarray) -> None:
    """X (n, d) and draws (k, trials) in; closest (n,) in and out; picks (k,) out."""
    (n, d), half = X.shape, lanes(X)
    tiles, running = new_tile(X, (n // (2 * half) + 1) * d), np.empty(n)
    trial, best = np.empty(n + 2 * half, X.dtype), np.empty(n + 2 * half, X.dtype)
    for start in range(0, n, 2 * half):
        fill_tile(X, start, tiles[start // (2 * half) * d :])
    for centre in range(len(picks)):
        first, mass, lowest = closest[0] == np.inf, 0.0, np.inf
        for row in range(n):
            mass += weights[row] * (1.0 if first else closest[row])
            running[row] = mass
        for attempt in range(1 if first else draws.shape[1]):
            pick, error = _draw(running, draws[centre, attempt]), 0.0
            for start in range(0, n, 2 * half):
                sum0 = sum1 = splat(X, 0)
                for column in range(d):
                    at, value = start * d + 2 * half * column, splat(X, X[pick, column])
                    sum0, sum1 = add_squares(sum0, sum1, load(tiles, at), load(tiles, at + half), value)
                store(trial, start, sum0)
                store(trial, start + half, sum1)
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
    _seed(frozen(X), _ones_if_none(weights, X), closest, draws, picks)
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
