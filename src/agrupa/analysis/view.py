"""Two coordinates for a bounded sample of the rows, to draw the groups with."""

import numpy as np
from sklearn.utils.extmath import randomized_svd

from agrupa.analysis.labelled import Labelled
from agrupa.analysis.streamed import Streamed
from agrupa.report.findings import View
from agrupa.tables.preparation import Feature
from agrupa.tables.words import shortened


def make_view(whole: Labelled | Streamed, features: list[Feature], X: np.ndarray, rows: np.ndarray) -> View:
    table, labels, outlier = whole.read, whole.at_hand.labels, whole.at_hand.outlier
    names = [feature.name for feature in features]
    if len(features) <= 2 and all(feature.levels is None and feature.role != "date" for feature in features):
        points = np.column_stack([table.values[name].to_numpy()[rows] for name in names])
        names = [*map(shortened, names)]
        caption = "Each point is a row, in the units of the table."
    else:
        centred = X[rows] - X[rows].mean(axis=0, dtype=np.float64)
        scores, strengths, directions = randomized_svd(centred, min(2, *centred.shape), random_state=0)
        points = scores * strengths
        names = [_axis_name(direction, names) for direction in directions]
        shown = (strengths**2).sum() / max((centred**2).sum(), np.finfo(float).tiny)
        caption = (
            f"Each point is a row, seen along the directions in which the rows differ most. They show {shown:.0%} of "
            "the differences, so groups that overlap here may be apart in other directions."
        )
    if points.shape[1] == 1:
        points, names = np.column_stack([points, whole.row_numbers(rows) + 1]), [*names, "row"]
    if len(rows) < sum(whole.sizes):
        caption += f" {len(rows):,} rows are drawn, with some from every group."
    return View(points, labels[rows], outlier[rows], (names[0], names[1]), caption)


def _axis_name(direction: np.ndarray, names: list[str]) -> str:
    return "mainly " + " and ".join(shortened(names[column], 20) for column in np.argsort(-np.abs(direction))[:2])
