"""Choose the number of groups by validity indices over resamples."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from numbers import Integral

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from agrupa.auto.estimator import AutoCluster
from agrupa.checks import blocks_to_fit, check_rows, count_distinct_rows
from agrupa.kernels.blocks import is_dask
from agrupa.kernels.chunks import map_tasks
from agrupa.kernels.rows import AnyRows, Rows, internal_rows
from agrupa.model_selection.k_scores import BLEND, INDICES, fit_k, pick_by_rule, score_resample
from agrupa.model_selection.stability import draw_subsamples
from agrupa.options import Seed, check_choice, check_count, integer_seed
from agrupa.validity.memberships import check_fuzzifier

MAX_K = 100
RULES = (BLEND, *INDICES)

_STABLE = 0.7


@dataclass(frozen=True, eq=False)
class KSelection:
    """What ``select_k`` found. Printing it gives the table and the recommendation."""

    best_k: int  # 1 when the data has no groups
    stability: float  # the share of resamples that gave best_k
    rule_k: int  # the rule's most frequent pick, whether or not there are groups
    at_edge: bool  # best_k lies at an end of the range, so a better k may lie beyond
    skipped: tuple[int, ...]  # values of k that the rows cannot fill
    rule: str
    m: float  # the fuzzifier of every fit
    scores: pd.DataFrame = field(repr=False)  # a row per (resample, k), a column per rule
    picks: pd.DataFrame = field(repr=False)  # a row per resample, a column per rule
    memberships: list[np.ndarray] = field(repr=False)  # of the first resample, for each k

    @property
    def table(self) -> pd.DataFrame:
        """For each k, the share of resamples in which the rule ``picked`` it, and the median of every score."""
        table = self.scores.groupby("k").median()
        table.insert(0, "picked", [self.picks[self.rule].eq(k).sum() / len(self.picks) for k in table.index])
        return table

    @property
    def favourites(self) -> dict[str, int]:
        """Each rule's most frequent pick, the smaller k in a tie."""
        return _favourites(self.picks)

    def advice(self) -> list[str]:
        """The recommendation, and then any reservations, as sentences."""
        agreement = f"{round(self.stability * len(self.picks))} of {len(self.picks)} resamples agree"
        if self.best_k > 1:
            lines = [f"Recommended: k = {self.best_k} ({agreement})."]
        else:
            lines = [f"Recommended: k = 1. The data shows no groups ({agreement})."]
            if self.rule_k > 1:
                lines.append(f"If you must divide it anyway, the indices favour k = {self.rule_k}.")
        if self.stability < _STABLE:
            lines.append("The choice is unstable: it changes with the rows drawn.")
        if self.at_edge:
            lines.append(f"k = {self.best_k} is at the edge of the range tried. Widen the range to be sure.")
        if self.skipped:
            lines.append(f"Skipped k = {self.skipped[0]} and above: too few distinct rows.")
        return lines

    def __str__(self) -> str:
        return "\n".join([self.table.to_string(float_format="{:.3g}".format), *self.advice()])


def select_k(
    X: ArrayLike | Rows,
    k_range: Iterable[int] = range(2, 10),
    *,
    rule: str = BLEND,
    m: float | str = "auto",
    n_resamples: int = 10,
    max_rows: int = 2000,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> KSelection:
    """Recommend a number of groups for these rows, which are not rescaled.

    Each resample is 80% of the rows, at most ``max_rows``. Fuzzy c-means is fitted to it for each k, and every
    index picks a k. The answer is the most frequent pick of ``rule`` (one of ``RULES``), or 1 if ``AutoCluster``
    finds no groups. All fits share one fuzzifier; ``"auto"`` takes the one that suits the largest k.
    """
    check_choice(rule, "rule", *RULES)
    check_count(n_resamples, "n_resamples")
    check_count(max_rows, "max_rows", 3)
    m = m if m == "auto" else check_fuzzifier(m)
    wanted, seed = _checked_range(k_range), integer_seed(random_state)
    rows = blocks_to_fit(AutoCluster(n_jobs=n_jobs), X) if isinstance(X, Rows) or is_dask(X) else check_rows(X, n_jobs)

    draws = draw_subsamples(len(rows), n_resamples, max_rows, seed)
    most, fullest = _most_groups(rows, draws, wanted[-1] + 1)
    ks = [k for k in wanted if k <= most]
    if not ks and wanted[0] > 2:
        raise ValueError(f"No k in the range is possible: resamples of these {len(rows)} rows can fill {most} at most.")
    if not ks:
        return _one_group(wanted, rule, n_resamples)
    fuzzifier = fit_k(fullest, ks[-1], m, seed).m_ if m == "auto" else float(m)

    def score(resample: int) -> tuple[pd.DataFrame, list[np.ndarray]]:
        scores, memberships = score_resample(rows[draws[resample]], ks, fuzzifier, seed + resample)
        return scores, [] if resample else memberships

    def has_no_groups(some: AnyRows) -> bool:
        return AutoCluster(random_state=seed, n_jobs=n_jobs).fit(some).verdict_ == "none"

    tables, memberships = zip(*map_tasks(score, range(n_resamples), n_jobs), strict=True)
    picks = pd.DataFrame(map(pick_by_rule, tables), dtype="Int64").rename_axis("resample")
    rule_k = _favourites(picks).get(rule, 1)
    if has_no_groups(rows if isinstance(rows, Rows) else internal_rows(rows)):
        best_k, agreeing = 1, sum(map_tasks(lambda draw: has_no_groups(rows[draw]), draws, n_jobs))
    else:
        best_k, agreeing = rule_k, picks[rule].eq(rule_k).sum()
    return KSelection(
        best_k=best_k,
        stability=float(agreeing / n_resamples),
        rule_k=rule_k,
        at_edge=best_k == ks[-1] < most or best_k == ks[0] > 2,
        skipped=tuple(wanted[len(ks) :]),
        rule=rule,
        m=fuzzifier,
        scores=pd.concat(dict(enumerate(tables)), names=["resample"]),
        picks=picks,
        memberships=memberships[0],
    )


def _favourites(picks: pd.DataFrame) -> dict[str, int]:
    return {rule: int(picks[rule].mode().min()) for rule in picks if picks[rule].count()}


def _checked_range(k_range: Iterable[int]) -> list[int]:
    """The sorted values above 1. No index can score k = 1, which is always a possible answer."""
    ks: set[int] = set()
    for k in k_range if isinstance(k_range, Iterable) else [None]:
        if not isinstance(k, Integral) or not 1 <= int(k) <= MAX_K:
            raise ValueError(f"k_range must hold integers from 1 to {MAX_K}, such as range(2, 10), not {k_range!r}.")
        ks.add(int(k))
    if not ks - {1}:
        raise ValueError("k_range must hold a k of at least 2.")
    return sorted(ks - {1})


def _most_groups(X: AnyRows, draws: list[np.ndarray], enough: int) -> tuple[int, np.ndarray]:
    """The largest k that a resample can fill, counted up to ``enough``, and that resample's rows."""
    counts = [count_distinct_rows(X[draw], enough) for draw in draws]
    # With a group for every row the crisp indices are undefined.
    return min(max(counts), len(draws[0]) - 1), X[draws[np.argmax(counts)]]


def _one_group(wanted: list[int], rule: str, n_resamples: int) -> KSelection:
    """The answer for rows that are too few, or too alike, to fit even two groups to."""
    no_fits = pd.MultiIndex.from_tuples([], names=["resample", "k"])
    scores = pd.DataFrame(index=no_fits, columns=RULES, dtype=float)
    picks = pd.DataFrame(index=pd.RangeIndex(n_resamples, name="resample"), columns=RULES, dtype="Int64")
    return KSelection(1, 1.0, 1, False, tuple(wanted), rule, np.nan, scores, picks, [])
