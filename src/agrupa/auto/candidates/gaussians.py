"""Gaussian mixtures on the leading principal axes, which allow for columns that go together within a group."""

import numpy as np

from agrupa.auto.candidates.em import expectation_maximisation
from agrupa.auto.density.mixture import refit

_SHARED_AXES, _OWN_AXES, _OWN_ROUNDS = 24, 12, 10
_RIDGE = 0.02  # of an axis's mean variance


class SharedCovariance:
    def __init__(self, scores: np.ndarray) -> None:
        self.X = np.ascontiguousarray(scores[:, : max(min(_SHARED_AXES, len(scores) // 8), 1)])
        self.scatter = self.X.T.astype(np.float64) @ self.X
        self.scatter += (_RIDGE * self.scatter.trace() / len(self.scatter) + 1e-9) * np.eye(len(self.scatter))

    def fit(self, labels: np.ndarray) -> np.ndarray:
        return expectation_maximisation(self.X, labels, self._maximise)

    def covariance(self, means: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        return (self.scatter - (means.T * sizes) @ means) / len(self.X)

    def _maximise(self, sums: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        means = sums / sizes[:, None]
        covariance = self.covariance(means, sizes)
        precision = np.linalg.inv(covariance)
        # The rows' own quadratic terms are the same for every group, so their mean will do.
        common = (precision * self.scatter).sum() / len(self.X) + np.linalg.slogdet(covariance)[1]
        return means @ precision, -((means @ precision * means).sum(axis=1) + common) / 2


def fit_own_covariances(scores: np.ndarray, labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A little noise keeps a group from collapsing onto tied values."""
    X = scores[:, : max(min(_OWN_AXES, len(scores) // 8), 1)]
    return refit(X + rng.normal(0, 0.05 / X.shape[1] ** 0.5, X.shape), labels, _OWN_ROUNDS)[0]
