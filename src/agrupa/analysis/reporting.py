"""Gather from a result what its report shows."""

from typing import TYPE_CHECKING

from agrupa.report.findings import ColumnLine, Findings, TypicalRows
from agrupa.tables.preparation import Feature
from agrupa.tables.words import shortened

if TYPE_CHECKING:
    from agrupa.analysis.result import Result

_TYPICAL_COLUMNS = 6


def gather_findings(result: "Result") -> Findings:
    features = {feature.name: feature for feature in result.model.preparation.features}
    scale = result.recipe.choices.scale
    return Findings(
        name=result.labelled.read.source.name,
        n_rows=result.n_rows,
        n_described=len(result.measured.labels),
        method=result.model.method,
        verdict=result.verdict,
        stability=result.stability,
        borders=result.evidence.borders,
        groups=result.groups,
        typical=_typical_rows(result) if result.n_clusters > 1 else [],
        view=result.view,
        profile=result.profile,
        memberships=result.evidence.memberships,
        som=result.evidence.som,
        alternatives=result.alternatives,
        notes=result.notes,
        columns=[
            ColumnLine(c.name, c.role, c.gaps, not c.reason, c.reason or _treatment(features[c.name], scale))
            for c in result.columns
        ],
        command=result.command,
    )


def _typical_rows(result: "Result") -> list[TypicalRows]:
    """Cells as typed, and only of columns in use, so that no name or identifier reaches the page."""
    used, tables = [measure for measure in result.measured.measures if measure.used], []
    for group, rows in enumerate(result.evidence.typical):
        telling = sorted(used, key=lambda measure: -measure.strength(group))
        names = list(dict.fromkeys(measure.column for measure in telling))[:_TYPICAL_COLUMNS]
        columns = [result.labelled.read.source.cells[name].iloc[rows] for name in names]
        cells = [
            ["" if gap else _cell(cell) for cell, gap in zip(column, column.isna(), strict=True)] for column in columns
        ]
        tables.append(
            TypicalRows((result.labelled.row_numbers(rows) + 1).tolist(), dict(zip(names, cells, strict=True)))
        )
    return tables


def _cell(cell: object) -> str:
    return f"{cell:.7g}" if isinstance(cell, float) and abs(cell) < 1e7 else shortened(cell)


def _treatment(feature: Feature, scale: str) -> str:
    if feature.levels is None:
        automatic = "logarithm, then standardised" if feature.curve.knee else "standardised"
        done = {"auto": automatic, "none": "as it is"}.get(scale, f"scaled by {scale}")
    elif feature.role == "category":
        done = f"{len(feature.levels)} values, placed by what their rows are like"
    else:
        done = {"ordinal": "ranked", "yes/no": "0 or 1", "asymmetric": "only a shared yes counts"}[feature.role]
    return done if feature.weight == 1 else f"{done}; weight {feature.weight:g}"
