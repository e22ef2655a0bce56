"""Plots of labelled rows."""

import re

import numpy as np
from matplotlib.axes import Axes

from agrupa.report.findings import View
from agrupa.report.style import axis_or_new, group_colours

_MOST_NUMBERED = 60


def plot_groups(view: View, ax: Axes | None = None) -> Axes:
    """A scatter plot of ``result.view``: each group in its colour with its number on it, and outliers as crosses."""
    ax = axis_or_new(ax)
    drawn = ~np.isnan(view.points).any(axis=1)
    size = float(np.clip(12_000 / len(view.points), 7, 36))
    for rows, marker, line in ((drawn & ~view.outlier, "o", 0), (drawn & view.outlier, "x", 1)):
        x, y = view.points[rows].T
        ax.scatter(x, y, size, group_colours(view.labels[rows]), marker=marker, lw=line, alpha=0.75, rasterized=True)
    groups = np.unique(view.labels[drawn])
    for group in groups[:_MOST_NUMBERED] if len(groups) > 1 else ():
        own = view.points[drawn & (view.labels == group)]
        # On a row of the group, since the middle of a curved group may lie in another.
        x, y = own[
            np.abs((own - np.median(own, axis=0)) / (np.ptp(own, axis=0) + np.finfo(float).tiny)).sum(axis=1).argmin()
        ]
        badge = {"boxstyle": "circle", "facecolor": "white", "edgecolor": group_colours(group), "linewidth": 2}
        ax.text(x, y, str(group), ha="center", va="center", weight="bold", bbox=badge)
    across, up = (re.sub(r"[\x00-\x1f]", " ", name) for name in view.axis_names)
    ax.set_xlabel(across, parse_math=False)
    ax.set_ylabel(up, parse_math=False)
    ax.spines[["top", "right"]].set_visible(False)
    return ax
