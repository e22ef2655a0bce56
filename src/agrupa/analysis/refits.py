"""Run the method again on subsamples: as it was, to see what holds, and with other numbers of groups."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Integral

import numpy as np
from scipy.spatial.distance import pdist, squareform

from agrupa.analysis.methods import NEED_K, WITH_K, run_method
from agrupa.analysis.recipe import Recipe
from agrupa.auto.constraints import fewest_rows
from agrupa.kernels.chunks import map_tasks
from agrupa.kernels.rows import internal_rows
from agrupa.matrix.imputation import imputed
from agrupa.matrix.labels import cross_counts
from agrupa.matrix.sampling import rows_of_rare_groups
from agrupa.messages import some_of
from agrupa.model_selection.stability import best_jaccard, draw_subsamples, share_kept
from agrupa.options import TooFewRows, spread_rows
from agrupa.preprocessing.preparer import TablePreparer
from agrupa.report.findings import Alternative, BestCut, Stability
from agrupa.validity.crisp import silhouette

_POOL_ROWS, _SCARCE_ROWS, _MOST_RARE_ROWS = 8_000, 15, 600
_REFITS = 6
_USUAL_ROWS, _MOST_ROWS, _ROWS_PER_GROUP, _FEWEST_ROWS = 2_000, 4_000, 80, 5
_USUAL_CELLS, _ROWS_AT_ANY_WIDTH = 100_000, 500
_CUT_RANGE = 2, 6
_ALTERNATIVES, _SILHOUETTE_ROWS = 3, 800


@dataclass(frozen=True, eq=False)
class Pool:
    """A uniform sample of the prepared rows, and then some rows of rare groups."""

    preparer: TablePreparer
    rows: np.ndarray
    labels: np.ndarray
    sizes: Sequence[int]  # of the groups in the whole table
    n_rare: int  # every draw holds these last rows

    def draws(self, recipe: Recipe) -> list[np.ndarray]:
        usual = np.clip(_USUAL_CELLS // self.rows.shape[1], _ROWS_AT_ANY_WIDTH, _USUAL_ROWS)
        most, common = int(np.clip(_ROWS_PER_GROUP * len(self.sizes), usual, _MOST_ROWS)), len(self.rows) - self.n_rare
        draws = draw_subsamples(common, _REFITS, most, recipe.random_state)
        return [np.append(draw, np.arange(common, len(self.rows))) for draw in draws]

    def refit(self, recipe: Recipe, draw: np.ndarray) -> tuple[np.ndarray, str] | None:
        """Labels and verdict, or None if these rows are too few for the groups asked for."""
        rows, fewest = self.rows[draw], fewest_rows(recipe.min_size, sum(self.sizes))
        min_size = fewest and max(1, fewest * len(rows) // sum(self.sizes))
        if len(rows) < _FEWEST_ROWS:
            return None
        try:
            found = run_method(replace(recipe, min_size=min_size, n_jobs=1), self.preparer.typed(internal_rows(rows)))
        except TooFewRows:
            return None
        return found.grouping.predict(rows, 1), found.verdict

    def shared_rows(self, draw: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """The rows in each of our groups (down) and each of a refit's (across)."""
        return cross_counts(self.labels[draw], labels, (len(self.sizes), labels.max() + 1))


def make_pool(
    preparer: TablePreparer, X: np.ndarray, labels: np.ndarray, uniform: np.ndarray, sizes: Sequence[int]
) -> Pool:
    """``uniform`` numbers the rows of X that are a uniform sample of the table."""
    # A draw would miss a rare group, and so seem to speak against it.
    rare = rows_of_rare_groups(labels, sizes, _USUAL_ROWS, _SCARCE_ROWS)
    rare = rare[np.argsort(labels[rare], kind="stable")[:_MOST_RARE_ROWS]]
    rows = np.concatenate([np.setdiff1d(uniform[spread_rows(len(uniform), _POOL_ROWS)], rare), rare])
    return Pool(preparer, X[rows], labels[rows], sizes, len(rare))


def measure_stability(pool: Pool, recipe: Recipe) -> Stability:
    if recipe.method in NEED_K:  # choosing k again would take ten resamples for each refit
        recipe = replace(recipe, n_clusters=len(pool.sizes))
    draws = pool.draws(recipe)
    refits = zip(draws, map_tasks(lambda draw: pool.refit(recipe, draw), draws, recipe.n_jobs), strict=True)
    done = [(pool.shared_rows(draw, refit[0]), refit[1]) for draw, refit in refits if refit]
    counts, verdicts = [shared.shape[1] for shared, _ in done], [verdict for _, verdict in done]
    overlaps = np.reshape([best_jaccard(shared) for shared, _ in done], (-1, len(pool.sizes)))
    by_group = np.ma.masked_invalid(overlaps).mean(axis=0).filled(np.nan)
    agreement = float(np.mean([share_kept(shared) for shared, _ in done])) if done else np.nan
    return Stability(len(draws[0]), counts, verdicts, agreement, by_group, isinstance(recipe.n_clusters, Integral))


def find_best_cut(pool: Pool, recipe: Recipe) -> BestCut | None:
    """The segments to offer for rows that have no groups; None if the rows cannot be cut."""
    recipe = replace(recipe, method="auto", n_clusters=_CUT_RANGE)
    if (found := pool.refit(recipe, np.arange(len(pool.rows)))) is None:
        return None
    shares = np.bincount(found[0]) / len(pool.rows)
    pool = replace(pool, labels=found[0], sizes=np.round(shares * sum(pool.sizes)).astype(int).tolist())
    recipe = replace(recipe, n_clusters=len(shares))
    return BestCut(len(shares), shares.tolist(), measure_stability(pool, recipe), recipe.command())


def find_alternatives(pool: Pool, recipe: Recipe, stability: Stability) -> list[Alternative]:
    """The present answer; then those that refits gave, and the nearest numbers, by votes and then silhouette."""
    k, draw = len(pool.sizes), pool.draws(recipe)[0]
    votes = Counter([] if stability.k_fixed else stability.counts)
    nearest = [other for other in (k - 1, k + 1, k + 2, k + 3) if other > 1]
    others = [other for other in dict.fromkeys([*(count for count, _ in votes.most_common()), *nearest]) if other != k]
    distances = squareform(pdist(imputed(pool.rows[draw[:_SILHOUETTE_ROWS]], pool.preparer.donors_)))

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
    parent_of = shared.argmax(axis=0)  # the group of ours that gives each new one most of its rows
    children = np.bincount(parent_of, minlength=len(shared))
    gone, split = np.flatnonzero(shared.any(axis=1) & (children == 0)), np.flatnonzero(children > 1)
    merges = some_of(f"{group} into {parent_of[shared[group].argmax()]}" for group in gone)
    changes = [f"merges group {merges}"] if merges else []
    changes += [f"splits group{'s' * (len(split) > 1)} {some_of(split)}"] if len(split) else []
    return ("; ".join(changes) or "moves the borders").capitalize()
