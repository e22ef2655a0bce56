"""The plain results that a page is drawn from, and the words for a verdict."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class View:
    points: np.ndarray  # (rows, 2)
    labels: np.ndarray
    outlier: np.ndarray
    axis_names: tuple[str, str]
    caption: str


@dataclass(frozen=True)
class Group:
    label: int
    size: int
    share: float
    traits: list[str]


@dataclass(frozen=True)
class ColumnLine:
    name: str
    role: str
    gaps: int
    used: bool
    treatment: str  # or the reason why it was set aside


@dataclass(frozen=True)
class Findings:
    name: str
    n_rows: int
    method: str
    verdict: str
    groups: list[Group]
    view: View
    notes: list[str]
    columns: list[ColumnLine]


def headline(verdict: str, n_clusters: int) -> str:
    if n_clusters == 1:
        return "No groups" if verdict == "none" else "One group"
    return f"{n_clusters} parts, but no natural groups" if verdict == "none" else f"{n_clusters} {verdict} groups"


def meaning(verdict: str, n_clusters: int) -> str:
    """What the verdict allows a reader to do."""
    if n_clusters == 1 and verdict != "none":
        return f"One group was asked for or found by this method, but the rows show signs of {verdict} groups."
    if verdict == "distinct":
        return "Few rows lie between the groups, so the borders come from the data."
    if verdict == "overlapping":
        return (
            "The rows gather more than chance would have them, but the groups shade into each other. "
            "Use them as segments; a row near a border could go either way."
        )
    if n_clusters == 1:
        return "Nothing tells these rows from a single group. To cut them into parts anyway, give a number, as in -k 3."
    return "Nothing tells these rows from a single group, so the borders are a convenience and others would do as well."
