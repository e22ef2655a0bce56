"""A few conditions on the table's own columns that pick out a group."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from agrupa.analysis.measures import Measure, Measured
from agrupa.report.findings import Rule
from agrupa.report.wording import elided

_MOST_CONDITIONS, _MEASURES_TRIED = 3, 10
_LONGEST_NAME = 200
_WORTH_A_CONDITION = 0.015  # of F1
_QUANTILES = np.linspace(0, 1, 41)


class _Condition(NamedTuple):
    score: float
    measure: Measure
    cut: float
    above: bool

    def holds(self) -> np.ndarray:
        """A missing value meets no condition."""
        return self.measure.values >= self.cut if self.above else self.measure.values < self.cut

    def __str__(self) -> str:
        measure, column = self.measure, elided(self.measure.column, _LONGEST_NAME)
        if measure.level is None:
            return f"{column} {'>=' if self.above else '<'} {measure.show(self.cut, 15)}"
        return f"{column} {'is' if self.above else 'is not'} {elided(measure.level, _LONGEST_NAME)}"


def find_rule(measured: Measured, group: int) -> Rule | None:
    """Add the condition that most raises the F1 score, while one does. The figures are those of the rule as shown."""
    own, weights = measured.labels == group, measured.weights
    if not own.any():
        return None
    used = [measure for measure in measured.measures if measure.used]
    tried = sorted(used, key=lambda measure: -max(abs(measure.lead[group]), measure.middling[group]))[:_MEASURES_TRIED]
    cuts = [(measure, _cuts(measure, own)) for measure in tried]
    chosen: list[_Condition] = []
    picked, size = np.ones(len(own), bool), weights[own].sum()
    score = 2 * size / (size + weights.sum())
    while len(chosen) < _MOST_CONDITIONS:
        options = (option for measure, at in cuts for option in _best_cuts(measure, at, picked, own, weights))
        # In a tie, "is yes" reads better than "is not no".
        best = max(options, key=lambda option: (option.score, option.above), default=None)
        if best is None or best.score < score + _WORTH_A_CONDITION * (1 - score if not chosen else 1):
            break
        chosen.append(best)
        picked, score = picked & best.holds(), best.score
    if not chosen:
        return None
    # A later, tighter bound makes an earlier one on the same side needless.
    needed = {(condition.measure, condition.above): condition for condition in chosen}
    hits = weights[picked & own].sum()
    return Rule(" and ".join(map(str, needed.values())), float(hits / weights[picked].sum()), float(hits / size))


def _cuts(measure: Measure, own: np.ndarray) -> np.ndarray:
    """Round figures across the group and just beyond it, the roundest first so that they win ties."""
    if measure.level is not None:
        return np.array([0.5])
    inside, outside = (measure.values[rows & ~np.isnan(measure.values)] for rows in (own, ~own))
    if not len(inside):
        return inside
    low, high = inside.min(), inside.max()
    below, above = outside[outside < low], outside[outside > high]
    marks = [*np.quantile(inside, _QUANTILES, method="nearest")]
    marks += [(low + below.max()) / 2] if len(below) else []
    marks += [(high + above.min()) / 2, above.min()] if len(above) else []
    if measure.kind in "Mm":
        steps = 1 if measure.kind == "M" else 1440
        return np.unique(np.ceil(np.array(marks) * steps) / steps)
    scale = int(np.floor(np.log10(np.ptp(marks) or abs(high) or 1)))
    finest = 0 if (inside % 1 == 0).all() and (outside % 1 == 0).all() else 300
    places = [min(extra - scale, finest) for extra in range(4)]
    return np.array(list(dict.fromkeys(round(float(mark), place) for place in places for mark in marks)))


def _best_cuts(
    measure: Measure, cuts: np.ndarray, picked: np.ndarray, own: np.ndarray, weights: np.ndarray
) -> Iterator[_Condition]:
    """The best lower bound and the best upper bound to add for the rows picked so far."""
    if not len(cuts):
        return
    rows, ordered = np.flatnonzero(picked & ~np.isnan(measure.values)), np.sort(cuts)
    bins, places = np.searchsorted(ordered, measure.values[rows], "right"), np.searchsorted(ordered, cuts)
    below = np.array([np.bincount(bins, weights[rows] * by, len(cuts) + 1).cumsum() for by in (own[rows], 1)])
    for above, (hits, taken) in ((True, below[:, -1:] - below[:, places]), (False, below[:, places])):
        scores = (2 * hits / (taken + weights @ own)).round(9)
        yield _Condition(scores.max(), measure, cuts[scores.argmax()], above)
