"""AutoCluster: clustering that finds the number of groups, and can answer that there are none."""

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin

from agrupa.auto.assess import by_size, generator
from agrupa.auto.cells import faithful_prototypes, make_cells
from agrupa.auto.sample import distinct_rows, draw_rows, spread_ties, without_copies
from agrupa.auto.search import find_groups
from agrupa.checks import check_n_clusters, rows_to_fit, rows_to_predict
from agrupa.kernels.nearest import nearest


class AutoCluster(ClusterMixin, BaseEstimator):
    def __init__(self, n_clusters=None, *, min_size=None, random_state=0, n_jobs=None):
        self.n_clusters = n_clusters
        self.min_size = min_size
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X, y=None):
        X = rows_to_fit(self, X)
        if self.n_clusters is not None:
            check_n_clusters(self.n_clusters, X)
        rng = generator(self.random_state)
        distinct, counts = distinct_rows(X[draw_rows(X, rng)])
        which = rng.permutation(np.repeat(np.arange(len(distinct)), without_copies(counts)))
        sample = distinct[which]
        labels, self.verdict_ = find_groups(spread_ties(sample, rng), self.min_size or 8, self.n_clusters, rng, self.n_jobs)
        vote = np.zeros(len(distinct), np.intp)
        vote[which] = labels
        labels = np.unique(vote[which], return_inverse=True)[1]
        cells = make_cells(sample, labels)
        prototypes, prototype_labels = faithful_prototypes(sample, labels, cells)
        labels = prototype_labels[nearest(X, prototypes, self.n_jobs)[0]]
        self.grouping_, self.labels_ = by_size(labels, prototypes, prototype_labels, cells)
        self.prototypes_, self.n_clusters_ = prototypes, self.grouping_.n_clusters
        self.confidence_, self.outlier_ = self.grouping_.judge(X, self.labels_, self.n_jobs)
        return self

    def predict(self, X):
        rows = rows_to_predict(self, X)
        return self.grouping_.predict(rows, self.n_jobs)

    def memberships(self, X):
        rows = rows_to_predict(self, X)
        return self.grouping_.memberships(rows, self.n_jobs)
