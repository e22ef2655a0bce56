"""Draws from one population with a sample's own kinds of column, and how much more the sample clusters than they do.

A draw has the sample's values in every column. Numbers, counts, ratings and flags keep the correlations of their
ranks (a Gaussian copula), since one trait explains those. Categories are independent. So skew, ties, piles and
correlation alone count for nothing.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import ndtri

from agrupa.auto.sample import Sample
from agrupa.kernels.chunks import map_tasks
from agrupa.kernels.kmeans import kmeans, kmeans_plus_plus
from agrupa.kernels.neighbours import k_nearest

_KS = 2, 3, 4, 6, 10
_STATISTICS = [*(f"{name}_{k}" for k in _KS for name in ("error", "clarity")), "near_3", "near_15"]
CONTRASTS = [f"{name}_{how}" for how in ("excess", "z") for name in _STATISTICS]
_MOST_ROWS, _MOST_FEATURES, _QUERIES, _DRAWS = 1_500, 64, 400, 3


def contrasts(sample: Sample, rng: np.random.Generator) -> np.ndarray:
    """The ``CONTRASTS`` between the sample and draws from one population."""
    loadings = np.square(sample.axes[:, :8]).sum(axis=1) + 9 * sample.relevant + (sample.shapes.valleys > 3)
    kept = np.sort(np.argsort(-loadings, kind="stable")[:_MOST_FEATURES])
    X, variables = np.ascontiguousarray(sample.filled[:_MOST_ROWS, kept], np.float32), sample.variables[kept]
    named = (sample.kinds[kept] == "category") | (np.bincount(variables)[variables] > 1)
    draws = one_population(X, np.where(named, variables, -1), rng)
    tasks = list(zip([X, *(next(draws) for _ in range(_DRAWS))], rng.spawn(_DRAWS + 1), strict=True))
    own, *chance = map_tasks(lambda task: _statistics(*task), tasks, sample.n_jobs)
    excess = own - np.mean(chance, axis=0)
    z = excess / (np.std(chance, axis=0, ddof=1) + 0.15 / np.sqrt(len(X)))
    return np.arcsinh(np.r_[50 * excess, z])


def _statistics(X: np.ndarray, rng: np.random.Generator) -> list[float]:
    centres, found, floor = X.mean(axis=0, keepdims=True), [], 1e-3 * X.var(axis=0).sum() + 1e-12
    for k in _KS:
        starts = [kmeans_plus_plus(X, k, rng, start=start) for start in (centres, None, None)]
        centres, _, error = min((kmeans(X, start, tol=1e-3) for start in starts), key=lambda fit: fit[2])
        first, second = k_nearest(X, centres, 2, 1)[1].T + floor
        found += [-np.log(error / len(X) + floor) / 2, -np.sqrt(first / second).mean(dtype=np.float64)]
    near = k_nearest(X[:_QUERIES], X, min(16, len(X)), 1)[1]
    return [*found, *(-np.log(near[:, [min(3, len(X) - 1), -1]] + floor).mean(axis=0, dtype=np.float64) / 2)]


def one_population(X: np.ndarray, categories: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """``categories`` has a number that the features of one category share, and -1 for the others."""
    n, tied = len(X), X[:, categories < 0]
    order = tied.argsort(axis=0, kind="stable")
    values = np.take_along_axis(tied, order, axis=0)
    # Twice the mid-ranks, less 1. Importing SciPy's rankdata would add a third of a second to every start.
    pairs = zip(values.T, tied.T, strict=True)
    ranks = np.reshape(
        [ordered.searchsorted(own) + ordered.searchsorted(own, "right") for ordered, own in pairs], (-1, n)
    )
    scores = ndtri(ranks.T / (2 * n))
    scores -= scores.mean(axis=0)
    # Ties weaken a correlation. Dividing by each column's covariance with its untied scores undoes that.
    untied = ndtri((np.arange(n) + 0.5) / n)
    scores *= np.linalg.norm(untied) / np.maximum(untied @ np.take_along_axis(scores, order, axis=0), 1e-9)
    correlations = scores.T @ scores
    np.fill_diagonal(correlations, 1)
    variances, axes = np.linalg.eigh(correlations)
    correlate = (axes * np.sqrt(variances.clip(0))).T[-n:]
    while True:
        noise, ranked, draw = rng.normal(size=(n, len(correlate))), np.empty_like(tied), np.empty_like(X)
        # Exactly uncorrelated noise gives exactly the table's correlations, which makes the draws vary less.
        pattern = np.linalg.qr(noise - noise.mean(axis=0))[0] @ correlate
        np.put_along_axis(ranked, pattern.argsort(axis=0), values, axis=0)
        draw[:, categories < 0] = ranked
        for category in np.unique(categories[categories >= 0]):
            draw[:, categories == category] = rng.permutation(X[:, categories == category])
        yield draw
