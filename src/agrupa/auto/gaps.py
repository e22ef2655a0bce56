"""Groups of any shape that sparse space separates: a density tree with a test on every split."""

import numpy as np

from agrupa.auto.graph import Graph
from agrupa.kernels.jit import inlined, kernel

P = dict(scales=(3, 8, 20), base=4.0, perc=1.0, reach=0.4, lr=0.0)


@inlined
def _root(parent: np.ndarray, row: int) -> int:
    while parent[row] != row:
        parent[row] = parent[parent[row]]
        row = parent[row]
    return row


@inlined
def _contrast(k: float, rows: float, log_ratio: float) -> float:
    """The log likelihood ratio for k rows at one density and ``rows`` at exp(log_ratio) times that density."""
    ratio = np.exp(min(log_ratio, 200.0))
    pooled = (k + rows) / (k + rows / ratio)
    return rows * np.log(ratio / pooled) - k * np.log(pooled)


@kernel
def _grow(index, log_distance, slope, order, level, k, smallest, threshold, perc, reach, parent):
    n, width = index.shape
    size, core, slopes = np.ones(n), log_distance[:, k - 1].copy(), slope.copy()
    following, last = np.full(n, -1), np.arange(n)
    apart = np.zeros(n, np.bool_)
    for edge in order:
        a, b = _root(parent, edge // width), _root(parent, index[edge // width, edge % width])
        if a == b or (apart[a] and apart[b]):
            continue
        if size[a] > size[b]:
            a, b = b, a
        if size[a] >= smallest:
            touching, row = 0, a
            while row >= 0:
                for rank in range(width):
                    if log_distance[row, rank] > level[edge] + reach:
                        break
                    if _root(parent, index[row, rank]) == b:
                        touching += 1
                        break
                row = following[row]
            evidence = np.inf
            for side in (a, b):
                dimension = size[side] / slopes[side]
                log_ratio = max(dimension * (level[edge] - core[side] / size[side]), 0.0)
                places = max(1.0, perc * touching / (k * np.exp(log_ratio)))
                if not apart[side]:
                    evidence = min(evidence, _contrast(k * places, size[side], log_ratio))
            if evidence > threshold:
                apart[a] = apart[b] = True
                continue
        parent[a] = b
        following[last[b]], last[b] = a, last[a]
        size[b] += size[a]
        core[b] += core[a]
        slopes[b] += slopes[a]
        apart[b] |= apart[a]
    for row in range(n):
        parent[row] = _root(parent, row)


def split_at_gaps(graph: Graph, smallest: int) -> np.ndarray:
    n, width = graph.index.shape
    labels = np.zeros(n, np.intp)
    for k in P["scales"]:
        if k > width:
            break
        core = graph.log_distance[:, k - 1]
        level = np.maximum(np.maximum(core[:, None], core[graph.index]), graph.log_distance)
        level = level + 1e-3 * graph.log_distance
        inside = np.flatnonzero(labels[:, None] == labels[graph.index])
        level = level.ravel()
        order = inside[np.argsort(level[inside])]
        parent = np.arange(n)
        _grow(graph.index, graph.log_distance, graph.slope, order, level, k, smallest, P["base"] + np.log(n), P["perc"], P["reach"], parent)
        labels = np.unique(parent, return_inverse=True)[1]
    return labels
