"""What ``agrupa.cluster`` returns."""

import os
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from agrupa.analysis.describe import describe_groups
from agrupa.analysis.model import Labelled, Model
from agrupa.report.findings import ColumnLine, Findings, Group, View, headline
from agrupa.tables.fitting import Column
from agrupa.tables.output import write_files
from agrupa.tables.preparation import Feature
from agrupa.tables.words import count_of, some_of


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """The groups of a table. See ``agrupa.cluster``."""

    model: Model
    labelled: Labelled
    columns: list[Column]
    view: View
    scale: str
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
        return [*self.labelled.read.notes, *(filled if self.rows_with_gaps else []), *self.labelled.row_notes()]

    @cached_property
    def table(self) -> pd.DataFrame:
        """The rows as read, then cluster, confidence and outlier."""
        return self.labelled.table

    @cached_property
    def groups(self) -> list[Group]:
        return describe_groups(self.labelled.read.values, self.model.preparation.features, self.labels, self.sizes)

    def describe(self) -> pd.DataFrame:
        """A row for each group: its size, its share of the labelled rows, and what sets it apart."""
        rows = [(group.size, group.share, "; ".join(group.traits)) for group in self.groups]
        return pd.DataFrame(rows, columns=["size", "share", "description"]).rename_axis("cluster")

    def column_notes(self) -> list[str]:
        aside = defaultdict(list)
        for name, reason in self.set_aside.items():
            aside[reason].append(name)
        used = f"Used {count_of(len(self.model.columns), 'column')}: {some_of(self.model.columns, 8)}."
        return [used, *(f"Set aside ({reason}): {some_of(names)}." for reason, names in aside.items())]

    def __repr__(self) -> str:
        return f"<agrupa.Result: {headline(self.verdict, self.n_clusters)} in {count_of(len(self.labels), 'row')}>"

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

        features = {feature.name: feature for feature in self.model.preparation.features}
        lines = [
            ColumnLine(c.name, c.role, c.gaps, not c.reason, c.reason or _treatment(features[c.name], self.scale))
            for c in self.columns
        ]
        name, method = self.labelled.read.source.name, self.model.method
        findings = Findings(name, len(self.labels), method, self.verdict, self.groups, self.view, self.notes, lines)
        path.write_text(cluster_page(findings), "utf-8", errors="replace")


def _treatment(feature: Feature, scale: str) -> str:
    if feature.levels is None:
        automatic = "logarithm, then standardised" if feature.curve.knee else "standardised"
        done = {"auto": automatic, "none": "as it is"}.get(scale, f"scaled by {scale}")
    elif feature.role == "category":
        done = f"{len(feature.levels)} values, placed by what their rows are like"
    else:
        done = {"ordinal": "ranked", "yes/no": "0 or 1", "asymmetric": "only a shared yes counts"}[feature.role]
    return done if feature.weight == 1 else f"{done}; weight {feature.weight:g}"
