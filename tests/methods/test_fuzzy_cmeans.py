import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist, pdist
from scipy.special import softmax
from sklearn.datasets import load_iris, make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from agrupa import FuzzyCMeans
from agrupa.methods.fuzzy_cmeans import FUZZIFIERS, CollapseWarning, fuzzy_memberships
from agrupa.validity.scaling import scale

may_collapse = pytest.mark.filterwarnings("ignore::agrupa.methods.fuzzy_cmeans.CollapseWarning")
IRIS = load_iris().data


def plain_memberships(X, centres, m):
    return softmax(-np.log(cdist(X, centres, "sqeuclidean")) / (m - 1), axis=1)


def plain_fit(X, centres, m, rounds, weights):
    for _ in range(rounds):
        pull = weights[:, None] * plain_memberships(X, centres, m) ** m
        centres = pull.T @ X / pull.sum(axis=0)[:, None]
    return centres


@may_collapse
@parametrize_with_checks(
    [FuzzyCMeans(3)],
    expected_failed_checks=lambda _: {
        "check_sample_weight_equivalence_on_dense_data": "the random start depends on the order of the rows"
    },
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@may_collapse
@pytest.mark.parametrize(("dtype", "error"), [(np.float64, 1e-11), (np.float32, 1e-4)])
@pytest.mark.parametrize("m", [2, 1.15, 3.5])
@pytest.mark.parametrize(
    ("rows", "columns", "k"), [(7, 1, 2), (131, 3, 5), (200, 31, 4), (131, 64, 9), (65, 77, 3), (4200, 130, 6)]
)
def test_iterations_equal_the_textbook(rows, columns, k, m, dtype, error):
    rng = np.random.default_rng(0)
    X, start = rng.normal(size=(rows, columns)).astype(dtype), rng.normal(size=(k, columns)).astype(dtype)
    weights = rng.uniform(0, 3, rows)
    fit = FuzzyCMeans(k, m=m, init=start, max_iter=2, tol=0).fit(X, sample_weight=weights)
    centres = plain_fit(X, start, m, 2, weights)
    U = plain_memberships(X, centres, m)
    assert fit.n_iter_ == 2
    assert fit.memberships_.dtype == dtype
    assert_allclose(fit.cluster_centers_, centres, atol=error)
    assert_allclose(fit.memberships_, U, atol=error)
    assert_allclose(fit.objective_, weights @ (U**m * cdist(X, centres, "sqeuclidean")).sum(axis=1), rtol=error)
    assert_array_equal(fit.predict(X), fit.labels_)
    assert_array_equal(fit.memberships(X), fit.memberships_)
    assert_array_equal(fuzzy_memberships(X, fit.cluster_centers_, m), fit.memberships_)


@given(st.integers(0, 999), st.integers(1, 80), st.integers(1, 11), st.floats(1.001, 30), st.integers(-30, 30))
def test_memberships_are_right_for_any_fuzzifier_and_unit(seed, columns, k, m, magnitude):
    X, centres = np.split(np.random.default_rng(seed).normal(size=(20 + k, columns)) * 10.0**magnitude, [20])
    assert_allclose(fuzzy_memberships(X, centres, m), plain_memberships(X, centres, m), atol=1e-9)


@pytest.mark.parametrize("m", [1 + 1e-12, 1.5, 2])
def test_centres_at_distance_zero_share_a_row(m):
    assert_array_equal(fuzzy_memberships([[0], [3]], [[0], [3], [0]], m), [[0.5, 0, 0.5], [0, 1, 0]])


def test_the_limit_at_one_is_k_means():
    fit = FuzzyCMeans(3, m=1 + 1e-9).fit(IRIS)
    assert_array_equal(fit.memberships_, np.eye(3)[fit.labels_])
    assert_allclose(fit.cluster_centers_, [IRIS[fit.labels_ == label].mean(axis=0) for label in range(3)])


@may_collapse
def test_a_large_fuzzifier_does_not_underflow_in_float32():
    X, start = IRIS.astype(np.float32), IRIS[::30] + 0.05
    fit = FuzzyCMeans(5, m=60, init=start, max_iter=1).fit(X)
    assert_allclose(fit.cluster_centers_, plain_fit(X, start, 60, 1, np.ones(150)), rtol=1e-6)


def test_weights_equal_repeats():
    counts, start = np.random.default_rng(0).integers(0, 4, len(IRIS)), IRIS[::50]
    weighted = FuzzyCMeans(3, init=start).fit(IRIS, sample_weight=counts)
    repeated = FuzzyCMeans(3, init=start).fit(IRIS.repeat(counts, axis=0))
    assert_allclose(weighted.cluster_centers_, repeated.cluster_centers_)
    assert weighted.objective_ == pytest.approx(repeated.objective_)


def test_the_sample_follows_the_weights_and_finds_rare_distinct_rows():
    X, weights = np.arange(9000.0)[:, None], np.zeros(9000)
    weights[[5, 77, 8000]] = 1e60
    assert_allclose(np.sort(FuzzyCMeans(3).fit(X, sample_weight=weights).cluster_centers_.ravel()), [5, 77, 8000])
    X[4:] = 4
    assert_allclose(np.sort(FuzzyCMeans(5).fit(X).cluster_centers_.ravel()), range(5))


def test_a_remote_row_gets_its_own_centre_however_many_rows_there_are():
    X, truth = make_blobs(50_000, centers=[[0, 0], [20, 0], [0, 20]], random_state=0)
    X[7], truth[7] = 1e9, 3
    fit = FuzzyCMeans(4).fit(X)
    assert (fit.m_, adjusted_rand_score(truth, fit.labels_)) == (2, 1)


@pytest.mark.parametrize("columns", [4, 70])
def test_float32_is_accurate_far_from_the_origin_on_any_number_of_threads(columns):
    X = (make_blobs(600_000 // columns, columns, centers=3, random_state=1)[0] + 1e5).astype(np.float32)
    one, three = (FuzzyCMeans(3, n_jobs=n_jobs).fit(X) for n_jobs in (1, 3))
    assert_array_equal(one.memberships_, three.memberships_)
    assert one.n_iter_ < 20
    exact = plain_fit(X.astype(float), one.cluster_centers_, one.m_, 3, np.ones(len(X)))
    assert_allclose(one.cluster_centers_, exact, rtol=0, atol=np.spacing(np.float32(1e5)))


def test_random_starts_reach_the_known_optimum_of_iris():
    assert FuzzyCMeans(3, m=2, init="random").fit(IRIS).objective_ == pytest.approx(60.506, abs=0.001)


def test_auto_takes_the_largest_fuzzifier_that_does_not_collapse():
    assert FuzzyCMeans(3).fit(IRIS).m_ == 2
    X, truth = make_blobs(1000, 40, centers=12, center_box=(-2, 2), random_state=0)
    fit = FuzzyCMeans(12).fit(X)
    assert not fit.collapsed_
    assert adjusted_rand_score(truth, fit.labels_) > 0.95
    with pytest.warns(CollapseWarning, match="collapsed at m="):
        FuzzyCMeans(12, m=FUZZIFIERS[FUZZIFIERS.index(fit.m_) - 1]).fit(X)


def test_dermatology_keeps_six_centres(public_data):
    table = np.genfromtxt(public_data / "uci" / "dermatology.data", delimiter=",")
    X = scale(table[:, :33])
    fit = FuzzyCMeans(6).fit(X)
    assert pdist(fit.cluster_centers_).min() > 1
    assert adjusted_rand_score(table[:, -1], fit.labels_) >= 0.69
    with pytest.warns(CollapseWarning):
        FuzzyCMeans(6, m=2).fit(X)


def test_a_centre_that_nothing_pulls_stays_and_is_reported():
    with pytest.warns(CollapseWarning, match="2 of 3 clusters are non-empty"):
        fit = FuzzyCMeans(3, m=1.001, init=[[0], [5], [99]]).fit([[0], [1], [5], [6]])
    assert_allclose(fit.cluster_centers_, [[0.5], [5.5], [99]])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        *[({"m": m}, "greater than 1") for m in (1, 0.5, np.nan, np.inf, "big")],
        ({"n_clusters": 0}, "n_clusters"),
        ({"n_clusters": 150}, "149 distinct rows"),
        ({"tol": np.nan}, "tol"),
        ({"max_iter": 0}, "max_iter"),
        ({"init": "first"}, "init must be"),
        ({"init": IRIS[:2]}, "2 centres"),
        ({"init": IRIS[:8, :2]}, "2 columns"),
    ],
)
def test_bad_options_are_named(options, cause):
    with pytest.raises(ValueError, match=cause):
        FuzzyCMeans(**options).fit(IRIS)


@pytest.mark.parametrize(("value", "cause"), [(np.nan, "NaN"), (np.inf, "infinity")])
def test_rows_must_be_finite(value, cause):
    with pytest.raises(ValueError, match=cause):
        FuzzyCMeans(2).fit([[0], [1], [value]])
