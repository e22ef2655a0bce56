"""The columns of a bounded sample of rows, as figures on which the groups can be compared."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from agrupa.io.cells import levels_of
from agrupa.matrix.sampling import stratified_sample
from agrupa.messages import show_number
from agrupa.preprocessing.column_selection import Column
from agrupa.preprocessing.feature import figures_of
from agrupa.report.wording import elided
from agrupa.schema.answer_scales import YES_NO

_MOST_ROWS, _FEWEST_ROWS, _MOST_CELLS = 20_000, 2_000, 1_000_000
_MOST_LEVELS = 60
# Of a column that is not in use, only summaries are shown: of at least this many rows, and of common values.
_FEWEST_SUMMARISED, _RAREST_SHARE = 10, 0.05
_NOT_DESCRIBED = ("identifier", "text", "constant")
_SCALE_STEPS = 8  # a column with fewer values is never called "mid-range"
_MIDDLE_DISCOUNT = 0.7  # "high" and "low" say more than "mid-range"


@dataclass(frozen=True, eq=False)
class Measure:
    """A column of figures, or one value of a category."""

    column: str
    level: str | None
    used: bool
    kind: str  # NumPy's letter for the column's type
    values: np.ndarray  # NaN if missing; dates and times in days; 1 or 0 for a level
    lead: np.ndarray  # of each group's mean rank (or share) over the other rows', from -1 to 1
    middling: np.ndarray  # how much nearer the median each group lies than the other rows do

    @property
    def title(self) -> str:
        return elided(self.column) + ("" if self.level is None else f" is {elided(self.level)}")

    def strength(self, group: int) -> float:
        """How well this tells the group from the other rows, up to 1."""
        return float(self.lead[group] if self.level is not None else max(abs(self.lead[group]), self.middling[group]))

    def show(self, figure: float, digits: int = 3) -> str:
        if np.isnan(figure):
            return ""
        if self.level is not None:
            return f"{figure:.0%}"
        if self.kind in "Mm":
            moment = np.datetime64(round(figure * 1440), "m")
            return str(moment)[:-6] if self.kind == "M" else str(moment)[-5:]
        return show_number(figure, digits)


@dataclass(frozen=True, eq=False)
class Measured:
    labels: np.ndarray
    weights: np.ndarray
    measures: list[Measure]

    def usual(self, measure: Measure, rows: np.ndarray, mean: bool = False) -> float:
        """The median of these rows, or the share that have a level. A median is a cell, so it needs a column in use."""
        rows = rows & ~np.isnan(measure.values)
        if rows.sum() < (1 if measure.used else _FEWEST_SUMMARISED):
            return np.nan
        values, weights = measure.values[rows], self.weights[rows]
        if mean or measure.level is not None or not measure.used:
            return float(np.average(values, weights=weights))
        order = np.argsort(values)
        below = np.cumsum(weights[order])
        middle = [np.searchsorted(below, below[-1] / 2, side) for side in ("left", "right")]
        return float(values[order[middle]].mean())


def measure_table(
    values: Mapping[str, pd.Series],
    columns: list[Column],
    labels: np.ndarray,
    n_groups: int,
    sizes: list[int] | None = None,
) -> Measured:
    described = [column for column in columns if not column.reason or column.role not in _NOT_DESCRIBED]
    most = int(np.clip(_MOST_CELLS // len(described), _FEWEST_ROWS, _MOST_ROWS))
    rows, weights = stratified_sample(labels, most, sizes)
    labels, measures = labels[rows], []

    def lead(scores: np.ndarray, present: np.ndarray) -> np.ndarray:
        """Each group's mean score less that of the other rows; 0 where either has no value."""
        mass, total = (np.bincount(labels[present], weights[present] * by, n_groups) for by in (1, scores))
        both = (mass > 0) & (mass < mass.sum())
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.where(both, total / mass - (total.sum() - total) / (mass.sum() - mass), 0)

    for column in described:
        cells, used = values[column.name].iloc[rows], not column.reason
        present, kind = cells.notna().to_numpy(), cells.dtype.kind
        if kind in "iufMm" and column.role in ("number", "date", "ordinal"):
            figures = figures_of(cells).astype(float)
            step = np.unique(figures[present], return_inverse=True)[1]
            mass = np.bincount(step, weights[present]) / weights[present].sum()
            rank = (np.cumsum(mass) - mass / 2)[step]
            middling = -4 * _MIDDLE_DISCOUNT * lead(np.abs(rank - 0.5), present) * (len(mass) >= _SCALE_STEPS)
            measures.append(Measure(column.name, None, used, kind, figures, 2 * lead(rank, present), middling))
            continue
        if column.role in ("yes/no", "asymmetric") and cells.nunique() == 1:  # ticks, where a blank is a no
            cells, present = pd.Series(np.where(present, "yes", "no")), np.ones_like(present)
        rarest = 1 if used else max(_FEWEST_SUMMARISED, int(_RAREST_SHARE * present.sum()))
        for level, has in _levels(cells, column.role, rarest):
            flags = np.where(present, has, np.nan).astype(np.float32)
            measures.append(
                Measure(column.name, level, used, kind, flags, lead(has[present], present), np.zeros(n_groups))
            )
    return Measured(labels, weights, measures)


def _levels(cells: pd.Series, role: str, rarest: int) -> Iterator[tuple[str, np.ndarray]]:
    """The commonest values, and which rows have each."""
    codes, keys, spellings = levels_of(cells)
    if role in ("yes/no", "asymmetric") and set(keys) <= YES_NO.keys():
        codes, spellings = np.array([*(YES_NO[key] for key in keys), -1], int)[codes], ["no", "yes"]
    counts = np.bincount(codes[codes >= 0], minlength=len(spellings))
    for code in np.argsort(-counts, kind="stable")[:_MOST_LEVELS]:
        if counts[code] >= rarest:
            yield spellings[code], codes == code
