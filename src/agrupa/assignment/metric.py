"""The distance by which a row finds its nearest prototype."""

from typing import NamedTuple

import numpy as np

from agrupa.matrix.encoding import Encoding

_SHRINKAGE = 0.03


class Metric(NamedTuple):
    """Euclidean, between features that have been weighted or projected."""

    encoding: Encoding
    origin: np.ndarray  # (features,) subtracted first, so that rows far from zero lose no digits
    transform: np.ndarray  # (features,) weights, or a (features, axes) projection

    @classmethod
    def plain(cls, n_columns: int) -> Metric:
        return cls(Encoding.plain(n_columns), np.zeros(n_columns), np.ones(n_columns))

    def place(self, features: np.ndarray) -> np.ndarray:
        """A product is taken in float64, so that how the rows are cut into blocks changes no label."""
        if self.transform.ndim == 2:
            return ((features - self.origin) @ self.transform).astype(features.dtype)
        return features if (self.transform == 1).all() else features * self.transform.astype(features.dtype)

    def whitened(self, residuals: np.ndarray) -> Metric:
        """Mahalanobis distance, by the shrunk covariance of rows about their group's mean, as this metric has them."""
        n, d = residuals.shape
        variances, axes = np.linalg.eigh(residuals.T.astype(np.float64) @ residuals / n)
        whiten = axes / np.sqrt(variances.clip(0) + (_SHRINKAGE + d / n) * (variances.mean() or 1))
        transform = self.transform @ whiten if self.transform.ndim == 2 else self.transform[:, None] * whiten
        return self._replace(transform=transform)
