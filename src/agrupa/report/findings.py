"""The plain results that a page is drawn from."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from agrupa.methods.som import SOM

MOST_GROUPS_IN_FULL = 60  # the largest; only they get a rule, typical rows and a place in the heat map


@dataclass(frozen=True)
class View:
    points: np.ndarray  # (rows, 2)
    labels: np.ndarray
    outlier: np.ndarray
    axis_names: tuple[str, str]
    caption: str


class Trait(NamedTuple):
    phrase: str
    figures: str

    def __str__(self) -> str:
        return f"{self.phrase} ({self.figures})"


class Rule(NamedTuple):
    text: str
    precision: float  # the share of the rows it picks that are in the group
    recall: float  # the share of the group that it picks


@dataclass(frozen=True)
class Group:
    label: int
    size: int
    share: float
    name: str
    traits: list[Trait]
    left_out: list[Trait]  # in columns that had no part in forming the groups
    rule: Rule | None

    @property
    def description(self) -> str:
        return "; ".join(map(str, self.traits)) or ("all rows" if self.share == 1 else "no single column sets it apart")


@dataclass(frozen=True)
class TypicalRows:
    numbers: list[int]  # from 1
    cells: dict[str, list[str]]  # by column


@dataclass(frozen=True)
class Profile:
    titles: list[str]
    used: list[bool]
    leads: np.ndarray  # (titles, groups), from -1, below all other rows, to 1
    figures: list[list[str]]  # each group's median or share
    n_omitted: int


@dataclass(frozen=True)
class Stability:
    n_rows: int  # in each refit
    counts: list[int]  # the groups that each refit found
    verdicts: list[str]
    agreement: float  # the mean share of rows that keep their group, with groups matched one to one
    by_group: np.ndarray  # the mean Jaccard index with the best match; NaN for a group that was never drawn
    k_fixed: bool


@dataclass(frozen=True)
class Alternative:
    n_clusters: int
    votes: int  # the refits that found this many groups
    silhouette: float | None
    change: str
    command: str


@dataclass(frozen=True)
class BestCut:
    n_clusters: int
    shares: list[float]
    stability: Stability
    command: str


@dataclass(frozen=True)
class ColumnLine:
    name: str
    role: str
    n_missing: int
    used: bool
    treatment: str  # or the reason why it was set aside
    importance: float = np.nan


@dataclass(frozen=True)
class Findings:
    name: str
    n_rows: int
    n_described: int  # the rows behind the descriptions and rules
    method: str
    verdict: str
    stability: Stability
    borders: np.ndarray
    groups: list[Group]
    typical: list[TypicalRows]
    view: View
    profile: Profile
    memberships: np.ndarray
    som: SOM | None
    alternatives: list[Alternative]
    best_cut: BestCut | None
    notes: list[str]
    columns: list[ColumnLine]
    command: str
