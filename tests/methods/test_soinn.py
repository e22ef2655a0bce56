import pickle
from dataclasses import dataclass, field

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs, make_circles
from sklearn.metrics import adjusted_rand_score

from agrupa import SOINN
from agrupa.methods.soinn_groups import Network, join_parts, relink, second_threshold
from agrupa.methods.soinn_layer import Layer


@dataclass(eq=False)
class Node:
    at: np.ndarray
    error: float = 0
    wins: float = 1
    radius: float = np.inf
    ages: dict = field(default_factory=dict)

    def distance(self, point):
        return np.linalg.norm(self.at - point)

    def threshold(self, nodes):
        if self.ages:
            return max(other.distance(self.at) for other in self.ages)
        return min(other.distance(self.at) for other in nodes if other is not self)

    def cut(self, other):
        del self.ages[other], other.ages[self]


def plain_insertion(nodes):
    q = max(nodes, key=lambda node: node.error)
    if not q.ages:
        return 0
    f = max(q.ages, key=lambda node: node.error)
    r = Node((q.at + f.at) / 2, (q.error + f.error) / 6, (q.wins + f.wins) / 4, (q.radius + f.radius) / 4)
    if r.error / r.wins > r.radius or any(end.error / end.wins * 8 / 9 > end.radius for end in (q, f)):
        return 0
    q.cut(f)
    for end in (q, f):
        end.error, end.wins, end.ages[r], r.ages[end] = end.error * 2 / 3, end.wins * 3 / 4, 0, 0
    for node in (q, f, r):
        node.radius = node.error / node.wins
    nodes.append(r)
    return 1


def plain_layer(X, period, age_dead, noise, threshold):
    nodes, insertions = [Node(X[0]), Node(X[1])], 0
    for step, x in enumerate(X[2:], 2):
        if step % period == 0:
            insertions += plain_insertion(nodes)
            least = noise * np.mean([node.wins for node in nodes])
            for node in [node for node in nodes if len(node.ages) < 1 + (node.wins < least)]:
                nodes.remove(node)
                for other in list(node.ages):
                    node.cut(other)
        first, second = sorted(nodes, key=lambda node: node.distance(x))[:2]
        if any(node.distance(x) > (threshold or node.threshold(nodes)) for node in (first, second)):
            nodes.append(Node(x))
            continue
        first.ages[second] = 0
        first.error, first.wins = first.error + first.distance(x), first.wins + 1
        first.at = first.at + (x - first.at) / first.wins
        for other in list(first.ages):
            other.at = other.at + (x - other.at) / (100 * first.wins)
            first.ages[other] = other.ages[first] = first.ages[other] + 1
            if first.ages[other] > age_dead:
                first.cut(other)
    return [node for node in nodes if node.ages], insertions


@pytest.mark.parametrize(("columns", "age_dead", "threshold"), [(2, 6, 0), (2, 6, 0.25), (8, 50, 1.0)])
def test_a_layer_equals_the_plain_algorithm(columns, age_dead, threshold):
    X = np.random.default_rng(0).random((1200, columns))
    expected, insertions = plain_layer(X, 50, age_dead, 0.5, threshold)
    layer = Layer(columns, 1000, 50, age_dead, 0.5, threshold)
    for part in np.split(np.arange(1200), [1, 50, 777]):
        layer.feed(X, part)
    nodes, edges, _ = layer.network()
    distances = cdist(nodes, [node.at for node in expected])
    twins = [expected[index] for index in distances.argmin(axis=1)]
    assert insertions > 1
    assert len(nodes) == len(expected)
    assert distances.min(axis=1).max() < 1e-9
    assert {frozenset([twins[a], twins[b]]) for a, b in edges} == {frozenset([a, b]) for a in expected for b in a.ages}


@pytest.mark.parametrize(("third", "expected"), [(9, 3), (6.5, 2), (5.5, 3)])
def test_the_second_threshold_is_the_least_gap_above_the_edge_length(third, expected):
    nodes = np.array([[0], [1], [4], [5], [third]], float)
    assert second_threshold(Network(nodes, np.array([[0, 1], [2, 3]]), np.array([0, 0, 1, 1, 2]))) == expected


def test_relinking_joins_what_rows_lie_between_and_drops_idle_nodes():
    X = np.concatenate([np.linspace(0, 2, 50), np.linspace(99, 101, 50)])[:, None]
    nodes, edges, groups = relink(np.array([[0.0], [1], [2], [50], [100]]), X, np.random.default_rng(0), 1)
    assert (nodes[:, 0].tolist(), edges.tolist(), groups.tolist()) == ([0, 1, 2, 100], [[0, 1], [1, 2]], [0, 0, 0, 1])


def test_layer_two_joins_parts_unless_they_are_clearly_apart():
    X = np.concatenate([np.linspace(0, 2, 100), np.linspace(9, 10, 50)])[:, None]
    first = Network(np.array([[0.5], [1.5], [9.5]]), np.empty((0, 2), int), np.arange(3))
    assert join_parts(first, first._replace(groups=np.zeros(3, int)), X, 1).groups.tolist() == [0, 0, 1]
    assert join_parts(first, first, X, 1).groups.tolist() == [0, 1, 2]


def test_separates_two_rings():
    draws = (make_circles(1000, noise=0.04, factor=0.4, random_state=seed) for seed in range(10))
    assert sum(adjusted_rand_score(truth, SOINN().fit_predict(X)) > 0.99 for X, truth in draws) >= 9


def test_background_noise_does_not_bridge_groups():
    X, truth = make_blobs(900, centers=[[0, 0], [10, 0], [0, 10]], random_state=0)
    labels = SOINN().fit_predict(np.vstack([X, np.random.default_rng(0).uniform(-10, 20, (90, 2))]))
    assert adjusted_rand_score(truth, labels[:900]) == 1


def test_a_small_sparse_group_is_not_taken_for_noise():
    X, truth = make_blobs([450, 450, 150], centers=[[0, 0], [3, 0], [0, 30]], cluster_std=[0.2, 0.2, 3], random_state=0)
    assert adjusted_rand_score(truth, SOINN().fit_predict(X)) == 1


def test_a_stream_learns_a_new_group_and_keeps_the_old_ones():
    soinn = SOINN()
    batches = [make_blobs(2000, centers=[[20 * step, 0]], random_state=step)[0] for step in range(3)]
    assert [soinn.partial_fit(batch).n_clusters_ for batch in batches] == [1, 2, 3]
    assert sorted(soinn.predict([[0, 0], [20, 0], [40, 0]])) == [0, 1, 2]


def test_an_endless_drifting_stream_stays_bounded_and_follows_the_drift():
    soinn, rng, sizes = SOINN(max_nodes=60), np.random.default_rng(0), []
    for step in range(40):
        soinn.partial_fit(rng.normal(size=(2000, 2)) + 10 * step)
        sizes.append(len(pickle.dumps(soinn)))
    assert len(soinn.prototypes_) <= 60
    assert sizes[-1] < 1.1 * sizes[4]
    assert cdist([[390, 390]], soinn.prototypes_).min() < 1
