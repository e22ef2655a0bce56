import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs

from agrupa import AntKMeans
from agrupa.kernels.ants import follow_trails
from agrupa.kernels.jit import frozen


def test_an_ant_joins_the_centre_of_highest_pheromone_over_distance():
    rng = np.random.default_rng(0)
    X, weights, labels = rng.normal(size=(200, 3)), rng.random(200), rng.integers(4, size=200)
    pheromone, alpha, beta, centres = rng.uniform(1, 3, (200, 4)), 0.5, 2, np.zeros((4, 3))
    follow_trails(frozen(X), frozen(weights), labels.copy(), pheromone ** (-2 * alpha / beta), centres, 3)
    for _ in range(4):
        expected = [np.average(X[labels == group], axis=0, weights=weights[labels == group]) for group in range(4)]
        labels = (pheromone**alpha / cdist(X, expected) ** beta).argmax(axis=1)
    np.testing.assert_allclose(centres, expected)


@given(st.integers(0, 999), st.integers(1, 8))
def test_never_worse_than_kmeans_from_the_same_start(seed, k):
    rng = np.random.default_rng(seed)
    X, weights = rng.normal(size=(120, 2)), rng.random(120)
    ants = AntKMeans(k, init=X[:k], n_iter=3, random_state=seed).fit(X, sample_weight=weights)
    assert ants.inertia_ <= KMeans(k, init=X[:k], tol=0).fit(X, sample_weight=weights).inertia_ * (1 + 1e-9)
    assert ants.inertia_ == pytest.approx(weights @ cdist(X, ants.cluster_centers_, "sqeuclidean").min(axis=1))


def test_ants_escape_the_local_optima_of_kmeans():
    X, truth = make_blobs(450, centers=[[8 * i, 8 * j] for i in range(3) for j in range(3)], random_state=0)
    best = sum(X[truth == group].var(axis=0).sum() * 50 for group in range(9))

    def successes(n_iter):
        fits = (AntKMeans(9, init="random", n_iter=n_iter, random_state=seed).fit(X) for seed in range(10))
        return sum(fit.inertia_ < 1.01 * best for fit in fits)

    assert successes(0) <= 5
    assert successes(50) >= 8


def test_rows_without_weight_are_labelled_but_move_nothing():
    fitted = AntKMeans(2, init=[[0], [10]]).fit([[0.0], [4], [10], [999]], sample_weight=[3, 1, 1, 0])
    assert (fitted.cluster_centers_.tolist(), fitted.labels_.tolist()) == ([[1], [10]], [0, 0, 1, 1])
    with pytest.raises(ValueError, match="1 distinct rows"):
        AntKMeans(2).fit([[0.0], [1]], sample_weight=[1, 0])
