"""A mixture of Gaussians whose covariances are shrunk towards a common one, for small components in many columns."""

from typing import NamedTuple

import numpy as np

from agrupa.kernels.gaussians import cholesky, expected_shares, weighted_moments
from agrupa.kernels.jit import kernel
from agrupa.kernels.simd import padded
from agrupa.matrix.labels import renumbered

_FEWEST_ROWS = 4
TINY = 1e-12  # added to variances; rows are on about the unit scale


class Moments(NamedTuple):
    sizes: np.ndarray  # (m,)
    means: np.ndarray  # (m, d)
    scatters: np.ndarray  # (m, d, d) sums of outer products about the mean


def moments_of(X: np.ndarray, labels: np.ndarray) -> Moments:
    return _begin(X, labels)[-1]


def _begin(X: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, Moments]:
    """An order that keeps each component's rows together, the columns and the shares in that order, and the moments."""
    (n, d), m, order = X.shape, labels.max() + 1, np.argsort(labels.astype(np.uint16), kind="stable")
    columns, shares, moments = padded(d, n), padded(m, n), Moments(np.empty(m), np.empty((m, d)), np.empty((m, d, d)))
    columns[:, :n], shares[labels[order], np.arange(n)] = X.take(order, axis=0).T, 1
    weighted_moments(columns, shares, *moments)
    return order, columns, shares, moments


@kernel
def _shapes(sizes: np.ndarray, scatters: np.ndarray, factors: np.ndarray, offsets: np.ndarray) -> None:
    """Fill each component's Cholesky factor and log weight. A nearly empty component gets no weight."""
    m, d = scatters.shape[:2]
    widths, common, total, largest = np.zeros(m), np.zeros((d, d)), 0.0, 0.0
    for g in range(m):
        total, largest = total + sizes[g], max(largest, sizes[g])
        for i in range(d):
            widths[g] += scatters[g, i, i] / (d * max(sizes[g], TINY)) + TINY / d
        for i in range(d):
            for j in range(d):
                common[i, j] += scatters[g, i, j] / widths[g] + (i == j) * d / m
    prior = d * d / 2  # as many rows as a covariance has entries
    for g in range(m):
        for i in range(d):
            for j in range(d):
                shrunk = scatters[g, i, j] + prior * widths[g] * common[i, j] / (total + d)
                factors[g, i, j] = shrunk / (sizes[g] + prior)
        volume = cholesky(factors[g])
        offsets[g] = np.log(sizes[g]) - volume / 2 if sizes[g] >= min(_FEWEST_ROWS, largest) else -np.inf


def refit(X: np.ndarray, labels: np.ndarray, rounds: int) -> tuple[np.ndarray, Moments]:
    """Each row's likeliest component, and the components' moments, after rounds of EM that start from these labels."""
    order, columns, shares, moments = _begin(X, labels)
    factors, offsets = padded(*moments.scatters.shape), np.empty_like(moments.sizes)
    for _ in range(rounds):
        _shapes(moments.sizes, moments.scatters, factors, offsets)
        expected_shares(columns, moments.means, factors, offsets, shares)
        shares[:, len(X) :] = 0
        weighted_moments(columns, shares, *moments)
    likeliest = np.empty_like(order)
    likeliest[order] = shares.argmax(axis=0)[: len(X)]
    used = np.flatnonzero(np.bincount(likeliest))
    return renumbered(likeliest), Moments(*(part[used] for part in moments))
