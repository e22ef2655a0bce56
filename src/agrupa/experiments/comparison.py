"""What a comparison found."""

import json
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from agrupa.experiments.output import write_outputs
from agrupa.experiments.protocol import Plan
from agrupa.experiments.statistics import paired_tests, summarise
from agrupa.report.measures import MEASURES, score_grid

FILES = ("compare.csv", "compare-runs.csv", "compare-tests.csv", "compare.html")
_NEAR_CHANCE = 0.05


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """The result of ``agrupa.compare``. Printing it gives the table of means and the conclusion."""

    runs: pd.DataFrame  # a row per (method, run), a column per measure
    failures: dict[str, str]
    notes: list[str]
    n_rows: int
    plan: Plan
    name: str
    _source: os.stat_result | None

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row per (method, measure): runs, mean, sd, min, max, ci_low and ci_high."""
        return summarise(self.runs)

    @cached_property
    def tests(self) -> pd.DataFrame:
        """A paired t-test for each measure and each two methods."""
        return paired_tests(self.runs)

    @property
    def measure(self) -> str:
        """What the methods are ranked by. Entropy and purity would favour whichever makes the most groups."""
        return "ari" if "ari" in self.runs else "silhouette"

    @property
    def table(self) -> pd.DataFrame:
        """The means: a row per method, best first, and a column per measure."""
        means = self.runs.groupby("method", sort=False).mean()
        return means.sort_values(self.measure, ascending=False, kind="stable")

    @property
    def best(self) -> list[str]:
        """The method of the highest mean, then those that no test tells from it."""
        ranked = self.table[self.measure].dropna().index.tolist()
        apart = self.tests[(self.tests["measure"] == self.measure) & self.tests["significant"]]
        pairs = set(map(frozenset, zip(apart["first"], apart["second"], strict=True)))
        return [method for method in ranked if frozenset((ranked[0], method)) not in pairs]

    def conclusion(self) -> list[str]:
        """Sentences on which method did best, and on any that failed or cannot be ranked."""
        best, table, title = self.best, self.table, MEASURES[self.measure].title
        lines = [f"{best[0]} has the highest {title}, {table[self.measure].iloc[0]:.3f}."] if best else []
        if self.plan.runs < 2:
            lines.append("One run gives no intervals or tests (--runs).")
        elif len(best) > 1:
            lines.append(f"A paired t-test at the 5% level does not tell it from {', '.join(best[1:])}.")
        elif table[self.measure].count() > 1:
            lines.append("Its lead over each of the others is significant at the 5% level.")
        if self.measure == "ari" and table["ari"].max() < _NEAR_CHANCE:
            lines.append("No method matches the classes much better than chance.")
        if unranked := table.index[table[self.measure].isna() & table["k"].notna()].tolist():
            lines.append(f"One group, or one for each row, has no {title}: {', '.join(unranked)}.")
        return lines + [f"{method} {text}" for method, text in self.failures.items()]

    def grid(self) -> pd.DataFrame:
        """The table as text, each mean with half the width of its interval."""
        return score_grid(self.summary).reindex(self.table.index)

    def facts(self) -> dict[str, Any]:
        """Plain values for JSON, in which an undefined score is null."""
        tables = {"summary": self.summary.reset_index(), "tests": self.tests}
        return {
            "rows": self.n_rows,
            "runs": int(self.plan.runs),
            "folds": int(self.plan.folds),
            **{name: getattr(self, name) for name in ("measure", "best", "failures", "notes")},
            **{name: json.loads(table.to_json(orient="records")) for name, table in tables.items()},
        }

    def plot(self, measure: str | None = None, *, ax: Any = None) -> Any:
        """The mean and 95% interval of each method, on a Matplotlib axis."""
        from agrupa.report.interval_plots import plot_intervals

        if (measure := measure or self.measure) not in self.runs:
            raise ValueError(f"There is no measure {measure!r}; the measures are {', '.join(self.runs)}.")
        return plot_intervals(self.summary.loc[self.table.index], measure, ax=ax)

    def to_html(self, path: str | os.PathLike[str]) -> None:
        write_outputs({Path(path).expanduser(): self._page()}, self._source)

    def to_folder(self, folder: str | os.PathLike[str]) -> list[Path]:
        """Write the summary, the runs, the tests and the page, and return their paths."""
        contents = self.summary.reset_index(), self.runs.reset_index(), self.tests, self._page()
        paths = [Path(folder).expanduser() / name for name in FILES]
        return write_outputs(dict(zip(paths, contents, strict=True)), self._source)

    def _page(self) -> str:
        from agrupa.report.compare_page import compare_page

        return compare_page(self)

    def __repr__(self) -> str:
        return "\n".join([self.grid().to_string(index_names=False), *self.conclusion()])
