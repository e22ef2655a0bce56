"""Pictures of a fitted self-organising map or SOINN. Each takes an axis, or makes one, and returns it."""

from numbers import Integral
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from agrupa.report.style import axis_or_new, group_colours

if TYPE_CHECKING:
    from agrupa.methods.soinn import SOINN
    from agrupa.methods.som import SOM

_MOST_POINTS = 20_000


def plot_u_matrix(som: SOM, *, average: str = "mean", ax: Axes | None = None) -> Axes:
    """Shade each unit by its distance to the adjacent ones: dark ridges are the borders between groups."""
    _check(som, "grid_", "SOM")
    distances = som.u_matrix(average=average)
    return _draw_units(som, distances, "U-matrix", f"{average} distance to adjacent units", "Greys", ax)


def plot_hits(som: SOM, X: ArrayLike | None = None, *, ax: Axes | None = None) -> Axes:
    """Shade each unit by the number of rows of X (default: the training rows) that it wins; none is blank."""
    _check(som, "grid_", "SOM")
    hits = som.hits_ if X is None else som.hits(X)
    return _draw_units(som, np.ma.masked_equal(hits, 0), "Hits", "rows", "viridis", ax)


def plot_component_plane(som: SOM, column: int | str, *, ax: Axes | None = None) -> Axes:
    """Shade each unit by its prototype's value in one column, given by position or by name."""
    _check(som, "grid_", "SOM")
    position, name = _column(som, column)
    return _draw_units(som, som.prototypes_[:, position], name, "value", "viridis", ax)


def plot_soinn(
    soinn: SOINN, X: ArrayLike | None = None, *, columns: tuple[int | str, int | str] = (0, 1), ax: Axes | None = None
) -> Axes:
    """The nodes and edges in two columns, coloured by group, over at most 20,000 of the rows of X."""
    _check(soinn, "edges_", "SOINN")
    if len(columns) != 2:
        raise ValueError(f"columns must name two columns, not {columns!r}.")
    (x, x_name), (y, y_name) = (_column(soinn, column) for column in columns)
    ax = axis_or_new(ax)
    if X is not None:
        labels = soinn.predict(X)
        shown = np.random.default_rng(0).choice(len(labels), min(len(labels), _MOST_POINTS), replace=False)
        rows = np.asarray(X)[shown]
        ax.scatter(rows[:, x], rows[:, y], s=6, c=group_colours(labels[shown]), alpha=0.3, lw=0, rasterized=True)
    nodes, colours = soinn.prototypes_[:, [x, y]], group_colours(soinn.prototype_labels_)
    ax.add_collection(LineCollection(list(nodes[soinn.edges_]), colors=colours[soinn.edges_[:, 0]], linewidths=1))
    ax.scatter(nodes[:, 0], nodes[:, 1], s=20, c=colours, edgecolors="black", linewidths=0.5, zorder=3)
    ax.set_xlabel(x_name, parse_math=False)
    ax.set_ylabel(y_name, parse_math=False)
    return ax


def _check(model: SOM | SOINN, attribute: str, kind: str) -> None:
    check_is_fitted(model)
    if not hasattr(model, attribute):
        raise ValueError(f"This plot needs a {kind}, not a {type(model).__name__}. Of a hybrid, pass its first_.")


def _column(model: SOM | SOINN, column: int | str) -> tuple[int, str]:
    names = list(getattr(model, "feature_names_in_", (f"column {at}" for at in range(model.n_features_in_))))
    if column in names:
        return names.index(column), str(column)
    if isinstance(column, Integral) and 0 <= int(column) < len(names):
        return int(column), names[int(column)]
    raise ValueError(f"There is no column {column!r} among the {len(names)} that the model was fitted on.")


def _draw_units(som: SOM, values: np.ndarray, title: str, legend: str, cmap: str, ax: Axes | None) -> Axes:
    corners = 6 if som.grid_.hexagonal else 4
    angles = (np.arange(corners) + 0.5) * 2 * np.pi / corners
    outline = np.column_stack([np.cos(angles), np.sin(angles)]) * 0.5 / np.cos(angles[0])  # 1 from side to side
    shapes = list(som.grid_.positions[:, None] + outline)
    cells = PolyCollection(shapes, array=values.ravel(), cmap=cmap, edgecolors="0.8", linewidths=0.3)
    ax = axis_or_new(ax)
    ax.add_collection(cells)
    ax.autoscale_view()
    ax.yaxis.set_inverted(True)
    ax.set_aspect("equal")
    ax.set_axis_off()
    ax.set_title(title, parse_math=False)
    ticks = MaxNLocator(6, integer=values.dtype.kind == "i", min_n_ticks=1)
    ax.figure.colorbar(cells, ax=ax, label=legend, ticks=ticks, shrink=0.8)
    return ax
