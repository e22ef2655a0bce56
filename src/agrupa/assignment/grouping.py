"""What a clustering leaves behind: enough to label any row, and to say how sure that label is."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from agrupa.kernels.chunks import fill_chunks
from agrupa.kernels.nearest import nearest, nearest_in_chunk
from agrupa.matrix.imputation import imputed, other_fillings
from agrupa.matrix.typed_rows import n_present
from agrupa.methods.fuzzy_cmeans import fuzzy_memberships

ARRAYS = "prototypes", "prototype_labels", "cells", "cell_labels", "cell_reach", "cell_softness"
_FAINTEST = -80.0  # exp of anything lower is subnormal in float32, and slow


class Assignment(NamedTuple):
    """Label -1 marks a row with no usable value."""

    labels: np.ndarray
    confidence: np.ndarray
    outlier: np.ndarray
    memberships: np.ndarray  # without columns, except for fuzzy c-means


@dataclass(frozen=True)
class Grouping:
    """A row takes the label of its nearest prototype.

    Cells are small patches of each group. A row's memberships follow from its distance to the nearest cell
    of each group, and it is an outlier when it lies beyond the reach of the nearest cell of its own.
    """

    prototypes: np.ndarray  # (m, d)
    prototype_labels: np.ndarray  # (m,)
    cells: np.ndarray  # (c, d), ordered by label
    cell_labels: np.ndarray  # (c,)
    cell_reach: np.ndarray  # (c,) squared distance
    cell_softness: np.ndarray  # (c,) the gap in squared distance that divides a membership by e
    donors: np.ndarray | None = None  # to fill missing cells from
    fuzzifier: float | None = None  # if given, memberships are those of fuzzy c-means with the prototypes as centres

    def __post_init__(self) -> None:
        if not self._is_whole():
            raise ValueError("The arrays of this grouping do not fit together.")

    def _is_whole(self) -> bool:
        arrays = [getattr(self, name) for name in ARRAYS]
        if "".join(array.dtype.kind + str(array.ndim) for array in arrays) != "f2i1f2i1f1f1":
            return False
        return bool(
            all(array.size and np.isfinite(array).all() for array in arrays)
            and self.prototypes.dtype in (np.float32, np.float64)
            and self.prototypes.shape == (len(self.prototype_labels), self.cells.shape[1])
            and len(self.cells) == len(self.cell_labels) == len(self.cell_reach) == len(self.cell_softness)
            and self.cell_labels[0] == 0
            and np.isin(np.diff(self.cell_labels), (0, 1)).all()
            and 0 <= self.prototype_labels.min() <= self.prototype_labels.max() < self.n_clusters
            and self.cell_softness.min() > 0
            and (self.fuzzifier is None or self.fuzzifier > 1)
        )

    @property
    def n_clusters(self) -> int:
        return int(self.cell_labels[-1]) + 1

    def renumbered(self, numbering: np.ndarray) -> Grouping:
        """Group g becomes ``numbering[g]``."""
        order = np.argsort(numbering[self.cell_labels], kind="stable")
        cells = {name: getattr(self, name)[order] for name in ARRAYS[2:]}
        cells["cell_labels"] = numbering[cells["cell_labels"]]
        return replace(self, prototype_labels=numbering[self.prototype_labels], **cells)

    def predict(self, X: np.ndarray, n_jobs: int | None = None) -> np.ndarray:
        """A label for each row."""
        return self.prototype_labels[nearest(self._precise(self._filled(X, n_jobs)), self.prototypes, n_jobs)[0]]

    def assign(self, X: np.ndarray, n_jobs: int | None = None, labels: np.ndarray | None = None) -> Assignment:
        """``labels`` are those of ``predict``, if they are known already."""
        filled, fuzzy = self._filled(X, n_jobs), self.fuzzifier is not None
        labels = self.predict(filled, n_jobs) if labels is None else labels
        memberships = self.memberships(filled, n_jobs) if fuzzy else np.empty((len(X), 0))
        found = Assignment(labels, np.empty(len(X)), np.empty(len(X), bool), memberships)

        def one_chunk(given: np.ndarray, rows: np.ndarray, *out: np.ndarray) -> None:
            labels, confidence, outlier, memberships = out
            odds, outlier[:] = self._odds(rows, labels)
            confidence[:] = memberships[np.arange(len(rows)), labels] if fuzzy else 1 / odds.sum(axis=0)
            if filled is X or self.donors is None:
                return
            # A filled cell is a guess, so a row is as sure as it is on average over several guesses.
            for at, guesses in other_fillings(rows, np.isnan(given), self.donors):
                shares = self.memberships(guesses.reshape(-1, X.shape[1]), 1).reshape(len(at), -1, self.n_clusters)
                confidence[at] = shares.mean(axis=1)[np.arange(len(at)), labels[at]]
            empty = n_present(given) == 0
            labels[empty], confidence[empty], outlier[empty], memberships[empty] = -1, np.nan, False, np.nan

        fill_chunks(one_chunk, X, filled, *found, row_work=self._row_work, n_jobs=n_jobs)
        return found

    def memberships(self, X: np.ndarray, n_jobs: int | None = None) -> np.ndarray:
        """(rows, groups); each row sums to 1 and peaks at its label."""
        X, memberships = self._filled(X, n_jobs), np.empty((len(X), self.n_clusters))
        if self.fuzzifier is not None:
            by_centre = fuzzy_memberships(X, self.prototypes, self.fuzzifier, n_jobs)
            return by_centre @ np.eye(self.n_clusters)[self.prototype_labels]

        def one_chunk(rows: np.ndarray, labels: np.ndarray, out: np.ndarray) -> None:
            out[:] = self._odds(rows, labels)[0].T
            out /= out.sum(axis=1, keepdims=True)

        fill_chunks(one_chunk, X, self.predict(X, n_jobs), memberships, row_work=self._row_work, n_jobs=n_jobs)
        return memberships

    def _filled(self, X: np.ndarray, n_jobs: int | None) -> np.ndarray:
        return X if self.donors is None else imputed(X, self.donors, n_jobs)

    def _odds(self, X: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(groups, rows) memberships relative to that of the row's label, and the outlier flags."""
        X, rows = np.ascontiguousarray(self._precise(X)), np.arange(len(X))
        cell, distance = np.empty((self.n_clusters, len(X)), np.intp), np.empty((self.n_clusters, len(X)), X.dtype)
        for group, cells in enumerate(np.split(self.cells, self._starts[1:])):
            cell[group], distance[group] = nearest_in_chunk(X, cells)
        own_cell, own = cell[labels, rows] + self._starts[labels], distance[labels, rows]
        with np.errstate(over="ignore"):
            log_odds = (own - distance) / self.cell_softness[own_cell].astype(X.dtype)
        # Cells only approximate the border, so a rival may come close to the label but never pass it.
        odds = np.exp(np.clip(log_odds, _FAINTEST, -1e-3))
        odds[labels, rows] = 1
        return odds, own > self.cell_reach[own_cell]

    def _precise(self, X: np.ndarray) -> np.ndarray:
        return X.astype(np.promote_types(X.dtype, self.prototypes.dtype), copy=False)

    @cached_property
    def _starts(self) -> np.ndarray:
        return np.searchsorted(self.cell_labels, np.arange(self.n_clusters))

    @property
    def _row_work(self) -> int:
        return self.cells.size + 100 * self.n_clusters
