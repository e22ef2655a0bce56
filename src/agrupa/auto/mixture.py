"""A mixture of Gaussians whose covariances lean on each other, so that small pieces in many columns behave."""

from typing import NamedTuple

import numpy as np

from agrupa.auto.labels import renumbered
from agrupa.kernels.gaussians import log_densities, to_shares, weighted_moments

_FEWEST_ROWS = 4
TINY = 1e-12  # added to variances; rows are on about the unit scale


class Moments(NamedTuple):
    sizes: np.ndarray  # (m,)
    means: np.ndarray  # (m, d)
    scatters: np.ndarray  # (m, d, d) sums of outer products about the mean


def moments_of(X: np.ndarray, labels: np.ndarray) -> Moments:
    return _moments(np.ascontiguousarray(X.T), (labels == np.arange(labels.max() + 1)[:, None]).astype(float))


def _moments(columns: np.ndarray, shares: np.ndarray) -> Moments:
    m, d = len(shares), len(columns)
    moments = Moments(np.empty(m), np.empty((m, d)), np.empty((m, d, d)))
    weighted_moments(columns, shares, *moments)
    return moments


def _scores(columns: np.ndarray, moments: Moments) -> np.ndarray:
    """(pieces, rows) log densities, weighted by size. A piece that has dwindled away scores far below the rest."""
    sizes, means, scatters = moments
    d, alive = len(columns), sizes >= min(_FEWEST_ROWS, sizes.max())
    sizes = np.maximum(sizes, TINY)
    widths = (scatters.trace(axis1=1, axis2=2) / (d * sizes) + TINY)[:, None, None]
    common_shape = ((scatters / widths).sum(axis=0) + d * np.eye(d)) / (sizes.sum() + d)
    lean = d * d / 2  # as many rows as a covariance has entries
    factors = np.linalg.cholesky((scatters + lean * widths * common_shape) / (sizes + lean)[:, None, None])
    offsets = np.where(alive, np.log(sizes) - np.log(factors.diagonal(axis1=1, axis2=2)).sum(axis=1), -np.inf)
    scores = np.empty((len(sizes), columns.shape[1]))
    log_densities(columns, means, np.linalg.inv(factors), offsets, scores)
    return scores


def refit(X: np.ndarray, labels: np.ndarray, rounds: int) -> tuple[np.ndarray, Moments]:
    """Each row's likeliest piece, and the pieces' moments, after rounds of EM that start from these labels."""
    columns, moments = np.ascontiguousarray(X.T), moments_of(X, labels)
    for _ in range(rounds):
        shares = _scores(columns, moments)
        to_shares(shares)
        moments = _moments(columns, shares)
    likeliest = shares.argmax(axis=0)
    used = np.unique(likeliest)
    return renumbered(likeliest), Moments(*(part[used] for part in moments))
