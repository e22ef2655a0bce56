import numpy as np
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs

from agrupa.kernels.kmeans import kmeans, kmeans_plus_plus


def test_equals_scikit_learn_from_the_same_start():
    rng = np.random.default_rng(0)
    X, weights = rng.normal(size=(400, 3)), rng.random(400)
    expected = KMeans(5, init=X[:5], n_init=1, tol=0).fit(X, sample_weight=weights)
    centres, labels, error = kmeans(X, X[:5], weights)
    np.testing.assert_allclose(centres, expected.cluster_centers_)
    np.testing.assert_array_equal(labels, expected.labels_)
    np.testing.assert_allclose(error, expected.inertia_)


def test_an_empty_cluster_restarts_at_the_farthest_row():
    centres, _, error = kmeans(np.array([[0.0], [1], [10]]), np.array([[0.0], [99]]))
    assert (centres.tolist(), error) == ([[0.5], [10]], 0.5)


def test_seeding_finds_every_separated_group_and_skips_weightless_rows():
    X, truth = make_blobs(300, centers=100 * np.eye(6), random_state=0)
    centres = kmeans_plus_plus(X, 5, np.random.default_rng(0), 1.0 * (truth > 0), start=X[truth == 1][:1])
    assert centres.argmax(axis=1)[0] == 1
    assert sorted(centres.argmax(axis=1)) == [1, 2, 3, 4, 5]
