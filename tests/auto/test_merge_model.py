import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import make_blobs
from sklearn.neural_network import MLPClassifier

from agrupa import AutoCluster
from agrupa.auto.density.component_graph import ComponentGraph
from agrupa.auto.density.edges import find_edges
from agrupa.auto.density.gaussian_features import compare_gaussians, gaussian_sums
from agrupa.auto.density.merge_model import join
from agrupa.auto.neighbour_graph import neighbour_graph
from agrupa.auto.network import Network
from agrupa.matrix.labels import reduce_by


def sliced(X, edges):
    """A graph whose components are slices along the first column."""
    components = np.digitize(X[:, 0], edges)
    return ComponentGraph(neighbour_graph(X), X, components, np.zeros_like(components))


@pytest.fixture
def two_gaussians():
    return make_blobs([500, 400], centers=[[0, 0], [5, 0]], random_state=0)[0]


def test_halves_of_gaussians_are_joined_and_the_gaussians_are_not(two_gaussians):
    component_graph = sliced(two_gaussians, [0, 2.5, 5])
    assert join(component_graph, 0).groups.tolist() == [0, 0, 1, 1]
    assert join(component_graph, np.inf).groups.tolist() == [0, 0, 0, 0]
    assert join(component_graph, -np.inf).groups.tolist() == [0, 1, 2, 3]


@given(st.integers(-20, 20), st.floats(-1e3, 1e3))
def test_no_feature_depends_on_units_or_origin(power, shift):
    X, groups = make_blobs([150, 100], centers=[[0, 0], [4, 0]], random_state=0)[0], np.array([0, 0, 1])
    expected = sliced(X, [0, 2]).adjacent_pairs(groups)[1]
    scale = 1.3**power
    moved = sliced((X + shift) * scale, (np.array([0, 2]) + shift) * scale).adjacent_pairs(groups)[1]
    np.testing.assert_allclose(moved, expected, atol=1e-3)


def test_gaussians_have_the_worked_features():
    X = np.random.default_rng(0).normal(size=(2, 50_000, 2))
    sparsity = np.square(X).sum(axis=2) / 2
    X[1, :, 0] += 4
    pair, sides = compare_gaussians(*(gaussian_sums(*side)[None] for side in zip(X, sparsity, strict=True)))
    assert pair[0, 0] == pytest.approx(10 * (np.log(1 + 16 / 4) / 2 - np.log(2)), abs=0.03)
    assert pair[0, 1] == pytest.approx(0, abs=0.01)  # equal shapes
    assert pair[0, 4] == pytest.approx(np.log(16), abs=0.02)
    np.testing.assert_allclose(
        sides[..., :2], 4, rtol=0.04
    )  # each is densest in the middle, all round and along the line


def test_edges_count_the_links_between_components(two_gaussians):
    graph, components = neighbour_graph(two_gaussians), np.digitize(two_gaussians[:, 0], [0, 5])
    edges = find_edges(graph, components)
    assert sorted(edges.ends[edges.spanning_tree].tolist()) == [[0, 1], [1, 2]]
    for (a, b), links in zip(edges.ends, edges.links, strict=True):
        ways = [components[graph.neighbours[components == here]] == there for here, there in ((a, b), (b, a))]
        assert links[:3].tolist() == [np.vstack(ways)[:, :k].sum() for k in (3, 10, 24)]
        assert links[4] == min(way.sum() for way in ways)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_the_odds_equal_scikit_learns():
    features = np.random.default_rng(0).normal(size=(40, 6))
    model = MLPClassifier((5, 4), max_iter=5, random_state=0).fit(features, features[:, 0] > 0)
    layers = [
        np.atleast_2d(array)[None] for layer in zip(model.coefs_, model.intercepts_, strict=True) for array in layer
    ]
    odds = Network([], 3, 2, layers)(3 + 2 * features)
    np.testing.assert_allclose(1 / (1 + np.exp(-odds)), model.predict_proba(features)[:, 1])


def test_reducing_by_label():
    values, labels = np.array([[1, 9], [5, 2], [3, 4]]), np.array([1, 0, 1])
    assert reduce_by(np.minimum, values, labels).tolist() == [[5, 2], [1, 4]]


@pytest.mark.parametrize("turn", [np.pi, 2 * np.pi], ids=["arc", "ring"])
def test_one_curve_alone_is_not_cut(turn):
    rng = np.random.default_rng(0)
    angle = rng.uniform(0, turn, 1200)
    assert AutoCluster().fit(np.c_[np.cos(angle), np.sin(angle)] + rng.normal(0, 0.07, (1200, 2))).verdict_ == "none"
