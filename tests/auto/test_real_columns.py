import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from scipy.stats import norm
from sklearn.metrics import adjusted_rand_score

import agrupa
from agrupa import AutoCluster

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
def test_point_masses_alone_make_no_groups(kind, seed):
    assert agrupa.cluster(ONE_GROUP[kind](np.random.default_rng(seed))).verdict == "none"


@pytest.mark.parametrize("seed", range(3))
def test_a_detection_limit_does_not_split_true_groups(seed):
    rng = np.random.default_rng(seed)
    ill = rng.random(ROWS) < 0.25
    X = np.c_[rng.normal(7 * ill, 1, (2, ROWS)).T, rng.lognormal(0, 1, ROWS).clip(0.5).round(1), rng.normal(size=ROWS)]
    assert adjusted_rand_score(ill, agrupa.cluster(X).labels) > 0.98


@pytest.mark.parametrize(("groups", "size"), [(2, 8), (3, 4), (3, 6), (6, 7), (25, 4)])
def test_a_few_rows_far_apart_are_distinct_groups(groups, size):
    truth = np.repeat(np.arange(groups), size)
    X = 100 * np.c_[truth % 5, truth // 5] + np.random.default_rng(0).normal(size=(len(truth), 2))
    fit = AutoCluster().fit(X)
    assert (adjusted_rand_score(truth, fit.labels_), fit.verdict_) == (1, "distinct")


@pytest.mark.parametrize("share", [0.5, 0.2])
def test_one_split_column_shows_through_thirty_of_noise(share):
    rng = np.random.default_rng(0)
    X, truth = rng.normal(size=(ROWS, 31)), rng.random(ROWS) < share
    X[:, 7] += 8 * truth
    result = agrupa.cluster(X[:600])
    assert (result.verdict, adjusted_rand_score(truth[:600], result.labels)) == ("distinct", 1)
    assert adjusted_rand_score(truth[600:], result.model.predict(X[600:])) > 0.95
    assert result.confidence.mean() > 0.97
    assert result.importance.index[0] == "column_8"
    assert result.importance.iloc[0] > 0.85 > 0.05 > result.importance.iloc[1]


def test_a_split_column_is_kept_among_hundreds():
    rng = np.random.default_rng(0)
    X, truth = rng.normal(size=(ROWS, 600)), rng.random(ROWS) < 0.5
    X[:, 7] += 8 * truth
    assert adjusted_rand_score(truth, agrupa.cluster(X).labels) > 0.99


def test_equal_groups_under_the_smallest_size_are_one():
    X = np.random.default_rng(0).normal(size=(40, 2)) + 50 * (np.arange(40) % 2)[:, None]
    assert [AutoCluster(min_size=size).fit(X).n_clusters_ for size in (20, 21)] == [2, 1]


def test_a_small_second_hump_is_not_taken_for_a_long_tail():
    rng = np.random.default_rng(0)
    column = rng.normal(size=2_000) + 5 * (rng.random(2_000) < 0.2)
    assert np.corrcoef(column, agrupa.TablePreparer().fit_transform(column[:, None])[:, 0])[0, 1] > 0.9999


def test_classes_that_show_only_in_categories_are_found():
    rng = np.random.default_rng(3)
    truth, habits = rng.integers(4, size=ROWS), rng.dirichlet(np.full(5, 0.4), (9, 4))
    table = {f"q{at}": [rng.choice(list("vwxyz"), p=own[g]) for g in truth] for at, own in enumerate(habits)}
    result = agrupa.cluster(table | {"town": rng.choice(["Oslo", "Lima", "Pune"], ROWS)})
    assert result.n_clusters == 4
    assert adjusted_rand_score(truth, result.labels) > 0.85
    assert "Weighed little, as they go with no other column: town." in result.column_notes()


@pytest.mark.parametrize("seed", range(3))
def test_questions_that_one_group_skips_make_no_further_group(seed):
    rng = np.random.default_rng(seed)
    truth = rng.integers(3, size=ROWS)
    X = np.c_[rng.normal(9 * np.eye(3)[truth]), rng.normal(size=(ROWS, 2))]
    X[truth == 2, 3:] = np.nan
    assert adjusted_rand_score(truth, agrupa.cluster(X).labels) > 0.99


def test_many_small_groups_and_more_columns_than_rows():
    rng = np.random.default_rng(0)
    for k, size, width in ((100, 15, 40), (3, 25, 900)):
        truth = np.arange(k * size) % k
        X = rng.normal(rng.normal(0, 12 / width**0.5 + 0.3, (k, width))[truth])
        assert adjusted_rand_score(truth, agrupa.cluster(X).labels) > 0.95


def test_a_rare_group_is_found_though_its_surroundings_are_not_twice_as_wide_as_it():
    X = np.random.default_rng(0).standard_normal((400_000, 12), "f4")
    X[200::2, 0] += 9
    X[:200, 1] += 14
    np.testing.assert_array_equal(AutoCluster().fit_predict(X) == 2, np.arange(len(X)) < 200)


def test_a_drift_is_not_distinct_but_states_that_last_are():
    rng = np.random.default_rng(0)
    assert all(AutoCluster().fit(rng.normal(size=(1_500, 3)).cumsum(axis=0)).verdict_ != "distinct" for _ in range(4))
    slow = lfilter([1], [1, -0.8], rng.normal(size=(3_000, 3)), axis=0)
    assert AutoCluster().fit(slow + 15 * (np.arange(3_000) // 300 % 2)[:, None]).verdict_ == "distinct"
