import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import make_blobs
from sklearn.neural_network import MLPClassifier

from agrupa import AutoCluster
from agrupa.auto.bells import bell_sums, compare_bells
from agrupa.auto.graph import neighbour_graph
from agrupa.auto.judge import join, odds_apart
from agrupa.auto.labels import reduce_by
from agrupa.auto.mosaic import Mosaic
from agrupa.auto.seams import find_seams


def sliced(X, edges):
    """A mosaic whose pieces are slices along the first column."""
    pieces = np.digitize(X[:, 0], edges)
    return Mosaic(neighbour_graph(X), X, pieces, np.zeros_like(pieces))


@pytest.fixture
def two_bells():
    return make_blobs([500, 400], centers=[[0, 0], [5, 0]], random_state=0)[0]


def test_halves_of_bells_are_joined_and_the_bells_are_not(two_bells):
    mosaic = sliced(two_bells, [0, 2.5, 5])
    assert join(mosaic, 0).tolist() == [0, 0, 1, 1]
    assert join(mosaic, np.inf).tolist() == [0, 0, 0, 0]
    assert join(mosaic, -np.inf).tolist() == [0, 1, 2, 3]


@given(st.integers(-20, 20), st.floats(-1e3, 1e3))
def test_no_sign_depends_on_units_or_origin(power, shift):
    X, groups = make_blobs([150, 100], centers=[[0, 0], [4, 0]], random_state=0)[0], np.array([0, 0, 1])
    expected = sliced(X, [0, 2]).meetings(groups)[1]
    scale = 1.3**power
    moved = sliced((X + shift) * scale, (np.array([0, 2]) + shift) * scale).meetings(groups)[1]
    np.testing.assert_allclose(moved, expected, atol=1e-3)


def test_bells_have_the_worked_signs():
    X = np.random.default_rng(0).normal(size=(2, 50_000, 2))
    sparsity = np.square(X).sum(axis=2) / 2
    X[1, :, 0] += 4
    pair, sides = compare_bells(*(bell_sums(*side)[None] for side in zip(X, sparsity, strict=True)))
    assert pair[0, 0] == pytest.approx(10 * (np.log(1 + 16 / 4) / 2 - np.log(2)), abs=0.03)
    assert pair[0, 1] == pytest.approx(0, abs=0.01)  # equal shapes
    assert pair[0, 4] == pytest.approx(np.log(16), abs=0.02)
    np.testing.assert_allclose(sides[..., :2], 4, rtol=0.04)  # each is a bell, all round and along the line


def test_seams_count_the_links_between_pieces(two_bells):
    graph, pieces = neighbour_graph(two_bells), np.digitize(two_bells[:, 0], [0, 5])
    seams = find_seams(graph, pieces)
    assert sorted(seams.ends[seams.spine].tolist()) == [[0, 1], [1, 2]]
    for (a, b), links in zip(seams.ends, seams.links, strict=True):
        ways = [pieces[graph.neighbours[pieces == here]] == there for here, there in ((a, b), (b, a))]
        assert links[:3].tolist() == [np.vstack(ways)[:, :k].sum() for k in (3, 10, 24)]
        assert links[4] == min(way.sum() for way in ways)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_the_odds_equal_scikit_learns():
    signs = np.random.default_rng(0).normal(size=(40, 6))
    model = MLPClassifier((5, 4), max_iter=5, random_state=0).fit(signs, signs[:, 0] > 0)
    layers = [
        np.atleast_2d(array)[None] for layer in zip(model.coefs_, model.intercepts_, strict=True) for array in layer
    ]
    odds = odds_apart(3 + 2 * signs, [3, 2, *layers])
    np.testing.assert_allclose(1 / (1 + np.exp(-odds)), model.predict_proba(signs)[:, 1])


def test_reducing_by_label():
    values, labels = np.array([[1, 9], [5, 2], [3, 4]]), np.array([1, 0, 1])
    assert reduce_by(np.minimum, values, labels).tolist() == [[5, 2], [1, 4]]


@pytest.mark.parametrize("turn", [np.pi, 2 * np.pi], ids=["arc", "ring"])
def test_one_curve_alone_is_not_cut(turn):
    rng = np.random.default_rng(0)
    angle = rng.uniform(0, turn, 1200)
    assert AutoCluster().fit(np.c_[np.cos(angle), np.sin(angle)] + rng.normal(0, 0.07, (1200, 2))).verdict_ == "none"
