import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agrupa.kernels.nearest import nearest
from agrupa.kernels.neighbours import k_nearest, nearest_among

FLOATS = [np.float32, np.float64]


def squared_distances(X, prototypes):
    return ((X[:, None].astype(float) - prototypes) ** 2).sum(axis=2)


@pytest.mark.parametrize("dtype", FLOATS)
@given(n=st.integers(1, 200), m=st.integers(1, 40), d=st.integers(1, 40), k=st.integers(1, 40))
def test_equals_numpy_with_ties_to_the_lowest_index(dtype, n, m, d, k):
    rng = np.random.default_rng([n, m, d])
    X, prototypes = rng.integers(4, size=(n, d)).astype(dtype), rng.integers(4, size=(m, d)).astype(dtype)
    expected, k = squared_distances(X, prototypes), min(k, m)

    index, distance = nearest(X, prototypes)
    np.testing.assert_array_equal(index, expected.argmin(axis=1))
    np.testing.assert_array_equal(distance, expected.min(axis=1))

    index, distance = k_nearest(X, prototypes, k)
    np.testing.assert_array_equal(index, expected.argsort(axis=1, kind="stable")[:, :k])
    np.testing.assert_array_equal(distance, np.sort(expected, axis=1)[:, :k])


@given(n=st.integers(1, 700), d=st.integers(1, 9), k=st.integers(1, 30))
def test_rows_among_themselves_equal_numpy(n, d, k):
    X = np.random.default_rng([n, d]).normal(size=(n, d))
    expected, (index, distance) = squared_distances(X, X), nearest_among(X, min(k, n))
    for found in (distance, np.take_along_axis(expected, index, axis=1)):
        np.testing.assert_allclose(np.sqrt(found), np.sqrt(np.sort(expected, axis=1)[:, :k]), atol=2e-6)
    assert (np.diff(np.sort(index, axis=1), axis=1) > 0).all()


@pytest.mark.parametrize(("far", "spread"), [(1, 1e-9), (1e9, 1), (1e60, 1e55)])
def test_rows_that_float32_cannot_tell_apart_find_their_neighbours(far, spread):
    X = np.random.default_rng(0).normal(size=(300, 3))
    X[:100] = far + spread * X[:100]
    expected, (index, distance) = squared_distances(X, X), nearest_among(X, 5)
    for found in (distance, np.take_along_axis(expected, index, axis=1)):
        np.testing.assert_allclose(found, np.sort(expected, axis=1)[:, :5], rtol=1e-4)


@pytest.mark.parametrize(("dtype", "far"), [(np.float32, 1e5), (np.float64, 1e12)])
@pytest.mark.parametrize("d", [3, 300])
def test_right_when_groups_lie_far_from_the_origin_and_from_each_other(dtype, far, d):
    rng = np.random.default_rng(0)
    X = (rng.normal(size=(330, d)) + far * rng.choice([-1, 3], (330, 1))).astype(dtype)
    np.testing.assert_array_equal(nearest(X[30:], X[:30])[0], squared_distances(X[30:], X[:30]).argmin(axis=1))


def test_any_thread_count_and_memory_order_give_the_same_bits():
    X = np.random.default_rng(0).normal(size=(30_000, 20)).astype(np.float32)
    expected = nearest(X, X[:100], n_jobs=1)
    for rows, n_jobs in [(X, 2), (X, 5), (np.asfortranarray(X), -1)]:
        np.testing.assert_array_equal(nearest(rows, X[:100], n_jobs), expected)


def test_refuses_prototypes_of_another_width():
    with pytest.raises(ValueError, match="shape"):
        nearest(np.zeros((3, 2)), np.zeros((3, 1)))
