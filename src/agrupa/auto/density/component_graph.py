"""A sample cut into components, and the features by which two groups of those components may be apart."""

from functools import cached_property

import numpy as np

from agrupa.auto.density.boundary import Boundary, measure_boundaries
from agrupa.auto.density.edges import find_edges
from agrupa.auto.density.gaussian_features import PAIR_FEATURES, SIDE_FEATURES, compare_gaussians, gaussian_sums
from agrupa.auto.neighbour_graph import Graph
from agrupa.matrix.labels import reduce_by, rows_by_label

_SIGNED = {"valley", "deep_valley", "gap", "thinning", "far_thinning", "margin"}  # the rest of a Boundary are ratios

_RANKS = (1, 3, 8, 20)  # of the neighbours in ``Graph.reaches``
_SIDE = [
    *("size", "n_components", "links_per_row", "links_elsewhere", "dimension"),
    *(f"{name}_{rank}" for name in ("unevenness", "mean_over_saddle") for rank in _RANKS),
    *("peak_over_saddle_8", "peak_over_saddle_20", "inner_over_saddle_3", "inner_over_saddle_8"),
    *("mean_over_links_8", "link_length", "density_over_other", "density_over_all"),
    *(f"reach_step_{rank}" for rank in _RANKS[1:]),
]
_EDGE = [
    *Boundary._fields,
    *PAIR_FEATURES,
    *(f"{end}_{name}" for end in ("lower", "higher") for name in SIDE_FEATURES[:4]),
    *("smaller_size", "size_ratio", "links_per_row", "parted_by_density_tree"),
]
FEATURES = [
    *(f"{side}_{name}" for names in (_SIDE, SIDE_FEATURES) for side in ("smaller", "larger") for name in names),
    *PAIR_FEATURES,
    *("links_3", "links_10", "links", "mutual_links", "link_balance", "n_edges"),
    *(f"edge_{name}" for name in _EDGE),
    *("n_rows", "n_axes", "dimension", "n_components", "n_connected", "n_regions"),
    *(f"usual_edge_{name}" for name in _EDGE),
    "deepest_valley",
]


class ComponentGraph:
    """``axes`` are the rows on their main axes; ``regions`` are what gaps had parted before the components were cut."""

    def __init__(
        self, graph: Graph, axes: np.ndarray, components: np.ndarray, regions: np.ndarray, n_jobs: int | None = None
    ) -> None:
        self.graph, self.axes, self.components, self.n_jobs = graph, axes, components, n_jobs
        self.sizes, self.edges = np.bincount(components), find_edges(graph, components)
        members, sparsity, reaches = rows_by_label(components), graph.sparsity, graph.reaches
        self.borders = measure_boundaries(axes, graph, [(members[a], members[b]) for a, b in self.edges.ends], n_jobs)
        self._regions = reduce_by(np.minimum, regions, components)
        self._dimension, self._width = graph.dimension(), axes.shape[1]
        self._gaussians = np.array([gaussian_sums(axes[rows], sparsity[rows]) for rows in members])
        self._sums = reduce_by(np.add, np.column_stack([graph.slope, reaches, reaches**2]), components)
        self._peaks = reduce_by(np.minimum, reaches, components)

    def adjacent_pairs(self, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """From each component's group: the (2, pairs) groups that meet, smaller first, and their (pairs, features).

        No feature depends on the units of the rows.
        """
        edges, sizes, ends = self.edges, np.bincount(groups, self.sizes), groups[self.edges.ends]
        between = np.flatnonzero(ends[:, 0] != ends[:, 1])
        codes = np.sort(ends[between], axis=1) @ [len(sizes), 1]
        _, densest, pair = np.unique(codes, return_index=True, return_inverse=True)
        pairs = ends[between[densest]].T
        pairs = np.where(sizes[pairs[0]] > sizes[pairs[1]], pairs[::-1], pairs)
        links, levels = (reduce_by(np.add, values[between], pair) for values in (edges.links, edges.levels))
        saddles = reduce_by(np.minimum, edges.saddles[between], pair)
        gaussians, own_gaussians = compare_gaussians(*reduce_by(np.add, self._gaussians, groups)[pairs])
        sides = self._sides(groups, pairs, links[:, 2], saddles, levels[:, 1:] / levels[:, :1])
        contact = np.log(links[:, :4] + 0.5), links[:, 4] / links[:, 2], np.log(np.bincount(pair))
        features = np.arcsinh(np.column_stack([*sides, *own_gaussians, gaussians, *contact]))
        table = np.broadcast_to(self._table_features, (len(features), len(self._table_features)))
        return pairs, np.column_stack([features, self._edge_features[between[densest]], table])

    def _sides(
        self, groups: np.ndarray, pairs: np.ndarray, links: np.ndarray, saddles: np.ndarray, levels: np.ndarray
    ) -> np.ndarray:
        """(2, pairs, features): each group's size and density, and its density relative to the saddle."""
        sizes, ends = np.bincount(groups, self.sizes), groups[self.edges.ends]
        means = (reduce_by(np.add, self._sums, groups) / sizes[:, None])[pairs]
        dimension, reach = 1 / np.maximum(means[..., :1], 1 / self._width), means[..., 1:5]
        unevenness = np.sqrt(np.maximum(means[..., 5:] - reach**2, 1e-4))
        peaks = reduce_by(np.minimum, self._peaks, groups)[pairs]
        inside, sparsest = self.edges.spanning_tree & (ends[:, 0] == ends[:, 1]), np.full((len(sizes), 4), -np.inf)
        np.maximum.at(sparsest, ends[inside, 0], self.edges.saddles[inside])
        all_links = np.bincount(pairs.ravel(), np.tile(links, 2))[pairs]
        counts = np.array([sizes[pairs], np.bincount(groups)[pairs], all_links / sizes[pairs], all_links / links])
        # A difference of log distances, times the dimension, is a log ratio of densities.
        drops = [
            saddles - reach,
            (saddles - peaks)[..., 2:],
            (saddles - np.maximum(sparsest[pairs], reach))[..., 1:3],
            levels - reach[..., [2, 0]],
            (reach - reach[::-1])[..., 2:3],
            reach[..., 2:3] - self._sums[:, 3].sum() / sizes.sum(),
            np.diff(reach),
        ]
        ratios = np.dstack([counts.transpose(1, 2, 0), dimension, dimension * unevenness])
        return np.dstack([np.log(ratios), dimension * np.dstack(drops)])

    @cached_property
    def _edge_features(self) -> np.ndarray:
        """(edges, features) of the two components that each edge joins."""
        ends, borders = self.edges.ends.T, np.array(self.borders)
        ratios = [name not in _SIGNED for name in Boundary._fields]
        borders[:, ratios] = np.log(borders[:, ratios])
        gaussians, own_gaussians = compare_gaussians(*self._gaussians[ends])
        sizes = np.sort(self.sizes[ends], axis=0)
        counts = np.log([sizes[0], sizes[1] / sizes[0], (self.edges.links[:, 1] + 0.5) / sizes[0]]).T
        parted = self._regions[ends[0]] != self._regions[ends[1]]
        return np.arcsinh(
            np.column_stack([borders, gaussians, *np.sort(own_gaussians[..., :4], axis=0), counts, parted])
        )

    @cached_property
    def _table_features(self) -> np.ndarray:
        """Valleys that are too faint one by one add up over a table of Gaussians; so the usual edge counts too."""
        spanning_tree = self.edges.spanning_tree
        parts = len(self.sizes), len(self.sizes) - spanning_tree.sum(), self._regions.max() + 1
        weights = np.sqrt(self.sizes[self.edges.ends[spanning_tree]].min(axis=1))
        usual = weights @ self._edge_features[spanning_tree] / weights.sum()
        deepest = np.arcsinh(max(border.deep_valley for border in self.borders))
        return np.r_[np.log([len(self.components), self._width, self._dimension, *parts]), usual, deepest]
