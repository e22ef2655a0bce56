import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import calinski_harabasz_score, davies_bouldin_score, silhouette_score

from agrupa import select_k, validity
from agrupa.model_selection.k_scores import INDICES, blend, fit_k, pick_by_rule, score_resample
from agrupa.model_selection.select_k import RULES

pytestmark = pytest.mark.filterwarnings("error")
CORNERS = np.repeat([[0, 0], [0, 10], [10, 0], [10, 10]], 60, axis=0)
FOUR = CORNERS + np.random.default_rng(0).normal(size=CORNERS.shape)


def test_it_finds_clear_groups_and_reports_every_rule():
    found = select_k(FOUR)
    assert (found.best_k, found.stability, found.at_edge, found.skipped) == (4, 1, False, ())
    assert list(found.table.index) == list(range(2, 10))
    assert list(found.table) == ["picked", *RULES]
    assert found.table["picked"].tolist() == [0, 0, 1, 0, 0, 0, 0, 0]
    assert found.picks.drop(columns="fs").eq(4).all(axis=None)
    assert [U.shape for U in found.memberships] == [(192, k) for k in range(2, 10)]
    assert str(found).endswith("Recommended: k = 4 (10 of 10 resamples agree).")


def test_scores_are_those_of_the_public_functions():
    fit = fit_k(FOUR, 3, 1.7, 0)
    U, centres = fit.memberships_, fit.cluster_centers_
    expected = [
        *(score(FOUR, fit.labels_) for score in (silhouette_score, davies_bouldin_score, calinski_harabasz_score)),
        validity.partition_coefficient(U),
        validity.partition_entropy(U),
        validity.modified_partition_coefficient(U),
        validity.fukuyama_sugeno(FOUR, U, centres, 1.7),
        validity.xie_beni(FOUR, U, centres, 1.7),
        *(validity.br_index(U, form) for form in ("thesis", "printed", "per_cluster")),
        validity.variability_index(U),
    ]
    assert score_resample(FOUR, [2, 3], 1.7, 0)[0].loc[3, list(INDICES)].tolist() == pytest.approx(expected)


def test_the_blend_by_hand():
    scores = pd.DataFrame({"mpc": [0.1, 0.2, 0.3], "br_printed": [0.5, 0.5, 0.5], "fs": [-10, -30, -20]}, [2, 3, 4])
    assert blend(scores).tolist() == pytest.approx([-2 / 3, 1 / 3, 1 / 3])


def test_picks_ignore_undefined_scores_and_break_ties_downwards():
    scores = pd.DataFrame({"pc": [np.nan, 1, 1], "xb": [2, np.inf, 1], "brv": np.nan}, [2, 3, 4])
    assert pick_by_rule(scores).tolist() == [3, 4, pd.NA]


def test_threads_and_units_change_nothing():
    options = {"k_range": [5, 3, 4], "n_resamples": 3}
    one = select_k(FOUR, n_jobs=1, **options)
    pd.testing.assert_frame_equal(one.scores, select_k(FOUR, n_jobs=3, **options).scores, check_exact=True)
    tiny = select_k(FOUR * 1e-15 + 1e-10, **options)
    pd.testing.assert_frame_equal(one.scores.drop(columns="fs"), tiny.scores.drop(columns="fs"), rtol=1e-4)


def test_data_with_no_groups_gets_one():
    found = select_k(np.random.default_rng(0).normal(size=(500, 3)), range(1, 5), n_resamples=3)
    assert (found.best_k, found.stability, found.at_edge) == (1, 1, False)
    assert found.rule_k > 1
    assert "no groups" in found.advice()[0]


@pytest.mark.parametrize(("k_range", "best_k"), [([2, 3, 4], 4), ([5, 6, 7], 5)])
def test_it_says_when_the_best_k_is_at_the_edge(k_range, best_k):
    found = select_k(FOUR, k_range, rule="silhouette", m=2, n_resamples=2)
    assert (found.best_k, found.at_edge, found.m) == (best_k, True, 2)
    assert "edge of the range" in str(found)


def test_an_impossible_k_is_skipped():
    found = select_k(CORNERS, range(2, 7), n_resamples=2)
    assert (found.rule_k, found.skipped, found.at_edge) == (4, (5, 6), False)
    assert "Skipped k = 5" in str(found)


def test_a_resample_that_misses_a_rare_row_scores_what_it_can():
    found = select_k([[0]] * 9 + [[1]], n_resamples=12)
    assert 0 < found.picks["blend"].count() < 12
    assert found.rule_k == 2


@pytest.mark.parametrize("rows", [np.ones((50, 2)), [[1]], [[1], [2]]])
def test_rows_that_cannot_be_divided_are_one_group(rows):
    found = select_k(rows)
    assert (found.best_k, found.skipped) == (1, tuple(range(2, 10)))
    assert found.table.empty
    assert "no groups" in str(found)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        *[({"k_range": ks}, "integers from 1 to 100") for ks in (5, [2.5], [0, 2], range(2, 10**12))],
        ({"k_range": [1]}, "at least 2"),
        ({"k_range": [8, 9]}, "can fill 4 at most"),
        ({"rule": "elbow"}, "rule must be"),
        ({"m": 1}, "greater than 1"),
        ({"n_resamples": 0}, "n_resamples"),
        ({"X": [[0], [np.nan]]}, "NaN"),
    ],
)
def test_bad_input_is_named(options, cause):
    with pytest.raises(ValueError, match=cause):
        select_k(**{"X": CORNERS} | options)
