import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy.spatial.distance import cdist
from scipy.stats import spearmanr

from agrupa.validity import seriate
from agrupa.validity.seriation import SERIATIONS, _balanced_weights


def on_a_line(points):
    return np.abs(np.subtract.outer(points, points))


@pytest.mark.parametrize("method", ["side_to_side", "neighbourhood"])
def test_spin_sorts_shuffled_points_on_a_line(method):
    points = np.random.default_rng(0).permutation(60)
    assert set(np.diff(points[seriate(on_a_line(points), method)])) in ({1}, {-1})


def test_the_cheaper_neighbourhood_step_nearly_sorts_a_long_line():
    points = np.random.default_rng(0).permutation(501)
    assert abs(spearmanr(points[seriate(on_a_line(points), "neighbourhood")], range(501))[0]) > 0.99


@pytest.mark.parametrize(
    ("method", "expected"), [("conformity", [4, 5, 1, 0, 11]), ("minus", [5, 4, 1, 0, 11]), ("plus", [4, 5, 1, 0, 11])]
)
def test_monotone_systems_by_hand(method, expected):
    # Summed distances are 21, 18, 15, 16 and 34. Peeling 11 leaves 0 and 5 tied, and the lower index goes first.
    points = np.array([0, 1, 4, 5, 11])
    assert_array_equal(points[seriate(on_a_line(points), method)], expected)


@given(st.integers(0, 999), st.integers(3, 12))
def test_monotone_systems_follow_their_definition_by_similarity(seed, n):
    table = np.random.default_rng(seed).integers(0, 3, (n, 4))
    agree = (table[:, None] == table).sum(axis=2) * (1 - np.eye(n))
    left, removed, placed = list(range(n)), [], [agree.sum(axis=1).argmax()]
    while left:
        removed.append(left.pop(agree[np.ix_(left, left)].sum(axis=1).argmin()))
    while len(placed) < n:
        placed.append(max((row for row in range(n) if row not in placed), key=lambda row: agree[row, placed].sum()))
    assert_array_equal(seriate(cdist(table, table, "hamming"), "minus"), removed[::-1])
    assert_array_equal(seriate(cdist(table, table, "hamming"), "plus"), placed)


@pytest.mark.parametrize("method", SERIATIONS)
@pytest.mark.parametrize("n", [1, 2, 5])
def test_equal_rows_give_a_permutation(method, n):
    assert sorted(seriate(np.zeros((n, n)), method)) == list(range(n))


@pytest.mark.parametrize(
    ("matrix", "method", "cause"),
    [
        (np.eye(3), "random", "one of"),
        (np.ones((2, 3)), "plus", "square"),
        (np.tri(3), "plus", "symmetric"),
        (np.full((3, 3), np.nan), "plus", "NaN"),
        (np.broadcast_to(0.0, (2001, 2001)), "neighbourhood", "limited to 2,000"),
    ],
)
def test_bad_input_is_named(matrix, method, cause):
    with pytest.raises(ValueError, match=cause):
        seriate(matrix, method)


@pytest.mark.parametrize(("n", "width"), [(3, 20), (60, 7.5), (400, 1)])
def test_the_factored_weights_are_a_balanced_gaussian_band(n, width):
    left, right = _balanced_weights(n, width)
    expected = np.exp(-(np.subtract.outer(range(n), range(n)) ** 2) / (n * width))
    for _ in range(1000):
        expected /= expected.sum(axis=1, keepdims=True)
        expected /= expected.sum(axis=0)
    np.testing.assert_allclose(left @ right.T, expected, atol=1e-4 * expected.max())
