"""Join a region's pieces into groups, densest border first, wherever no valley parts them."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from agrupa.auto.border import SURE, Border, measure_border
from agrupa.auto.graph import Graph, links_between
from agrupa.auto.labels import renumbered, rows_by_label

Pair = tuple[int, int]

# Log odds that two pieces are separate groups, for the signs of ``Region.bell_signs``: benchmarks/fit_bell_weights.py.
BELL_WEIGHTS = np.array([-8.14, 0.84, 1.88, -0.39, 5.75, 0.39, 1.49, -0.55, 2.56])
_BELL_BAR = -0.8  # below 0, because one missed border joins two whole groups


class Region:
    """Some rows of the graph, on their main axes and cut into pieces."""

    def __init__(self, graph: Graph, rows: np.ndarray, axes: np.ndarray, pieces: np.ndarray) -> None:
        neighbours = graph.among(rows)
        self.sizes, self.links = np.bincount(pieces), links_between(pieces, neighbours)
        a, b = np.nonzero(np.triu(self.links))
        order = np.argsort(-self.links[a, b] / np.sqrt(np.minimum(self.sizes[a], self.sizes[b])), kind="stable")
        self.pairs: list[Pair] = list(zip(a[order].tolist(), b[order].tolist(), strict=True))  # densest first
        self._axes, self._members, self._beside = axes, rows_by_label(pieces), pieces[neighbours]
        self._sparsity = graph.sparsity(rows)
        self._borders: dict[Pair, Border] = {}
        self._thinnings: dict[Pair, np.ndarray] = {}

    def border(self, pair: Pair) -> Border:
        if pair not in self._borders:
            self._borders[pair] = measure_border(*(self._axes[self._members[piece]] for piece in pair))
        return self._borders[pair]

    def join(self, apart: Callable[[Pair], bool]) -> tuple[np.ndarray, list[Pair]]:
        """Each piece's group, and the borders that were put to ``apart``: the densest between each two groups."""
        group, parted, asked = np.arange(len(self.sizes)), np.zeros(self.links.shape, bool), []
        for pair in self.pairs:
            a, b = group[pair[0]], group[pair[1]]
            if a == b or parted[a, b]:
                continue
            asked.append(pair)
            if apart(pair):
                parted[a, b] = parted[b, a] = True
            else:
                group[group == a] = b
                parted[b] = parted[:, b] = parted[a] | parted[b]
        return renumbered(group), asked

    def has_valley(self, pair: Pair, strictness: float = 1.0) -> bool:
        """On one line, a waist or a bend looks like a valley. A true one is deep, and thins the rows as well."""
        return self.border(pair).has_deep_valley(strictness) and self.thinning(pair)[0] > 0.1

    def thinning(self, pair: Pair) -> np.ndarray:
        """By how much the log density is lower along the border than in each piece, the sparser piece first."""
        if pair not in self._thinnings:
            sides = [self._members[piece] for piece in pair]
            edge = [rows[(self._beside[rows] == far).any(axis=1)] for rows, far in zip(sides, pair[::-1], strict=True)]
            border, *inside = (_middle(self._sparsity[rows]) for rows in (np.concatenate(edge), *sides))
            self._thinnings[pair] = np.sort(border - np.array(inside))
        return self._thinnings[pair]

    @cached_property
    def spine(self) -> list[Pair]:
        """The densest borders that connect all pieces."""
        return self.join(lambda _: False)[1]

    @cached_property
    def _shared_signs(self) -> list[float]:
        _, _, deep_valley, density, tails = np.array([self.border(pair) for pair in self.spine]).T
        weights = np.sqrt(self.sizes[self.spine].min(axis=1))
        usual = np.average([deep_valley.clip(max=SURE), np.log(density), np.log(tails)], axis=1, weights=weights)
        return [1, np.log(self._axes.shape[1]), *usual]

    def bell_signs(self, pair: Pair) -> np.ndarray:
        """Signs that two pieces are overlapping bells and not slices of one shape.

        Valleys that are too faint one by one add up over a region of bells, and bells have tails.
        Z-scores are capped, or with enough rows every bend would pass for a valley.
        """
        border, contact = self.border(pair), self.links[pair] / self.sizes[list(pair)].min()
        thinning = self.thinning(pair).clip(-1, 1).mean()
        valley = min(border.valley, SURE + 0.5)
        return np.array([*self._shared_signs, valley, np.log(border.separation), np.log(contact), thinning])

    def groups(self, strictness: float = 1.0) -> tuple[np.ndarray, int]:
        """Each piece's group, and how many groups the valleys alone would give."""
        bar = _BELL_BAR + 6 * (strictness - 1)

        def clear(pair: Pair) -> bool:
            return self.has_valley(pair, strictness)

        groups = self.join(lambda pair: clear(pair) or self.bell_signs(pair) @ BELL_WEIGHTS > bar)[0]
        return groups, self.join(clear)[0].max() + 1


def _middle(values: np.ndarray) -> float:
    return np.partition(values, len(values) // 2)[len(values) // 2]
