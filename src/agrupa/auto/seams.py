"""Where pieces meet in the graph of neighbours."""

from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from agrupa.auto.graph import Graph
from agrupa.auto.labels import reduce_by

_SEAMS_PER_PIECE = 3


class Seams(NamedTuple):
    """Densest first."""

    ends: np.ndarray  # (s, 2) pieces
    links: np.ndarray  # (s, 5) counts: to the first 3, 10 and all neighbours; mutual; in the rarer direction
    saddles: np.ndarray  # (s, 4) the lowest mutual reachability of a link, at each of ``Graph.reaches``
    levels: np.ndarray  # (s, 3) sums over the links, close ones counting most: 1, the 8th reach, the log length
    spine: np.ndarray  # (s,) the densest seams that connect the pieces


def find_seams(graph: Graph, pieces: np.ndarray) -> Seams:
    """The spine, and each piece's densest few. In many columns every piece touches every other."""
    sizes, reaches = np.bincount(pieces), graph.reaches
    row, rank = np.nonzero(pieces[graph.neighbours] != pieces[:, None])
    other, length = graph.neighbours[row, rank], graph.log_distance[row, rank]
    here, there = pieces[row], pieces[other]
    codes, seam = np.unique(np.minimum(here, there) * len(sizes) + np.maximum(here, there), return_inverse=True)
    ends = np.column_stack(np.divmod(codes, len(sizes)))

    def sums(*terms: np.ndarray) -> np.ndarray:
        return np.array([np.bincount(seam, term) for term in terms]).T

    links = sums(rank < 3, rank < 10, rank >= 0, length <= graph.log_distance[other, -1], here < there)
    links[:, 4] = np.minimum(links[:, 4], links[:, 2] - links[:, 4])
    saddles = reduce_by(np.minimum, np.maximum(np.maximum(reaches[row], reaches[other]), length[:, None]), seam)
    weight = 1 / (1.0 + rank) ** 2
    levels = sums(weight, weight * (reaches[row, 2] + reaches[other, 2]) / 2, weight * length)
    density = np.bincount(seam, 1 / (3.0 + rank)) / np.sqrt(sizes[ends].min(axis=1))

    joined, met, kept, spine = DisjointSet(range(len(sizes))), [0] * len(sizes), [], []
    for at in np.argsort(-density, kind="stable"):
        a, b = ends[at].tolist()
        if (connects := joined.merge(a, b)) or min(met[a], met[b]) < _SEAMS_PER_PIECE:
            kept.append(at)
            spine.append(connects)
            met[a], met[b] = met[a] + 1, met[b] + 1
    return Seams(ends[kept], links[kept], saddles[kept], levels[kept], np.array(spine, bool))
