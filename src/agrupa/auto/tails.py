"""Draw in the long tails of columns, or Gaussian components would follow skew and wild values and not the groups."""

import numpy as np
from scipy.special import ndtri

_MOST_PULL = 0.8  # the rest keeps a small, far group apart


def without_long_tails(X: np.ndarray) -> np.ndarray:
    """Move each column towards its normal scores, the more the higher its kurtosis. Means and spreads stay."""
    columns = np.ascontiguousarray(X.T)
    mean, spread = columns.mean(axis=1), columns.std(axis=1) + 1e-300
    standard = (columns - mean[:, None]) / spread[:, None]
    pull = np.clip((np.square(standard * standard).mean(axis=1) - 3) / 2, 0, _MOST_PULL)
    scores = ndtri((np.arange(len(X)) + 0.5) / len(X))
    pulled = np.flatnonzero(pull)[:, None]
    order = standard[pulled[:, 0]].argsort(axis=1)
    values = standard[pulled, order]
    values += pull[pulled] * (scores - values)
    standard[pulled, order] = values / values.std(axis=1, keepdims=True)
    return mean + spread * standard.T
