"""Every index of one partition at once, by name."""

import numpy as np
from sklearn import config_context
from sklearn.metrics import calinski_harabasz_score, davies_bouldin_score, pairwise_distances, silhouette_score

from agrupa.validity import fuzzy_indices
from agrupa.validity.blocks import BR_FORMS, block_contrast, block_means, block_spread

CRISP_INDICES = ("silhouette", "davies_bouldin", "calinski_harabasz")
FUZZY_INDICES = ("pc", "pe", "mpc", "fs", "xb", *(f"br_{form}" for form in BR_FORMS), "brv")

_SILHOUETTE_ROWS = 600


def fuzzy_scores(X: np.ndarray, U: np.ndarray, centres: np.ndarray, m: float, squared: bool = True) -> dict[str, float]:
    means = block_means(U, n_jobs=1)
    return {
        "pc": fuzzy_indices.partition_coefficient(U),
        "pe": fuzzy_indices.partition_entropy(U),
        "mpc": fuzzy_indices.modified_partition_coefficient(U),
        "fs": fuzzy_indices.fukuyama_sugeno(X, U, centres, m, squared=squared, n_jobs=1),
        "xb": fuzzy_indices.xie_beni(X, U, centres, m, squared=squared, n_jobs=1),
        **{f"br_{form}": block_contrast(means, form) for form in BR_FORMS},
        "brv": block_contrast(means, "thesis") - block_spread(U, means, n_jobs=1),
    }


class CrispScorer:
    """Scores any labels of the same shuffled rows. The silhouette, which takes all pairs, sees only the first rows."""

    def __init__(self, X: np.ndarray) -> None:
        # scikit-learn's distances lose digits far from the origin, and Davies-Bouldin treats tiny ones as 0.
        self.rows = X - X.mean(axis=0, dtype=np.float64)
        self.rows /= np.abs(self.rows).max() or 1
        self.distances = pairwise_distances(self.rows[:_SILHOUETTE_ROWS])

    @config_context(assume_finite=True, skip_parameter_validation=True)  # on few rows the checks outweigh the sums
    def __call__(self, labels: np.ndarray) -> dict[str, float]:
        """The indices that are defined: each needs two groups among its rows, and one of more than a row."""
        scores, first = {}, labels[:_SILHOUETTE_ROWS]
        if 1 < len(np.unique(first)) < len(first):
            scores["silhouette"] = silhouette_score(self.distances, first, metric="precomputed")
        if 1 < len(np.unique(labels)) < len(labels):
            scores["davies_bouldin"] = davies_bouldin_score(self.rows, labels)
            scores["calinski_harabasz"] = calinski_harabasz_score(self.rows, labels)
        return scores
