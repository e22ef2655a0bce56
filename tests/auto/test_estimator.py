import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.cluster.hierarchy import is_valid_linkage
from sklearn.datasets import load_wine, make_blobs, make_circles, make_moons
from sklearn.metrics import adjusted_rand_score as ari
from sklearn.utils.estimator_checks import parametrize_with_checks

from agrupa import AutoCluster


def blobs(sizes, centres, spread=1.0):
    return make_blobs(sizes, centers=centres, cluster_std=spread, random_state=1)


@parametrize_with_checks([AutoCluster()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("X", "truth"),
    [
        make_moons(600, noise=0.06, random_state=1),
        make_circles(900, noise=0.04, factor=0.5, random_state=1),
        make_circles(30_000, noise=0.05, factor=0.5, random_state=1),
        blobs([900, 200, 40], [[0, 0], [14, 0], [14, 5]], [2, 0.7, 0.2]),
        blobs([200, 300], [[0], [7]]),
        blobs([150] * 4, 7 * np.eye(4, 30)),
        blobs([100] * 3, 14 * np.eye(3, 400)),
        blobs([100] * 25, [[6 * i, 6 * j] for i in range(5) for j in range(5)]),
    ],
    ids=["moons", "rings", "condensed rings", "unequal", "one column", "30 columns", "400 columns", "25 groups"],
)
def test_finds_distinct_groups(X, truth):
    fit = AutoCluster().fit(X)
    assert (fit.verdict_, fit.n_clusters_) == ("distinct", len(set(truth)))
    assert ari(truth, fit.labels_) > 0.97
    assert (np.diff(np.bincount(fit.labels_)) <= 0).all()
    np.testing.assert_array_equal(fit.predict(X), fit.labels_)


NO_GROUPS = {
    "uniform": lambda rng, shape: rng.random(shape),
    "correlated": lambda rng, shape: rng.normal(size=shape) @ rng.normal(size=(shape[1], shape[1])),
    "skewed": lambda rng, shape: rng.lognormal(0, 0.8, shape),
    "ratings": lambda rng, shape: rng.integers(1, 6, shape),
    "counts": lambda rng, shape: np.log1p(rng.poisson(2, shape)),
    "flags": lambda rng, shape: rng.random(shape) < 0.3,
    "rare flags": lambda rng, shape: np.c_[rng.normal(size=shape), 8 * (rng.random((shape[0], 2)) < 0.02)],
    "resampled": lambda rng, shape: rng.normal(size=(shape[0], shape[1] + 1))[rng.integers(shape[0], size=2000)],
    "copies": lambda rng, shape: np.tile(rng.normal(size=shape), (5, 1)),
}


@pytest.mark.parametrize("kind", NO_GROUPS)
def test_seldom_invents_groups(kind):
    rng = np.random.default_rng(1)
    fits = [AutoCluster().fit(NO_GROUPS[kind](rng, (n, d))) for n in (150, 900) for d in (1, 2, 4, 12)]
    assert sum(fit.verdict_ == "none" for fit in fits) >= 7
    assert all((fit.verdict_ == "none") == (not fit.labels_.any()) for fit in fits)


@pytest.mark.parametrize("mean", [0.7, 3])
def test_the_tail_of_a_count_is_no_group(mean):
    assert AutoCluster().fit(np.random.default_rng(1).poisson(mean, (30_000, 1))).verdict_ == "none"


@pytest.mark.parametrize("seed", range(8))
def test_a_few_rows_between_two_gaussians_leave_them_distinct(seed):
    fit = AutoCluster().fit(make_blobs(300, centers=[[0, 0], [6, 0]], random_state=seed)[0])
    assert fit.verdict_ == "distinct"
    assert fit.borders_["separation"].min() > 5


def test_groups_with_no_valley_are_overlapping():
    X, truth = blobs([300] * 4, 1.2 * np.repeat(np.eye(4), 3, axis=1))
    fit = AutoCluster().fit(X)
    assert (fit.verdict_, fit.n_clusters_) == ("overlapping", 4)
    assert ari(truth, fit.labels_) > 0.5


@pytest.mark.parametrize(("rows", "far", "groups"), [(100_000, 50, 2), (100_000, 2, 1), (120, 6, 2), (120, 2, 1)])
def test_a_few_far_rows_are_a_group_and_two_are_outliers(rows, far, groups):
    X, truth = blobs([rows, far], [[0] * 4, [12] * 4])
    fit = AutoCluster().fit(X)
    np.testing.assert_array_equal(fit.labels_, truth * (groups - 1))
    assert fit.outlier_[truth == 1].mean() == pytest.approx(2 - groups, abs=0.2)
    assert fit.outlier_[truth == 0].mean() < 0.02


def test_min_size_drops_small_groups():
    X, _ = blobs([300, 200, 40], [[0, 0], [12, 0], [0, 30]])
    assert np.bincount(AutoCluster(min_size=30).fit_predict(X)).tolist() == [300, 200, 40]
    assert np.bincount(AutoCluster(min_size=41).fit_predict(X)).tolist() == [340, 200]
    assert AutoCluster(min_size=10_000).fit(X).verdict_ == "none"


@pytest.mark.parametrize(("k", "verdict"), [(2, "distinct"), (3, "distinct"), (4, "overlapping"), (40, "overlapping")])
def test_a_given_k_is_met_with_an_honest_verdict(k, verdict):
    X, truth = blobs([200] * 3, [[0, 0], [8, 0], [40, 0]])
    fit = AutoCluster(k).fit(X)
    assert (len(set(fit.labels_)), fit.n_clusters_, fit.verdict_) == (k, k, verdict)
    assert not set(fit.labels_[truth == 2]) & set(fit.labels_[truth < 2])


def test_a_given_k_cuts_data_with_no_groups_and_says_so():
    fit = AutoCluster(4).fit(np.random.default_rng(0).random((800, 2)))
    assert fit.verdict_ == "none"
    assert np.bincount(fit.labels_).min() > 150


def test_a_given_k_gives_up_a_tiny_group_before_it_merges_large_groups():
    X, truth = blobs([500, 500, 12], [[0, 0], [8, 0], [90, 90]])
    assert ari(truth[truth < 2], AutoCluster(2).fit_predict(X)[truth < 2]) > 0.98


def test_a_given_k_finds_distinct_rows_that_the_sample_missed():
    X = np.zeros((200_000, 1))
    X[[7, 99_999], 0] = 1, 2
    assert np.bincount(AutoCluster(3).fit_predict(X)).tolist() == [199_998, 1, 1]


def test_order_threads_copies_units_and_origin_change_nothing():
    X, _ = blobs([300, 200, 100], [[0, 0], [4, 0], [0, 9]])
    order, labels = np.random.default_rng(0).permutation(600), AutoCluster(n_jobs=1).fit_predict(X)
    np.testing.assert_array_equal(AutoCluster(n_jobs=3).fit_predict(X[order]), labels[order])
    for same in (np.tile(X, (3, 1)), X[:, ::-1], X * 1e-30, X * 1e30, X + 1e9):
        np.testing.assert_array_equal(AutoCluster().fit_predict(same)[:600], labels)


def test_one_wild_row_hides_no_groups():
    X, truth = blobs([200] * 3, 8 * np.eye(3, 5))
    fit = AutoCluster().fit(np.vstack([X, [1e12, 0, 0, 0, 0]]))
    assert ari(truth, fit.labels_[:-1]) > 0.98
    assert fit.outlier_[-1]


def test_confidence_falls_where_labels_are_wrong():
    X, truth = blobs([1200, 800], [[0, 0], [4.2, 0]])
    fit = AutoCluster().fit(X)
    wrong, memberships = fit.labels_ != truth, fit.memberships(X)
    assert fit.confidence_[wrong].mean() < 0.85 < 0.95 < fit.confidence_[~wrong].mean()
    np.testing.assert_allclose(memberships.sum(axis=1), 1)
    np.testing.assert_array_equal(memberships.argmax(axis=1), fit.labels_)
    np.testing.assert_allclose(memberships.max(axis=1), fit.confidence_)


def test_borders_and_merges_put_the_closest_groups_first():
    fit = AutoCluster().fit(blobs([500, 400, 300], [[0, 0], [6, 0], [26, 0]])[0])
    assert fit.borders_[["first", "second"]].tolist() == [(0, 1), (1, 2)]
    np.testing.assert_allclose(fit.borders_["separation"], [6, 20], rtol=0.1)
    assert is_valid_linkage(fit.merges_)
    assert fit.merges_[:, :2].tolist() == [[0, 1], [2, 3]]


@given(arrays(float, array_shapes(min_dims=2, max_dims=2, max_side=60), elements=st.sampled_from([0, 1, 2.5, -1e6])))
def test_degenerate_tables_get_a_whole_answer(X):
    for k in (None, min(3, len(np.unique(X, axis=0)))):
        fit = AutoCluster(k).fit(X)
        assert sorted(set(fit.labels_)) == list(range(k or fit.n_clusters_))
        assert ((fit.confidence_ > 0) & (fit.confidence_ <= 1)).all()
        np.testing.assert_array_equal(fit.predict(X), fit.labels_)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"n_clusters": 0}, "n_clusters"),
        ({"n_clusters": 4}, "3 distinct"),
        ({"n_clusters": 5000}, "at most"),
        ({"min_size": 1.5}, "min_size"),
        ({"n_clusters": (3, 2)}, "rising pair"),
        ({"n_clusters": 2, "min_size": 2}, "more than the 3 rows"),
    ],
)
def test_bad_parameters_are_named(options, cause):
    with pytest.raises(ValueError, match=cause):
        AutoCluster(**options).fit(np.eye(3))


def test_flags_that_go_with_a_measurement_do_not_slice_its_groups():
    X, truth = blobs([300, 200], 9 * np.eye(2, 4))
    flags = X[:, 2:] + np.random.default_rng(0).normal(0, 0.5, (500, 2)) > 0
    assert ari(truth, AutoCluster().fit_predict(np.c_[X, 2 * flags])) == 1


def test_a_wide_table_of_equal_rows_is_one_group():
    assert AutoCluster().fit(np.ones((50, 200))).verdict_ == "none"


def test_the_tail_of_a_skewed_column_is_not_all_outliers():
    assert AutoCluster().fit(np.random.default_rng(0).exponential(size=(20_000, 1))).outlier_.mean() < 0.04


@pytest.mark.parametrize(("wanted", "k"), [((2, 6), 4), ((1, 4), 4), ((5, 7), 5), ((2, 3), 3)])
def test_a_range_gives_the_best_number_in_it(wanted, k):
    assert AutoCluster(wanted).fit(blobs([150] * 4, [[0, 0], [8, 0], [30, 0], [0, 30]])[0]).n_clusters_ == k


@pytest.mark.parametrize(("scale", "min_size"), [(1, 0.2), (1, 150), (40, 0.2)])
def test_the_smallest_size_holds_with_a_given_k(scale, min_size):
    X = blobs(scale * np.array([400, 100, 30, 20]), [[0, 0], [9, 0], [0, 20], [30, 30]])[0]
    sizes = np.bincount(AutoCluster(3, min_size=min_size).fit_predict(X))
    assert len(sizes) == 3
    assert sizes.min() >= (min_size if min_size > 1 else min_size * len(X))


def test_being_told_the_number_that_it_finds_changes_nothing():
    X = load_wine(return_X_y=True)[0]
    free = AutoCluster().fit(X := X / X.std(axis=0))
    np.testing.assert_array_equal(AutoCluster(free.n_clusters_).fit_predict(X), free.labels_)
