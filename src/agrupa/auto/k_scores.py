"""Fit fuzzy c-means to one resample for each k, score every index on those fits, and let each index pick."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.metrics import calinski_harabasz_score, davies_bouldin_score, pairwise_distances, silhouette_score

from agrupa.checks import count_distinct_rows
from agrupa.methods.fuzzy_cmeans import FuzzyCMeans
from agrupa.validity import fuzzy_indices
from agrupa.validity.blocks import BR_FORMS, block_contrast, block_means, block_spread
from agrupa.validity.scaling import scale

_BR_NAMES = {f"br_{form}": form for form in BR_FORMS}
INDICES = ("silhouette", "davies_bouldin", "calinski_harabasz", "pc", "pe", "mpc", "fs", "xb", *_BR_NAMES, "brv")
LOWER_IS_BETTER = frozenset({"davies_bouldin", "pe", "fs", "xb"})
# MPC and BR tend to too few groups and FS to too many; benchmarks/choosing_k.py measures their blend beside each index.
BLEND, BLENDED = "blend", ["mpc", "br_printed", "fs"]

_SILHOUETTE_ROWS = 600


def fit_k(rows: np.ndarray, k: int, m: float | str, seed: int) -> FuzzyCMeans:
    """A rough fit, since the indices need only a few digits. Collapse is expected at a k that is too large."""
    return FuzzyCMeans(k, m=m, max_iter=100, tol=1e-3, n_init=3, random_state=seed, n_jobs=1).fit_quietly(rows)


def score_resample(rows: np.ndarray, ks: Sequence[int], m: float, seed: int) -> tuple[pd.DataFrame, list[np.ndarray]]:
    """The scores of shuffled rows, by k and rule, and the fits' memberships. A k that they cannot fill scores NaN."""
    distinct = count_distinct_rows(rows, max(ks))
    fits = {k: fit_k(rows, k, m, seed) for k in ks if k <= distinct}
    # scikit-learn's distances lose digits far from the origin, and Davies-Bouldin treats tiny ones as 0.
    centred = rows - rows.mean(axis=0, dtype=np.float64)
    centred /= np.abs(centred).max() or 1
    distances = pairwise_distances(centred[:_SILHOUETTE_ROWS])
    found = [_fuzzy_scores(rows, fit) | _crisp_scores(centred, distances, fit.labels_) for fit in fits.values()]
    scores = pd.DataFrame(found, list(fits), list(INDICES), dtype=float).reindex(pd.Index(ks, name="k"))
    scores.insert(0, BLEND, blend(scores))
    return scores, [fit.memberships_ for fit in fits.values()]


def blend(scores: pd.DataFrame) -> pd.Series:
    """The mean of the blended indices, each standardised over k and signed so that higher is better."""
    return pd.Series(scale(_gains(scores[BLENDED])).mean(axis=1), scores.index)


def pick_by_rule(scores: pd.DataFrame) -> pd.Series:
    """Each column's best k, the smaller one in a tie; missing if the column has no finite score."""
    return _gains(scores).dropna(axis=1, how="all").idxmax().reindex(scores.columns).astype("Int64")


def _gains(scores: pd.DataFrame) -> pd.DataFrame:
    return scores.where(np.isfinite(scores)) * [-1 if name in LOWER_IS_BETTER else 1 for name in scores]


def _fuzzy_scores(rows: np.ndarray, fit: FuzzyCMeans) -> dict[str, float]:
    U, means = fit.memberships_, block_means(fit.memberships_, n_jobs=1)
    return {
        "pc": fuzzy_indices.partition_coefficient(U),
        "pe": fuzzy_indices.partition_entropy(U),
        "mpc": fuzzy_indices.modified_partition_coefficient(U),
        "fs": fuzzy_indices.fukuyama_sugeno(rows, U, fit.cluster_centers_, fit.m_, n_jobs=1),
        "xb": fuzzy_indices.xie_beni(rows, U, fit.cluster_centers_, fit.m_, n_jobs=1),
        **{name: block_contrast(means, form) for name, form in _BR_NAMES.items()},
        "brv": block_contrast(means, "thesis") - block_spread(U, means, n_jobs=1),
    }


def _crisp_scores(rows: np.ndarray, distances: np.ndarray, labels: np.ndarray) -> dict[str, float]:
    """Those that are defined: each needs two groups among its rows."""
    scores, first = {}, labels[: len(distances)]
    if np.ptp(first):
        scores["silhouette"] = silhouette_score(distances, first, metric="precomputed")
    if np.ptp(labels):
        scores["davies_bouldin"] = davies_bouldin_score(rows, labels)
        scores["calinski_harabasz"] = calinski_harabasz_score(rows, labels)
    return scores
