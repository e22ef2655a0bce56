import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from agrupa.assignment.cells import cut_groups
from agrupa.assignment.grouping import Cells, Grouping, Prototypes
from agrupa.assignment.metric import Metric
from agrupa.assignment.prototypes import fit_grouping
from agrupa.matrix.columns import ColumnType
from agrupa.matrix.encoding import Encoding
from agrupa.matrix.imputation import partial_distances


def two_means(means, offsets=(0.0, 0.0), first=0):
    means, labels, width = np.array(means, float), np.arange(2), len(means[0])
    cells = Cells(means, labels, np.ones(2), np.full(2, 2.0))
    return Grouping(Metric.plain(width), Prototypes(means, first + labels, np.array(offsets)), cells, np.ones(width))


def test_a_grouping_has_the_worked_memberships_and_refuses_stray_labels():
    found, confidence, outlier, _ = two_means([[0], [2]]).assign(np.array([[0.5], [4]]))
    assert (found.tolist(), outlier.tolist()) == ([0, 1], [False, True])
    np.testing.assert_allclose(confidence, [1 / (1 + np.exp(-1)), 1 / (1 + np.exp(-6))])
    with pytest.raises(ValueError, match="fit together"):
        two_means([[0], [2]], first=1)


def test_an_offset_moves_the_border():
    assert two_means([[0], [2]], (0.0, 2.0)).predict(np.array([[1.49], [1.51]])).tolist() == [0, 1]


def test_a_missing_cell_is_left_out_of_the_distance():
    labels, confidence, *_ = two_means([[0, 0], [2, 9]]).assign(np.array([[1.5, np.nan], [np.nan, np.nan]]))
    assert labels.tolist() == [1, -1]
    np.testing.assert_allclose(confidence, [1 / (1 + np.exp(-1)), np.nan])


def test_partial_distances_equal_numpy():
    rng = np.random.default_rng(0)
    X, others = np.where(rng.random((20, 5)) < 0.3, np.nan, rng.normal(size=(20, 5))), rng.normal(size=(4, 5))
    expected = np.nansum(np.square(X[:, None] - others), axis=2)
    np.testing.assert_allclose(np.diff(partial_distances(X, others)), np.diff(expected))


def test_a_category_is_one_hot_and_a_missing_one_stays_missing():
    X = np.array([[7, 0.3], [8, 0.1], [9, 0.3], [6, np.nan]])
    features = Encoding.fit(X, [ColumnType(), ColumnType("category")])(X)
    np.testing.assert_array_equal(features, [[7, 1, 0], [8, 0, 1], [9, 1, 0], [6, np.nan, np.nan]])


@given(st.integers(0, 99), st.integers(1, 30))
def test_every_cell_has_five_distinct_rows(seed, count):
    rng = np.random.default_rng(seed)
    X, distinct = np.tile(rng.normal(size=(60, 2)), (3, 1)), np.arange(180) < 60
    cut = cut_groups(X, np.arange(180) % 2, distinct, np.full(2, count))
    assert min(len(np.unique(X[cut.cell == cell], axis=0)) for cell in range(len(cut.labels))) >= 5


def test_parallel_long_groups_get_their_own_metric():
    rng, labels = np.random.default_rng(0), np.arange(1_200) % 2
    X = (
        np.c_[labels + rng.normal(0, 0.12, 1_200), rng.normal(0, 5, (1_200, 5))]
        @ np.linalg.qr(rng.normal(size=(6, 6)))[0]
    )
    grouping = fit_grouping(X[:600], labels[:600], np.ones(600, bool), Metric.plain(6), 5)
    assert np.mean(grouping.predict(X[600:]) == labels[600:]) > 0.99


def test_a_group_of_one_row_keeps_its_label_but_is_not_stored():
    X = np.r_[np.random.default_rng(0).normal(size=(50, 3)), [[20, 20, 20]]]
    grouping = fit_grouping(X, labels := np.r_[[0] * 50, 1], np.ones(51, bool), Metric.plain(3), 3)
    np.testing.assert_array_equal(grouping.predict(X), labels)
    assert cdist(X[-1:], np.r_[grouping.prototypes.means, grouping.cells.means]).min() > 3
