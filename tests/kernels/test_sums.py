import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from agrupa.kernels.sums import column_extremes, nearest_sums


@pytest.mark.parametrize("weighted", [False, True])
def test_nearest_sums_equal_numpy_for_any_thread_count(weighted):
    rng = np.random.default_rng(0)
    X, weights = rng.normal(size=(60_000, 20)), rng.random(60_000) if weighted else np.ones(60_000)
    squared = cdist(X, X[:7], "sqeuclidean")
    share = (squared.argmin(axis=1) == np.arange(7)[:, None]) * weights

    one, three = (nearest_sums(X, X[:7], weights if weighted else None, n_jobs) for n_jobs in (1, 3))
    for ours, same, expected in zip(one, three, (share @ X, share.sum(1), squared.min(1) @ weights), strict=True):
        np.testing.assert_allclose(ours, expected)
        np.testing.assert_array_equal(ours, same)


@given(n=st.sampled_from([1, 7, 96, 512, 70_000]), d=st.integers(1, 20))
def test_column_extremes_equal_numpy(n, d):
    X = np.random.default_rng(d).normal(size=(n, d))
    np.testing.assert_array_equal(column_extremes(X), [X.min(axis=0), X.max(axis=0)])
    X[n // 2, 0] = np.nan
    assert np.isnan(column_extremes(X)).all()
