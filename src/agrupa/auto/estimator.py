"""AutoCluster: clustering that finds the number of groups, and can answer that there are none."""

from functools import partial
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin

from agrupa.assignment.sizes import numbered_by_size
from agrupa.auto.assess import verdict_on
from agrupa.auto.borders import merge_order
from agrupa.auto.constraints import MOST_GROUPS, GroupCount, fewest_rows, wanted_ks
from agrupa.auto.groupings import condensed, groupings_of_size, isolated_rows, overlooked_groups
from agrupa.auto.sample import draw_sample
from agrupa.auto.search import Search
from agrupa.checks import blocks_to_fit, check_n_clusters, row_by_row, rows_to_predict
from agrupa.kernels.chunks import one_blas_thread
from agrupa.kernels.rows import AnyRows, Rows, per_row
from agrupa.matrix.typed_rows import TypedRows
from agrupa.options import Seed, TooFewRows, generator


class AutoCluster(ClusterMixin, BaseEstimator):
    """Find the groups in numeric rows, of any shape, and say whether to believe them. Columns are not rescaled.

    Parameters
    ----------
    n_clusters : int, (int, int) or None, default=None
        Exactly this many groups, up to 1,000, or the best number in this range. None finds the number.
    min_size : int, float or None, default=None
        The fewest rows in a group, or their share. None sets it from the number of rows.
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
        Means of patches of each group. A row takes the label of the nearest, by a distance fitted to the groups.
    relevant_ : ndarray of shape (n_features,)
        False for a column that weighed little, as it goes with no other and has no valley.
    drifts_ : bool
        Whether the groups may be mere stretches of a log that drifts.
    """

    def __init__(
        self,
        n_clusters: GroupCount = None,
        *,
        min_size: float | None = None,
        random_state: Seed = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.min_size = min_size
        self.random_state = random_state
        self.n_jobs = n_jobs

    @one_blas_thread()
    def fit(self, X: ArrayLike | Rows | TypedRows, y: None = None) -> Self:
        every: AnyRows
        rows: AnyRows
        if isinstance(X, TypedRows):
            every, rows, columns, n_usable = X.every, X.informative, X.columns, int(X.counts[1:].sum())
        else:
            every = rows = blocks_to_fit(self, X)
            columns, n_usable = None, len(rows)
        ks, fewest, rng = wanted_ks(self.n_clusters), fewest_rows(self.min_size, n_usable), generator(self.random_state)
        if ks:
            _check_possible(ks[0], fewest or 1, rows, n_usable)
        sample = draw_sample(rows, columns, rng, self.n_jobs)
        search = Search(sample, fewest and fewest * len(sample.rows) // n_usable, rng)
        isolated = overlooked_groups(rows, search, fewest, rng)
        if ks is None:
            natural, grouping = None, condensed(sample, search.labels, isolated)
            grouping, labels, _ = numbered_by_size(grouping, every, fewest or 1, self.n_jobs)
        else:
            natural = search.labels if search.labels.any() else isolated_rows(sample, isolated)
            for grouping in groupings_of_size(rows, search, isolated, ks, fewest or 1, rng):
                grouping, labels, sizes = numbered_by_size(grouping, every, fewest or 1, self.n_jobs)
                if len(sizes) in ks:
                    break
            else:
                raise TooFewRows(f"These rows are too alike to make {ks[0]} groups of {fewest or 1:,} or more.")

        self.grouping_, self.n_clusters_ = grouping, grouping.n_clusters
        self.verdict_, self.borders_, self.drifts_ = verdict_on(grouping, search, natural, self.n_jobs)
        self.merges_ = merge_order(self.borders_, self.n_clusters_)
        self.prototypes_, self.prototype_labels_, _ = grouping.prototypes
        self.relevant_ = np.isin(range(rows.shape[1]), sample.encoding.sources[sample.order[sample.relevant]])
        self.labels_, assign = per_row(labels, np.asarray), partial(grouping.assign, n_jobs=self.n_jobs)
        if isinstance(every, Rows):
            self.confidence_ = per_row(every, lambda block: assign(block).confidence)
            self.outlier_ = per_row(every, lambda block: assign(block).outlier)
        else:
            _, self.confidence_, self.outlier_, _ = assign(every, labels=self.labels_)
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


def _check_possible(k: int, fewest: int, rows: AnyRows, n_rows: int) -> None:
    if k > MOST_GROUPS:
        raise ValueError(f"AutoCluster makes at most {MOST_GROUPS:,} groups, not {k:,}.")
    check_n_clusters(k, rows)
    if k * fewest > n_rows:
        raise TooFewRows(f"{k} groups of {fewest:,} rows or more take more than the {n_rows:,} rows that there are.")
