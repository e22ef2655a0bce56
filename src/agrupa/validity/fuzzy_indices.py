"""The classic validity indices of a fuzzy partition. U has a row per item and a column per cluster."""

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
    scatter, masses, centres = _scatter(X, U, centres, m, squared, n_jobs)
    return float(scatter - masses @ cdist(centres, centres.mean(axis=0, keepdims=True), _metric(squared))[:, 0])


def xie_beni(
    X: ArrayLike, U: ArrayLike, centres: ArrayLike, m: float = 2, *, squared: bool = True, n_jobs: int | None = None
) -> float:
    """XB (Xie & Beni 1991): mean scatter over the least gap between centres; infinite if that is 0. Lower is better."""
    scatter, _, centres = _scatter(X, U, centres, m, squared, n_jobs)
    gap = pdist(centres, _metric(squared)).min()
    return float(scatter / np.shape(U)[0] / gap) if gap else np.inf


def _metric(squared: bool) -> str:
    return "sqeuclidean" if squared else "euclidean"


def _scatter(
    X: ArrayLike, U: ArrayLike, centres: ArrayLike, m: float, squared: bool, n_jobs: int | None
) -> tuple[float, np.ndarray, np.ndarray]:
    """The sum of u^m times distance, each cluster's sum of u^m, and the checked centres."""
    X, U, m = check_rows(X, n_jobs), check_memberships(U), check_fuzzifier(m)
    centres = check_centres(centres, "centres", X).astype(np.float64)
    if U.shape != (len(X), len(centres)):
        raise ValueError(f"The memberships have shape {U.shape}, for {len(X)} rows and {len(centres)} centres.")

    def one_chunk(rows: np.ndarray, memberships: np.ndarray) -> tuple[float, np.ndarray]:
        raised = np.power(memberships, m, dtype=np.float64)
        return float(np.vdot(raised, cdist(rows, centres, _metric(squared)))), raised.sum(axis=0)

    scatter, masses = sum_chunks(one_chunk, X, U, row_work=centres.size, n_jobs=n_jobs)
    return scatter, masses, centres
