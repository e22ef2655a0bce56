"""Cut a sample into too many components, and settle their borders once they are joined into groups."""

import numpy as np

from agrupa.auto.component_graph import ComponentGraph
from agrupa.auto.components import find_components
from agrupa.auto.density_tree import split_at_gaps
from agrupa.auto.mixture import refit
from agrupa.auto.neighbour_graph import FEW_DIMENSIONS
from agrupa.auto.sample import Sample
from agrupa.auto.tails import without_long_tails
from agrupa.kernels.chunks import map_tasks
from agrupa.matrix.labels import cross_counts, rows_by_label

_CELLS_FOR_THREADS = 16_000  # below, the work is mostly Python, and threads would only wait for each other
_FEWEST_COMPONENTS = 4  # over the whole sample, so that faint splits are put to the merge model too


def cut_into_components(sample: Sample, smallest: int, rng: np.random.Generator, n_jobs: int | None) -> ComponentGraph:
    """First at anything that could be a gap, then into gaussians."""
    graph, points = sample.graph, sample.points.copy()

    def cut(task: tuple[np.ndarray, np.random.Generator]) -> np.ndarray:
        rows, rng = task
        if len(rows) < 3 * smallest:
            return np.zeros(len(rows), np.intp)
        if graph.thick_axes > FEW_DIMENSIONS:
            points[rows] = without_long_tails(points[rows])
        fewest = -(-_FEWEST_COMPONENTS * len(rows) // len(points))
        return find_components(graph.main_axes(points, rows), graph.among(rows), smallest, rng, fewest)

    threads = n_jobs if points.size >= _CELLS_FOR_THREADS else 1
    regions, components = split_at_gaps(graph, smallest, threads), np.full(len(points), -1)
    tasks = list(zip(rows_by_label(regions), rng.spawn(regions.max() + 1), strict=True))
    for (rows, _), own in zip(tasks, map_tasks(cut, tasks, threads), strict=True):
        components[rows] = components.max() + 1 + own
    return ComponentGraph(graph, graph.main_axes(points), components, regions, n_jobs)


def settled_components(component_graph: ComponentGraph, groups: np.ndarray) -> np.ndarray:
    """The density tree leaves ragged boundaries. A row moves to a likelier component if two neighbours are there."""
    components, labels = component_graph.components, groups[component_graph.components]
    if not np.diff(groups[component_graph.edges.ends]).any():
        return components
    likeliest = refit(component_graph.axes, components, 2)[0]
    likeliest = cross_counts(likeliest, components).argmax(axis=1)[likeliest]
    rows = np.flatnonzero(groups[likeliest] != labels)
    beside = labels[component_graph.graph.close_neighbours(rows)] == groups[likeliest[rows], None]
    rows, components = rows[beside.sum(axis=1) >= 2], components.copy()
    components[rows] = likeliest[rows]
    return components
