"""Means with their 95% intervals, a line for each method."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from agrupa.report.measures import MEASURES, heading
from agrupa.report.page import new_figure
from agrupa.report.style import axis_or_new, group_colours
from agrupa.report.wording import elided


def plot_intervals(summary: pd.DataFrame, measure: str, *, ax: Axes | None = None) -> Axes:
    """One measure of a summary that is indexed by (method, measure)."""
    ax, rows, better = axis_or_new(ax), summary.xs(measure, level="measure"), MEASURES[measure].better
    draw_intervals(ax, rows["mean"], rows["ci_high"] - rows["mean"])
    ax.set_title(heading(measure) + (f" ({better} is better)" if better else ""), fontsize="medium")
    return ax


def draw_intervals(ax: Axes, means: pd.Series, margins: pd.Series, series: int = 0, label: str | None = None) -> None:
    """A further ``series`` for the same methods gets another colour and mark, and stands a little lower."""
    places = np.arange(len(means))
    style: dict[str, Any] = {"color": group_colours(series), "markersize": 4, "capsize": 2.5, "linewidth": 1.2}
    ax.errorbar(means, places + 0.25 * series, xerr=margins.fillna(0), fmt="os"[series], label=label, **style)
    ax.set_yticks(places, [elided(name, 32) for name in means.index], parse_math=False)
    ax.set_ylim(len(means) - 0.4, -0.6)
    ax.xaxis.set_major_locator(MaxNLocator(4))
    ax.ticklabel_format(axis="x", useOffset=False)
    ax.tick_params(labelsize=9)
    ax.grid(color="#e2e6eb")


def interval_panel(count: int, methods: Sequence[str], columns: int = 2) -> tuple[Figure, list[Axes]]:
    """A figure with room for this many plots of these methods, which are named once in each row."""
    rows = math.ceil(count / columns)
    figure = new_figure(9, rows * (0.8 + 0.2 * len(methods)))
    axes = [figure.add_subplot(rows, columns, place + 1) for place in range(count)]
    for place, ax in enumerate(axes):
        ax.tick_params(axis="y", length=0, labelleft=place % columns == 0)
    return figure, axes
