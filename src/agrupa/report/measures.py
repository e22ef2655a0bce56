"""The measures of a comparison: their titles, and how their values are written."""

import math
from typing import NamedTuple

import pandas as pd


class Measure(NamedTuple):
    title: str
    better: str | None
    meaning: str


MEASURES = {
    "entropy": Measure("entropy", "lower", "How mixed the classes are within a group, in bits. More groups lower it."),
    "purity": Measure("purity", "higher", "The share of rows in their group's commonest class. More groups raise it."),
    "f_measure": Measure("F-measure", "higher", "How well each class is matched by its best group."),
    "jaccard": Measure(
        "Jaccard", "higher", "Of the pairs of rows that share a class or a group, those that share both."
    ),
    "ari": Measure("ARI", "higher", "Agreement with the classes: 1 is perfect, and 0 is chance for any k."),
    "silhouette": Measure("silhouette", "higher", "How much nearer rows are to their own group than to the next."),
    "davies_bouldin": Measure("Davies-Bouldin", "lower", "The spread of the groups against the gaps between them."),
    "calinski_harabasz": Measure("Calinski-Harabasz", "higher", "Variance between the groups against that within."),
    "stability": Measure("stability", "higher", "The ARI between the labels that the models of two folds give."),
    "k": Measure("k", None, "The number of groups made of the training rows, noise aside."),
    "seconds": Measure("seconds", "lower", "The processor time of one fit, on one thread."),
}
GRID_LEGEND = "Means over the runs; ± gives the 95% interval."


def heading(measure: str) -> str:
    title = MEASURES[measure].title
    return title if measure == "k" else title[0].upper() + title[1:]


def written(value: float, measure: str = "") -> str:
    if math.isnan(value):
        return "-"
    if measure == "k":
        return f"{value:.1f}".removesuffix(".0")
    if measure == "seconds" and value < 1:
        return f"{value:.4f}"
    return f"{value:.0f}" if abs(value) >= 100 or measure == "calinski_harabasz" else f"{round(value, 3) + 0:.3f}"


def score_grid(summary: pd.DataFrame) -> pd.DataFrame:
    """From a summary by (method, measure): text, with a row per method and a column per measure."""
    cells: dict[str, dict[str, str]] = {}
    for (method, measure), row in summary.iterrows():
        margin = row["ci_high"] - row["mean"]
        interval = "" if math.isnan(margin) or measure in ("k", "seconds") else f" ±{written(margin, measure)}"
        cells.setdefault(heading(measure), {})[method] = written(row["mean"], measure) + interval
    return pd.DataFrame(cells)
