"""EM (Dempster et al. 1977) for mixtures whose log likelihood is linear in some statistics of a row."""

from collections.abc import Callable
from typing import Any

import numpy as np

from agrupa.matrix.labels import renumbered

_MOST_ROUNDS, _TOLERANCE = 16, 1e-3  # of the log likelihood of a row


def expectation_maximisation(
    statistics: np.ndarray, labels: np.ndarray, maximise: Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, Any]]
) -> np.ndarray:
    """Each row's likeliest group. ``maximise`` turns the groups' sums and sizes into coefficients and constants."""
    shares, before = (np.arange(labels.max() + 1)[:, None] == labels).astype(np.float32), -np.inf
    for _ in range(_MOST_ROUNDS):
        sizes = shares.sum(axis=1).astype(np.float64) + 1e-6
        coefficients, constants = maximise((shares @ statistics).astype(np.float64), sizes)
        shares = coefficients.astype(np.float32) @ statistics.T
        shares += (constants + np.log(sizes)).astype(np.float32)[:, None]
        shares -= (highest := shares.max(axis=0))
        np.exp(np.maximum(shares, -30, out=shares), out=shares)  # smaller shares would be subnormal, and slow
        shares /= (totals := shares.sum(axis=0))
        if (now := (highest + np.log(totals)).mean()) < before + _TOLERANCE:
            break
        before = now
    return renumbered(shares.argmax(axis=0))
