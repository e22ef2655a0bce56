"""Draw in the long tails of columns, or Gaussian pieces would follow skew and wild values and not the groups."""

import numpy as np
from scipy.special import ndtri

_MOST_PULL = 0.8  # the rest keeps a small, far group apart


def without_long_tails(X: np.ndarray) -> np.ndarray:
    """Move each column towards its normal scores, the more the higher its kurtosis. Means and spreads stay."""
    mean, spread = X.mean(axis=0), X.std(axis=0) + 1e-300
    standard = (X - mean) / spread
    pull = np.clip((np.square(standard * standard).mean(axis=0) - 3) / 2, 0, _MOST_PULL)
    scores = ndtri((np.arange(len(X)) + 0.5) / len(X))
    for column in np.flatnonzero(pull):
        values = standard[:, column]
        order = values.argsort()
        values[order] += pull[column] * (scores - values[order])
        values /= values.std()
    return mean + spread * standard
