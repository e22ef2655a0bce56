"""The rows that stand for a table while its groups are sought."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from sklearn.utils.extmath import randomized_svd

from agrupa.auto.columns import split_columns
from agrupa.auto.lumps import unrelated, unrelated_one_hots, without_lumps
from agrupa.auto.neighbour_graph import Graph, neighbour_graph
from agrupa.auto.ties import distinct_rows, spread_ties, without_copies
from agrupa.kernels.rows import AnyRows
from agrupa.options import sample_index

_MOST_ROWS, _ROWS_AT_ANY_WIDTH, _MOST_CELLS = 10_000, 2_000, 2_000_000
_MOST_COLUMNS, _WIDE_AXES = 128, 64
_FEW_LEVELS = 4


class Sample(NamedTuple):
    """In random order, so that its first rows are a sample too."""

    rows: np.ndarray  # as given
    duplicate: np.ndarray  # a number that equal rows share
    points: np.ndarray  # ties spread, about the unit scale; a wide table's main axes
    telling: np.ndarray  # the columns that vary; of a wide table, split ones and those that weigh most on its axes
    columns: np.ndarray  # those columns, ties spread
    graph: Graph
    smoothed: Callable[[np.random.Generator], Sample] | None = None  # without the lumps that are left, if any are


def sample_size(X: AnyRows) -> int:
    return min(len(X), max(_ROWS_AT_ANY_WIDTH, min(_MOST_ROWS, _MOST_CELLS // X.shape[1])))


def draw_sample(X: AnyRows, rng: np.random.Generator, n_jobs: int | None, also: np.ndarray | None = None) -> Sample:
    """All rows of a small table, whatever the order of its rows and columns.

    Of a large one, a uniform draw and the rows numbered in ``also``.
    """
    drawn = sample_index(len(X), sample_size(X), rng)
    rows = X[drawn if also is None or isinstance(drawn, slice) else np.union1d(drawn, also)]
    order = _column_order(rows)
    distinct, counts = distinct_rows(rows.take(order, axis=1))
    duplicate = rng.permutation(np.repeat(np.arange(len(distinct)), without_copies(distinct, counts)))
    rows = distinct.take(duplicate, axis=0)
    spread, levels, lumps = spread_ties(rows, rng)
    idle = unrelated_one_hots(rows, levels)
    spread[:, idle], levels[idle] = 0, 1
    view = partial(_view, rows.take(np.argsort(order), axis=1), duplicate, order, levels, n_jobs)
    loose = unrelated(spread, lumps)
    sample = view(without_lumps(spread, loose, rng))
    if len(loose) == len(lumps):
        return sample
    return sample._replace(smoothed=lambda rng: view(without_lumps(spread, lumps, rng)))


def _view(
    rows: np.ndarray,
    duplicate: np.ndarray,
    order: np.ndarray,
    levels: np.ndarray,
    n_jobs: int | None,
    spread: np.ndarray,
) -> Sample:
    """``levels`` and ``spread`` have the columns of the rows in this ``order``."""
    kept, measured = np.flatnonzero(levels >= min(2, int(levels.max()))), np.flatnonzero(levels > _FEW_LEVELS)
    # Beside measurements, a few flags would slice every group along them. They still count for the segments.
    points = spread.take(measured if 2 * len(measured) >= max(len(kept), 4) else kept, axis=1)
    if len(kept) > _MOST_COLUMNS:
        left, lengths, axes = randomized_svd(spread - spread.mean(axis=0), _WIDE_AXES, n_iter=2, random_state=0)
        points = np.ascontiguousarray(left * (lengths / (lengths[0] or 1) * np.sqrt(len(rows))))
        kept = np.argsort(-(lengths[:8] ** 2) @ axes[:8] ** 2)
        kept = kept[np.argsort(~np.isin(kept, split_columns(spread, rows[:, order])), kind="stable")][:_MOST_COLUMNS]
    return Sample(rows, duplicate, points, order[kept], spread.take(kept, axis=1), neighbour_graph(points, n_jobs))


def on_split_columns(sample: Sample, n_jobs: int | None) -> Sample | None:
    """The sample as its ``split_columns`` alone show it; None if they are none, or all."""
    split = split_columns(sample.columns, sample.rows[:, sample.telling])
    if len(split) in (0, sample.columns.shape[1]):
        return None
    points, telling = sample.columns.take(split, axis=1), sample.telling[split]
    return Sample(sample.rows, sample.duplicate, points, telling, points, neighbour_graph(points, n_jobs))


def _column_order(X: np.ndarray) -> np.ndarray:
    """By where the mean lies within the range, which neither units nor the order of the rows can change."""
    values = np.sort(X.T, axis=1).astype(np.float64)
    values -= values[:, :1].copy()
    return np.argsort(values.sum(axis=1) / np.maximum(values[:, -1], 1e-300), kind="stable")
