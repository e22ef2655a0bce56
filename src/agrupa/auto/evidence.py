"""How well each two neighbouring groups are parted, and the order in which they would merge."""

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist

from agrupa.auto.border import Border, measure_border
from agrupa.auto.labels import renumbered, rows_by_label
from agrupa.auto.sample import Sample
from agrupa.auto.seams import find_seams
from agrupa.methods.prototypes import group_means

BORDER = np.dtype(
    [("first", np.intp), ("second", np.intp), ("separation", float), ("valley", float), ("density", float)]
)


def group_borders(sample: Sample, labels: np.ndarray, pieces: np.ndarray) -> np.ndarray:
    """A record for each two neighbouring groups, least separated first.

    It is measured on the pieces where they meet or on the whole groups, whichever lie farther apart.
    """
    pieces = renumbered(pieces * (labels.max() + 1) + labels)
    group = np.empty(pieces.max() + 1, np.intp)
    group[pieces] = labels
    if len(set(group)) == 1:
        return np.empty(0, BORDER)
    graph, members, sparsity = sample.graph, rows_by_label(pieces), sample.graph.sparsity()
    axes = graph.main_axes(sample.points, np.arange(len(labels)))
    # Groups that no link joins still have a nearest neighbour.
    centres = group_means(axes, pieces)[0]
    bridges = np.transpose(minimum_spanning_tree(1 + cdist(centres, centres)).nonzero()).tolist()
    meetings: dict[tuple[int, ...], tuple[int, int]] = {}
    for a, b in [*find_seams(graph, pieces).ends.tolist(), *bridges]:
        if group[a] != group[b]:
            meetings.setdefault(tuple(sorted(group[[a, b]])), (a, b))

    def measure(groups: tuple[int, ...], pair: tuple[int, int]) -> Border:
        views = [[members[piece] for piece in pair], [np.flatnonzero(labels == label) for label in groups]]
        views = views[: 1 + (np.isin(group, groups).sum() > 2)]
        found = (measure_border(axes, graph.neighbours, sparsity, *sides) for sides in views)
        return max(found, key=lambda border: border.separation)

    measured = {groups: measure(groups, pair) for groups, pair in meetings.items()}
    records = [(*groups, border.separation, border.valley, border.density) for groups, border in measured.items()]
    return np.sort(np.array(records, BORDER), order="separation")


def merge_order(borders: np.ndarray, n_groups: int) -> np.ndarray:
    """Single linkage on the separations, in SciPy's format, as ``scipy.cluster.hierarchy.dendrogram`` takes it."""
    if n_groups < 2:
        return np.empty((0, 4))
    separations = np.full((n_groups, n_groups), 2 * borders["separation"].max(initial=1))
    separations[borders["first"], borders["second"]] = borders["separation"]
    return linkage(separations[np.triu_indices(n_groups, 1)], "single")
