"""Two coordinates for a bounded sample of the rows, to draw the groups with."""

import numpy as np
import pandas as pd
from sklearn.utils.extmath import randomized_svd

from agrupa.messages import shortened
from agrupa.preprocessing.feature import Feature
from agrupa.report.findings import View


def make_view(
    features: list[Feature],
    values: dict[str, pd.Series],
    X: np.ndarray,
    numbers: np.ndarray,
    labels: np.ndarray,
    outlier: np.ndarray,
    n_rows: int,
) -> View:
    """The arrays are about the rows to draw, which have these ``numbers`` among ``n_rows``."""
    names = [feature.name for feature in features]
    if len(features) <= 2 and all(feature.levels is None and feature.role != "date" for feature in features):
        points = np.column_stack([values[name] for name in names])
        names = [*map(shortened, names)]
        caption = "Each point is a row, in the units of the table."
    else:
        centred = X - X.mean(axis=0, dtype=np.float64)
        scores, strengths, directions = randomized_svd(centred, min(2, *centred.shape), random_state=0)
        points = scores * strengths
        names = [_axis_name(direction, names) for direction in directions]
        shown = (strengths**2).sum() / max((centred**2).sum(), np.finfo(float).tiny)
        caption = (
            f"Each point is a row, seen along the directions in which the rows differ most. They show {shown:.0%} of "
            "the differences, so groups that overlap here may be apart in other directions."
        )
    if points.shape[1] == 1:
        points, names = np.column_stack([points, numbers + 1]), [*names, "row"]
    if len(X) < n_rows:
        caption += f" {len(X):,} rows are drawn, with some from every group."
    return View(points, labels, outlier, (names[0], names[1]), caption)


def _axis_name(direction: np.ndarray, names: list[str]) -> str:
    return "mainly " + " and ".join(shortened(names[column], 20) for column in np.argsort(-np.abs(direction))[:2])
