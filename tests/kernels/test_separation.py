import numpy as np
import pytest

from agrupa.kernels.separation import group_gaps, merge_close


def plain_gap(A, B):
    line = B.mean(axis=0) - A.mean(axis=0)
    length, sizes = np.linalg.norm(line), np.array([len(A), len(B)])
    variance = sizes @ [part.var(axis=0).sum() for part in (A, B)] / (sizes.sum() - 2)
    along = np.array([(part @ line / length).var() for part in (A, B)])
    spreads = np.sqrt((sizes * along + 10 * np.average(along, weights=sizes)) / (sizes + 10))
    return max(0, length - np.sqrt(variance * (1 / sizes).sum())) / spreads.sum()


def test_gaps_equal_the_plain_formula_at_any_scale():
    rng = np.random.default_rng(0)
    labels = rng.integers(4, size=90)
    X = rng.normal(size=(90, 5)) + rng.normal(size=(4, 5))[labels] * 2
    expected = [[plain_gap(X[labels == a], X[labels == b]) if a != b else np.inf for a in range(4)] for b in range(4)]
    for scale in (1e-90, 1, 1e90):
        np.testing.assert_allclose(group_gaps(X * scale, labels, 4), expected)


def test_the_halves_of_a_uniform_segment_are_root_three_apart():
    X = np.linspace(-1, 1, 200_000)[:, None]
    assert group_gaps(X, (X[:, 0] > 0).astype(np.intp), 2)[0, 1] == pytest.approx(3**0.5, abs=0.01)


def test_a_lone_row_or_an_empty_group_is_apart_from_nothing():
    gaps = group_gaps(np.array([[0.0], [0], [5], [5], [9]]), np.array([0, 0, 1, 1, 2]), 4)
    assert gaps[0].tolist() == [np.inf, np.inf, 0, 0]


def test_merging_joins_the_slices_of_each_group_and_skips_unassigned_rows():
    X = np.concatenate([np.linspace(-1, -0.5, 90), np.linspace(0.5, 1, 90), [0]])[:, None]
    labels = np.append(np.arange(180) // 30, -1)
    means = X[:180].reshape(6, 30, 1).mean(axis=1)
    assert merge_close(X, np.ones(181), labels, means, 2.25).tolist() == [0] * 90 + [3] * 90 + [-1]
