"""What every plot shares: a colour for each group, and an axis to draw on."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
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


def axis_or_new(ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    from matplotlib import pyplot  # picks a screen backend, which pages do not need

    return pyplot.subplots(layout="constrained")[1]
