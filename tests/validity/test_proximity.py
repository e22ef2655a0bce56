import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from agrupa.validity import block_index, br_index, proximity_matrix, proximity_picture
from agrupa.validity.proximity import BLOCK_ORDERS

U = np.array([[0.1, 0, 0.9], [0.6, 0, 0.4], [0.9, 0, 0.1], [0.3, 0, 0.7], [0.8, 0, 0.2]])


@pytest.mark.parametrize(
    ("order", "rows"), [("membership", [2, 4, 1, 0, 3]), ("input", [1, 2, 4, 0, 3]), ("conformity", [4, 2, 1, 0, 3])]
)
def test_rows_are_grouped_by_cluster_and_ordered_inside(order, rows):
    picture = proximity_picture(U, order)
    assert_array_equal(picture.rows, rows)
    assert_array_equal(picture.borders, [0, 3, 5])
    assert_array_equal(picture.clusters, [0, 2])
    assert_allclose(picture.matrix, proximity_matrix(U)[np.ix_(rows, rows)])


@pytest.mark.parametrize("order", BLOCK_ORDERS)
def test_no_order_changes_the_index(order):
    memberships = np.random.default_rng(0).dirichlet(np.ones(3), 40)
    picture = proximity_picture(memberships, order)
    labels = picture.clusters.repeat(np.diff(picture.borders))
    assert block_index(picture.matrix, labels) == pytest.approx(br_index(memberships))


def test_many_rows_are_sampled_in_proportion_and_no_cluster_is_lost():
    picture = proximity_picture(np.eye(3).repeat([30_000, 1, 10_000], axis=0), max_rows=101)
    assert_allclose(np.diff(picture.borders), [75, 1, 25], atol=1)
    assert len(set(picture.rows)) == 101
    assert 30_000 in picture.rows


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: proximity_picture(U, "size"), "order must be"),
        (lambda: proximity_picture(U, max_rows=1), "2 clusters"),
        (lambda: proximity_matrix(U.repeat(5000, axis=0)), "sample of the rows"),
    ],
)
def test_bad_input_is_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
