"""Plots of labelled rows."""

import re

import numpy as np
from matplotlib.axes import Axes

from agrupa.report.findings import Profile, View
from agrupa.report.style import axis_or_new, group_colours, mark_groups
from agrupa.report.wording import elided

_MOST_NUMBERED, _MOST_WITH_FIGURES = 60, 8


def plot_groups(view: View, *, ax: Axes | None = None) -> Axes:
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
        ax.text(
            x, y, str(group), ha="center", va="center", weight="bold", size=10 if len(groups) < 15 else 6, bbox=badge
        )
    across, up = map(_printable, view.axis_names)
    ax.set_xlabel(across, parse_math=False, size=9)
    ax.set_ylabel(up, parse_math=False, size=9)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def plot_profile(profile: Profile, *, ax: Axes | None = None) -> Axes:
    """A heat map of ``result.profile``: brown where a group lies above the other rows, and teal where below."""
    if not profile.leads.size:
        raise ValueError("There is nothing to plot.")
    ax, (lines, groups) = axis_or_new(ax), profile.leads.shape
    edges = np.arange(groups + 1) - 0.5, np.arange(lines + 1) - 0.5
    cells = ax.pcolormesh(*edges, profile.leads, cmap="BrBG_r", vmin=-1.2, vmax=1.2, edgecolors="white", lw=0.5)
    for (line, group), lead in np.ndenumerate(profile.leads) if groups <= _MOST_WITH_FIGURES else ():
        text, colour = profile.figures[line][group], "white" if abs(lead) > 0.75 else "black"
        size = min(9, 480 / groups / max(len(text), 1))
        ax.text(group, line, text, ha="center", va="center", size=size, color=colour, in_layout=False)
    titles = [
        _printable(elided(title, 40)) + ("" if used else " (left out)")
        for title, used in zip(profile.titles, profile.used, strict=True)
    ]
    ax.set_yticks(range(lines), titles, parse_math=False, size=9)
    ax.set(ylim=(lines - 0.5, -0.5), frame_on=False)
    ax.xaxis.tick_top()
    ax.tick_params(length=0)
    mark_groups(ax.xaxis, np.arange(groups), np.arange(groups))
    bar = ax.figure.colorbar(cells, ax=ax, location="bottom", shrink=0.6, aspect=35, pad=0.02)
    bar.set_ticks([-1, 0, 1], labels=["lower", "like the other rows", "higher"], size=9)
    return ax


def _printable(text: str) -> str:
    """Without the characters that SVG cannot hold."""
    return re.sub("[\\x00-\\x1f\ud800-\udfff\ufffe\uffff]", " ", text)
