"""How well each two neighbouring groups are parted, and the order in which they would merge."""

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.sparse import csr_array
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist

from agrupa.auto.border import measure_borders
from agrupa.auto.labels import renumbered, rows_by_label
from agrupa.auto.sample import Sample
from agrupa.auto.seams import find_seams
from agrupa.methods.prototypes import group_means

BORDER = np.dtype(
    [("first", np.intp), ("second", np.intp), ("separation", float), ("valley", float), ("density", float)]
)


def group_borders(sample: Sample, labels: np.ndarray, pieces: np.ndarray, n_jobs: int | None) -> np.ndarray:
    """A record for each two neighbouring groups, least separated first.

    It is measured on the pieces where they meet or on the whole groups, whichever lie farther apart.
    """
    pieces = renumbered(pieces * (labels.max() + 1) + labels)
    group = np.empty(pieces.max() + 1, np.intp)
    group[pieces] = labels
    if len(set(group)) == 1:
        return np.empty(0, BORDER)
    graph, members = sample.graph, rows_by_label(pieces)
    axes = graph.main_axes(sample.points)
    # Groups that no link joins still have a nearest neighbour.
    centres = group_means(axes, pieces)[0]
    bridges = np.transpose(minimum_spanning_tree(csr_array(1 + cdist(centres, centres))).nonzero()).tolist()
    meetings: dict[tuple[int, ...], tuple[int, int]] = {}
    for a, b in [*find_seams(graph, pieces).ends.tolist(), *bridges]:
        if group[a] != group[b]:
            meetings.setdefault(tuple(sorted(group[[a, b]])), (a, b))

    whole, counts = rows_by_label(labels), np.bincount(group)
    views = [(groups, members[a], members[b]) for groups, (a, b) in meetings.items()]
    views += [((a, b), whole[a], whole[b]) for a, b in meetings if counts[a] + counts[b] > 2]
    measured = zip(views, measure_borders(axes, graph, [view[1:] for view in views], n_jobs), strict=True)
    widest = {view[0]: border for view, border in sorted(measured, key=lambda pair: pair[1].separation)}
    records = [(*groups, border.separation, border.valley, border.density) for groups, border in widest.items()]
    return np.sort(np.array(records, BORDER), order="separation")


def merge_order(borders: np.ndarray, n_groups: int) -> np.ndarray:
    """Single linkage on the separations, in SciPy's format, as ``scipy.cluster.hierarchy.dendrogram`` takes it."""
    if n_groups < 2:
        return np.empty((0, 4))
    separations = np.full((n_groups, n_groups), 2 * borders["separation"].max(initial=1))
    separations[borders["first"], borders["second"]] = borders["separation"]
    return linkage(separations[np.triu_indices(n_groups, 1)], "single")
