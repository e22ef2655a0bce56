"""Fit fuzzy c-means to one resample for each k, score every index on those fits, and let each index pick."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from agrupa.checks import count_distinct_rows
from agrupa.methods.fuzzy_cmeans import FuzzyCMeans
from agrupa.validity.crisp import CRISP_INDICES, CrispScorer
from agrupa.validity.scaling import scale
from agrupa.validity.scores import FUZZY_INDICES, fuzzy_scores

INDICES = (*CRISP_INDICES, *FUZZY_INDICES)
LOWER_IS_BETTER = frozenset({"davies_bouldin", "pe", "fs", "xb"})
# MPC and BR tend to too few groups and FS to too many; benchmarks/choosing_k.py measures their blend beside each index.
BLEND, BLENDED = "blend", ["mpc", "br_printed", "fs"]


def fit_k(rows: np.ndarray, k: int, m: float | str, seed: int) -> FuzzyCMeans:
    """A rough fit, since the indices need only a few digits. Collapse is expected at a k that is too large."""
    return FuzzyCMeans(k, m=m, max_iter=100, tol=1e-3, n_init=3, random_state=seed, n_jobs=1).fit_quietly(rows)


def score_resample(rows: np.ndarray, ks: Sequence[int], m: float, seed: int) -> tuple[pd.DataFrame, list[np.ndarray]]:
    """The scores of shuffled rows, by k and rule, and the fits' memberships. A k that they cannot fill scores NaN."""
    distinct = count_distinct_rows(rows, max(ks))
    fits = {k: fit_k(rows, k, m, seed) for k in ks if k <= distinct}
    crisp = CrispScorer(rows)
    found = [fuzzy_scores(rows, f.memberships_, f.cluster_centers_, f.m_) | crisp(f.labels_) for f in fits.values()]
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
