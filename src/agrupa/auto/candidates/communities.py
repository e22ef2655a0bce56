"""Communities of the graph of shared neighbours, by the Louvain method (Blondel et al. 2008) at many resolutions."""

import numpy as np
from scipy.sparse import csr_array

from agrupa.kernels.graphs import move_nodes, shared_neighbours
from agrupa.matrix.labels import renumbered

_RESOLUTIONS = np.geomspace(12, 0.02, 14)


def find_communities(neighbours: np.ndarray) -> list[np.ndarray]:
    """From many groups to few. Each resolution goes on from the one before."""
    (n, k), neighbours = neighbours.shape, np.ascontiguousarray(neighbours)
    shared_neighbours(neighbours, np.full(n, -1), shared := np.empty((n, k)))
    jaccard = csr_array(((shared / (2 * k + 2 - shared)).ravel(), neighbours.ravel(), k * np.arange(n + 1)), (n, n))
    graph = jaccard.maximum(jaccard.T)
    starts, degrees = np.repeat(np.arange(n), np.diff(graph.indptr)), graph.sum(axis=1)
    edges = graph.indptr.astype(np.intp), graph.indices.astype(np.intp), graph.data
    labels, found = np.arange(n), []
    for price in _RESOLUTIONS / degrees.sum():
        move_nodes(*edges, degrees, price, labels)
        count = (labels := renumbered(labels)).max() + 1
        between = np.bincount(labels[starts] * count + labels[edges[1]], graph.data, count * count).reshape(count, -1)
        while (merged := _merged(between, price)).max() + 1 < len(between):
            members = np.eye(merged.max() + 1)[merged]
            labels, between = merged[labels], members.T @ between @ members
        move_nodes(*edges, degrees, price, labels)
        found.append(renumbered(labels))
    return found


def _merged(between: np.ndarray, price: float) -> np.ndarray:
    """One level of the method, on the matrix of weights between communities."""
    (rows, ends), labels = np.divmod(np.flatnonzero(between), len(between)), np.arange(len(between))
    move_nodes(rows.searchsorted(np.arange(len(between) + 1)), ends, between[rows, ends], between.sum(1), price, labels)
    return renumbered(labels)
