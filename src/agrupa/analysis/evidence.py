"""The bounded part of the prepared rows that a result keeps, so that the matrix itself can be freed."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from agrupa.analysis.labelled import Labelled
from agrupa.analysis.measures import rows_of_each_group
from agrupa.analysis.methods import Found
from agrupa.analysis.model import Model
from agrupa.analysis.refits import Pool, make_pool
from agrupa.analysis.streamed import Streamed
from agrupa.analysis.view import make_view
from agrupa.auto.labels import renumbered
from agrupa.methods.prototypes import group_means
from agrupa.report.findings import MOST_GROUPS_IN_FULL, View

if TYPE_CHECKING:
    from agrupa.methods.som import SOM

_VIEW_ROWS, _PROXIMITY_ROWS, _TYPICAL_ROWS = 4_000, 400, 3
_FEWEST_STEPS = 50


@dataclass(frozen=True, eq=False)
class Evidence:
    view: View
    pool: Pool
    borders: np.ndarray  # as ``group_borders`` gives them, with the result's labels
    typical: list[np.ndarray]  # places among the rows at hand, for each group
    memberships: np.ndarray  # of a few rows from every group
    som: "SOM | None"
    drifts: bool


def keep_evidence(
    found: Found,
    model: Model,
    whole: Labelled | Streamed,
    X: np.ndarray,
    present: np.ndarray,
    learnt: np.ndarray,
    n_learnt: int,
) -> Evidence:
    """The arrays are about the rows at hand.

    ``present`` is the share of the features that each has, and ``learnt`` marks a uniform part of those fitted.
    """
    labelled = whole.at_hand
    labels = labelled.labels
    rows = rows_of_each_group(labels, _VIEW_ROWS, whole.sizes)[0]
    few = rows[rows_of_each_group(labels[rows], _PROXIMITY_ROWS)[0]]
    if model.fuzzifier is None:
        memberships = model.grouping.memberships(X[few], 1)[:, np.argsort(model.numbering)]
    else:
        memberships = labelled.judged.memberships[few]
    borders = found.borders.copy()
    borders["first"], borders["second"] = np.sort(model.numbering[[borders["first"], borders["second"]]], axis=0)
    groups = range(min(model.n_clusters, MOST_GROUPS_IN_FULL))
    return Evidence(
        make_view(whole, model.preparation.features, X, rows),
        make_pool(X, labels, np.flatnonzero(learnt), whole.sizes, n_learnt),
        borders,
        [_typical(X, present, rows[labels[rows] == group]) for group in groups],
        memberships,
        found.som,
        _drifts(X[rows], labels[rows]),
    )


def _drifts(X: np.ndarray, labels: np.ndarray) -> bool:
    """Whether, within groups, most columns hardly change from a row to the next. Sorting does that to one only."""
    same = np.flatnonzero(np.diff(labels) == 0)
    if len(same) < _FEWEST_STEPS:
        return False
    steps = np.square(X[same + 1] - X[same], dtype=np.float64).mean(axis=0)
    spreads = np.square(X - group_means(X, labels)[0][renumbered(labels)]).mean(axis=0)
    slow = np.count_nonzero(steps < 0.5 * spreads)  # independent rows give twice the spread
    return bool(slow > max(1, np.count_nonzero(spreads) / 2))


def _typical(X: np.ndarray, present: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Of the fullest rows, those nearest the group's medians."""
    if not len(rows):
        return rows
    distances = np.abs(X[rows] - np.median(X[rows], axis=0)).sum(axis=1)
    return rows[np.lexsort((distances, -present[rows]))[:_TYPICAL_ROWS]]
