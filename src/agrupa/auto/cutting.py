"""Cut a sample into too many pieces, and settle their borders once they are joined into groups."""

import numpy as np

from agrupa.auto.gaps import split_at_gaps
from agrupa.auto.graph import FEW_DIMENSIONS
from agrupa.auto.labels import cross_counts, rows_by_label
from agrupa.auto.mixture import refit
from agrupa.auto.mosaic import Mosaic
from agrupa.auto.pieces import find_pieces
from agrupa.auto.sample import Sample
from agrupa.auto.tails import without_long_tails
from agrupa.kernels.chunks import map_tasks

_CELLS_FOR_THREADS = 16_000  # below, the work is mostly Python, and threads would only wait for each other
_FEWEST_PIECES = 4  # over the whole sample, so that faint splits are put to the judge too


def cut_into_pieces(sample: Sample, smallest: int, rng: np.random.Generator, n_jobs: int | None) -> Mosaic:
    """First at anything that could be a gap, then into bells."""
    graph, points = sample.graph, sample.points.copy()

    def cut(task: tuple[np.ndarray, np.random.Generator]) -> np.ndarray:
        rows, rng = task
        if len(rows) < 3 * smallest:
            return np.zeros(len(rows), np.intp)
        if graph.thick_axes > FEW_DIMENSIONS:
            points[rows] = without_long_tails(points[rows])
        fewest = -(-_FEWEST_PIECES * len(rows) // len(points))
        return find_pieces(graph.main_axes(points, rows), graph.among(rows), smallest, rng, fewest)

    threads = n_jobs if points.size >= _CELLS_FOR_THREADS else 1
    regions, pieces = split_at_gaps(graph, smallest, threads), np.full(len(points), -1)
    tasks = list(zip(rows_by_label(regions), rng.spawn(regions.max() + 1), strict=True))
    for (rows, _), own in zip(tasks, map_tasks(cut, tasks, threads), strict=True):
        pieces[rows] = pieces.max() + 1 + own
    return Mosaic(graph, graph.main_axes(points), pieces, regions, n_jobs)


def settled_pieces(mosaic: Mosaic, groups: np.ndarray) -> np.ndarray:
    """A gap leaves a ragged border between bells. A row crosses to a likelier piece if two neighbours are there."""
    pieces, labels = mosaic.pieces, groups[mosaic.pieces]
    if not np.diff(groups[mosaic.seams.ends]).any():
        return pieces
    likeliest = refit(mosaic.axes, pieces, 2)[0]
    likeliest = cross_counts(likeliest, pieces).argmax(axis=1)[likeliest]
    rows = np.flatnonzero(groups[likeliest] != labels)
    beside = labels[mosaic.graph.close_neighbours(rows)] == groups[likeliest[rows], None]
    rows, pieces = rows[beside.sum(axis=1) >= 2], pieces.copy()
    pieces[rows] = likeliest[rows]
    return pieces
