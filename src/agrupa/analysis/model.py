"""A fitted preparation and clusterer, which can label the rows of other tables."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from agrupa.auto.grouping import Grouping
from agrupa.methods.fuzzy_cmeans import fuzzy_memberships
from agrupa.tables.output import write_files
from agrupa.tables.preparation import Preparation
from agrupa.tables.read import Table
from agrupa.tables.source import ReadOptions
from agrupa.tables.words import count_of
from agrupa.tables.write import free_names, write_labelled


@dataclass(frozen=True, repr=False)
class Labelled:
    """A table with the group of each row; -1 marks a row of totals, or one with no usable value."""

    read: Table
    labels: np.ndarray
    confidence: np.ndarray
    outlier: np.ndarray
    memberships: np.ndarray | None  # for fuzzy c-means
    n_clusters: int

    @property
    def sizes(self) -> list[int]:
        return np.bincount(self.labels + 1, minlength=self.n_clusters + 1)[1:].tolist()

    @property
    def table(self) -> pd.DataFrame:
        """The rows as read, then cluster, confidence and outlier."""
        frame = self.read.frame() if self.read.source.given is None else self.read.source.given
        return pd.concat([frame, self.added().set_axis(frame.index)], axis=1)

    def added(self) -> pd.DataFrame:
        ours = {"cluster": self.labels, "confidence": self.confidence, "outlier": self.outlier}
        if self.memberships is not None:
            ours |= {f"membership_{group}": column for group, column in enumerate(self.memberships.T)}
        return pd.DataFrame(dict(zip(free_names(ours, self.read.source.cells.columns), ours.values(), strict=True)))

    def write(self, path: Path) -> None:
        write_labelled(path, self.read, self.added().round(4))

    def counts(self) -> dict[str, Any]:
        return {
            "rows": len(self.labels),
            "n_clusters": self.n_clusters,
            "sizes": self.sizes,
            "unlabelled": int(np.count_nonzero(self.labels < 0)),
            "outliers": int(np.count_nonzero(self.outlier)),
        }

    def row_notes(self) -> list[str]:
        unusable = np.count_nonzero((self.labels < 0) & ~self.read.totals)
        counts = {
            "Left without a group (-1), for want of a usable value": unusable,
            "Flagged as outliers, unlike any group": np.count_nonzero(self.outlier),
        }
        return [f"{what}: {count_of(count, 'row')}." for what, count in counts.items() if count]


@dataclass(frozen=True, repr=False)
class Model:
    """Made by ``agrupa.cluster`` (as ``result.model``) or by ``agrupa.load``."""

    preparation: Preparation
    grouping: Grouping
    numbering: np.ndarray  # the label of each of the grouping's groups
    method: str
    verdict: str
    fuzzifier: float | None

    @property
    def n_clusters(self) -> int:
        return self.grouping.n_clusters

    @property
    def columns(self) -> list[str]:
        """The columns that a table must have."""
        return self.preparation.names

    def __repr__(self) -> str:
        return f"<agrupa.Model: {count_of(self.n_clusters, 'group')} on {count_of(len(self.columns), 'column')}>"

    def predict(self, data: Any, **options: Any) -> np.ndarray:
        """A label for each row of a path, a data frame or an array. The options are those of ``read_table``."""
        return self.apply(data, ReadOptions(**options)).labels

    def label(self, data: Any, **options: Any) -> pd.DataFrame:
        """The rows as read, then cluster, confidence and outlier."""
        return self.apply(data, ReadOptions(**options)).table

    def save(self, path: str | os.PathLike[str]) -> None:
        write_files({Path(path): self.write})

    def write(self, path: Path) -> None:
        from agrupa.analysis.model_file import write_model  # that module builds models

        write_model(path, self)

    def apply(self, data: Any, options: ReadOptions) -> Labelled:
        table, X, present = self.preparation.apply(data, options)
        return self.labelled(table, X, present > 0, self.grouping.label(X))

    def labelled(
        self, table: Table, X: np.ndarray, usable: np.ndarray, judged: tuple[np.ndarray, np.ndarray, np.ndarray]
    ) -> Labelled:
        """``judged`` is what the grouping says of the rows of X."""
        groups, confidence, outlier = judged
        labels, memberships = self.numbering[groups], None
        if self.fuzzifier is not None:
            by_centre = fuzzy_memberships(X, self.grouping.prototypes, self.fuzzifier)
            memberships = by_centre @ np.eye(self.n_clusters)[self.numbering[self.grouping.prototype_labels]]
            confidence = memberships[np.arange(len(X)), labels]
            memberships[~usable] = np.nan
        labels[~usable], confidence[~usable] = -1, np.nan
        return Labelled(table, labels, confidence, outlier & usable, memberships, self.n_clusters)
