import numpy as np
import pytest

from agrupa.checks import check_n_clusters, check_rows, check_weights


@pytest.mark.parametrize(
    ("value", "cause"), [(np.nan, "NaN"), (-np.inf, "infinity"), (1e200, "too large"), (1e-200, "too little")]
)
def test_rows_that_cannot_be_computed_with_are_refused(value, cause):
    with pytest.raises(ValueError, match=cause):
        check_rows([[0.0], [value]])


@pytest.mark.parametrize(("value", "dtype"), [(1, np.float32), (1e30, np.float64), (1e-30, np.float64)])
def test_float32_is_widened_only_where_its_squares_would_not_fit(value, dtype):
    assert check_rows(np.float32([[0], [value]])).dtype == dtype


@pytest.mark.parametrize("weights", [[1], [1, -1], [0, 0], [1, np.nan]])
def test_bad_weights_are_refused(weights):
    with pytest.raises(ValueError, match="sample_weight"):
        check_weights(weights, 2)


def test_groups_need_as_many_distinct_rows():
    X = np.array([[0.0]] * 500 + [[-0.0], [1.0]])
    check_n_clusters(2, X)
    with pytest.raises(ValueError, match="3 groups from 2 distinct rows"):
        check_n_clusters(3, X)
