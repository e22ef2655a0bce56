"""What ``agrupa.cluster`` returns."""

import os
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from agrupa.analysis.describe import describe_groups, profile_groups
from agrupa.analysis.evidence import Evidence
from agrupa.analysis.labelled import Labelled
from agrupa.analysis.measures import Measured, measure_table
from agrupa.analysis.model import Model
from agrupa.analysis.recipe import Recipe
from agrupa.analysis.refits import find_alternatives, measure_stability
from agrupa.analysis.reporting import gather_findings
from agrupa.analysis.streamed import Streamed
from agrupa.report.findings import Alternative, Group, Profile, Stability, View
from agrupa.report.wording import headline
from agrupa.tables.fitting import Column
from agrupa.tables.output import write_files
from agrupa.tables.words import count_of, some_of

_FEW_ROWS = 30


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """The groups of a table. See ``agrupa.cluster``.

    For a Dask table, ``labels``, ``confidence``, ``outlier`` and ``table`` are lazy Dask collections.
    """

    model: Model
    labelled: Labelled | Streamed
    columns: list[Column]
    evidence: Evidence
    recipe: Recipe
    rows_with_gaps: int

    @property
    def labels(self) -> np.ndarray:
        """One integer for each row, in order. 0 is the largest group, and -1 a row that was set aside."""
        return self.labelled.labels

    @property
    def confidence(self) -> np.ndarray:
        return self.labelled.confidence

    @property
    def outlier(self) -> np.ndarray:
        return self.labelled.outlier

    @property
    def n_rows(self) -> int:
        return self.labelled.n_rows

    @property
    def sizes(self) -> list[int]:
        return self.labelled.sizes

    @property
    def n_clusters(self) -> int:
        return self.model.n_clusters

    @property
    def verdict(self) -> str:
        """One of "distinct", "overlapping" and "none"."""
        return self.model.verdict

    @property
    def roles(self) -> dict[str, str]:
        return {column.name: column.role for column in self.columns}

    @property
    def set_aside(self) -> dict[str, str]:
        """The reason for each column that was not used."""
        return {column.name: column.reason for column in self.columns if column.reason}

    @property
    def notes(self) -> list[str]:
        """What was decided about the file and its rows, in sentences."""
        filled = [f"Gaps and rare values were filled in from similar rows, in {count_of(self.rows_with_gaps, 'row')}."]
        return [
            *self.labelled.read.notes,
            *(filled if self.rows_with_gaps else []),
            *self.labelled.row_notes(),
            *self._cautions(),
        ]

    def _cautions(self) -> list[str]:
        cautions = []
        if self.verdict == "none" and self.n_rows < _FEW_ROWS:
            cautions.append("So few rows can show only groups that lie very far apart.")
        if self.n_clusters > 1 and self.evidence.drifts:
            cautions.append(
                "Each row is much like the one before it, as in a log over time, "
                "so the groups may be mere stretches of a drift."
            )
        return cautions

    @cached_property
    def table(self) -> pd.DataFrame:
        """The rows as read, then cluster, confidence and outlier."""
        return self.labelled.table

    @property
    def command(self) -> str:
        """What repeats the run: a shell command if the table was a file, else a Python call."""
        return self.recipe.command()

    @property
    def view(self) -> View:
        """Two coordinates for a sample of the rows, for ``plot_groups``."""
        return self.evidence.view

    @property
    def borders(self) -> pd.DataFrame:
        """A row for each two neighbouring groups, least separated first."""
        return pd.DataFrame(self.evidence.borders)

    @cached_property
    def stability(self) -> Stability:
        """What refits on subsamples find. They run when this is first read."""
        return measure_stability(self.evidence.pool, self.recipe)

    @cached_property
    def alternatives(self) -> list[Alternative]:
        """The present number of groups, and then the runners-up."""
        return find_alternatives(self.evidence.pool, self.recipe, self.stability)

    @cached_property
    def measured(self) -> Measured:
        rows = self.labelled.at_hand
        return measure_table(rows.read.values, self.columns, rows.labels, self.n_clusters, self.sizes)

    @cached_property
    def groups(self) -> list[Group]:
        return describe_groups(self.measured, self.sizes)

    @cached_property
    def profile(self) -> Profile:
        """Groups by columns, for ``plot_profile``."""
        return profile_groups(self.measured, self.n_clusters)

    def describe(self) -> pd.DataFrame:
        """A row for each group: its name and size, what sets it apart, and a rule that picks it out."""
        rows = [
            (g.name, g.size, g.share, g.description, "; ".join(map(str, g.left_out)), *(g.rule or ("", np.nan, np.nan)))
            for g in self.groups
        ]
        names = ["name", "size", "share", "description", "left_out", "rule", "precision", "recall"]
        return pd.DataFrame(rows, columns=names).rename_axis("cluster")

    def column_notes(self) -> list[str]:
        aside = defaultdict(list)
        for name, reason in self.set_aside.items():
            aside[reason].append(name)
        used = f"Used {count_of(len(self.model.columns), 'column')}: {some_of(self.model.columns, 8)}."
        return [used, *(f"Set aside ({reason}): {some_of(names)}." for reason, names in aside.items())]

    def __repr__(self) -> str:
        return f"<agrupa.Result: {headline(self.verdict, self.n_clusters)} in {count_of(self.n_rows, 'row')}>"

    def _repr_html_(self) -> str:
        from agrupa.report.cluster_page import notebook_summary  # Matplotlib is slow to import

        return notebook_summary(self.verdict, self.groups, self.n_rows)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model, for ``agrupa.load`` and ``agrupa predict``."""
        self._write({Path(path): self.model.write})

    def to_html(self, path: str | os.PathLike[str]) -> None:
        """Write the report, a single page that needs no network."""
        self._write({Path(path): self._write_page})

    def to_file(self, path: str | os.PathLike[str]) -> None:
        """Write the labelled rows, with their cells as typed, as .xlsx, .parquet or else text."""
        self._write({Path(path): self.labelled.write})

    def to_folder(self, folder: str | os.PathLike[str], report: bool = True) -> list[Path]:
        """Write the labelled rows, the report and the model, all or none, as the command does."""
        writers = {
            f"labelled{self.labelled.read.source.suffix}": self.labelled.write,
            **({"report.html": self._write_page} if report else {}),
            "model.agrupa": self.model.write,
        }
        return self._write({Path(folder, name): write for name, write in writers.items()})

    def _write(self, writers: dict[Path, Callable[[Path], None]]) -> list[Path]:
        write_files(writers, [self.labelled.read.source.identity])
        return list(writers)

    def _write_page(self, path: Path) -> None:
        from agrupa.report.cluster_page import cluster_page  # Matplotlib is slow to import

        path.write_text(cluster_page(gather_findings(self)), "utf-8", errors="replace")
