"""The rows that stand for a table while its groups are sought."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sklearn.utils.extmath import randomized_svd

from agrupa.assignment.metric import Metric
from agrupa.auto.missing import with_drawn_cells
from agrupa.auto.neighbour_graph import Graph, neighbour_graph
from agrupa.auto.relevance import PILE, Shapes, column_shapes, one_hot_sets, relevant_features
from agrupa.auto.ties import distinct_rows, spread_ties, without_copies
from agrupa.kernels.rows import AnyRows
from agrupa.matrix.columns import ColumnType, infer_column_types
from agrupa.matrix.encoding import Encoding
from agrupa.methods.prototypes import group_means
from agrupa.options import sample_index

CANDIDATE_ROWS, MOST_AXES = 2_000, 48
MEASURED = "number", "count"  # the kinds of column that are amounts rather than answers
_MOST_ROWS, _MOST_CELLS = 10_000, 2_000_000
_FEW_NUMBERS = 3  # among so few, none can hide the others' groups
_IDLE_SHARE, _IDLE_WEIGHT = 0.05, 0.3  # of the variance, for all irrelevant features together; of each at most


@dataclass(frozen=True, eq=False)
class Sample:
    """In random order, so that its first rows are a sample too. A feature is a column, or one value of a category."""

    drawn: np.ndarray  # the rows in the table's order, copies included
    rows: np.ndarray
    duplicate: np.ndarray  # a number that equal rows share
    columns: Sequence[ColumnType]
    encoding: Encoding
    weights: np.ndarray  # of each of the encoding's features, by its kind and relevance
    order: np.ndarray  # the features that vary, in the order that the fields below have them
    kinds: np.ndarray
    variables: np.ndarray  # a number that the features of one category share
    relevant: np.ndarray
    shapes: Shapes
    values: np.ndarray  # weighted, centred and on about the unit scale, with NaN for missing cells
    filled: np.ndarray  # the same with values drawn for those
    spread: np.ndarray  # the same with ties spread
    n_jobs: int | None

    @cached_property
    def axes(self) -> np.ndarray:
        """(features, axes): the leading principal directions."""
        rows = self.filled[:CANDIDATE_ROWS] - self.filled[:CANDIDATE_ROWS].mean(axis=0)
        if rows.shape[1] > 4 * MOST_AXES:
            return randomized_svd(rows.astype(np.float32), min(MOST_AXES, len(rows)), n_iter=3, random_state=0)[2].T
        return np.linalg.eigh(rows.T @ rows)[1][:, ::-1][:, :MOST_AXES]

    @cached_property
    def points(self) -> np.ndarray:
        """The rows as the search by density sees them."""
        measured = self.relevant & np.isin(self.kinds, MEASURED)
        # Beside measurements, a few flags or ratings would slice every group along them.
        kept = measured if 2 * measured.sum() >= max(len(set(self.variables[self.relevant])), 4) else self.relevant
        return self.spread @ self.axes if kept.sum() > MOST_AXES else self.spread.compress(kept, axis=1)

    def metric(self, labels: np.ndarray) -> Metric:
        """The weighted features. Very many are projected on the principal axes and the means of these groups."""
        origin = _mean(self.encoding(self.rows[:CANDIDATE_ROWS]))
        if len(self.order) <= 2 * MOST_AXES:
            return Metric(self.encoding, origin, self.weights)
        means = group_means(self.filled[: len(labels)], labels)[0][: 2 * MOST_AXES]
        basis = np.linalg.qr(np.hstack([(means[1:] - means[0]).T, self.axes[:, : MOST_AXES // 2]]))[0]
        projection = np.zeros((len(origin), basis.shape[1]))
        projection[self.order] = self.weights[self.order, None] * basis
        return Metric(self.encoding, origin, projection)

    @cached_property
    def graph(self) -> Graph:
        return neighbour_graph(self.points, self.n_jobs)


def sample_size(X: AnyRows) -> int:
    return min(len(X), max(CANDIDATE_ROWS, min(_MOST_ROWS, _MOST_CELLS // X.shape[1])))


def draw_sample(
    X: AnyRows, columns: Sequence[ColumnType] | None, rng: np.random.Generator, n_jobs: int | None
) -> Sample:
    """A uniform draw from a large table, and all rows of a small one, whatever the order of its rows and columns."""
    drawn = X[sample_index(len(X), sample_size(X), rng)]
    by_shape = _column_order(drawn)
    distinct, counts = distinct_rows(np.where(np.isnan(drawn), np.inf, drawn).take(by_shape, axis=1))
    duplicate = rng.permutation(np.repeat(np.arange(len(distinct)), without_copies(distinct, counts)))
    rows = distinct.take(duplicate, axis=0).take(np.argsort(by_shape), axis=1)
    rows[np.isinf(rows)] = np.nan
    columns = columns or infer_column_types(rows[:CANDIDATE_ROWS])
    encoding = Encoding.fit(rows, columns)
    values, order = encoding(rows).astype(np.float64), np.argsort(np.argsort(by_shape)[encoding.sources], kind="stable")
    varies = (np.fmax.reduce(values) > np.fmin.reduce(values))[order]
    order = order[varies] if varies.any() else order[:1]
    kinds, given = (np.array(field)[encoding.sources] for field in zip(*columns, strict=True))
    # A differing answer then counts as much as the usual difference in a standardised number.
    weights = np.select([kinds == "category", kinds == "yes/no"], [given, 2**0.5], 1.0)
    values, kinds, variables = _standard(values[:, order] * weights[order]), kinds[order], encoding.sources[order]
    variables[kinds == "yes/no"] = len(columns) + one_hot_sets(values[:CANDIDATE_ROWS, kinds == "yes/no"])
    variables = np.unique(variables, return_inverse=True)[1]

    filled = with_drawn_cells(values, rng)
    spread, measured = spread_ties(filled, rng), np.isin(kinds, MEASURED)
    shapes = column_shapes(filled[:CANDIDATE_ROWS], spread[:CANDIDATE_ROWS], measured)
    relevant = relevant_features(values, variables, shapes.valleys) | (given[order] != 1)
    relevant |= measured & (shapes.piles < 2 * PILE) & (measured.sum() <= _FEW_NUMBERS)
    if not relevant.all():
        variances = filled.var(axis=0)
        idle = min(_IDLE_WEIGHT, np.sqrt(_IDLE_SHARE * variances[relevant].sum() / variances[~relevant].sum()))
        weights[order[~relevant]] *= idle
        values, filled, spread = (own * np.where(relevant, 1, idle) for own in (values, filled, spread))
    described = order, kinds, variables, relevant, shapes
    return Sample(drawn, rows, duplicate, columns, encoding, weights, *described, values, filled, spread, n_jobs)


def _standard(X: np.ndarray) -> np.ndarray:
    """Centred, and all divided by one number. A few wild values are drawn in, or they would be all that models see."""
    ordered, counts = np.sort(X.T, axis=1), np.count_nonzero(X == X, axis=0)
    places = ((counts - 1) * np.array([[0.02], [0.5], [0.98]]) + [[0.9], [0], [0.1]]).astype(int).clip(0, counts - 1)
    low, middle, high = ordered[np.arange(X.shape[1]), places]
    width = np.nanmax(high - low, initial=0) or np.nanmax(np.abs(X - middle), initial=0) or 1
    return np.ascontiguousarray((X.clip(low - 3 * width, high + 3 * width) - middle) / (width / 2))


def _mean(X: np.ndarray) -> np.ndarray:
    return np.nansum(X, axis=0, dtype=np.float64) / np.maximum(np.count_nonzero(X == X, axis=0), 1)


def _column_order(X: np.ndarray) -> np.ndarray:
    """By where the mean lies within the range, which neither units nor the order of the rows can change."""
    values = np.sort(X.T, axis=1).astype(np.float64)
    values -= values[:, :1].copy()
    return np.argsort(np.nansum(values, axis=1) / np.fmax(np.fmax.reduce(values, axis=1), 1e-300), kind="stable")
