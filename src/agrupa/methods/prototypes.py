"""What the prototype methods share: a row takes the label of its nearest prototype."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin

from agrupa.checks import check_weights, row_by_row, rows_to_predict
from agrupa.kernels.nearest import nearest
from agrupa.kernels.rows import AnyRows, per_row, winners_and_hits
from agrupa.kernels.sums import label_sums


class PrototypeClusterer(ClusterMixin, BaseEstimator):
    """A clusterer whose whole fitted model is ``prototypes_`` and ``prototype_labels_``."""

    n_jobs: int | None
    prototypes_: np.ndarray
    prototype_labels_: np.ndarray

    @row_by_row
    def winners(self, X: ArrayLike) -> np.ndarray:
        """The index in ``prototypes_`` of each row's nearest prototype."""
        return nearest(rows_to_predict(self, X), self.prototypes_, self.n_jobs)[0]

    @row_by_row
    def predict(self, X: ArrayLike) -> np.ndarray:
        """The label of each row's nearest prototype."""
        winners = self.winners(X)
        return self.prototype_labels_[winners]

    def _label_rows(
        self, X: AnyRows, prototypes: np.ndarray, groups: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Store the model and the labels of X. By default each prototype is a group; group -1 is noise.

        Groups that win no row are dropped and the rest renumbered. Returns which prototypes were kept, and their hits.
        """
        groups = np.arange(len(prototypes)) if groups is None else groups
        prototypes = prototypes.astype(X.dtype)
        winners, hits = winners_and_hits(X, prototypes, self.n_jobs)
        used = np.unique(groups[hits > 0])
        kept = np.isin(groups, used)
        used = used[used >= 0]
        labels = np.where(groups < 0, -1, np.searchsorted(used, groups))
        self.prototypes_, self.prototype_labels_ = prototypes[kept], labels[kept]
        self.labels_, self.n_clusters_ = per_row(winners, labels.take), len(used)
        return kept, hits[kept]


def group_means(X: np.ndarray, labels: np.ndarray, weights: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The weighted mean and the total weight of each label that occurs, in order. Labels must not be negative."""
    sums, totals = label_sums(X, labels, labels.max() + 1, weights)
    return sums[totals > 0] / totals[totals > 0, None], totals[totals > 0]


def weighted_rows(X: np.ndarray, sample_weight: ArrayLike | None) -> tuple[np.ndarray, np.ndarray]:
    """The rows that carry weight, and their checked weights."""
    weights = check_weights(sample_weight, len(X))
    if weights is None:
        return X, np.ones(len(X))
    return (X, weights) if weights.all() else (X[weights > 0], weights[weights > 0])
