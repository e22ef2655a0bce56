"""From SOINN's graphs to groups."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from agrupa.kernels.nearest import nearest
from agrupa.kernels.neighbours import k_nearest
from agrupa.kernels.separation import CLEAR_GAP, group_gaps
from agrupa.methods.denoise import isolated_rows
from agrupa.methods.prototypes import group_means

_SPECK_SHARE = 0.005
_FAR_FENCE = 3.0  # Tukey's outer fence
_LONGEST_EDGE = 4  # times the summed radii of its nodes' rows; evenly spread rows give at most 1.7


class Network(NamedTuple):
    nodes: np.ndarray  # (m, d)
    edges: np.ndarray  # (e, 2), each once
    groups: np.ndarray  # (m,)

    def label(self, X: np.ndarray, n_jobs: int | None) -> np.ndarray:
        return self.groups[nearest(X, self.nodes, n_jobs)[0]]


def components(n_nodes: int, edges: np.ndarray) -> np.ndarray:
    adjacency = coo_array((np.ones(len(edges)), tuple(edges.T)), shape=(n_nodes, n_nodes))
    return connected_components(adjacency, directed=False)[1].astype(np.intp)


def edges_among(edges: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """The edges whose two nodes are kept, numbered as those nodes are afterwards."""
    return (np.cumsum(kept) - 1)[edges[kept[edges].all(axis=1)]]


def _lengths(nodes: np.ndarray, edges: np.ndarray) -> np.ndarray:
    return np.linalg.norm(nodes[edges[:, 0]] - nodes[edges[:, 1]], axis=1)


def relink(nodes: np.ndarray, X: np.ndarray, rng: np.random.Generator, n_jobs: int | None) -> Network:
    """Redraw the edges from these rows: training leaves stale ones across gaps, and holes where nodes were removed.

    Isolated rows are left out where they would bridge two parts. Elsewhere they count, so a sparse group survives.
    """
    whole, isolated = _link_by_rows(nodes, X, n_jobs), isolated_rows(X, rng, n_jobs, _FAR_FENCE)
    if not isolated.any():
        return whole
    dense = _link_by_rows(nodes, X[~isolated], n_jobs)
    one_of_each = dense.nodes[np.unique(dense.groups, return_index=True)[1]]
    bridged = np.bincount(whole.label(one_of_each, n_jobs), minlength=whole.groups.max() + 1) > 1
    return _link_by_rows(nodes, X[~(isolated & bridged[whole.label(X, n_jobs)])], n_jobs)


def _link_by_rows(nodes: np.ndarray, X: np.ndarray, n_jobs: int | None) -> Network:
    """Join the two nearest nodes of each row, among the nodes that win one, and drop parts with hardly any rows."""
    nodes = nodes[np.unique(nearest(X, nodes, n_jobs)[0])]
    pairs, squared = k_nearest(X, nodes, min(2, len(nodes)), n_jobs)
    edges = np.column_stack(np.divmod(np.unique(pairs.min(axis=1) * len(nodes) + pairs.max(axis=1)), len(nodes)))
    # Where one node serves a whole group, the second nearest lies in another group, far beyond the rows of either.
    radii = np.sqrt(np.maximum(group_means(squared[:, :1], pairs[:, 0])[0][:, 0], squared[:, 0].mean()))
    lengths = _lengths(nodes, edges)
    edges = edges[(lengths > 0) & (lengths <= _LONGEST_EDGE * radii[edges].sum(axis=1))]
    groups = components(len(nodes), edges)
    sizes = np.bincount(groups[pairs[:, 0]])
    kept = ((sizes >= _SPECK_SHARE * len(X)) | (sizes == sizes.max()))[groups]
    return Network(nodes[kept], edges_among(edges, kept), np.unique(groups[kept], return_inverse=True)[1])


def second_threshold(first: Network) -> float | None:
    """The smallest gap between groups above the mean edge length, but at least twice that; None if there is none."""
    nodes, edges, groups = first
    if not len(edges):
        return None
    within = _lengths(nodes, edges).mean()
    smallest = np.inf
    for group in range(groups.max()):
        later = groups > group
        gaps = np.full(groups.max() + 1, np.inf)
        np.minimum.at(gaps, groups[later], np.sqrt(nearest(nodes[later], nodes[groups == group], n_jobs=1)[1]))
        smallest = gaps[gaps > within].min(initial=smallest)
    return None if smallest == np.inf else max(smallest, 2 * within)


def join_parts(first: Network, second: Network, X: np.ndarray, n_jobs: int | None) -> Network:
    """Join the groups of layer one that share a group of layer two, unless their rows are clearly apart."""
    count = first.groups.max() + 1
    shares = np.zeros((count, second.groups.max() + 1), bool)
    shares[first.groups, second.label(first.nodes, n_jobs)] = True
    close = group_gaps(X, first.label(X, n_jobs), count) < CLEAR_GAP
    return first._replace(groups=components(count, np.argwhere(close & (shares @ shares.T)))[first.groups])
