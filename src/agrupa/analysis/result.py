"""What ``agrupa.cluster`` returns."""

import os
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from agrupa.analysis.describe import describe_groups, profile_groups
from agrupa.analysis.evidence import Evidence, gather_evidence
from agrupa.analysis.labelled import Labelled
from agrupa.analysis.measures import Measured, measure_table
from agrupa.analysis.methods import Clustering
from agrupa.analysis.model import Model
from agrupa.analysis.recipe import Recipe
from agrupa.analysis.refits import find_alternatives, find_best_cut, measure_stability
from agrupa.analysis.report_content import column_lines, typical_rows
from agrupa.io.output_files import write_files
from agrupa.messages import count_of, shortened, some_of
from agrupa.report.findings import Alternative, BestCut, Findings, Group, Profile, Stability, View
from agrupa.report.wording import headline, percent
from agrupa.schema.batch import Batch

_FEW_ROWS = 30


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """The groups of a table. See ``agrupa.cluster``.

    For a Dask table, ``labels``, ``confidence``, ``outlier`` and ``table`` are lazy Dask collections.
    """

    model: Model
    labelled: Labelled
    recipe: Recipe
    clustering: Clustering
    described: Batch  # the rows that descriptions and plots come from
    row_counts: np.ndarray  # how many rows have 0, 1, ... of the cells in use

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
        return self.labelled.counts["rows"]

    @property
    def sizes(self) -> list[int]:
        return self.labelled.counts["sizes"]

    @property
    def n_clusters(self) -> int:
        return self.model.n_clusters

    @property
    def verdict(self) -> str:
        """One of "distinct", "overlapping" and "none"."""
        return self.model.verdict

    @property
    def roles(self) -> dict[str, str]:
        return dict(self.model.preparer.roles_)

    @property
    def set_aside(self) -> dict[str, str]:
        """The reason for each column that was not used."""
        return dict(self.model.preparer.set_aside_)

    @property
    def notes(self) -> list[str]:
        """What was decided about the file and its rows, in sentences."""
        notes = [*self.labelled.table.notes, *self.clustering.notes]
        if n_incomplete := self.row_counts[1:-1].sum():
            notes.append(
                f"Labelled by their other cells, as they have gaps or rare values: {count_of(n_incomplete, 'row')}."
            )
        notes += self.labelled.row_notes()
        if self.verdict == "none" and self.n_rows < _FEW_ROWS:
            notes.append("So few rows can show only groups that lie very far apart.")
        if self.n_clusters > 1 and self.clustering.drifts:
            notes.append(
                "Each row is much like the one before it, as in a log over time, "
                "so the groups may be mere stretches of a drift."
            )
        return notes

    @cached_property
    def table(self) -> pd.DataFrame:
        """The rows as read, then cluster, confidence and outlier."""
        return self.labelled.frame()

    @property
    def command(self) -> str:
        """What repeats the run: a shell command if the table was a file, else a Python call."""
        return self.recipe.command()

    @cached_property
    def evidence(self) -> Evidence:
        return gather_evidence(self.model, self.labelled, self.described, self.clustering.som)

    @property
    def view(self) -> View:
        """Two coordinates for a sample of the rows, for ``plot_groups``."""
        return self.evidence.view

    @property
    def borders(self) -> pd.DataFrame:
        """A row for each two neighbouring groups, least separated first."""
        return pd.DataFrame(self.clustering.borders)

    @cached_property
    def stability(self) -> Stability:
        """What refits on subsamples find. They run when this is first read."""
        return measure_stability(self.evidence.pool, self.recipe)

    @cached_property
    def alternatives(self) -> list[Alternative]:
        """The present number of groups, and then the runners-up."""
        return find_alternatives(self.evidence.pool, self.recipe, self.stability)

    @cached_property
    def best_cut(self) -> BestCut | None:
        """Where no groups were found, the best cut into segments: its ``n_clusters``, ``stability`` and ``command``."""
        offered = self.verdict == "none" and self.n_clusters == 1
        return find_best_cut(self.evidence.pool, self.recipe) if offered else None

    @property
    def importance(self) -> pd.Series:
        """For each column in use, the share of its variation that lies between the groups; the highest first."""
        shares = pd.Series(self.evidence.explained, self.model.columns, name="importance").round(6)
        return shares.sort_values(ascending=False, kind="stable")

    @cached_property
    def measured(self) -> Measured:
        values = self.labelled.table.schema.values(self.described)
        return measure_table(values, self.model.preparer.columns_, self.evidence.labels, self.n_clusters, self.sizes)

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
        notes, relevant = [used], self.clustering.relevant
        if self.n_clusters > 1 and len(self.model.columns) > 1:
            top = (f"{shortened(name, 40)} {percent(share)}" for name, share in self.importance[:5].items())
            notes.append(f"The groups explain most of: {some_of(top)}.")
            if relevant is not None and not relevant.all():
                idle = some_of(np.array(self.model.columns)[~relevant])
                notes.append(f"Weighed little, as they go with no other column: {idle}.")
        return [*notes, *(f"Set aside ({reason}): {some_of(names)}." for reason, names in aside.items())]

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
            f"labelled{self.labelled.table.source.suffix}": self.labelled.write,
            **({"report.html": self._write_page} if report else {}),
            "model.agrupa": self.model.write,
        }
        return self._write({Path(folder, name): write for name, write in writers.items()})

    def _write(self, writers: dict[Path, Callable[[Path], None]]) -> list[Path]:
        write_files(writers, [self.labelled.table.source.identity])
        return list(writers)

    def _write_page(self, path: Path) -> None:
        from agrupa.report.cluster_page import cluster_page  # Matplotlib is slow to import

        typical = enumerate(self.evidence.typical if self.n_clusters > 1 else [])
        importance = self.importance.to_dict() if self.n_clusters > 1 else {}
        findings = Findings(
            name=self.labelled.table.source.name,
            n_rows=self.n_rows,
            n_described=len(self.measured.labels),
            method=self.model.method,
            verdict=self.verdict,
            stability=self.stability,
            borders=self.clustering.borders,
            groups=self.groups,
            typical=[typical_rows(self.described, self.measured, group, places) for group, places in typical],
            view=self.view,
            profile=self.profile,
            memberships=self.evidence.memberships,
            som=self.evidence.som,
            alternatives=self.alternatives,
            best_cut=self.best_cut,
            notes=self.notes,
            columns=[
                replace(own, importance=importance.get(own.name, np.nan)) for own in column_lines(self.model.preparer)
            ],
            command=self.command,
        )
        path.write_text(cluster_page(findings), "utf-8", errors="replace")
