"""Where components meet in the graph of neighbours."""

from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from agrupa.auto.neighbour_graph import Graph
from agrupa.matrix.labels import reduce_by

_EDGES_PER_COMPONENT = 3


class Edges(NamedTuple):
    """Densest first."""

    ends: np.ndarray  # (s, 2) components
    links: np.ndarray  # (s, 5) counts: to the first 3, 10 and all neighbours; mutual; in the rarer direction
    saddles: np.ndarray  # (s, 4) the lowest mutual reachability of a link, at each of ``Graph.reaches``
    levels: np.ndarray  # (s, 3) sums over the links, close ones counting most: 1, the 8th reach, the log length
    spanning_tree: np.ndarray  # (s,) the densest edges that connect the components


def find_edges(graph: Graph, components: np.ndarray) -> Edges:
    """The spanning_tree, and each component's densest few. In many columns every component touches every other."""
    sizes, reaches = np.bincount(components), graph.reaches
    row, rank = np.nonzero(components[graph.neighbours] != components[:, None])
    other, length = graph.neighbours[row, rank], graph.log_distance[row, rank]
    here, there = components[row], components[other]
    codes, edge = np.unique(np.minimum(here, there) * len(sizes) + np.maximum(here, there), return_inverse=True)
    ends = np.column_stack(np.divmod(codes, len(sizes)))

    def sums(*terms: np.ndarray) -> np.ndarray:
        return np.array([np.bincount(edge, term) for term in terms]).T

    links = sums(rank < 3, rank < 10, rank >= 0, length <= graph.log_distance[other, -1], here < there)
    links[:, 4] = np.minimum(links[:, 4], links[:, 2] - links[:, 4])
    saddles = reduce_by(np.minimum, np.maximum(np.maximum(reaches[row], reaches[other]), length[:, None]), edge)
    weight = 1 / (1.0 + rank) ** 2
    levels = sums(weight, weight * (reaches[row, 2] + reaches[other, 2]) / 2, weight * length)
    density = np.bincount(edge, 1 / (3.0 + rank)) / np.sqrt(sizes[ends].min(axis=1))

    joined, met, kept, spanning_tree = DisjointSet(range(len(sizes))), [0] * len(sizes), [], []
    for at in np.argsort(-density, kind="stable"):
        a, b = ends[at].tolist()
        if (connects := joined.merge(a, b)) or min(met[a], met[b]) < _EDGES_PER_COMPONENT:
            kept.append(at)
            spanning_tree.append(connects)
            met[a], met[b] = met[a] + 1, met[b] + 1
    return Edges(ends[kept], links[kept], saddles[kept], levels[kept], np.array(spanning_tree, bool))
