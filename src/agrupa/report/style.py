"""What every plot shares: a colour for each group, and an axis to draw on."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import to_rgb

# Okabe and Ito's colours, then some of Tol's: both sets were chosen for colour-blind readers.
_COLOURS = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#56B4E9",
    "#D55E00",
    "#332288",
    "#999933",
    "#882255",
    "#44AA99",
)
_NO_GROUP = "#999999"


def group_colours(labels: Any) -> np.ndarray:
    """An RGB row for each label; -1 is grey. Past ten groups the colours return, lighter and then darker."""
    base = np.array([to_rgb(colour) for colour in _COLOURS])
    shades = np.concatenate([base, 0.5 + 0.5 * base, 0.55 * base])
    labels = np.asarray(labels)
    return np.where(labels[..., None] < 0, to_rgb(_NO_GROUP), shades[labels % len(shades)])


def mark_groups(axis: Axis, positions: np.ndarray, labels: np.ndarray) -> None:
    """Number the groups along an axis, each ringed in its colour; of many, only those that have room."""
    room = np.ptp(positions) / 26
    kept: list[int] = []
    for at, position in enumerate(positions):
        if not kept or position - positions[kept[-1]] >= room:
            kept.append(at)
    axis.set_ticks(positions[kept], [str(label) for label in labels[kept]], size=9 if len(kept) < 13 else 6)
    axis.set_tick_params(pad=6)
    for text, colour in zip(axis.get_ticklabels(), group_colours(labels[kept]), strict=True):
        text.set_bbox({"boxstyle": "circle,pad=0.2", "facecolor": "white", "edgecolor": colour, "linewidth": 1.5})


def axis_or_new(ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    from matplotlib import pyplot  # picks a screen backend, which pages do not need

    return pyplot.subplots(layout="constrained")[1]
