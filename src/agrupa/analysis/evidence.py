"""What the plots and the refits need of a result, from a bounded part of its rows."""

from dataclasses import dataclass

import numpy as np

from agrupa.analysis.labelled import Labelled
from agrupa.analysis.model import Model
from agrupa.analysis.refits import Pool, make_pool
from agrupa.analysis.view import make_view
from agrupa.matrix.imputation import imputed
from agrupa.matrix.labels import renumbered
from agrupa.matrix.sampling import stratified_sample
from agrupa.matrix.typed_rows import n_present
from agrupa.methods.prototypes import group_means
from agrupa.methods.som import SOM
from agrupa.report.findings import MOST_GROUPS_IN_FULL, View
from agrupa.schema.batch import Batch

_VIEW_ROWS, _PROXIMITY_ROWS, _TYPICAL_ROWS = 4_000, 400, 3
_FEWEST_STEPS = 50


@dataclass(frozen=True, eq=False)
class Evidence:
    labels: np.ndarray  # of the described rows
    view: View
    pool: Pool
    typical: list[np.ndarray]  # places among the described rows, for each group
    memberships: np.ndarray  # of a few rows from every group
    som: SOM | None
    drifts: bool


def gather_evidence(model: Model, labelled: Labelled, described: Batch, som: SOM | None) -> Evidence:
    table, features, sizes = labelled.table, model.preparer.features_, labelled.counts["sizes"]
    X = model.preparer.encoder(table)(described)
    labels, _, outlier, _ = model.grouping.assign(X)
    filled, present = imputed(X, model.preparer.donors_), n_present(X)
    rows = stratified_sample(labels, _VIEW_ROWS, sizes)[0]
    few = rows[stratified_sample(labels[rows], _PROXIMITY_ROWS)[0]]
    values = table.schema.values(described[rows], model.columns[:2])
    uniform = np.flatnonzero(np.isin(described.rows, table.sample.rows) & (labels >= 0))
    return Evidence(
        labels,
        make_view(features, values, filled[rows], described.rows[rows], labels[rows], outlier[rows], sum(sizes)),
        make_pool(model.preparer, X, labels, uniform, sizes),
        [_typical(filled, present, rows[labels[rows] == group]) for group in range(len(sizes))[:MOST_GROUPS_IN_FULL]],
        model.grouping.memberships(filled[few], 1),
        som,
        _drifts(filled[rows], labels[rows]),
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
