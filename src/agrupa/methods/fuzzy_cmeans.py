"""Fuzzy c-means, with a fuzzifier that keeps the centres apart."""

import warnings
from collections.abc import Sequence
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.exceptions import ConvergenceWarning

from agrupa.checks import (
    blocks_to_fit,
    check_n_clusters,
    check_rows,
    check_weights,
    count_distinct_rows,
    row_by_row,
    rows_to_fit,
    rows_to_predict,
)
from agrupa.kernels.blocks import is_dask
from agrupa.kernels.chunks import map_tasks, one_blas_thread
from agrupa.kernels.kmeans import kmeans, kmeans_plus_plus
from agrupa.kernels.nearest import nearest
from agrupa.kernels.rows import AnyRows, Rows, farthest, per_row
from agrupa.kernels.sums import column_extremes
from agrupa.methods.fuzzy_partition import FuzzyPartition, assign_rows, fit_partition
from agrupa.methods.stand_in import stand_in
from agrupa.options import Seed, check_count, check_number, generator
from agrupa.validity.memberships import check_centres, check_fuzzifier

FUZZIFIERS = (2.0, 1.8, 1.6, 1.5, 1.4, 1.3, 1.2, 1.15, 1.1, 1.05, 1.02, 1.01)

_SAMPLE_ROWS, _SAMPLE_CELLS, _ROWS_PER_CENTRE = 4096, 1 << 18, 64
_LLOYD_ROUNDS, _LLOYD_TOL = 10, 1e-2
_FLOAT32_BITS = 40  # u^m falls to about k^-m, which float32 must hold with room to spare


class CollapseWarning(ConvergenceWarning):
    """Centres ran together, or a cluster won no row."""


class FuzzyCMeans(ClusterMixin, BaseEstimator):
    """Fuzzy c-means (Bezdek 1981): minimise the sum of weight * membership^m * squared distance.

    Parameters
    ----------
    n_clusters : the number of centres.
    m : the fuzzifier, above 1. ``"auto"`` takes the largest of ``FUZZIFIERS`` at which the centres stay apart.
    init : ``"k-means++"`` (polished by a few K-means rounds), ``"random"`` (uniform in the bounding box), or centres.
    max_iter : the most iterations of a run.
    tol : stop when every centre moves less than this share of the rows' RMS distance from their mean.
    n_init : starts to try. On large data they compete on a sample, and the best goes on to all the rows.
    random_state, n_jobs : the seed, and the threads (None: every core), which never change the result.

    Attributes
    ----------
    cluster_centers_, memberships_, labels_, n_iter_, m_ (the fuzzifier used), objective_, collapsed_
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        m: float | str = "auto",
        init: str | ArrayLike = "k-means++",
        max_iter: int = 200,
        tol: float = 1e-5,
        n_init: int = 5,
        random_state: Seed = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.m = m
        self.init = init
        self.max_iter = max_iter
        self.tol = tol
        self.n_init = n_init
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: None = None, sample_weight: ArrayLike | None = None) -> Self:
        """Find the centres. Raises a ``CollapseWarning`` if they ran together."""
        with one_blas_thread():  # entered once, rather than by every pass
            self.fit_quietly(X, sample_weight)
        if self.collapsed_:
            advice = "fewer clusters" if self.m == "auto" else 'm="auto", a smaller m or fewer clusters'
            warnings.warn(
                f"The fit collapsed at m={self.m_:g}: centres ran together or won no row "
                f"({self._filled} of {self.n_clusters} clusters are non-empty). Try {advice}.",
                CollapseWarning,
                stacklevel=2,
            )
        return self

    def fit_quietly(self, X: Any, sample_weight: ArrayLike | None = None) -> Self:
        """``fit`` without the warning, for callers that read ``collapsed_``. Warning filters are not thread-safe."""
        fuzzifiers = self._checked_fuzzifiers()
        if sample_weight is not None and is_dask(X):
            raise ValueError("The rows of a Dask array cannot be weighted.")
        X = blocks_to_fit(self, X) if sample_weight is None else rows_to_fit(self, X)
        weights, unit = check_weights(sample_weight, len(X)), 1.0
        if weights is not None:
            unit = weights.max()  # the kernel holds weights in the type of X, which may be float32
            weights = weights / unit
        check_n_clusters(self.n_clusters, X if weights is None or weights.all() else X[weights > 0])
        if fuzzifiers[0] * np.log2(self.n_clusters) > _FLOAT32_BITS:
            X = X.astype(np.float64, copy=False)

        self.m_, fit = self._search(X, weights, fuzzifiers)
        self.cluster_centers_, self.memberships_, self.labels_ = fit.centres, fit.memberships, fit.labels
        self.objective_, self.n_iter_ = float(fit.objective * unit), fit.n_iter
        self.collapsed_, self._filled = fit.collapsed, fit.filled
        if isinstance(X, Rows):
            centres, m, n_jobs = fit.centres, self.m_, self.n_jobs
            self.labels_ = per_row(X, lambda rows: assign_rows(rows, centres, m, n_jobs, with_memberships=False)[0])
            self.memberships_ = per_row(X, lambda rows: assign_rows(rows, centres, m, n_jobs, with_memberships=True)[1])
        return self

    @row_by_row
    def predict(self, X: ArrayLike) -> np.ndarray:
        """Each row's nearest centre, in which it has its highest membership."""
        X = rows_to_predict(self, X, "cluster_centers_")
        return assign_rows(X, self.cluster_centers_, 2.0, self.n_jobs, with_memberships=False)[0]

    @row_by_row
    def memberships(self, X: ArrayLike) -> np.ndarray:
        """A row of memberships, summing to 1, for each row of X."""
        X = rows_to_predict(self, X, "cluster_centers_")
        return assign_rows(X, self.cluster_centers_, self.m_, self.n_jobs, with_memberships=True)[1]

    def _checked_fuzzifiers(self) -> Sequence[float]:
        check_count(self.max_iter, "max_iter")
        check_count(self.n_init, "n_init")
        check_number(self.tol, "tol")
        return FUZZIFIERS if self.m == "auto" else [check_fuzzifier(self.m)]

    def _search(
        self, X: AnyRows, weights: np.ndarray | None, fuzzifiers: Sequence[float]
    ) -> tuple[float, FuzzyPartition]:
        """The first fuzzifier whose fit does not collapse, or else the last, and that fit."""
        rng = generator(self.random_state)
        sample, sample_weights = _sample(X, weights, self.n_clusters, rng, self.n_jobs)
        starts = self._starts(X, sample, sample_weights, rng)
        tol = float(self.tol and self.tol * _spread(sample, sample_weights))

        def run(start: np.ndarray, m: float, whole: bool = False) -> FuzzyPartition:
            rows = (X, weights) if whole else (sample, sample_weights)
            return fit_partition(*rows, start, m, int(self.max_iter), tol, self.n_jobs)

        if len(starts) == len(fuzzifiers) == 1:
            return fuzzifiers[0], run(starts[0], fuzzifiers[0], whole=True)
        for m in fuzzifiers:
            fits = [run(starts[0], m)]
            if fits[0].collapsed and m != fuzzifiers[-1]:
                continue
            fits += map_tasks(partial(run, m=m), starts[1:], self.n_jobs)
            fit = min(fits, key=lambda fit: (self.m == "auto" and fit.collapsed, fit.objective))
            if sample_weights is not weights or len(sample) < len(X):
                fit = run(fit.centres, m, whole=True)
            if not fit.collapsed:
                break
        return m, fit

    def _starts(
        self, X: AnyRows, sample: np.ndarray, weights: np.ndarray | None, rng: np.random.Generator
    ) -> list[np.ndarray]:
        """Sets of starting centres, the most promising first."""
        shape = (self.n_clusters, X.shape[1])
        if not isinstance(self.init, str):
            centres = check_centres(self.init, "init", sample)
            if centres.shape != shape:
                raise ValueError(f"init holds {len(centres)} centres, but n_clusters is {self.n_clusters}.")
            return [centres]
        if self.init == "random":
            return list(rng.uniform(*column_extremes(X, self.n_jobs), (self.n_init, *shape)))
        if self.init != "k-means++":
            raise ValueError(f'init must be "k-means++", "random" or an array of centres, not {self.init!r}.')
        by_error = {}  # starts that reach the same K-means solution need running only once
        for _ in range(self.n_init):
            seeds = kmeans_plus_plus(sample, self.n_clusters, rng, weights)
            centres, _labels, error = kmeans(sample, seeds, weights, max_iter=_LLOYD_ROUNDS, tol=_LLOYD_TOL)
            by_error[error] = centres
        return [by_error[error] for error in sorted(by_error)]


def fuzzy_memberships(X: ArrayLike, centres: ArrayLike, m: float, n_jobs: int | None = None) -> np.ndarray:
    """The memberships of rows in the clusters with these centres, as ``FuzzyCMeans.memberships`` gives them."""
    X = check_rows(X, n_jobs)
    centres = check_centres(centres, "centres", X)
    X = X.astype(np.promote_types(X.dtype, centres.dtype), copy=False)
    return assign_rows(X, centres, check_fuzzifier(m), n_jobs, with_memberships=True)[1]


def _sample(
    X: AnyRows, weights: np.ndarray | None, k: int, rng: np.random.Generator, n_jobs: int | None
) -> tuple[np.ndarray, np.ndarray | None]:
    """Weighted rows that stand for X when trying starts and fuzzifiers; X itself if it is small."""
    size = max(_ROWS_PER_CENTRE * k, min(_SAMPLE_ROWS, _SAMPLE_CELLS // X.shape[1]))
    if len(X) <= size:
        return X[:], weights
    chances = None if weights is None else weights / weights.sum()
    drawn = rng.choice(len(X), size, replace=weights is not None, p=chances)
    sample = X[drawn]
    if count_distinct_rows(sample, k) < k:
        return stand_in(X, k, rng, n_jobs), weights
    # Remote rows that the draw missed would drag every centre in the full run, so they join at their own weight.
    beyond = np.nextafter(nearest(sample, sample[:1], n_jobs)[1].max(), np.inf)
    remote = farthest(X, sample[:1], -(-size // 8), n_jobs, beyond)[0][::-1]
    shares = np.full(len(remote), 1 / len(X)) if chances is None else chances[remote]
    return np.concatenate([sample, X[remote]]), np.concatenate([np.ones(size), size * shares])


def _spread(X: np.ndarray, weights: np.ndarray | None) -> float:
    offsets = X - np.average(X.astype(np.float64), axis=0, weights=weights)
    return np.sqrt(np.average(np.einsum("ij,ij->i", offsets, offsets), weights=weights))
