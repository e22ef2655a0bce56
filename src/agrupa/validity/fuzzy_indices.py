"""The classic validity indices of a fuzzy partition. U has a row per item and a column per cluster."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist, pdist
from scipy.special import entr

from agrupa.checks import check_rows
from agrupa.kernels.chunks import sum_chunks
from agrupa.validity.memberships import check_centres, check_fuzzifier, check_memberships


def partition_coefficient(U: ArrayLike) -> float:
    """PC (Bezdek 1973): the mean sum of squared memberships, from 1/c to 1. Higher is better."""
    U = check_memberships(U)
    return float(np.einsum("ij,ij->", U, U, dtype=np.float64) / len(U))


def partition_entropy(U: ArrayLike) -> float:
    """PE (Bezdek 1975): the mean entropy of a row's memberships, from 0 to ln c. Lower is better."""
    U = check_memberships(U)
    return float(entr(U).sum(dtype=np.float64) / len(U))


def modified_partition_coefficient(U: ArrayLike) -> float:
    """MPC (Dave 1996): PC stretched to run from 0 to 1 for every c. Higher is better."""
    coefficient, c = partition_coefficient(U), np.shape(U)[1]
    return 1 - c * (1 - coefficient) / (c - 1)


def fukuyama_sugeno(
    X: ArrayLike, U: ArrayLike, centres: ArrayLike, m: float = 2, *, squared: bool = True, n_jobs: int | None = None
) -> float:
    """FS (Fukuyama & Sugeno 1989): scatter about the centres, less that of the centres. Lower is better.

    ``squared=False`` takes plain distances, as Valente's thesis does.
    """
    return Scatter.of(*_checked(X, U, centres, m, n_jobs), squared, n_jobs).fukuyama_sugeno()


def xie_beni(
    X: ArrayLike, U: ArrayLike, centres: ArrayLike, m: float = 2, *, squared: bool = True, n_jobs: int | None = None
) -> float:
    """XB (Xie & Beni 1991): mean scatter over the least gap between centres; infinite if that is 0. Lower is better."""
    return Scatter.of(*_checked(X, U, centres, m, n_jobs), squared, n_jobs).xie_beni()


class Scatter(NamedTuple):
    total: float  # of u^m times distance
    masses: np.ndarray  # each cluster's sum of u^m
    centres: np.ndarray
    n_rows: int
    metric: str

    @classmethod
    def of(
        cls, X: np.ndarray, U: np.ndarray, centres: np.ndarray, m: float, squared: bool, n_jobs: int | None
    ) -> Scatter:
        centres, metric = centres.astype(np.float64), "sqeuclidean" if squared else "euclidean"

        def one_chunk(rows: np.ndarray, memberships: np.ndarray) -> tuple[float, np.ndarray]:
            raised = np.power(memberships, m, dtype=np.float64)
            return float(np.vdot(raised, cdist(rows, centres, metric))), raised.sum(axis=0)

        total, masses = sum_chunks(one_chunk, X, U, row_work=centres.size, n_jobs=n_jobs)
        return cls(total, masses, centres, len(X), metric)

    def fukuyama_sugeno(self) -> float:
        middle = self.centres.mean(axis=0, keepdims=True)
        return float(self.total - self.masses @ cdist(self.centres, middle, self.metric)[:, 0])

    def xie_beni(self) -> float:
        gap = pdist(self.centres, self.metric).min()
        return float(self.total / self.n_rows / gap) if gap else np.inf


def _checked(
    X: ArrayLike, U: ArrayLike, centres: ArrayLike, m: float, n_jobs: int | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    X, U = check_rows(X, n_jobs), check_memberships(U)
    centres = check_centres(centres, "centres", X)
    if U.shape != (len(X), len(centres)):
        raise ValueError(f"The memberships have shape {U.shape}, for {len(X)} rows and {len(centres)} centres.")
    return X, U, centres, check_fuzzifier(m)
