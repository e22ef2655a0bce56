"""Cut a region into pieces that are each about Gaussian: too many cells first, then merging and EM in turns."""

import numpy as np

from agrupa.auto.border import measure_border
from agrupa.auto.graph import links_between
from agrupa.auto.labels import renumbered, rows_by_label
from agrupa.auto.mixture import TINY, Moments, moments_of, refit
from agrupa.kernels.jit import kernel
from agrupa.kernels.kmeans import kmeans, kmeans_plus_plus

_EM_TURNS, _EM_ROUNDS = 2, 12


def find_pieces(X: np.ndarray, neighbours: np.ndarray, smallest: int, rng: np.random.Generator) -> np.ndarray:
    """A piece number for each row."""
    n, d = X.shape
    bar = 3 + 0.35 * d  # about the gain that a cut fitted in d columns finds by chance

    def merged(pieces: np.ndarray, moments: Moments) -> np.ndarray:
        return renumbered(_merge(*moments, links_between(pieces, neighbours) > 0, bar, smallest)[pieces])

    count = int(max(2, min(n / (15 + 0.7 * d), 1.5 * np.sqrt(n))))
    cells = renumbered(kmeans(X, kmeans_plus_plus(X, count, rng, trials=2), max_iter=6)[1])
    pieces = merged(cells, moments_of(X, cells))
    for _ in range(_EM_TURNS):
        if pieces.max():
            pieces = merged(*refit(X, pieces, _EM_ROUNDS))
    for rows in rows_by_label(pieces) if pieces.max() else ():
        pieces[rows[_second_lobe(X[rows], smallest)]] = pieces.max() + 1
    return pieces


def _second_lobe(X: np.ndarray, smallest: int) -> np.ndarray:
    """EM can lay one piece across the ends of two groups, which it would bridge. Marks the rows of one end."""
    centred = X - X.mean(axis=0)
    for places in (centred @ np.linalg.eigh(centred.T @ centred)[1][:, -2:]).T:
        halves = places[places > 0, None], places[places <= 0, None]
        if min(map(len, halves)) >= smallest and measure_border(*halves).has_deep_valley():
            return places > 0
    return np.zeros(len(X), bool)


@kernel
def _factor(scatters: np.ndarray, sizes: np.ndarray, a: int, b: int, factor: np.ndarray) -> float:
    """The Cholesky factor of the pooled covariance of a and b, shrunk to a sphere; returns its log determinant."""
    d, size = len(factor), (sizes[a] + sizes[b]) / (1 + (a == b))
    scale, sphere, log_determinant = 1 / (size + d) / (1 + (a == b)), 0.0, 0.0
    for i in range(d):
        sphere += (scatters[a, i, i] + scatters[b, i, i]) / size
    for i in range(d):
        for j in range(i + 1):
            left = scale * (scatters[a, i, j] + scatters[b, i, j] + (i == j) * sphere) + (i == j) * TINY
            for done in range(j):
                left -= factor[i, done] * factor[j, done]
            factor[i, j] = np.sqrt(left) if i == j else left / factor[j, j]
        log_determinant += 2 * np.log(factor[i, i])
    return log_determinant


@kernel
def _gain(sizes: np.ndarray, means: np.ndarray, scatters: np.ndarray, volumes: np.ndarray, a: int, b: int) -> float:
    """The log likelihood that is gained by keeping two pieces apart; about 0 for two halves of an even band."""
    d, size = means.shape[1], sizes[a] + sizes[b]
    factor, step, share, separation = np.empty((d, d)), np.empty(d), sizes[a] / size, 0.0
    pooled = _factor(scatters, sizes, a, b, factor)
    for i in range(d):
        left = means[a, i] - means[b, i]
        for done in range(i):
            left -= factor[i, done] * step[done]
        step[i] = left / factor[i, i]
        separation += step[i] * step[i]
    from_means = np.log1p(separation * share * (1 - share)) / 2 + share * np.log(share) + (1 - share) * np.log1p(-share)
    from_shapes = (size * pooled - sizes[a] * volumes[a] - sizes[b] * volumes[b]) / 2
    return size * from_means + max(from_shapes - d * (d + 1) / 4 * np.log(size), 0.0)  # shapes pay BIC's price


@kernel
def _merge(
    sizes: np.ndarray, means: np.ndarray, scatters: np.ndarray, touching: np.ndarray, bar: float, smallest: int
) -> np.ndarray:
    """Merge touching pieces, least gain first, while any gains less than the bar. Returns each piece's new owner."""
    m, d = means.shape
    owner, volumes, factor = np.arange(m), np.empty(m), np.empty((d, d))
    costs, stale = np.full((m, m), np.inf), np.ones(m, np.bool_)
    while True:
        lowest, kept, gone = np.inf, 0, 0
        for a in range(m):
            if stale[a]:
                volumes[a] = _factor(scatters, sizes, a, a, factor)
            for b in range(a if owner[a] == a else 0):
                if not touching[a, b]:
                    continue
                if stale[a] or stale[b]:
                    gain = _gain(sizes, means, scatters, volumes, a, b)
                    mergeable = gain < bar or min(sizes[a], sizes[b]) < smallest
                    costs[a, b] = gain / np.sqrt(sizes[a] + sizes[b]) if mergeable else np.inf
                if costs[a, b] < lowest:
                    lowest, kept, gone = costs[a, b], b, a
        if lowest == np.inf:
            return owner
        _absorb(sizes, means, scatters, kept, gone)
        for other in range(m):
            owner[other] = kept if owner[other] == gone else owner[other]
            touching[kept, other] = touching[other, kept] = touching[kept, other] or touching[gone, other]
            stale[other] = other == kept
        for other in range(m):
            touching[gone, other] = touching[other, gone] = False


@kernel
def _absorb(sizes: np.ndarray, means: np.ndarray, scatters: np.ndarray, kept: int, gone: int) -> None:
    share = sizes[gone] / (sizes[kept] + sizes[gone])
    for i in range(means.shape[1]):
        for j in range(means.shape[1]):
            between = (means[gone, i] - means[kept, i]) * (means[gone, j] - means[kept, j])
            scatters[kept, i, j] += scatters[gone, i, j] + sizes[kept] * share * between
    for i in range(means.shape[1]):
        means[kept, i] += share * (means[gone, i] - means[kept, i])
    sizes[kept] += sizes[gone]
