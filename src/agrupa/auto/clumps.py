"""Groups of a few rows each, in a small table. They have no density to speak of, so only plain gaps show them."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist, squareform

from agrupa.matrix.labels import renumbered

_MOST_ROWS, _FEWEST_IN_A_CLUMP, _MOST_STRAYS = 200, 3, 0.1
_LEAST_GAP, _SURE = 1.5, 12.0


def find_clumps(X: np.ndarray, dimension: float) -> np.ndarray | None:
    """Labels of the most clumps that all lie much farther apart than any is wide; None if there are no such clumps."""
    if not 2 * _FEWEST_IN_A_CLUMP <= len(X) <= _MOST_ROWS:
        return None
    pairs = pdist(X)
    tree, distances = linkage(pairs, "single"), squareform(pairs)
    heights = tree[:, 2]
    for cut in np.flatnonzero(heights[1:] > _LEAST_GAP * heights[:-1]):
        labels = fcluster(tree, heights[cut], "distance")
        kept = np.bincount(labels)[labels] >= _FEWEST_IN_A_CLUMP
        if (count := len(set(labels[kept]))) < 2 or kept.mean() < 1 - _MOST_STRAYS:
            continue
        among, together = distances[np.ix_(kept, kept)], labels[kept, None] == labels[kept]
        gap = among[~together].min() / max(among[together].max(), 1e-30)
        # Evenly spread rows huddle like this with a chance of about (1 + gap)^-(dimension * rows).
        if gap > _LEAST_GAP and min(dimension, 3) * (kept.sum() - count) * np.log1p(gap) > _SURE:
            return renumbered(labels[kept][distances[:, kept].argmin(axis=1)])
    return None
