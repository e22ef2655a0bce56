"""A table with the group of each row."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from agrupa.tables.read import Table
from agrupa.tables.words import count_of
from agrupa.tables.write import free_names, write_labelled


class Judged(NamedTuple):
    """What a model says of some rows; -1 marks a row of totals, or one with no usable value."""

    labels: np.ndarray
    confidence: np.ndarray
    outlier: np.ndarray
    memberships: np.ndarray  # without columns, except for fuzzy c-means

    def frame(self, taken: Collection[str]) -> pd.DataFrame:
        """Our columns, under names that are not taken."""
        ours = {"cluster": self.labels, "confidence": self.confidence, "outlier": self.outlier}
        ours |= {f"membership_{group}": column for group, column in enumerate(self.memberships.T)}
        return pd.DataFrame(dict(zip(free_names(ours, taken), ours.values(), strict=True)))

    def tally(self, n_clusters: int) -> np.ndarray:
        """The number of outliers, then of rows without a group, then of the rows in each group."""
        return np.append(np.count_nonzero(self.outlier), np.bincount(self.labels + 1, minlength=n_clusters + 1))

    def renumbered(self, numbering: np.ndarray) -> "Judged":
        memberships = self.memberships[:, np.argsort(numbering)] if self.memberships.shape[1] else self.memberships
        return self._replace(labels=np.append(numbering, -1)[self.labels], memberships=memberships)


class Counted(ABC):
    """What is said of all the rows, whether or not they are in memory."""

    n_clusters: int

    @property
    @abstractmethod
    def tally(self) -> np.ndarray: ...

    @property
    @abstractmethod
    def n_totals(self) -> int: ...

    @property
    def n_rows(self) -> int:
        return int(self.tally[1:].sum())

    @property
    def sizes(self) -> list[int]:
        return self.tally[2:].tolist()

    def counts(self) -> dict[str, Any]:
        outliers, unlabelled, *sizes = self.tally.tolist()
        return {
            "rows": self.n_rows,
            "n_clusters": self.n_clusters,
            "sizes": sizes,
            "unlabelled": unlabelled,
            "outliers": outliers,
        }

    def row_notes(self) -> list[str]:
        counts = {
            "Left without a group (-1), for want of a usable value": self.tally[1] - self.n_totals,
            "Flagged as outliers, unlike any group": self.tally[0],
        }
        return [f"{what}: {count_of(count, 'row')}." for what, count in counts.items() if count]


@dataclass(frozen=True, repr=False, eq=False)
class Labelled(Counted):
    read: Table
    judged: Judged
    n_clusters: int

    @property
    def labels(self) -> np.ndarray:
        return self.judged.labels

    @property
    def confidence(self) -> np.ndarray:
        return self.judged.confidence

    @property
    def outlier(self) -> np.ndarray:
        return self.judged.outlier

    @property
    def at_hand(self) -> "Labelled":
        """The rows that are in memory, to describe and draw the groups with."""
        return self

    def row_numbers(self, places: np.ndarray) -> np.ndarray:
        """Where some of the rows at hand are in the table."""
        return places

    @cached_property
    def tally(self) -> np.ndarray:
        return self.judged.tally(self.n_clusters)

    @property
    def n_totals(self) -> int:
        return int(np.count_nonzero(self.read.totals))

    @property
    def table(self) -> pd.DataFrame:
        """The rows as read, then cluster, confidence and outlier."""
        frame = self.read.frame() if self.read.source.given is None else self.read.source.given
        return pd.concat([frame, self.added().set_axis(frame.index)], axis=1)

    def added(self) -> pd.DataFrame:
        return self.judged.frame(self.read.source.cells.columns)

    def write(self, path: Path) -> None:
        write_labelled(path, self.read, self.added().round(4))
