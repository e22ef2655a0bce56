import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.metrics import adjusted_rand_score

import agrupa
from agrupa import AutoCluster
from agrupa.assignment.prototypes import faithful_prototypes, make_cells
from agrupa.auto.clumps import find_clumps
from agrupa.auto.columns import split_columns
from agrupa.auto.lumps import Lumps, find_lumps, unrelated, unrelated_one_hots, without_lumps

ROWS = 1_000


def correlated(rng, columns):
    return (rng.normal(size=(ROWS, columns)) + rng.normal(size=(ROWS, 1))) / 2**0.5


def answers(normal):
    return np.searchsorted(np.cumsum([0.22, 0.05, 0.2, 0.04, 0.26, 0.05]), norm.cdf(normal))


def categories(rng):
    words = {
        f"kind{k}": rng.choice(list("abcdeghijklm"[:k]), ROWS, p=rng.dirichlet(np.full(k, 2))) for k in (4, 6, 7, 12)
    }
    return pd.DataFrame({"x": rng.normal(size=ROWS), **words})


ONE_GROUP = {
    "favourite answers": lambda rng: answers(rng.normal(size=(ROWS, 3))),
    "favourite answers that go together": lambda rng: answers(correlated(rng, 4)),
    "a detection limit": lambda rng: np.exp(correlated(rng, 3)).clip([0.7, 0, 0]).round(2),
    "zeros among amounts": lambda rng: rng.lognormal(0, 0.6, (ROWS, 3)) * (rng.random((ROWS, 3)) > [0.3, 0, 0]),
    "zeros among counts": lambda rng: rng.poisson(4, (ROWS, 3)) * (rng.random((ROWS, 3)) > 0.4),
    "rare amounts": lambda rng: rng.lognormal(7, 0.6, (ROWS, 5)) * (rng.random((ROWS, 5)) > [0.94, 0, 0, 0, 0]),
    "half zeros in few rows": lambda rng: rng.lognormal(0, 1, (200, 4)) * (rng.random((200, 4)) > 0.5),
    "counts with one rate": lambda rng: rng.poisson(rng.lognormal(size=(2_000, 1)), (2_000, 5)),
    "five copies of twenty rows": lambda rng: rng.normal(size=(20, 3)).repeat(5, axis=0),
    "categories": categories,
    "one-hot categories": lambda rng: pd.get_dummies(categories(rng)),
    "nothing but one-hot categories": lambda rng: pd.get_dummies(categories(rng).drop(columns="x")),
}


@pytest.mark.parametrize("kind", ONE_GROUP)
@pytest.mark.parametrize("seed", range(3))
def test_lumps_alone_make_no_groups(kind, seed):
    assert agrupa.cluster(ONE_GROUP[kind](np.random.default_rng(seed))).verdict == "none"


@pytest.mark.parametrize("seed", range(3))
def test_a_detection_limit_does_not_split_true_groups(seed):
    rng = np.random.default_rng(seed)
    ill = rng.random(ROWS) < 0.25
    X = np.c_[rng.normal(7 * ill, 1, (2, ROWS)).T, rng.lognormal(0, 1, ROWS).clip(0.5).round(1), rng.normal(size=ROWS)]
    assert adjusted_rand_score(ill, agrupa.cluster(X).labels) > 0.98


def test_lumps_have_the_worked_extent():
    assert find_lumps(np.arange(4), np.array([10, 30, 50, 10]), np.ones(4)) is None
    assert find_lumps(np.arange(4), np.array([40, 10, 40, 10]), np.ones(4)).steps.all()
    assert np.flatnonzero(find_lumps(np.arange(71), np.r_[30, np.ones(70, int)], np.ones(71)).steps).tolist() == [
        *range(50)
    ]


def test_smoothing_keeps_order_mean_spread_and_true_gaps():
    rng = np.random.default_rng(0)
    X = np.c_[rng.choice([0, 2, 20, 22], 500) + rng.random(500), rng.normal(size=500)]
    smooth = without_lumps(X, {0: Lumps(np.ones(499, bool), 0.25)}, rng)
    np.testing.assert_array_equal(smooth.argsort(axis=0), X.argsort(axis=0))
    np.testing.assert_allclose([smooth.mean(axis=0), smooth.std(axis=0)], [X.mean(axis=0), X.std(axis=0)])
    steps = np.sort(np.diff(np.sort(smooth[:, 0])))
    assert steps[-1] > 10 > 2 > steps[-2]


def test_only_columns_that_go_with_no_other_are_unrelated():
    rng = np.random.default_rng(0)
    assert list(unrelated(np.c_[correlated(rng, 2), rng.normal(size=ROWS)], dict.fromkeys([0, 2]))) == [2]


def test_one_hot_flags_count_only_if_their_category_goes_with_another_column():
    rng = np.random.default_rng(0)
    telling, idle = rng.integers(3, size=(2, ROWS))
    X = np.c_[np.eye(3)[telling], np.eye(3)[idle], rng.random((ROWS, 2)) < 0.3, rng.normal(telling)]
    assert unrelated_one_hots(X, np.array([2] * 8 + [ROWS])) == [3, 4, 5]


@pytest.mark.parametrize(("groups", "size"), [(2, 8), (3, 4), (3, 6), (6, 7), (25, 4)])
def test_a_few_rows_far_apart_are_distinct_groups(groups, size):
    truth = np.repeat(np.arange(groups), size)
    X = 100 * np.c_[truth % 5, truth // 5] + np.random.default_rng(0).normal(size=(len(truth), 2))
    fit = AutoCluster().fit(X)
    assert (adjusted_rand_score(truth, fit.labels_), fit.verdict_) == (1, "distinct")


def test_a_stray_row_joins_a_clump_and_even_rows_have_none():
    X = np.r_[np.arange(6), 100 + np.arange(6), 300][:, None].astype(float)
    assert adjusted_rand_score(find_clumps(X, 1), [0] * 6 + [1] * 7) == 1
    assert all(find_clumps(np.random.default_rng(seed).random((12, 2)), 2) is None for seed in range(200))


@pytest.mark.parametrize("share", [0.5, 0.2])
def test_one_split_column_shows_through_thirty_of_noise(share):
    rng = np.random.default_rng(0)
    X, truth = rng.normal(size=(ROWS, 31)), rng.random(ROWS) < share
    X[:, 7] += 8 * truth
    assert split_columns(X, X).tolist() == [7]
    result = agrupa.cluster(X[:600])
    assert (result.verdict, adjusted_rand_score(truth[:600], result.labels)) == ("distinct", 1)
    assert adjusted_rand_score(truth[600:], result.model.predict(X[600:])) > 0.95
    assert result.confidence.mean() > 0.97


def test_a_split_column_is_kept_among_hundreds():
    rng = np.random.default_rng(0)
    X, truth = rng.normal(size=(ROWS, 600)), rng.random(ROWS) < 0.5
    X[:, 7] += 8 * truth
    assert adjusted_rand_score(truth, agrupa.cluster(X).labels) > 0.99


def test_a_row_past_the_border_does_not_drag_others_with_it():
    rng = np.random.default_rng(0)
    X, labels = rng.normal(size=(6_000, 30)), np.arange(6_000) % 2
    X[:, 0] = 2 * labels + 0.25 * X[:, 0]
    X[0], labels[0] = np.r_[1.2, np.zeros(29)], 0
    assert len(faithful_prototypes(X, labels, make_cells(X, labels, 30))[0]) == 2


def test_equal_groups_under_the_smallest_size_are_one():
    X = np.random.default_rng(0).normal(size=(40, 2)) + 50 * (np.arange(40) % 2)[:, None]
    assert [AutoCluster(min_size=size).fit(X).n_clusters_ for size in (20, 21)] == [2, 1]


def test_a_small_second_hump_is_not_taken_for_a_long_tail():
    rng = np.random.default_rng(0)
    column = rng.normal(size=2_000) + 5 * (rng.random(2_000) < 0.2)
    assert np.corrcoef(column, agrupa.TablePreparer().fit_transform(column[:, None])[:, 0])[0, 1] > 0.9999
