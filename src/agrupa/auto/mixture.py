"""A mixture of Gaussians whose covariances lean on each other, so that small pieces in many columns behave."""

from typing import NamedTuple

import numpy as np

from agrupa.auto.labels import renumbered
from agrupa.kernels.gaussians import cholesky, log_densities, to_shares, weighted_moments
from agrupa.kernels.jit import kernel

_FEWEST_ROWS = 4
TINY = 1e-12  # added to variances; rows are on about the unit scale


class Moments(NamedTuple):
    sizes: np.ndarray  # (m,)
    means: np.ndarray  # (m, d)
    scatters: np.ndarray  # (m, d, d) sums of outer products about the mean


def moments_of(X: np.ndarray, labels: np.ndarray) -> Moments:
    m, d = labels.max() + 1, X.shape[1]
    moments = Moments(np.empty(m), np.empty((m, d)), np.empty((m, d, d)))
    weighted_moments(np.ascontiguousarray(X.T), (labels == np.arange(m)[:, None]).astype(float), *moments)
    return moments


@kernel
def _shapes(sizes: np.ndarray, scatters: np.ndarray, factors: np.ndarray, offsets: np.ndarray) -> None:
    """Fill each piece's Cholesky factor and log weight. A piece that has dwindled away scores far below the rest."""
    m, d = scatters.shape[:2]
    widths, common, total, largest = np.zeros(m), np.zeros((d, d)), 0.0, 0.0
    for g in range(m):
        total, largest = total + sizes[g], max(largest, sizes[g])
        for i in range(d):
            widths[g] += scatters[g, i, i] / (d * max(sizes[g], TINY)) + TINY / d
        for i in range(d):
            for j in range(i + 1):
                common[i, j] += scatters[g, i, j] / widths[g] + (i == j) * d / m
    lean = d * d / 2  # as many rows as a covariance has entries
    for g in range(m):
        for i in range(d):
            for j in range(i + 1):
                leaning = scatters[g, i, j] + lean * widths[g] * common[i, j] / (total + d)
                factors[g, i, j] = leaning / (sizes[g] + lean)
        volume = cholesky(factors[g])
        offsets[g] = np.log(sizes[g]) - volume / 2 if sizes[g] >= min(_FEWEST_ROWS, largest) else -np.inf


def refit(X: np.ndarray, labels: np.ndarray, rounds: int) -> tuple[np.ndarray, Moments]:
    """Each row's likeliest piece, and the pieces' moments, after rounds of EM that start from these labels."""
    columns, moments = np.ascontiguousarray(X.T), moments_of(X, labels)
    factors, offsets = np.empty_like(moments.scatters), np.empty_like(moments.sizes)
    shares = np.empty((len(offsets), len(X)))
    for _ in range(rounds):
        _shapes(moments.sizes, moments.scatters, factors, offsets)
        log_densities(columns, moments.means, factors, offsets, shares)
        to_shares(shares)
        weighted_moments(columns, shares, *moments)
    likeliest = shares.argmax(axis=0)
    used = np.unique(likeliest)
    return renumbered(likeliest), Moments(*(part[used] for part in moments))
