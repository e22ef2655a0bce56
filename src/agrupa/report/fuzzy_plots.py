"""Pictures of fuzzy partitions, and of the validity indices over k."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from agrupa.model_selection.k_scores import LOWER_IS_BETTER
from agrupa.report.style import axis_or_new, group_colours, mark_groups
from agrupa.validity.proximity import ProximityPicture, proximity_picture

RULE_TITLES = {
    "auto": "AutoCluster",
    "blend": "Blend",
    "objective": "Objective",
    "contrast": "Picture contrast",
    "silhouette": "Silhouette",
    "davies_bouldin": "Davies-Bouldin",
    "calinski_harabasz": "Calinski-Harabasz",
    "br_thesis": "BR, thesis",
    "br_printed": "BR, printed",
    "br_per_cluster": "BR, per cluster",
}
_PANEL_COLUMNS, _PANEL_ROWS_SHOWN = 4, 400
_MOST_TICKS = 10


def rule_title(rule: str) -> str:
    return RULE_TITLES.get(rule, rule.upper())


def plot_proximity(U: ArrayLike, order: str = "membership", *, ax: Axes | None = None, **options: Any) -> Axes:
    """The proximity matrix by cluster, from 0 (white) to 1 (dark). The options are those of ``proximity_picture``."""
    ax, picture = axis_or_new(ax), proximity_picture(U, order, **options)
    _draw_proximity(picture, ax)
    for axis in (ax.xaxis, ax.yaxis):
        mark_groups(axis, (picture.borders[:-1] + picture.borders[1:]) / 2, picture.clusters)
    ax.set(xlabel="rows, by group")
    ax.figure.colorbar(ax.images[-1], ax=ax, label="proximity")
    return ax


def plot_proximity_panel(
    memberships: Sequence[ArrayLike], order: str = "membership", *, figure: Figure | None = None, **options: Any
) -> Figure:
    """A proximity picture for each partition, such as the ``memberships`` of ``select_k``; 400 rows each by default."""
    figure, axes = _panel(len(memberships), figure, height=2.5)
    for U, ax in zip(memberships, axes, strict=True):
        _draw_proximity(proximity_picture(U, order, **({"max_rows": _PANEL_ROWS_SHOWN} | options)), ax)
        ax.set(title=f"k = {np.shape(U)[1]}", xticks=[], yticks=[])
    figure.colorbar(axes[0].images[-1], ax=axes, label="proximity", shrink=0.8, aspect=30)
    return figure


def _draw_proximity(picture: ProximityPicture, ax: Axes) -> None:
    n = len(picture.rows)
    # Shrinking the values, not their colours, takes under a third of the memory.
    shades = picture.matrix.astype(np.float32)
    ax.imshow(shades, cmap="Blues", vmin=0, vmax=1, extent=(0, n, n, 0), interpolation_stage="data")
    for lines in (ax.hlines, ax.vlines):
        lines(picture.borders[1:-1], 0, n, color=group_colours(-1), linewidth=0.8)
    ax.tick_params(length=0)


def plot_index_boxes(scores: pd.DataFrame, rule: str, *, ax: Axes | None = None) -> Axes:
    """A box over the resamples for each k, from the ``scores`` of ``select_k``."""
    by_k = {k: values[np.isfinite(values)] for k, values in scores[rule].groupby("k")}
    ax = axis_or_new(ax)
    ax.boxplot(
        list(by_k.values()),
        positions=list(by_k),
        widths=0.6,
        manage_ticks=False,
        medianprops={"color": group_colours(0), "linewidth": 2},
        flierprops={"markersize": 3},
    )
    if rule == "xb" and scores[rule].max() > 100 * scores[rule].min() > 0:  # it soars when two centres meet
        ax.set_yscale("log")
    _k_axis(ax, list(by_k))
    ax.set_title(f"{rule_title(rule)}\n{'lower' if rule in LOWER_IS_BETTER else 'higher'} is better", fontsize="medium")
    return ax


def plot_index_panel(scores: pd.DataFrame, *, figure: Figure | None = None) -> Figure:
    """``plot_index_boxes`` for every column of the scores."""
    figure, axes = _panel(len(scores.columns), figure, height=2.3)
    for rule, ax in zip(scores, axes, strict=True):
        plot_index_boxes(scores, rule, ax=ax)
    return figure


def plot_picks(picks: pd.DataFrame, ks: Sequence[int], *, ax: Axes | None = None) -> Axes:
    """A histogram for each rule, one above the other, of the k that it picked; from the ``picks`` of ``select_k``."""
    ax = axis_or_new(ax)
    for row, rule in enumerate(picks):
        counts = picks[rule].value_counts()
        heights = 0.8 * counts.to_numpy(float) / len(picks)
        ax.bar(counts.index.to_numpy(int), -heights, 0.7, bottom=row + 0.4, color=group_colours(0))
        ax.axhline(row + 0.4, color=group_colours(-1), linewidth=0.5)
    ax.set_yticks(range(len(picks.columns)), [rule_title(rule) for rule in picks])
    ax.set(ylim=(len(picks.columns) - 0.5, -0.5), title=f"The k picked in {len(picks)} resamples")
    ax.tick_params(axis="y", length=0)
    _k_axis(ax, ks)
    return ax


def _k_axis(ax: Axes, ks: Sequence[int]) -> None:
    ax.set(xlabel="k", xlim=(min(ks) - 0.6, max(ks) + 0.6))
    ax.xaxis.set_major_locator(MaxNLocator(_MOST_TICKS, integer=True, min_n_ticks=1))


def _panel(count: int, figure: Figure | None, height: float) -> tuple[Figure, list[Axes]]:
    """Size the figure, or a new one, for this many plots, and add their axes."""
    if not count:
        raise ValueError("There is nothing to plot.")
    if figure is None:
        from matplotlib import pyplot  # picks a screen backend, which pages do not need

        figure = pyplot.figure()
    columns, rows = min(count, _PANEL_COLUMNS), math.ceil(count / _PANEL_COLUMNS)
    figure.set(size_inches=(2.4 * columns + 0.6, height * rows), layout_engine="constrained")
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]
