"""One ant of Ant K-means."""

import numpy as np

from agrupa.kernels.jit import kernel, read_only
from agrupa.kernels.kmeans import move_centres
from agrupa.kernels.nearest import search_nearest, squared_distance


@kernel
def follow_trails(
    X: np.ndarray, weights: np.ndarray, labels: np.ndarray, discounts: np.ndarray, centres: np.ndarray, rounds: int
) -> None:
    """From these labels, alternate means and assignment by least squared distance times discounts (n, k).

    centres (k, d) is in and out; labels (n,) is used up.
    """
    chosen, distance = np.empty(len(X), np.intp), np.empty(len(X), X.dtype)
    for row in range(len(X)):
        distance[row] = squared_distance(X[row], centres[labels[row]])
    move_centres(X, weights, read_only(labels), distance, centres)
    for _ in range(rounds):
        search_nearest(X, read_only(centres), chosen, distance)
        changed = False
        for row in range(len(X)):
            best, discount = chosen[row], discounts[row]
            nearest, least = distance[row], distance[row] * discount[best]
            for centre in range(len(centres)):
                # No centre is nearer than the nearest, so only a stronger trail can win.
                if nearest * discount[centre] < least:
                    squared = squared_distance(X[row], centres[centre])
                    if squared * discount[centre] < least:
                        best, least, distance[row] = centre, squared * discount[centre], squared
            changed |= best != labels[row]
            labels[row] = best
        if not changed:
            break
        move_centres(X, weights, read_only(labels), distance, centres)
