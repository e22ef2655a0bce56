"""How well each two neighbouring groups are parted, and the order in which they would merge."""

from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet, linkage
from scipy.sparse import csr_array
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist

from agrupa.auto.density.boundary import measure_boundaries
from agrupa.auto.density.edges import find_edges
from agrupa.auto.sample import Sample
from agrupa.matrix.labels import renumbered, rows_by_label
from agrupa.methods.prototypes import group_means

BORDER = np.dtype(
    [("first", np.intp), ("second", np.intp), ("separation", float), ("valley", float), ("density", float)]
)


class Borders(NamedTuple):
    records: np.ndarray
    distinct: bool  # gaps or valleys make at least half of the splits


def group_borders(sample: Sample, labels: np.ndarray, components: np.ndarray, n_jobs: int | None) -> Borders:
    """A record for each two neighbouring groups, least separated first.

    It is measured on the components where they meet or on the whole groups, whichever lie farther apart.
    """
    components = renumbered(components * (labels.max() + 1) + labels)
    group = np.empty(components.max() + 1, np.intp)
    group[components] = labels
    if len(set(group)) == 1:
        return Borders(np.empty(0, BORDER), True)
    graph, members = sample.graph, rows_by_label(components)
    axes = graph.main_axes(sample.points)
    # Groups that no link joins still have a nearest neighbour.
    centres = group_means(axes, components)[0]
    bridges = np.transpose(minimum_spanning_tree(csr_array(1 + cdist(centres, centres))).nonzero()).tolist()
    meeting: dict[tuple[int, ...], tuple[int, int]] = {}
    for a, b in [*find_edges(graph, components).ends.tolist(), *bridges]:
        if group[a] != group[b]:
            meeting.setdefault(tuple(sorted(group[[a, b]])), (a, b))

    whole, counts = rows_by_label(labels), np.bincount(group)
    views = [(groups, members[a], members[b]) for groups, (a, b) in meeting.items()]
    views += [((a, b), whole[a], whole[b]) for a, b in meeting if counts[a] + counts[b] > 2]
    measured = list(zip(views, measure_boundaries(axes, graph, [view[1:] for view in views], n_jobs), strict=True))
    widest = {view[0]: border for view, border in sorted(measured, key=lambda pair: pair[1].separation)}
    records = [(*groups, border.separation, border.valley, border.density) for groups, border in widest.items()]
    # The components that meet show a valley between curves. Between Gaussians, it may take the whole groups.
    touching = DisjointSet(range(len(whole)))
    for pair in widest.keys() - {view[0] for view, border in measured if border.is_clear()}:
        touching.merge(*pair)
    return Borders(np.sort(np.array(records, BORDER), order="separation"), 2 * touching.n_subsets > len(whole))


def merge_order(borders: np.ndarray, n_groups: int) -> np.ndarray:
    """Single linkage on the separations, in SciPy's format, as ``scipy.cluster.hierarchy.dendrogram`` takes it."""
    if n_groups < 2:
        return np.empty((0, 4))
    separations = np.full((n_groups, n_groups), 2 * borders["separation"].max(initial=1))
    separations[borders["first"], borders["second"]] = borders["separation"]
    return linkage(separations[np.triu_indices(n_groups, 1)], "single")
