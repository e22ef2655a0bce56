"""The report's tables of typical rows and of columns."""

import numpy as np

from agrupa.analysis.measures import Measured
from agrupa.messages import shortened
from agrupa.preprocessing.feature import Feature
from agrupa.preprocessing.preparer import TablePreparer
from agrupa.report.findings import ColumnLine, TypicalRows
from agrupa.schema.batch import Batch

_TYPICAL_COLUMNS = 6


def typical_rows(described: Batch, measured: Measured, group: int, places: np.ndarray) -> TypicalRows:
    """Cells as typed, and only of columns in use, so that no name or identifier reaches the page."""
    strongest = sorted((each for each in measured.measures if each.used), key=lambda each: -each.strength(group))
    names = list(dict.fromkeys(measure.column for measure in strongest))[:_TYPICAL_COLUMNS]
    columns = {name: described.columns[name].iloc[places] for name in names}
    cells = {
        name: ["" if missing else _cell(cell) for cell, missing in zip(column, column.isna(), strict=True)]
        for name, column in columns.items()
    }
    return TypicalRows((described.rows[places] + 1).tolist(), cells)


def column_lines(preparer: TablePreparer) -> list[ColumnLine]:
    done = {feature.name: _treatment(feature, preparer.choices_.scale) for feature in preparer.features_}
    return [ColumnLine(c.name, c.role, c.n_missing, not c.reason, c.reason or done[c.name]) for c in preparer.columns_]


def _cell(cell: object) -> str:
    return f"{cell:.7g}" if isinstance(cell, float) and abs(cell) < 1e7 else shortened(cell)


def _treatment(feature: Feature, scale: str) -> str:
    if feature.levels is None:
        automatic = "logarithm, then standardised" if feature.scaler.knee else "standardised"
        done = {"auto": automatic, "none": "as it is"}.get(scale, f"scaled by {scale}")
    elif feature.role == "category":
        done = f"{len(feature.levels)} values, placed by what their rows are like"
    else:
        done = {"ordinal": "ranked", "yes/no": "0 or 1", "asymmetric": "only a shared yes counts"}[feature.role]
    return done if feature.weight == 1 else f"{done}; weight {feature.weight:g}"
