"""What the plots and the refits need of a result, from a bounded part of its rows."""

from dataclasses import dataclass

import numpy as np

from agrupa.analysis.labelled import Labelled
from agrupa.analysis.model import Model
from agrupa.analysis.refits import Pool, make_pool
from agrupa.analysis.view import make_view
from agrupa.kernels.sums import label_sums
from agrupa.matrix.columns import ColumnType
from agrupa.matrix.encoding import Encoding
from agrupa.matrix.imputation import imputed
from agrupa.matrix.sampling import stratified_sample
from agrupa.matrix.typed_rows import n_present
from agrupa.methods.som import SOM
from agrupa.report.findings import MOST_GROUPS_IN_FULL, View
from agrupa.schema.batch import Batch

_VIEW_ROWS, _PROXIMITY_ROWS, _TYPICAL_ROWS = 4_000, 400, 3


@dataclass(frozen=True, eq=False)
class Evidence:
    labels: np.ndarray  # of the described rows
    view: View
    pool: Pool
    typical: list[np.ndarray]  # places among the described rows, for each group
    memberships: np.ndarray  # of a few rows from every group
    som: SOM | None
    explained: np.ndarray  # the share of each column's variation that lies between the groups


def gather_evidence(model: Model, labelled: Labelled, described: Batch, som: SOM | None) -> Evidence:
    table, features, sizes = labelled.table, model.preparer.features_, labelled.counts["sizes"]
    X = model.preparer.encoder(table)(described)
    labels, _, outlier, _ = model.grouping.assign(X)
    filled, present = imputed(X, model.preparer.donors_), n_present(X)
    rows, weights = stratified_sample(labels, _VIEW_ROWS, sizes)
    few = rows[stratified_sample(labels[rows], _PROXIMITY_ROWS)[0]]
    values = table.schema.values(described[rows], model.columns[:2])
    uniform = np.flatnonzero(np.isin(described.rows, table.sample.rows) & (labels >= 0))
    return Evidence(
        labels,
        make_view(features, values, filled[rows], described.rows[rows], labels[rows], outlier[rows], sum(sizes)),
        make_pool(model.preparer, X, labels, uniform, sizes),
        [_typical(filled, present, rows[labels[rows] == group]) for group in range(len(sizes))[:MOST_GROUPS_IN_FULL]],
        model.grouping.memberships(X[few], 1),
        som,
        _explained(X[rows], [feature.type for feature in features], labels[rows], weights),
    )


def _typical(X: np.ndarray, present: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Of the fullest rows, those nearest the group's medians."""
    if not len(rows):
        return rows
    distances = np.abs(X[rows] - np.median(X[rows], axis=0)).sum(axis=1)
    return rows[np.lexsort((distances, -present[rows]))[:_TYPICAL_ROWS]]


def _explained(X: np.ndarray, columns: list[ColumnType], labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The correlation ratio of a number, and Goodman and Kruskal's tau of a category."""
    encoding, k = Encoding.fit(X, columns), labels.max() + 1
    present = ~np.isnan(features := encoding(X).astype(np.float64))
    counts, features = label_sums(present.astype(np.float64), labels, k, weights)[0] + 1e-12, np.nan_to_num(features)
    centred = (features - weights @ features / counts.sum(axis=0)) * present
    between = (np.square(label_sums(centred, labels, k, weights)[0]) / counts).sum(axis=0)
    return np.bincount(encoding.sources, between) / (np.bincount(encoding.sources, weights @ centred**2) + 1e-300)
