"""Regions of any shape that sparse space may separate: a density tree with a test on every split.

Rows are joined from the densest links down, by mutual reachability as in HDBSCAN (Campello et al. 2013). Two
branches that meet stay apart if both are much denser than the place where they meet.
"""

import numpy as np

from agrupa.auto.neighbour_graph import Graph
from agrupa.kernels.chunks import map_tasks
from agrupa.kernels.jit import inlined, kernel
from agrupa.matrix.labels import renumbered

# Few neighbours see narrow gaps and many see through noise. A larger table has more places for a gap to open
# by chance, most of all among few neighbours, so each scale's threshold rises with this power of the row count.
_SCALES = {3: 0.4, 8: 0.4, 20: 0.15}
_THRESHOLD_AT_500_ROWS = 4.5  # low: a false gap is closed again later, while a component across a true one is not cut
_RANK_BITS = 5  # a link is its row, and the rank of the neighbour in these low bits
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


@inlined
def _level(lengths: np.ndarray, core: np.ndarray, row: int, rank: int, other: int) -> float:
    """The mutual reachability of a link."""
    return max(core[row], core[other], lengths[row, rank])


@kernel
def _join(
    index: np.ndarray,
    lengths: np.ndarray,
    links: np.ndarray,
    labels: np.ndarray,
    branches: np.ndarray,
    k: int,
    thick_axes: int,
    smallest: int,
    threshold: float,
) -> np.ndarray:
    """The root of each row after joining along ``links``, except those between two labels."""
    parent, settled = np.arange(len(index)), np.zeros(len(index), np.bool_)
    for link in links:
        row, rank = link >> _RANK_BITS, link & ((1 << _RANK_BITS) - 1)
        other = index[row, rank]
        if parent[row] == parent[other] or labels[row] != labels[other]:
            continue
        a, b = _root(parent, row), _root(parent, other)
        parent[row], parent[other] = a, b
        if a == b or (settled[a] and settled[b]):
            continue
        level = _level(lengths, lengths[:, k - 1], row, rank, other)
        stands = min(branches[a, 0], branches[b, 0]) >= smallest
        for side in (a, b):
            stands = stands and (settled[side] or _evidence(branches[side], level, k, thick_axes) > threshold)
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


@kernel
def _link_keys(index: np.ndarray, lengths: np.ndarray, core: np.ndarray, bits: int, keys: np.ndarray) -> int:
    """Fill keys with each link's level, in fixed point, above ``bits`` bits for its place. Returns how many there are.

    Such integers sort several times as fast as ``argsort`` would order the levels.
    """
    count, unit = 0, 1 << (53 - bits)
    for row in range(len(index)):
        for rank in range(index.shape[1]):
            other, length = index[row, rank], lengths[row, rank]
            # The link's own length breaks the many ties, so that a loose row joins its nearest neighbour.
            level = _level(lengths, core, row, rank, other) + 1e-3 * length
            keys[count] = np.int64(level * unit) << bits | row << _RANK_BITS | rank
            count += (row < other) | (length >= lengths[other, -1])  # a mutual link is needed once
    return count


def split_at_gaps(graph: Graph, smallest: int, n_jobs: int | None = None) -> np.ndarray:
    """A label for each row. Each scale may split the groups of the one before."""
    index, lengths, n = graph.neighbours, graph.log_distance, len(graph.neighbours)
    labels, bits = np.zeros(n, np.intp), n.bit_length() + _RANK_BITS

    def densest_first(k: int) -> tuple[np.ndarray, np.ndarray]:
        core, keys = lengths[:, k - 1].copy(), np.empty(index.size, np.int64)
        links = keys[: _link_keys(index, lengths, core, bits, keys)]
        links.sort()
        links &= (1 << bits) - 1
        return links, np.column_stack([np.ones(n), graph.slope, core, core * core])

    scales = [k for k in _SCALES if k <= index.shape[1]]
    for k, (links, branches) in zip(scales, map_tasks(densest_first, scales, n_jobs), strict=True):
        threshold = _THRESHOLD_AT_500_ROWS * (n / 500) ** _SCALES[k]
        labels = renumbered(_join(index, lengths, links, labels, branches, k, graph.thick_axes, smallest, threshold))
    return labels
