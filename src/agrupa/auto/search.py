"""The stages, in order, on the rows that stand for the table."""

import numpy as np

from agrupa.auto.gaps import split_at_gaps
from agrupa.auto.graph import neighbour_graph
from agrupa.kernels.kmeans import kmeans, kmeans_plus_plus


def find_groups(X, smallest, n_clusters, rng, n_jobs):
    labels = np.zeros(len(X), np.intp)
    if len(X) >= 2 * smallest:
        labels = split_at_gaps(neighbour_graph(X.astype(np.float32), n_jobs), smallest)
    verdict = "distinct" if labels.max() else "none"
    if n_clusters is not None and n_clusters != labels.max() + 1:
        labels = kmeans(X, kmeans_plus_plus(X, n_clusters, rng))[1]
    return labels, verdict
