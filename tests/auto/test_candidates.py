import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm, spearmanr
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from agrupa.auto import no_groups
from agrupa.auto.candidates import features
from agrupa.auto.candidates.communities import find_communities
from agrupa.auto.candidates.pool import FAMILIES, Candidate
from agrupa.auto.density import component_graph
from agrupa.auto.missing import with_drawn_cells
from agrupa.auto.neighbour_graph import neighbour_graph
from agrupa.auto.network import load_network
from agrupa.auto.one_population import one_population
from agrupa.auto.relevance import one_hot_sets
from agrupa.auto.sample import draw_sample
from agrupa.auto.search import Search
from agrupa.kernels.graphs import move_nodes, shared_neighbours
from agrupa.matrix.columns import ColumnType, infer_column_types


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def search_of(X, columns=None):
    rng = np.random.default_rng(0)
    return Search(draw_sample(X, columns, rng, 1), None, rng)


def test_the_weights_name_the_features_that_the_code_computes():
    search = search_of(make_blobs(300, 3, cluster_std=3, random_state=0)[0])
    of_candidates, cut = search.described[0], search.density.cut
    evidence = no_groups.evidence(search.sample_evidence(), of_candidates, np.zeros(len(of_candidates)))
    for name, names, computed in (
        ("merge_model", component_graph.FEATURES, cut.adjacent_pairs(np.arange(len(cut.sizes)))[1]),
        ("chooser", features.FEATURES, of_candidates),
        ("no_groups", no_groups.FEATURES, evidence),
    ):
        assert load_network(name).features == names
        assert len(set(names)) == computed.shape[-1]


def test_every_family_but_the_bold_ones_proposes_clear_groups():
    search = search_of(make_blobs(600, centers=12 * np.eye(3), random_state=0)[0])
    truth = search.sample.rows.argmax(axis=1)
    right = {own.family for own in search.candidates if adjusted_rand_score(truth, own.labels) == 1}
    assert right == set(FAMILIES[:6])


def test_a_partition_has_the_worked_measures(rng):
    search = search_of(rng.normal(size=(2_000, 1)) + 8 * (np.arange(2_000) % 2)[:, None])
    found = dict(zip(features.MEASURES, features.measure(search.pool, 1 * (search.sample.rows[:, 0] > 4)), strict=True))
    assert (found["evenness"], found["largest"], found["modularity"]) == pytest.approx((1, 0.5, 0.5), abs=0.01)
    assert found["explained"] == pytest.approx(np.log(17), abs=0.1)  # the variance is 1 + 16, and 1 within groups
    assert found["separation"] == pytest.approx(np.log(4), abs=0.05)
    assert np.sinh(found["shared_gain"]) == pytest.approx(np.log(17) / 2, abs=0.2)


def test_the_latent_class_likelihood_is_that_of_each_kind_without_the_missing_cells(rng):
    group = np.arange(1_600) % 2
    X = np.c_[rng.normal(2 * group), (rng.random(1_600) < 0.2 + 0.6 * group) + 2 * (rng.random(1_600) < 0.3 * group)]
    X[rng.random(X.shape) < [0.3, 0]] = np.nan
    search = search_of(X, [ColumnType("number"), ColumnType("category")])
    rows, classes = pd.DataFrame(search.sample.rows), search.pool.classes
    labels = (rows[1] > 0).to_numpy() ^ (rng.random(len(rows)) < 0.1)

    def log_likelihood(part):
        numbers, answers = part[0].dropna(), part[1].value_counts()
        return norm.logpdf(numbers, numbers.mean(), numbers.std()).sum() + answers @ np.log(answers / answers.sum())

    sums = np.array([classes.statistics[labels == side].sum(axis=0) for side in (0, 1)], float)
    gain = (sums * classes.coefficients(sums, np.bincount(labels))).sum() - classes.one_group
    expected = log_likelihood(rows[labels]) + log_likelihood(rows[~labels]) - log_likelihood(rows)
    assert gain == pytest.approx(expected, rel=0.01)


@given(st.integers(0, 99))
def test_agreement_equals_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    candidates = [Candidate("kmeans", rng.integers(k, size=60)) for k in (2, 3, 7)]
    expected = [[adjusted_rand_score(one.labels, other.labels) for other in candidates] for one in candidates]
    np.testing.assert_allclose(features.agreement(candidates)[0], expected, atol=1e-8)


def test_shared_neighbours_equal_numpy(rng):
    neighbours = np.ascontiguousarray(neighbour_graph(rng.normal(size=(80, 2))).neighbours[:, :6])
    shared_neighbours(neighbours, np.full(80, -1), shared := np.empty((80, 6)))
    near = [[1 + np.isin(neighbours[other], [row, *own]).sum() for other in own] for row, own in enumerate(neighbours)]
    np.testing.assert_array_equal(shared, near)


@given(st.integers(0, 99))
def test_moving_nodes_raises_the_modularity(seed):
    rng = np.random.default_rng(seed)
    weights = rng.random((30, 30)) * (rng.random((30, 30)) < 0.1)
    weights += weights.T
    (rows, ends), degrees, labels = np.divmod(np.flatnonzero(weights), 30), weights.sum(axis=1), np.arange(30)
    gains = weights - np.outer(degrees, degrees) / degrees.sum()
    move_nodes(rows.searchsorted(np.arange(31)), ends, weights[rows, ends], degrees, 1 / degrees.sum(), labels)
    assert gains[labels[:, None] == labels].sum() > gains.trace() + 0.2 * degrees.sum()


def test_communities_go_from_many_to_the_true_few():
    X, truth = make_blobs(400, centers=20 * np.eye(4), random_state=0)
    found = find_communities(neighbour_graph(X).neighbours[:, :15])
    assert found[0].max() > 10
    assert adjusted_rand_score(truth, found[-1]) == 1


def test_drawn_cells_keep_the_spread_and_the_correlation(rng):
    X = rng.multivariate_normal([5, -3], [[4, 1.6], [1.6, 1]], 4_000)
    X[:1_500, 0] = np.nan
    drawn = with_drawn_cells(X, rng)
    np.testing.assert_array_equal(drawn[1_500:], X[1_500:])
    np.testing.assert_allclose(np.cov(drawn[:1_500].T), [[4, 1.6], [1.6, 1]], rtol=0.15)


def test_one_population_keeps_values_and_correlations_but_frees_categories(rng):
    trait = rng.normal(size=1_000)
    X = np.c_[np.exp(trait), (trait + rng.normal(size=1_000)).round(), np.eye(2)[1 * (trait > 0)]]
    draw = next(one_population(X, np.array([-1, -1, 0, 0]), rng))
    np.testing.assert_array_equal(np.sort(draw, axis=0), np.sort(X, axis=0))
    assert spearmanr(draw).statistic[0, 1:3] == pytest.approx([spearmanr(X).statistic[0, 1], 0], abs=0.07)
    assert (draw[:, 2:].sum(axis=1) == 1).all()


def test_one_hot_flags_count_only_if_their_category_goes_with_another_column(rng):
    related, idle = rng.integers(3, size=(2, 1_000))
    X = np.c_[np.eye(3)[related], np.eye(3)[idle], rng.random(1_000) < 0.3, rng.normal(related)]
    assert one_hot_sets(X[:, :7]).tolist() == [0, 0, 0, 1, 1, 1, 2]
    sample = draw_sample(X, None, rng, 1)
    assert sorted(sample.order[sample.relevant]) == [0, 1, 2, 7]


def test_a_bare_array_gets_its_kinds(rng):
    X = np.c_[
        rng.normal(size=300),
        rng.poisson(2, 300) * 1.5 ** rng.integers(3, size=300),
        rng.integers([2, 5], size=(300, 2)),
    ]
    assert [own.kind for own in infer_column_types(X)] == ["number", "count", "yes/no", "ordered"]
