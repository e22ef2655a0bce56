"""Cut a region into components that are each about Gaussian: too many cells first, then merging and EM in turns."""

import numpy as np

from agrupa.auto.density.mixture import TINY, Moments, moments_of, refit
from agrupa.auto.neighbour_graph import links_between
from agrupa.kernels.gaussians import cholesky
from agrupa.kernels.jit import inlined, kernel
from agrupa.kernels.kmeans import kmeans, kmeans_plus_plus
from agrupa.kernels.simd import padded
from agrupa.matrix.labels import renumbered

_EM_ROUNDS = 12
# Components can be joined later but not cut. So each merging also spares two that lose under this much per row by
# staying apart: Gaussians 2.5 deviations apart lose 0.07, and the halves of one Gaussian 0.19.
_LOSSES = (0.2, 0.1, 0.06)


def find_components(
    X: np.ndarray, neighbours: np.ndarray, smallest: int, rng: np.random.Generator, fewest: int = 1
) -> np.ndarray:
    """A component number for each row. Merging stops at ``fewest`` components, unless one is too small."""
    n, d = X.shape
    threshold = 3 + 0.15 * d  # a cut that is fitted in more columns gains more by chance

    def merged(components: np.ndarray, moments: Moments, loss: float) -> np.ndarray:
        touching = links_between(components, neighbours) > 0
        return renumbered(_merge(*moments, padded(d, d + 1), touching, threshold, loss, smallest, fewest)[components])

    count = int(max(2, min(n / (15 + 0.7 * d), 1.5 * np.sqrt(n))))
    cells = renumbered(kmeans(X, kmeans_plus_plus(X, count, rng, trials=2), max_iter=6)[1])
    components = merged(cells, moments_of(X, cells), _LOSSES[0])
    for loss in _LOSSES[1:]:
        if components.max():
            components = merged(*refit(X, components, _EM_ROUNDS), loss)
    return components


@kernel
def _factor(sizes: np.ndarray, means: np.ndarray, scatters: np.ndarray, a: int, b: int, factor: np.ndarray) -> float:
    """The log determinant of the pooled covariance of a and b, shrunk to a sphere.

    Column d of ``factor`` gets the step between their means, whitened by that covariance.
    """
    d, size = len(factor), (sizes[a] + sizes[b]) / (1 + (a == b))
    scale, sphere = 1 / (size + d) / (1 + (a == b)), 0.0
    for i in range(d):
        sphere += (scatters[a, i, i] + scatters[b, i, i]) / size
    for i in range(d):
        for j in range(d):
            factor[i, j] = scale * (scatters[a, i, j] + scatters[b, i, j])
        factor[i, i] += scale * sphere + TINY
        factor[i, d] = means[a, i] - means[b, i]
    return cholesky(factor)


@inlined
def _gain(sizes: np.ndarray, volumes: np.ndarray, a: int, b: int, pooled: float, factor: np.ndarray) -> float:
    """The log likelihood that is gained by keeping two components apart; about 0 for two halves of an even band."""
    d, size = len(factor), sizes[a] + sizes[b]
    share, separation = sizes[a] / size, 0.0
    for i in range(d):
        separation += factor[i, d] * factor[i, d]
    from_means = np.log1p(separation * share * (1 - share)) / 2 + share * np.log(share) + (1 - share) * np.log1p(-share)
    from_shapes = (size * pooled - sizes[a] * volumes[a] - sizes[b] * volumes[b]) / 2
    return size * from_means + max(from_shapes - d * (d + 1) / 4 * np.log(size), 0.0)  # shapes pay BIC's price


@kernel
def _merge(
    sizes: np.ndarray,
    means: np.ndarray,
    scatters: np.ndarray,
    factor: np.ndarray,
    touching: np.ndarray,
    threshold: float,
    loss: float,
    smallest: int,
    fewest: int,
) -> np.ndarray:
    """Merge neighbours, least gain first, while any gains less than the threshold. Returns their new owners."""
    m = len(means)
    owner, volumes = np.arange(m), np.empty(m)
    costs, stale = np.full((m, m), np.inf), np.ones(m, np.bool_)
    for remaining in range(m, 1, -1):
        lowest, kept, gone = np.inf, 0, 0
        for a in range(m):
            if stale[a]:
                volumes[a] = _factor(sizes, means, scatters, a, a, factor)
            for b in range(a if owner[a] == a else 0):
                if not touching[a, b]:
                    continue
                if stale[a] or stale[b]:
                    pooled = _factor(sizes, means, scatters, a, b, factor)
                    gain, size = _gain(sizes, volumes, a, b, pooled, factor), sizes[a] + sizes[b]
                    mergeable = gain < threshold - loss * size or min(sizes[a], sizes[b]) < smallest
                    costs[a, b] = gain / np.sqrt(size) if mergeable else np.inf
                if costs[a, b] < lowest and (remaining > fewest or min(sizes[a], sizes[b]) < smallest):
                    lowest, kept, gone = costs[a, b], b, a
        if lowest == np.inf:
            break
        _absorb(sizes, means, scatters, kept, gone)
        for other in range(m):
            owner[other] = kept if owner[other] == gone else owner[other]
            touching[kept, other] = touching[other, kept] = touching[kept, other] or touching[gone, other]
            stale[other] = other == kept
        for other in range(m):
            touching[gone, other] = touching[other, gone] = False
    return owner


@inlined
def _absorb(sizes: np.ndarray, means: np.ndarray, scatters: np.ndarray, kept: int, gone: int) -> None:
    share = sizes[gone] / (sizes[kept] + sizes[gone])
    for i in range(means.shape[1]):
        for j in range(means.shape[1]):
            between = (means[gone, i] - means[kept, i]) * (means[gone, j] - means[kept, j])
            scatters[kept, i, j] += scatters[gone, i, j] + sizes[kept] * share * between
    for i in range(means.shape[1]):
        means[kept, i] += share * (means[gone, i] - means[kept, i])
    sizes[kept] += sizes[gone]
