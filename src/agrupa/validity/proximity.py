"""The proximity of rows' memberships (Loia, Pedrycz & Senatore 2003), and its picture by cluster."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from agrupa.options import check_choice
from agrupa.validity.matrices import check_matrix_size
from agrupa.validity.memberships import check_memberships
from agrupa.validity.seriation import SERIATIONS, seriate

BLOCK_ORDERS = ("membership", "input", *SERIATIONS)


@dataclass(frozen=True, eq=False)
class ProximityPicture:
    matrix: np.ndarray  # the proximities of the rows shown, in the order shown
    rows: np.ndarray  # which row of U stands at each position
    borders: np.ndarray  # block i spans the positions borders[i] to borders[i + 1]
    clusters: np.ndarray  # the cluster of each block; one that wins no row has no block


def proximity_matrix(U: ArrayLike) -> np.ndarray:
    """For each two rows, the sum over clusters of the smaller membership: 1 for equal rows, 0 for disjoint ones."""
    U = check_memberships(U)
    check_matrix_size(len(U), len(U))
    proximity = cdist(U, U, "cityblock")
    proximity *= -0.5
    proximity += 1
    return proximity.clip(0, 1, out=proximity)


def proximity_picture(
    U: ArrayLike, order: str = "membership", *, max_rows: int = 2000, random_state: int | None = 0
) -> ProximityPicture:
    """The proximity matrix with its rows grouped by cluster.

    ``order`` arranges each block: by falling ``"membership"``, as in the ``"input"``, or by a method of ``seriate``.
    Above ``max_rows`` rows are drawn in proportion to the clusters' sizes, at least one from each.
    """
    check_choice(order, "order", *BLOCK_ORDERS)
    U = check_memberships(U)
    labels = U.argmax(axis=1)
    clusters, sizes = np.unique(labels, return_counts=True)
    if not isinstance(max_rows, Integral) or max_rows < len(clusters):
        raise ValueError(f"max_rows must be an integer that allows a row for each of the {len(clusters)} clusters.")
    shown = min(max_rows, len(U))
    check_matrix_size(shown, shown)
    # One row each; rounding the running total shares out the rest with none lost.
    spare = np.cumsum([0, *(sizes - 1)])
    borders = np.arange(len(spare)) + spare * (shown - len(sizes)) // max(spare[-1], 1)

    rng, blocks = np.random.default_rng(random_state), []
    for cluster, count in zip(clusters, np.diff(borders), strict=True):
        rows = np.sort(rng.choice(np.flatnonzero(labels == cluster), count, replace=False))
        if order == "membership":
            rows = rows[np.argsort(-U[rows, cluster], kind="stable")]
        elif order != "input":
            rows = rows[seriate(1 - proximity_matrix(U[rows]), order, random_state=random_state)]
        blocks.append(rows)
    rows = np.concatenate(blocks)
    return ProximityPicture(proximity_matrix(U[rows]), rows, borders, clusters)
