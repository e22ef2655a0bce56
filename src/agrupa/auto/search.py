"""The search in a sample: cut it into components, join those, and try overlapping segments on what is left."""

from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from agrupa.auto.boundary import measure_boundaries
from agrupa.auto.clumps import find_clumps
from agrupa.auto.component_graph import ComponentGraph
from agrupa.auto.cutting import cut_into_components, settled_components
from agrupa.auto.merge_model import join
from agrupa.auto.neighbour_graph import FEW_DIMENSIONS
from agrupa.auto.sample import Sample, on_split_columns
from agrupa.auto.segments import find_segments
from agrupa.kernels.nearest import nearest
from agrupa.matrix.labels import renumbered, rows_by_label
from agrupa.methods.prototypes import group_means

# The log odds that keep two groups apart: above even, since real groups are lumpier than generated ones. Inventing
# groups is the worst error, so at least one split must pass the higher threshold.
_THRESHOLD, _FIRST_THRESHOLD = 0.5, 1.0


class Partition(NamedTuple):
    labels: np.ndarray  # for each row of the sample
    components: np.ndarray  # about Gaussian parts of the groups
    verdict: str


def usual_smallest(sample: Sample) -> int:
    """The fewest rows of a sample that can show a group among others."""
    return max(8, int(np.sqrt(len(sample.rows)) / 2))


def find_groups(sample: Sample, smallest: int, rng: np.random.Generator, n_jobs: int | None) -> Partition:
    found = _search(sample, smallest, rng, n_jobs)
    if sample.smoothed:  # lumps help to place groups, but are no evidence that there are any
        sample = sample.smoothed(rng)
        if found.verdict != "none" and (plain := _search(sample, smallest, rng, n_jobs)).verdict == "none":
            found = plain
    clumps = find_clumps(sample.points, sample.graph.dimension())
    if clumps is not None and clumps.max() >= found.labels.max():
        return Partition(clumps, clumps, "distinct")
    if found.verdict != "distinct" and (narrowed := on_split_columns(sample, n_jobs)):
        clearer = _search(narrowed, smallest, rng, n_jobs)
        if clearer.verdict == "distinct" and clearer.labels.max() >= found.labels.max():
            return clearer
    return found


def _search(sample: Sample, smallest: int, rng: np.random.Generator, n_jobs: int | None) -> Partition:
    component_graph = cut_into_components(sample, smallest, rng, n_jobs)
    groups = join(component_graph, _THRESHOLD)
    found = partition_of(
        component_graph, groups if join(component_graph, _FIRST_THRESHOLD, start=groups).any() else 0 * groups
    )
    rows = np.flatnonzero(found.labels == np.bincount(found.labels).argmax())
    if 2 * len(rows) <= len(found.labels):
        return found
    segments = find_segments(sample.columns[rows], sample.rows[np.ix_(rows, sample.telling)], smallest, rng, n_jobs)
    if segments is None:
        return found
    # The spreading of ties served the test; the rows as given place the borders better.
    given = sample.rows[rows]
    segments = nearest(given, group_means(given, segments)[0], n_jobs)[0]
    components = _replaced(found.components, rows, segments)
    # K-means cuts any curved shape cleanly, so the merge model hears the segments too. Having passed a test, they
    # meet a lower threshold: the more so where shapes are unlikely, and where little else was found.
    threshold = (2 * len(rows) / len(components) - 1) * (-2 if sample.graph.dimension(rows) <= FEW_DIMENSIONS else -4)
    segments = join(ComponentGraph(sample.graph, component_graph.axes, components, found.labels, n_jobs), threshold)[
        components[rows]
    ]
    if segments.min() == segments.max():
        return found
    return Partition(_replaced(found.labels, rows, segments), components, "overlapping")


def _replaced(labels: np.ndarray, rows: np.ndarray, parts: np.ndarray) -> np.ndarray:
    labels = labels.copy()
    labels[rows] = labels.max() + 1 + parts
    return renumbered(labels)


def partition_of(component_graph: ComponentGraph, groups: np.ndarray) -> Partition:
    """From each component's group. The groups are distinct if at least half of the splits are clear."""
    splits = groups.max()
    densest = dict(
        zip(map(tuple, np.sort(groups[component_graph.edges.ends[::-1]])), component_graph.borders[::-1], strict=True)
    )
    # The components that meet show a valley between curves. Between gaussians, it may take the whole groups.
    doubtful = [(a, b) for (a, b), border in densest.items() if a != b and not border.is_clear()]
    members = rows_by_label(groups[component_graph.components])
    whole = measure_boundaries(
        component_graph.axes,
        component_graph.graph,
        [(members[a], members[b]) for a, b in doubtful],
        component_graph.n_jobs,
    )
    touching = DisjointSet(range(splits + 1))
    for pair, border in zip(doubtful, whole, strict=True):
        if not border.is_clear():
            touching.merge(*pair)
    clear_splits = touching.n_subsets - 1
    verdict = "none" if not splits else "distinct" if 2 * clear_splits >= splits else "overlapping"
    components = settled_components(component_graph, groups)
    return Partition(renumbered(groups[components]), renumbered(components), verdict)
