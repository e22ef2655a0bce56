"""One run of fuzzy c-means from given centres, and the test of whether it collapsed."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from agrupa.kernels.chunks import chunk_slices, fill_chunks, sum_chunks
from agrupa.kernels.fuzzy import follow_pulls, fuzzy_pass, fuzzy_rounds, tightest_pair
from agrupa.kernels.jit import frozen
from agrupa.kernels.rows import AnyRows, Rows
from agrupa.kernels.sums import label_sums

# K-means centres are exactly as far apart as the means of their rows; merging centres tend to a share of 0.
_COLLAPSED_SHARE = 0.5
_NO_PULLS = np.empty((0, 0))


@dataclass(frozen=True, eq=False)
class FuzzyPartition:
    centres: np.ndarray
    memberships: Any  # None, like the labels, for rows that come in blocks
    labels: Any
    objective: float
    n_iter: int
    filled: int  # clusters that win a row
    collapsed: bool


def fit_partition(
    X: AnyRows,
    weights: np.ndarray | None,
    start: np.ndarray,
    m: float,
    max_iter: int,
    tol: float,
    n_jobs: int | None,
) -> FuzzyPartition:
    """Iterate from the centres ``start`` until all move less than the distance ``tol``. Nothing is checked."""
    centres = np.array(start, X.dtype, order="C")
    n_iter = _converge(X, weights, centres, m, max_iter, tol, n_jobs)
    memberships, labels = (None, None) if isinstance(X, Rows) else _results_for(X, centres)
    finish = partial(_finish, centres, m)
    objective, sums, totals = sum_chunks(finish, X, weights, memberships, labels, row_work=centres.size, n_jobs=n_jobs)
    filled = int(np.count_nonzero(totals))
    collapsed = filled < len(centres) or tightest_pair(centres, sums / totals[:, None]) < _COLLAPSED_SHARE
    return FuzzyPartition(centres, memberships, labels, objective, n_iter, filled, collapsed)


def _results_for(X: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.empty((len(X), len(centres)), X.dtype), np.empty(len(X), np.intp)


def _finish(centres: np.ndarray, m: float, rows: np.ndarray, weights: np.ndarray | None, *out: Any) -> tuple:
    memberships, labels = _results_for(rows, centres) if out[0] is None else out
    objective = fuzzy_pass(frozen(rows), _given(weights), frozen(centres), m, _NO_PULLS, memberships, labels)
    return objective, *label_sums(rows, labels, len(centres), weights)


def _pull(centres: np.ndarray, m: float, rows: np.ndarray, weights: np.ndarray | None) -> tuple[np.ndarray]:
    pulls, unwanted = np.empty((len(centres), rows.shape[1] + 1)), _results_for(rows[:0], centres[:0])
    fuzzy_pass(frozen(rows), _given(weights), frozen(centres), m, pulls, *unwanted)
    return (pulls,)


def _converge(
    X: AnyRows,
    weights: np.ndarray | None,
    centres: np.ndarray,
    m: float,
    max_iter: int,
    tol: float,
    n_jobs: int | None,
) -> int:
    if not isinstance(X, Rows) and len(chunk_slices(X.shape, centres.size)) == 1:
        return fuzzy_rounds(frozen(X), _given(weights), centres, m, max_iter, tol)
    pull = partial(_pull, centres, m)
    for done in range(1, max_iter + 1):
        if follow_pulls(centres, *sum_chunks(pull, X, weights, row_work=centres.size, n_jobs=n_jobs)) < tol:
            return done
    return max_iter


def assign_rows(
    X: np.ndarray, centres: np.ndarray, m: float, n_jobs: int | None, *, with_memberships: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's nearest centre, and the memberships, which have no rows unless asked for."""
    centres = frozen(centres, X.dtype)
    labels, memberships = np.empty(len(X), np.intp), np.empty((len(X) * with_memberships, len(centres)), X.dtype)
    fill_chunks(
        lambda rows, *out: fuzzy_pass(frozen(rows), _given(None), centres, m, _NO_PULLS, *out),
        X,
        memberships,
        labels,
        row_work=centres.size,
        n_jobs=n_jobs,
    )
    return labels, memberships


def _given(weights: np.ndarray | None) -> np.ndarray:
    return frozen(np.empty(0) if weights is None else weights)
