"""Ant K-means."""

import math
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from agrupa.checks import check_n_clusters, rows_to_fit
from agrupa.kernels.ants import follow_trails
from agrupa.kernels.chunks import map_tasks
from agrupa.kernels.jit import frozen
from agrupa.kernels.kmeans import kmeans, kmeans_plus_plus
from agrupa.methods.prototypes import PrototypeClusterer, weighted_rows
from agrupa.options import Seed, check_choice, check_count, check_number, generator

_TRAIL_ROUNDS = 20
_MANY_ROWS, _MANY_ROWS_TOL = 10_000, 1e-4  # among many rows, a few go on changing sides for dozens of rounds
_THREAD_WORK = 1 << 19  # multiply-adds in a round, below which an ant is not worth handing to a thread


class AntKMeans(PrototypeClusterer):
    """K-means, then ants that perturb the best solution and settle again along pheromone trails (Kuo et al. 2005).

    The result is never worse than K-means from the same start. The order of the steps is our reconstruction.

    Parameters
    ----------
    n_clusters : the number of groups. None is for the second stage of ``TwoStage``, which then finds it.
    init : "k-means++", "random" (distinct rows), or the start centres.
    n_iter, n_ants : the number of iterations, and of ants in each. ``n_iter=0`` is plain K-means.
    perturbation : the share of the rows to which an ant gives a random label.
    alpha, beta : a row joins the centre of highest pheromone^alpha / distance^beta.
    rho, deposit : pheromone evaporates by the share rho, and each ant adds deposit / inertia (the paper's Q).

    Attributes
    ----------
    cluster_centers_, prototypes_ : the centres.
    inertia_ : the weighted sum of squared distances from the rows to their centres (the paper's TWCV).
    """

    def __init__(
        self,
        n_clusters: int | None = 8,
        *,
        init: str | ArrayLike = "k-means++",
        n_iter: int = 50,
        n_ants: int = 2,
        perturbation: float = 0.3,
        alpha: float = 0.5,
        beta: float = 1.0,
        rho: float = 0.9,
        deposit: float = 1.0,
        random_state: Seed = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_iter = n_iter
        self.n_ants = n_ants
        self.perturbation = perturbation
        self.alpha = alpha
        self.beta = beta
        self.rho = rho
        self.deposit = deposit
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        self._check_options()
        assert self.n_clusters is not None
        all_rows, rng = rows_to_fit(self, X), generator(self.random_state)
        rows, weights = weighted_rows(all_rows, sample_weight)
        check_n_clusters(self.n_clusters, rows)
        start = self._start(rows, weights, self.n_clusters, rng)
        centres, self.inertia_ = self._search(frozen(rows), frozen(weights), start, rng)
        self._label_rows(all_rows, centres)
        self.cluster_centers_ = self.prototypes_
        return self

    def _check_options(self) -> None:
        check_count(self.n_clusters, "n_clusters")
        check_count(self.n_iter, "n_iter", 0)
        check_count(self.n_ants, "n_ants")
        check_number(self.perturbation, "perturbation", 0, 1)
        check_number(self.alpha, "alpha")
        check_number(self.beta, "beta", 1e-6)
        check_number(self.rho, "rho", 0, 1)
        check_number(self.deposit, "deposit")

    def _start(self, X: np.ndarray, weights: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
        if not isinstance(self.init, str):
            centres = np.asarray(self.init, X.dtype)
            if centres.shape != (k, X.shape[1]) or not np.isfinite(centres).all():
                raise ValueError(f"init must hold finite centres of shape {(k, X.shape[1])}; it has {centres.shape}.")
            return centres
        check_choice(self.init, "init", "k-means++", "random")
        if self.init == "random":
            return X[rng.choice(len(X), k, replace=False)]
        return kmeans_plus_plus(X, k, rng, weights)

    def _search(
        self, X: np.ndarray, weights: np.ndarray, start: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, float]:
        centres, labels, inertia = kmeans(X, start, weights)
        pheromone, every_row = np.ones((len(X), len(centres))), np.arange(len(X))
        n_jobs = self.n_jobs if len(X) * centres.size >= _THREAD_WORK else 1
        for _ in range(self.n_iter if len(centres) > 1 else 0):
            if inertia == 0:
                break
            # The highest pheromone^alpha / distance^beta is the least squared distance times this.
            ant = partial(_walk, X, weights, centres, pheromone ** (-2 * self.alpha / self.beta))
            shaken = [self._perturbed(labels, len(centres), rng) for _ in range(self.n_ants)]
            pheromone *= 1 - self.rho
            np.maximum(pheromone, 1, out=pheromone)
            for its_centres, its_labels, its_inertia in map_tasks(ant, shaken, n_jobs):
                if its_inertia < inertia:
                    centres, labels, inertia = its_centres, its_labels, its_inertia
                if its_inertia > 0:
                    pheromone[every_row, its_labels] += self.deposit / its_inertia
        return centres, inertia

    def _perturbed(self, labels: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
        chosen = rng.choice(len(labels), math.ceil(self.perturbation * len(labels)), replace=False, shuffle=False)
        labels = labels.copy()
        labels[chosen] = rng.integers(k, size=len(chosen))
        return labels


def _walk(
    X: np.ndarray, weights: np.ndarray, centres: np.ndarray, discounts: np.ndarray, labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    """One ant, finished by K-means so that its labels are those of the nearest centres."""
    centres = centres.copy()
    follow_trails(X, weights, labels, discounts, centres, _TRAIL_ROUNDS)
    return kmeans(X, centres, weights, tol=_MANY_ROWS_TOL * (len(X) > _MANY_ROWS))
