"""Run the method again on subsamples: as it was, to see what holds, and with other numbers of groups."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import pdist, squareform

from agrupa.analysis.methods import NEED_K, WITH_K, run_method
from agrupa.analysis.recipe import Recipe
from agrupa.auto.labels import cross_counts
from agrupa.checks import count_distinct_rows
from agrupa.kernels.chunks import map_tasks
from agrupa.options import generator
from agrupa.report.findings import Alternative, Stability
from agrupa.tables.words import some_of, spread_rows
from agrupa.validity.crisp import silhouette

_POOL_ROWS, _SCARCE_ROWS, _MOST_SCARCE = 8_000, 15, 20
_REFITS, _SHARE = 6, 0.8
_USUAL_ROWS, _MOST_ROWS, _ROWS_PER_GROUP, _FEWEST_ROWS = 2_000, 4_000, 80, 5
_USUAL_CELLS, _ROWS_AT_ANY_WIDTH = 100_000, 500
_ALTERNATIVES, _SILHOUETTE_ROWS = 3, 800


@dataclass(frozen=True, eq=False)
class Pool:
    """A uniform sample of the prepared rows that the groups were learnt from, and then some rows of rare groups."""

    rows: np.ndarray
    labels: np.ndarray
    n_learnt: int
    n_groups: int
    n_rare: int  # every draw holds these last rows

    def draws(self, recipe: Recipe) -> list[np.ndarray]:
        usual = np.clip(_USUAL_CELLS // self.rows.shape[1], _ROWS_AT_ANY_WIDTH, _USUAL_ROWS)
        most = int(np.clip(_ROWS_PER_GROUP * self.n_groups, usual, _MOST_ROWS))
        common, rng = len(self.rows) - self.n_rare, generator(recipe.random_state)
        size, rare = min(int(_SHARE * common), most), np.arange(common, len(self.rows))
        return [np.append(rng.choice(common, size, replace=False), rare) for _ in range(_REFITS)]

    def refit(self, recipe: Recipe, draw: np.ndarray) -> tuple[np.ndarray, str] | None:
        """Labels and verdict, or None if these rows are too few for the groups asked for."""
        rows, k = self.rows[draw], recipe.n_clusters
        if len(rows) < _FEWEST_ROWS or (k and count_distinct_rows(rows, k) < k):
            return None
        min_size = recipe.min_size and max(1, recipe.min_size * len(rows) // self.n_learnt)
        found = run_method(recipe.method, rows, k, min_size, recipe.random_state, 1)
        return found.grouping.predict(rows, 1), found.verdict

    def shared_rows(self, draw: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """The rows in each of our groups (down) and each of a refit's (across)."""
        return cross_counts(self.labels[draw], labels, (self.n_groups, labels.max() + 1))


def make_pool(X: np.ndarray, labels: np.ndarray, uniform: np.ndarray, sizes: Sequence[int], n_learnt: int) -> Pool:
    """``uniform`` numbers a fair part of the rows at hand; ``sizes`` are those of the groups in the whole table."""
    # A draw would miss these groups, and so seem to speak against them.
    scarce = np.flatnonzero(_USUAL_ROWS * np.array(sizes) < _SCARCE_ROWS * n_learnt * (n_learnt > _USUAL_ROWS))
    rare = [np.flatnonzero(labels == group)[: 2 * _SCARCE_ROWS] for group in scarce[:_MOST_SCARCE]]
    common = np.setdiff1d(uniform[spread_rows(len(uniform), _POOL_ROWS)], np.concatenate([uniform[:0], *rare]))
    rows = np.concatenate([common, *rare])
    return Pool(X[rows], labels[rows], n_learnt, len(sizes), len(rows) - len(common))


def measure_stability(pool: Pool, recipe: Recipe) -> Stability:
    if recipe.method in NEED_K:  # choosing k again would take ten resamples for each refit
        recipe = replace(recipe, n_clusters=pool.n_groups)
    draws = pool.draws(recipe)
    counts, verdicts, kept, overlaps = [], [], [], []
    for draw, refit in zip(draws, map_tasks(lambda draw: pool.refit(recipe, draw), draws, recipe.n_jobs), strict=True):
        if refit is not None:
            shared = pool.shared_rows(draw, refit[0])
            counts.append(shared.shape[1])
            verdicts.append(refit[1])
            kept.append(shared[linear_sum_assignment(shared, maximize=True)].sum() / len(draw))
            either = shared.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared
            overlaps.append(np.where(shared.any(axis=1), (shared / np.maximum(either, 1)).max(axis=1), np.nan))
    by_group = np.ma.masked_invalid(np.reshape(overlaps, (-1, pool.n_groups))).mean(axis=0).filled(np.nan)
    agreement = float(np.mean(kept)) if kept else np.nan
    return Stability(len(draws[0]), counts, verdicts, agreement, by_group, recipe.n_clusters is not None)


def find_alternatives(pool: Pool, recipe: Recipe, stability: Stability) -> list[Alternative]:
    """The present answer; then those that refits gave, and the nearest numbers, by votes and then silhouette."""
    k, draw = pool.n_groups, pool.draws(recipe)[0]
    votes = Counter([] if stability.k_fixed else stability.counts)
    nearest = [other for other in (k - 1, k + 1, k + 2, k + 3) if other > 1]
    others = [other for other in dict.fromkeys([*(count for count, _ in votes.most_common()), *nearest]) if other != k]
    distances = squareform(pdist(pool.rows[draw[:_SILHOUETTE_ROWS]]))

    def score(labels: np.ndarray) -> float | None:
        found = silhouette(distances, labels[: len(distances)])
        return None if np.isnan(found) else found

    def attempt(other: int) -> Alternative | None:
        method = WITH_K.get(recipe.method, recipe.method) if other > 1 else "auto"
        changed = replace(recipe, n_clusters=other, method=method)
        if (refit := pool.refit(changed, draw)) is None:
            return None
        change = _change(pool.shared_rows(draw, refit[0]))
        return Alternative(other, votes[other], score(refit[0]), change, changed.command())

    found = [other for other in map_tasks(attempt, others[:_ALTERNATIVES], recipe.n_jobs) if other]
    found.sort(key=lambda other: (-other.votes, -(other.silhouette or 0)))
    return [Alternative(k, votes[k], score(pool.labels[draw]), "This report", recipe.command()), *found]


def _change(shared: np.ndarray) -> str:
    if len(shared) == 1:
        return f"Cuts the rows into parts of {some_of(f'{share:.0%}' for share in shared[0] / shared.sum())}"
    heir_of = shared.argmax(axis=0)  # the group of ours that gives each new one most of its rows
    heirs = np.bincount(heir_of, minlength=len(shared))
    gone, split = np.flatnonzero(shared.any(axis=1) & (heirs == 0)), np.flatnonzero(heirs > 1)
    merges = some_of(f"{group} into {heir_of[shared[group].argmax()]}" for group in gone)
    changes = [f"merges group {merges}"] if merges else []
    changes += [f"splits group{'s' * (len(split) > 1)} {some_of(split)}"] if len(split) else []
    return ("; ".join(changes) or "moves the borders").capitalize()
