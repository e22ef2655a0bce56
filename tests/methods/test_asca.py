import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from agrupa import ASCA
from agrupa.kernels.asca import collect, lay_trails


def test_trails_and_collections_equal_the_plain_rules():
    rng = np.random.default_rng(0)
    X, members, weights = rng.normal(size=(90, 2)), np.arange(10, 70), rng.random(60)
    trails, ants = np.empty((60, 60), np.float32), np.zeros(60, np.intp)
    lay_trails(squareform(pdist(X)).astype(np.float32), members, weights, 0.9, trails)
    collect(trails, weights, ants)

    distances, pair_weights = pdist(X[members]), np.outer(weights, weights)[np.triu_indices(60, 1)]
    mean = np.average(distances, weights=pair_weights)
    eta = 1 / np.maximum(distances, 0.1 * mean)
    tau = 0.1 * eta + eta * (eta > np.average(eta, weights=pair_weights))
    strong = squareform(tau * (tau >= np.average(tau, weights=pair_weights)))
    np.testing.assert_allclose(trails, strong * mean, rtol=1e-5)

    expected = np.zeros(60, int)
    while (strength := (expected == 0) * (strong @ (weights * (expected == 0)))).any():
        start = strength.argmax()
        expected[(expected == 0) & ((strong[start] > 0) | (np.arange(60) == start))] = expected.max() + 1
    assert expected.max() > 2
    np.testing.assert_array_equal(ants, expected)


@pytest.mark.parametrize("seed", range(4))
def test_finds_a_lattice_of_groups(seed):
    X, truth = make_blobs(900, centers=[[9 * i, 9 * j] for i in range(3) for j in range(3)], random_state=seed)
    assert adjusted_rand_score(truth, ASCA().fit_predict(X)) > 0.99


@pytest.mark.parametrize("columns", [1, 2, 50])
def test_one_gaussian_is_one_group(columns):
    assert ASCA().fit(np.random.default_rng(0).normal(size=(500, columns))).n_clusters_ == 1


def test_a_small_far_group_is_found_and_a_stray_row_is_an_outlier():
    X, truth = make_blobs([500, 500, 30], centers=[[0, 0], [12, 0], [0, 40]], random_state=0)
    asca = ASCA().fit(np.vstack([X, [[6, -15]]]))
    assert adjusted_rand_score(truth, asca.labels_[:-1]) == 1
    assert np.flatnonzero(asca.outlier_).tolist() == [len(X)]


def test_centres_are_weighted_means():
    X, truth = make_blobs(200, centers=[[0, 0], [30, 0]], random_state=0)
    weights = np.random.default_rng(0).uniform(0, 1e-3, 200)
    centres = ASCA().fit(X, sample_weight=weights).cluster_centers_
    expected = [np.average(X, axis=0, weights=weights * (truth == group)) for group in range(2)]
    np.testing.assert_allclose(centres[centres[:, 0].argsort()], expected)
