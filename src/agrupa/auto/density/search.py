"""The partitions that density suggests."""

from typing import NamedTuple

import numpy as np

from agrupa.auto.density.component_graph import ComponentGraph
from agrupa.auto.density.components import find_components
from agrupa.auto.density.density_tree import split_at_gaps
from agrupa.auto.density.merge_model import Joined, join
from agrupa.auto.density.mixture import refit
from agrupa.auto.sample import Sample
from agrupa.kernels.chunks import map_tasks
from agrupa.matrix.labels import cross_counts, renumbered, rows_by_label

_CELLS_FOR_THREADS = 16_000  # below, the work is mostly Python, and threads would only wait for each other
_FEWEST_COMPONENTS = 4  # over the whole sample, so that faint splits are put to the merge model too


# Log odds that keep two groups apart. The usual are above even, as real groups are less regular than generated ones.
_BOLD, _USUAL, _CAUTIOUS = -2.0, 0.5, 3.0


class DensitySearch(NamedTuple):
    cut: ComponentGraph
    joins: list[Joined]  # usual, bold and cautious

    def components(self, which: int = 0) -> np.ndarray:
        return _settled_components(self.cut, self.joins[which].groups)

    def labels(self, which: int = 0) -> np.ndarray:
        return renumbered(self.joins[which].groups[self.components(which)])


def search_density(sample: Sample, smallest: int, rng: np.random.Generator, n_jobs: int | None) -> DensitySearch:
    cut = cut_into_components(sample, smallest, rng, n_jobs)
    usual = join(cut, _USUAL, bold := join(cut, _BOLD))
    return DensitySearch(cut, [usual, bold, join(cut, _CAUTIOUS, usual)])


def cut_into_components(sample: Sample, smallest: int, rng: np.random.Generator, n_jobs: int | None) -> ComponentGraph:
    """First at anything that could be a gap, then into Gaussians."""
    graph, points = sample.graph, sample.points

    def in_region(task: tuple[np.ndarray, np.random.Generator]) -> np.ndarray:
        rows, rng = task
        if len(rows) < 3 * smallest:
            return np.zeros(len(rows), np.intp)
        fewest = -(-_FEWEST_COMPONENTS * len(rows) // len(points))
        return find_components(graph.main_axes(points, rows), graph.among(rows), smallest, rng, fewest)

    threads = n_jobs if points.size >= _CELLS_FOR_THREADS else 1
    regions, components = split_at_gaps(graph, smallest, threads), np.full(len(points), -1)
    tasks = list(zip(rows_by_label(regions), rng.spawn(regions.max() + 1), strict=True))
    for (rows, _), own in zip(tasks, map_tasks(in_region, tasks, threads), strict=True):
        components[rows] = components.max() + 1 + own
    return ComponentGraph(graph, graph.main_axes(points), components, regions, n_jobs)


def _settled_components(cut: ComponentGraph, groups: np.ndarray) -> np.ndarray:
    """The density tree leaves ragged boundaries. A row moves to a likelier component if two neighbours are there."""
    components, labels = cut.components, groups[cut.components]
    if not np.diff(groups[cut.edges.ends]).any():
        return components
    likeliest = refit(cut.axes, components, 2)[0]
    likeliest = cross_counts(likeliest, components).argmax(axis=1)[likeliest]
    rows = np.flatnonzero(groups[likeliest] != labels)
    beside = labels[cut.graph.close_neighbours(rows)] == groups[likeliest[rows], None]
    rows, components = rows[beside.sum(axis=1) >= 2], components.copy()
    components[rows] = likeliest[rows]
    return components


def usual_smallest(sample: Sample) -> int:
    """The fewest rows of a sample that can show a group among others."""
    return max(8, int(np.sqrt(len(sample.rows)) / 2))
