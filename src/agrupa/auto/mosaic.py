"""A sample cut into pieces, and the signs by which two groups of those pieces may be apart."""

from functools import cached_property

import numpy as np

from agrupa.auto.bells import bell_sums, compare_bells
from agrupa.auto.border import Border, measure_borders
from agrupa.auto.graph import Graph
from agrupa.auto.labels import reduce_by, rows_by_label
from agrupa.auto.seams import find_seams

_SIGNED = {"valley", "deep_valley", "gap", "thinning", "far_thinning", "margin"}  # the rest of a Border are ratios


class Mosaic:
    """``axes`` are the rows on their main axes; ``regions`` are what gaps had parted before the pieces were cut."""

    def __init__(
        self, graph: Graph, axes: np.ndarray, pieces: np.ndarray, regions: np.ndarray, n_jobs: int | None = None
    ) -> None:
        self.graph, self.axes, self.pieces, self.n_jobs = graph, axes, pieces, n_jobs
        self.sizes, self.seams = np.bincount(pieces), find_seams(graph, pieces)
        members, sparsity, reaches = rows_by_label(pieces), graph.sparsity, graph.reaches
        self.borders = measure_borders(axes, graph, [(members[a], members[b]) for a, b in self.seams.ends], n_jobs)
        self._regions = reduce_by(np.minimum, regions, pieces)
        self._dimension, self._width = graph.dimension(), axes.shape[1]
        self._bells = np.array([bell_sums(axes[rows], sparsity[rows]) for rows in members])
        self._sums = reduce_by(np.add, np.column_stack([graph.slope, reaches, reaches**2]), pieces)
        self._peaks = reduce_by(np.minimum, reaches, pieces)

    def meetings(self, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For a group number per piece: the (2, pairs) groups that meet, smaller first, and their (pairs, signs).

        No sign depends on the units of the rows.
        """
        seams, sizes, ends = self.seams, np.bincount(groups, self.sizes), groups[self.seams.ends]
        between = np.flatnonzero(ends[:, 0] != ends[:, 1])
        codes = np.sort(ends[between], axis=1) @ [len(sizes), 1]
        _, densest, pair = np.unique(codes, return_index=True, return_inverse=True)
        pairs = ends[between[densest]].T
        pairs = np.where(sizes[pairs[0]] > sizes[pairs[1]], pairs[::-1], pairs)
        links, levels = (reduce_by(np.add, values[between], pair) for values in (seams.links, seams.levels))
        saddles = reduce_by(np.minimum, seams.saddles[between], pair)
        bells, own_bells = compare_bells(*reduce_by(np.add, self._bells, groups)[pairs])
        sides = self._sides(groups, pairs, links[:, 2], saddles, levels[:, 1:] / levels[:, :1])
        contact = np.log(links[:, :4] + 0.5), links[:, 4] / links[:, 2], np.log(np.bincount(pair))
        signs = np.arcsinh(np.column_stack([*sides, *own_bells, bells, *contact]))
        table = np.broadcast_to(self._table_signs, (len(signs), len(self._table_signs)))
        return pairs, np.column_stack([signs, self._seam_signs[between[densest]], table])

    def _sides(
        self, groups: np.ndarray, pairs: np.ndarray, links: np.ndarray, saddles: np.ndarray, levels: np.ndarray
    ) -> np.ndarray:
        """(2, pairs, signs): each group's size and density, and how far it stands above the place where they meet."""
        sizes, ends = np.bincount(groups, self.sizes), groups[self.seams.ends]
        means = (reduce_by(np.add, self._sums, groups) / sizes[:, None])[pairs]
        dimension, reach = 1 / np.maximum(means[..., :1], 1 / self._width), means[..., 1:5]
        unevenness = np.sqrt(np.maximum(means[..., 5:] - reach**2, 1e-4))
        peaks = reduce_by(np.minimum, self._peaks, groups)[pairs]
        inside, sparsest = self.seams.spine & (ends[:, 0] == ends[:, 1]), np.full((len(sizes), 4), -np.inf)
        np.maximum.at(sparsest, ends[inside, 0], self.seams.saddles[inside])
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
    def _seam_signs(self) -> np.ndarray:
        """(seams, signs) of the two pieces that each seam joins."""
        ends, borders = self.seams.ends.T, np.array(self.borders)
        ratios = [name not in _SIGNED for name in Border._fields]
        borders[:, ratios] = np.log(borders[:, ratios])
        bells, own_bells = compare_bells(*self._bells[ends])
        sizes = np.sort(self.sizes[ends], axis=0)
        counts = np.log([sizes[0], sizes[1] / sizes[0], (self.seams.links[:, 1] + 0.5) / sizes[0]]).T
        parted = self._regions[ends[0]] != self._regions[ends[1]]
        return np.arcsinh(np.column_stack([borders, bells, *np.sort(own_bells[..., :4], axis=0), counts, parted]))

    @cached_property
    def _table_signs(self) -> np.ndarray:
        """Valleys that are too faint one by one add up over a table of bells; so the usual seam counts too."""
        spine = self.seams.spine
        parts = len(self.sizes), len(self.sizes) - spine.sum(), self._regions.max() + 1
        weights = np.sqrt(self.sizes[self.seams.ends[spine]].min(axis=1))
        usual = weights @ self._seam_signs[spine] / weights.sum()
        deepest = np.arcsinh(max(border.deep_valley for border in self.borders))
        return np.r_[np.log([len(self.pieces), self._width, self._dimension, *parts]), usual, deepest]
