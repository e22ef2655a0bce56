"""AutoCluster: clustering that finds the number of groups, and can answer that there are none."""

from functools import partial
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin

from agrupa.assignment.prototypes import faithful_prototypes, make_cells
from agrupa.auto.assess import conclude
from agrupa.auto.fixed_k import divide, towards_k_groups
from agrupa.auto.isolated import find_isolated, with_isolated
from agrupa.auto.sample import Sample, draw_sample, sample_size
from agrupa.auto.search import Partition, find_groups, usual_smallest
from agrupa.checks import blocks_to_fit, check_n_clusters, count_distinct_rows, row_by_row, rows_to_predict
from agrupa.kernels.chunks import one_blas_thread
from agrupa.kernels.rows import AnyRows, Rows, different_rows, per_row
from agrupa.matrix.labels import agreed
from agrupa.matrix.typed_rows import TypedRows
from agrupa.options import Seed, check_count, generator

MOST_GROUPS = 1_000
_FEWEST_TO_TEST = 4
_ROWS_PER_ISOLATED_GROUP = 100


class AutoCluster(ClusterMixin, BaseEstimator):
    """Find the groups in numeric rows, of any shape, and say whether to believe them. Columns are not rescaled.

    Parameters
    ----------
    n_clusters : int or None, default=None
        Exactly this many groups, up to 1,000; None finds the number.
    min_size : int or None, default=None
        The fewest rows in a group that is found. None sets it from the number of rows.
    random_state : int, RandomState or None, default=0
    n_jobs : int or None, default=None
        Threads; None uses every core. The result does not depend on it.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        0 is the largest group.
    n_clusters_ : int
    verdict_ : {"distinct", "overlapping", "none"}
    confidence_, outlier_ : ndarray of shape (n_samples,)
        Each row's membership in its own group, and whether it lies far outside that group.
    borders_ : structured ndarray
        ``first``, ``second``, ``separation``, ``valley`` and ``density`` for each two neighbouring groups.
    merges_ : ndarray of shape (n_clusters_ - 1, 4)
        The order in which the groups would merge, as a SciPy linkage.
    prototypes_, prototype_labels_ : ndarray
        A row takes the label of its nearest prototype.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        min_size: int | None = None,
        random_state: Seed = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.min_size = min_size
        self.random_state = random_state
        self.n_jobs = n_jobs

    @one_blas_thread()
    def fit(self, X: ArrayLike | Rows | TypedRows, y: None = None) -> Self:
        rows = blocks_to_fit(self, X.complete if isinstance(X, TypedRows) else X)
        self._check_parameters(rows)
        sample, found, labels = self._search(rows, generator(self.random_state))
        cells = make_cells(sample.rows, labels, sample.graph.dimension())
        prototypes = faithful_prototypes(sample.rows, labels, cells)
        min_size, everyone = (self.n_clusters is None and self.min_size) or 1, getattr(X, "usable", rows)
        result = conclude(everyone, sample, found, *prototypes, self.n_jobs, cells, min_size)
        self.grouping_, self.labels_, verdict, self.borders_, self.merges_ = result
        self.n_clusters_ = self.grouping_.n_clusters
        self.verdict_ = "none" if self.n_clusters is None and self.n_clusters_ == 1 else verdict
        self.prototypes_, self.prototype_labels_ = self.grouping_.prototypes, self.grouping_.prototype_labels
        assign = partial(self.grouping_.assign, n_jobs=self.n_jobs)
        if isinstance(rows, Rows):
            self.confidence_ = per_row(rows, lambda block: assign(block).confidence)
            self.outlier_ = per_row(rows, lambda block: assign(block).outlier)
        else:
            _, self.confidence_, self.outlier_, _ = assign(rows, labels=self.labels_)
        return self

    @row_by_row
    def predict(self, X: ArrayLike) -> np.ndarray:
        """The label of each row's nearest prototype."""
        rows = rows_to_predict(self, X)
        return self.grouping_.predict(rows, self.n_jobs)

    @row_by_row
    def memberships(self, X: ArrayLike) -> np.ndarray:
        """(rows, groups); each row sums to 1 and peaks at its label."""
        rows = rows_to_predict(self, X)
        return self.grouping_.memberships(rows, self.n_jobs)

    def _check_parameters(self, X: AnyRows) -> None:
        if self.min_size is not None:
            check_count(self.min_size, "min_size")
        if self.n_clusters is not None:
            check_count(self.n_clusters, "n_clusters")
            if self.n_clusters > MOST_GROUPS:
                raise ValueError(f"AutoCluster makes at most {MOST_GROUPS:,} groups, not {self.n_clusters:,}.")
            check_n_clusters(self.n_clusters, X)

    def _search(self, X: AnyRows, rng: np.random.Generator) -> tuple[Sample, Partition, np.ndarray]:
        """The sample, what density shows in it, and its rows' labels."""
        k, sample = self.n_clusters, draw_sample(X, rng, self.n_jobs)
        isolated = find_isolated(X, sample, self.min_size, self.n_jobs)
        missed = [rng.permutation(ball.rows)[:_ROWS_PER_ISOLATED_GROUP] for ball in isolated]
        if k is not None and count_distinct_rows(sample.rows, k) < k:
            missed.append(different_rows(X, k))
        if missed and sample_size(X) < len(X):
            sample = draw_sample(X, rng, self.n_jobs, also=np.concatenate(missed))

        smallest = usual_smallest(sample)
        if self.min_size is not None:
            smallest = max(_FEWEST_TO_TEST, self.min_size * len(sample.rows) // len(X))
        found = with_isolated(find_groups(sample, smallest, rng, self.n_jobs), sample, isolated)
        if k is None:
            return sample, found, agreed(found.labels, sample.duplicate)
        labels = towards_k_groups(sample, found, k, smallest, rng, self.n_jobs)
        return sample, found, divide(sample.rows, agreed(labels, sample.duplicate), k, rng)
