"""Regions of any shape that sparse space may separate: a density tree with a test on every split.

Rows are joined from the densest links down, by mutual reachability as in HDBSCAN (Campello et al. 2013). Two
branches that meet stay apart if both are much denser than the place where they meet.
"""

import numpy as np

from agrupa.auto.graph import Graph
from agrupa.auto.labels import renumbered
from agrupa.kernels.jit import inlined, kernel

# Few neighbours see narrow gaps and many see through noise. A larger table has more places for a gap to open
# by chance, most of all among few neighbours, so each scale's bar rises with this power of the row count.
_SCALES = {3: 0.4, 8: 0.4, 20: 0.15}
_BAR_AT_500_ROWS = 4.5  # low: a false gap is closed again later, while a piece across a true one is not cut
_EVENEST = 0.15  # no branch counts as more even than this spread of log distances


@inlined
def _root(parent: np.ndarray, row: int) -> int:
    while parent[row] != row:
        parent[row] = parent[parent[row]]
        row = parent[row]
    return row


@inlined
def _evidence(branch: np.ndarray, level: float, k: int, thick_axes: int) -> float:
    """How strongly a branch stands above the level of a link. It holds its rows' count and three sums."""
    size, dimension, mean = branch[0], min(branch[0] / branch[1], thick_axes), branch[2] / branch[0]
    ratio = np.exp(min(max(dimension * (level - mean), 0.0), 200.0))
    # The log likelihood ratio for k rows at one density and the branch's rows at ``ratio`` times that density.
    pooled = (k + size) / (k + size / ratio)
    contrast = size * np.log(ratio / pooled) - k * np.log(pooled)
    # A step down from an even density tells more than one from a density that wanders.
    return contrast / max(np.sqrt(max(branch[3] / size - mean * mean, 0.0)), _EVENEST)


@kernel
def _join(
    index: np.ndarray,
    links: np.ndarray,
    levels: np.ndarray,
    branches: np.ndarray,
    k: int,
    thick_axes: int,
    smallest: int,
    bar: float,
) -> np.ndarray:
    """The root of each row after joining along ``links``, which are positions in the flattened index."""
    parent, settled = np.arange(len(index)), np.zeros(len(index), np.bool_)
    for link in links:
        row, rank = divmod(link, index.shape[1])
        a, b = _root(parent, row), _root(parent, index[row, rank])
        if a == b or (settled[a] and settled[b]):
            continue
        stands = min(branches[a, 0], branches[b, 0]) >= smallest
        for side in (a, b):
            stands = stands and (settled[side] or _evidence(branches[side], levels[row, rank], k, thick_axes) > bar)
        if stands:
            settled[a] = settled[b] = True
            continue
        if branches[a, 0] > branches[b, 0]:
            a, b = b, a
        parent[a], settled[b] = b, settled[a] or settled[b]
        for term in range(4):
            branches[b, term] += branches[a, term]
    for row in range(len(index)):
        parent[row] = _root(parent, row)
    return parent


def split_at_gaps(graph: Graph, smallest: int) -> np.ndarray:
    """A label for each row. Each scale may split the groups of the one before."""
    n, width = graph.neighbours.shape
    labels = np.zeros(n, np.intp)
    for k in [k for k in _SCALES if k <= width]:
        bar = _BAR_AT_500_ROWS * (n / 500) ** _SCALES[k]
        core = graph.log_distance[:, k - 1]
        levels = np.maximum(np.maximum(core[:, None], core[graph.neighbours]), graph.log_distance)
        inside = np.flatnonzero(labels[:, None] == labels[graph.neighbours])
        # The link's own length breaks the many ties, so that a loose row joins its nearest neighbour.
        links = inside[np.argsort((levels + 1e-3 * graph.log_distance).ravel()[inside])]
        branches = np.column_stack([np.ones(n), graph.slope, core, core * core])
        labels = renumbered(_join(graph.neighbours, links, levels, branches, k, graph.thick_axes, smallest, bar))
    return labels
