"""What a clustering leaves behind: enough to label any row, and to say how sure that label is."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from agrupa.assignment.metric import Metric
from agrupa.kernels.chunks import fill_chunks
from agrupa.kernels.nearest import nearest_in_chunk
from agrupa.matrix.imputation import imputed, partial_distances
from agrupa.methods.fuzzy_cmeans import fuzzy_memberships

_FAINTEST = -80.0  # exp of anything lower is subnormal in float32, and slow


class Prototypes(NamedTuple):
    means: np.ndarray  # (m, features)
    labels: np.ndarray
    offsets: np.ndarray  # added to squared distances, which favours some groups; none is negative


class Cells(NamedTuple):
    """Small patches of each group, ordered by label."""

    means: np.ndarray  # (c, features)
    labels: np.ndarray
    reach: np.ndarray  # the squared distance beyond which a row is an outlier
    softness: np.ndarray  # the difference in squared distance that divides a membership by e


class Assignment(NamedTuple):
    """Label -1 marks a row with no usable value."""

    labels: np.ndarray
    confidence: np.ndarray
    outlier: np.ndarray
    memberships: np.ndarray  # without columns, except for fuzzy c-means


@dataclass(frozen=True)
class Grouping:
    """A row takes the label of its nearest prototype. Its memberships follow from the nearest cell of each group.

    An incomplete row is first matched to a cell on the features that it has, and takes that cell's other values.
    """

    metric: Metric
    prototypes: Prototypes
    cells: Cells
    scales: np.ndarray  # (features,) one over the spread within groups, for matching incomplete rows
    fuzzifier: float | None = None  # if given, memberships are those of fuzzy c-means with the prototypes as centres
    donors: np.ndarray | None = None  # in a model of format 1, the rows that take the cells' place in that match

    def __post_init__(self) -> None:
        if not self._is_whole():
            raise ValueError("The arrays of this grouping do not fit together.")

    def _is_whole(self) -> bool:
        ((sources, levels), origin, transform), prototypes, cells = self.metric, self.prototypes, self.cells
        arrays = [*prototypes, *cells, sources, origin, self.scales]
        if "".join(array.dtype.kind + str(array.ndim) for array in arrays) != "f2i1f1f2i1f1f1i1f1f1":
            return False
        donors = cells.means if self.donors is None else self.donors
        return bool(
            all(array.size and np.isfinite(array).all() for array in (*arrays, transform, donors))
            and prototypes.means.dtype in (np.float32, np.float64)
            and all(len({*map(len, own)}) == 1 for own in (prototypes, cells, (sources, origin, transform)))
            and transform.ndim <= 2
            and len({prototypes.means.shape[1:], cells.means.shape[1:], donors.shape[1:], self.scales.shape}) == 1
            and self.scales.shape == sources.shape == levels.shape
            and np.isin(np.diff(cells.labels, prepend=0), (0, 1)).all()
            and cells.labels[0] == 0 <= prototypes.labels.min() <= prototypes.labels.max() < self.n_clusters
            and cells.softness.min() > 0 <= prototypes.offsets.min()
            and (self.fuzzifier is None or self.fuzzifier > 1)
        )

    @property
    def n_clusters(self) -> int:
        return int(self.cells.labels[-1]) + 1

    def renumbered(self, numbering: np.ndarray) -> Grouping:
        """Group g becomes ``numbering[g]``, or is dropped if that is -1."""
        prototypes = self.prototypes._replace(labels=numbering[self.prototypes.labels])
        cells = self.cells._replace(labels=numbering[self.cells.labels])
        order = np.argsort(cells.labels, kind="stable")[np.count_nonzero(cells.labels < 0) :]
        prototypes = Prototypes(*(own[prototypes.labels >= 0] for own in prototypes))
        return replace(self, prototypes=prototypes, cells=Cells(*(own[order] for own in cells)))

    def predict(self, X: np.ndarray, n_jobs: int | None = None) -> np.ndarray:
        """A label for each row."""
        labels = np.empty(len(X), np.intp)

        def one_chunk(rows: np.ndarray, labels: np.ndarray) -> None:
            labels[:] = self._labels(*self._placed(rows)[:2])

        fill_chunks(one_chunk, X, labels, row_work=self.prototypes.means.size // 4, n_jobs=n_jobs)
        return labels

    def assign(self, X: np.ndarray, n_jobs: int | None = None, labels: np.ndarray | None = None) -> Assignment:
        """``labels`` are those of ``predict``, if they are known already."""
        fuzzy, known = self.fuzzifier is not None, labels is not None
        labels = np.empty(len(X), np.intp) if labels is None else labels
        found = Assignment(
            labels, np.empty(len(X)), np.empty(len(X), bool), np.empty((len(X), self.n_clusters * fuzzy))
        )

        def one_chunk(rows: np.ndarray, *out: np.ndarray) -> None:
            (labels, confidence, outlier, memberships), (points, empty, at, shares) = out, self._placed(rows)
            if not known:
                labels[:] = self._labels(points, empty)
            odds, outlier[:] = self._odds(points, labels)
            if fuzzy:
                memberships[:] = self._fuzzy_memberships(points)
            confidence[:] = memberships[np.arange(len(rows)), labels] if fuzzy else 1 / odds.sum(axis=0)
            # A row is no surer than the cells that it has make it.
            confidence[at] = np.minimum(confidence[at], shares[np.arange(len(at)), labels[at]])
            confidence[empty], outlier[empty], memberships[empty] = np.nan, False, np.nan

        fill_chunks(one_chunk, X, *found, row_work=self._row_work, n_jobs=n_jobs)
        return found

    def memberships(self, X: np.ndarray, n_jobs: int | None = None) -> np.ndarray:
        """(rows, groups); each row sums to 1 and peaks at its label."""
        memberships = np.empty((len(X), self.n_clusters))

        def one_chunk(rows: np.ndarray, out: np.ndarray) -> None:
            points, empty = self._placed(rows)[:2]
            crisp = self.fuzzifier is None
            out[:] = self._odds(points, self._labels(points, empty))[0].T if crisp else self._fuzzy_memberships(points)
            out /= out.sum(axis=1, keepdims=True)

        fill_chunks(one_chunk, X, memberships, row_work=self._row_work, n_jobs=n_jobs)
        return memberships

    def place(self, X: np.ndarray) -> np.ndarray:
        """The rows as the metric has them."""
        return self._placed(X)[0]

    def _placed(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """``place``; the empty rows; the incomplete ones, and their memberships by the features that they have."""
        features = self.metric.encoding(X.astype(np.promote_types(X.dtype, self.prototypes.means.dtype), copy=False))
        if not np.isnan(features.min()):
            none = np.empty(0, np.intp)
            return np.ascontiguousarray(self.metric.place(features)), none, none, np.empty((0, self.n_clusters))
        at = np.flatnonzero(np.isnan(features).any(axis=1))
        rows, features = features[at], features.copy()
        distances = partial_distances(rows * self.scales, self.cells.means * self.scales)
        if self.donors is None:
            features[at] = np.where(np.isnan(rows), self.cells.means[distances.argmin(axis=1)], rows)
        else:
            features[at] = imputed(rows, self.donors)
        by_group = np.minimum.reduceat(distances, self._starts, axis=1)
        odds = np.exp(np.maximum((by_group.min(axis=1, keepdims=True) - by_group) / 2, _FAINTEST))
        return self.metric.place(features), at[np.isnan(rows).all(axis=1)], at, odds / odds.sum(axis=1, keepdims=True)

    def _labels(self, points: np.ndarray, empty: np.ndarray) -> np.ndarray:
        labels = self.prototypes.labels[nearest_with_offsets(points, self._prototype_points, self.prototypes.offsets)]
        labels[empty] = -1
        return labels

    def _fuzzy_memberships(self, points: np.ndarray) -> np.ndarray:
        by_centre = fuzzy_memberships(points, self._prototype_points, float(self.fuzzifier or 2), 1)
        return by_centre @ np.eye(self.n_clusters)[self.prototypes.labels]

    def _odds(self, points: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(groups, rows) memberships relative to that of the row's label, and the outlier flags."""
        rows, shape = np.arange(len(points)), (self.n_clusters, len(points))
        cell, distance = np.empty(shape, np.intp), np.empty(shape, points.dtype)
        for group, cells in enumerate(self._cell_points):
            cell[group], distance[group] = nearest_in_chunk(points, cells)
        own_cell, own = cell[labels, rows] + self._starts[labels], distance[labels, rows]
        with np.errstate(over="ignore"):
            log_odds = (own - distance) / self.cells.softness[own_cell].astype(points.dtype)
        # Cells only approximate the border, so a rival may come close to the label but never pass it.
        odds = np.exp(np.clip(log_odds, _FAINTEST, -1e-3))
        odds[labels, rows] = 1
        return odds, own > self.cells.reach[own_cell]

    @cached_property
    def _starts(self) -> np.ndarray:
        return np.searchsorted(self.cells.labels, np.arange(self.n_clusters))

    @cached_property
    def _prototype_points(self) -> np.ndarray:
        return self.metric.place(self.prototypes.means)

    @cached_property
    def _cell_points(self) -> list[np.ndarray]:
        return np.split(self.metric.place(self.cells.means), self._starts[1:])

    @property
    def _row_work(self) -> int:
        return sum(cells.size for cells in self._cell_points) + 100 * self.n_clusters


def nearest_with_offsets(points: np.ndarray, prototypes: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """An offset is a further coordinate, in which every row is 0."""
    if offsets.any():
        points, prototypes = np.pad(points, [(0, 0), (0, 1)]), np.column_stack([prototypes, np.sqrt(offsets)])
    return nearest_in_chunk(points, prototypes)[0]
