"""Overlapping groups: a K-means split that is cleaner than any in one-group data of the same kind.

That data has the table's own values in every column, and the same correlations between their ranks
(a Gaussian copula). So skew, ties and correlation alone count for nothing.
"""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import ndtri

from agrupa.kernels.chunks import map_tasks
from agrupa.kernels.kmeans import kmeans, kmeans_plus_plus
from agrupa.kernels.nearest import nearest
from agrupa.kernels.neighbours import k_nearest
from agrupa.validity.crisp import silhouette

_MOST_ROWS, _MOST_SEGMENTS, _ROWS_PER_SEGMENT = 1_500, 12, 20
_FIRST_DRAWS, _DRAWS = 4, 12
_BEYOND_DOUBT = 8.0
_SILHOUETTE_ROWS = 500


def find_segments(
    X: np.ndarray, tied: np.ndarray, smallest: int, rng: np.random.Generator, n_jobs: int | None
) -> np.ndarray | None:
    """A label for each row, or None where nothing tells the rows from one group.

    The rows are in random order. ``tied`` is X before its ties were spread.
    """
    most = min(_MOST_SEGMENTS, len(X) // max(_ROWS_PER_SEGMENT, 2 * smallest))
    if most < 2 or X.shape[1] < 2:
        return None
    # K-means would spend its centres on a few wild values.
    X = np.clip(X, *np.quantile(X, [0.02, 0.98], axis=0)) - np.median(X, axis=0)
    X = (X / (np.abs(X).max() or 1)).astype(np.float32)
    sample = X[:_MOST_ROWS]
    centres, clarity = _sweep(sample, most, rng)
    draws = _one_group_draws(sample, tied[:_MOST_ROWS], rng)
    chance: list[np.ndarray] = []
    # A few draws settle most tables, one way or the other.
    for count, threshold in ((_FIRST_DRAWS, 1.5), (_DRAWS - _FIRST_DRAWS, 3.5)):
        tasks = [(next(draws), seed) for seed in rng.spawn(count)]
        chance += map_tasks(lambda task: _sweep(task[0], most, task[1])[1], tasks, n_jobs)
        excess, spread = clarity - np.mean(chance, axis=0), np.std(chance, axis=0, ddof=1)
        z = excess / ((spread + spread.mean()) / 2 + 0.002)
        if z.max() < threshold:
            return None
        if z.max() > _BEYOND_DOUBT:
            break
    options = [nearest(X, option, n_jobs)[0] for option in centres]
    distances = cdist(sample[:_SILHOUETTE_ROWS], sample[:_SILHOUETTE_ROWS])
    merit = excess + np.nan_to_num([silhouette(distances, labels[:_SILHOUETTE_ROWS]) for labels in options], nan=-1)
    merit[[np.bincount(labels).min() < smallest for labels in options] | (z < 1)] = -np.inf
    return options[merit.argmax()] if np.isfinite(merit.max()) else None


def _sweep(X: np.ndarray, most: int, rng: np.random.Generator) -> tuple[list[np.ndarray], np.ndarray]:
    """K-means centres for k = 2..most, and how much nearer rows are to their centre than to the next."""
    found, clarity = [X.mean(axis=0, keepdims=True)], []
    for k in range(2, most + 1):
        starts = (kmeans_plus_plus(X, k, rng, start=start) for start in (found[-1], None, None))
        found.append(min((kmeans(X, start, tol=1e-3) for start in starts), key=lambda fit: fit[2])[0])
        first, second = k_nearest(X, found[-1], 2, n_jobs=1)[1].T
        clarity.append(1 - np.sqrt((first + 1e-30) / (second + 1e-30)).mean(dtype=np.float64))
    return found[1:], np.array(clarity)


def _one_group_draws(X: np.ndarray, tied: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
    n, order = len(X), tied.argsort(axis=0, kind="stable")
    # Twice the mid-ranks, less 1. Importing SciPy's rankdata would add a third of a second to every start.
    pairs = zip(np.sort(tied.T, axis=1), tied.T, strict=True)
    ranks = np.array([ordered.searchsorted(own) + ordered.searchsorted(own, "right") for ordered, own in pairs])
    values, scores = np.take_along_axis(X, order, axis=0), ndtri(ranks.T / (2 * n))
    scores -= scores.mean(axis=0)
    # Ties weaken a correlation. Dividing by each column's covariance with its untied scores undoes that.
    untied = ndtri((np.arange(n) + 0.5) / n)
    scores *= np.linalg.norm(untied) / np.maximum(untied @ np.take_along_axis(scores, order, axis=0), 1e-9)
    correlations = scores.T @ scores
    np.fill_diagonal(correlations, 1)
    variances, axes = np.linalg.eigh(correlations)
    correlate = (axes * np.sqrt(variances.clip(0))).T[-n:]
    while True:
        noise, draw = rng.normal(size=(n, len(correlate))), np.empty_like(X)
        # Exactly uncorrelated noise gives exactly the table's correlations, which makes the draws vary less.
        pattern = np.linalg.qr(noise - noise.mean(axis=0))[0] @ correlate
        np.put_along_axis(draw, pattern.argsort(axis=0), values, axis=0)
        yield draw
