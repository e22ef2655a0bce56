"""One layer of SOINN: a graph of nodes that grows and is pruned as inputs arrive."""

import math
from typing import NamedTuple

import numpy as np

from agrupa.kernels.jit import inlined, kernel
from agrupa.kernels.nearest import squared_distance

ERROR, WINS, RADIUS, LAST_USED = range(4)  # rows of Graph.stats
NODES, SIGNALS, WIDEST = range(3)  # cells of Graph.counts; WIDEST is the highest degree reached


class Graph(NamedTuple):
    """Arrays with room for a fixed number of nodes, of which the first ``counts[NODES]`` exist."""

    vectors: np.ndarray  # (room, d)
    columns: np.ndarray  # (d, room): a copy, transposed so that the search vectorises
    stats: np.ndarray  # (4, room)
    degrees: np.ndarray  # (room,)
    links: np.ndarray  # (room, width): each node's neighbours
    ages: np.ndarray  # (room, width): the age of the edge to each of them, kept at both ends
    counts: np.ndarray  # (3,)


@kernel
def present(
    graph: Graph, X: np.ndarray, threshold: float, period: int, age_dead: int, noise: float, distance: np.ndarray
) -> int:
    """Learn from the rows of X in order; a threshold of 0 means each node's own. distance (room,) is scratch.

    Returns how many rows were used: it stops early when a node has no room for another link.
    """
    counts = graph.counts
    for step in range(len(X)):
        if counts[WIDEST] >= graph.links.shape[1]:
            return step
        # Closing a period only when the next input arrives leaves the last one without an untrained insertion.
        if counts[SIGNALS] % period == 0 and counts[NODES] > 2:
            _insert_within_class(graph)
            remove_noise(graph, noise)
        counts[SIGNALS] += 1
        row = X[step]
        if counts[NODES] >= 2:
            first, second = _two_nearest(graph.columns, counts[NODES], row, distance)
            if _within(graph, first, distance[first], threshold) and _within(
                graph, second, distance[second], threshold
            ):
                _learn(graph, row, first, second, math.sqrt(distance[first]), age_dead)
                continue
        if counts[NODES] == len(graph.degrees):
            _remove_node(graph, _idlest(graph))
        node = _add_node(graph, 0.0, 1.0, np.inf)
        _move(graph, node, row, 1.0)
    return len(X)


@inlined
def _two_nearest(columns: np.ndarray, nodes: int, row: np.ndarray, distance: np.ndarray) -> tuple[int, int]:
    for node in range(nodes):
        distance[node] = 0
    for column in range(len(row)):
        values, value = columns[column], row[column]
        for node in range(nodes):
            distance[node] += (values[node] - value) * (values[node] - value)
    first, second, low, next_low = 0, 0, np.inf, np.inf
    for node in range(nodes):
        if distance[node] < next_low:
            second, next_low = node, distance[node]
            if next_low < low:
                first, second, low, next_low = second, first, next_low, low
    return first, second


@inlined
def _move(graph: Graph, node: int, target: np.ndarray, share: float) -> None:
    vector = graph.vectors[node]
    for column in range(len(vector)):
        vector[column] = target[column] if share == 1 else vector[column] + share * (target[column] - vector[column])
        graph.columns[column, node] = vector[column]


@inlined
def _within(graph: Graph, node: int, squared: float, threshold: float) -> bool:
    """A node's own threshold is the distance to its farthest neighbour or, if it has none, to the nearest node."""
    if threshold > 0:
        return squared <= threshold * threshold
    # The slack keeps an input that equals a node from being decided by the order of a sum.
    squared *= 1 - 1e-12
    for slot in range(graph.degrees[node]):
        if squared <= squared_distance(graph.vectors[node], graph.vectors[graph.links[node, slot]]):
            return True
    if graph.degrees[node]:
        return False
    for other in range(graph.counts[NODES]):
        if other != node and squared_distance(graph.vectors[node], graph.vectors[other]) < squared:
            return False
    return True


@inlined
def _learn(graph: Graph, row: np.ndarray, first: int, second: int, distance: float, age_dead: int) -> None:
    stats, links, ages = graph.stats, graph.links, graph.ages
    _link(graph, first, second)
    stats[ERROR, first] += distance
    stats[WINS, first] += 1
    stats[LAST_USED, first] = graph.counts[SIGNALS]
    rate = 1 / stats[WINS, first]
    _move(graph, first, row, rate)
    for slot in range(graph.degrees[first] - 1, -1, -1):
        other = links[first, slot]
        _move(graph, other, row, rate / 100)
        ages[first, slot] += 1
        ages[other, _slot(graph, other, first)] += 1
        if ages[first, slot] > age_dead:
            _unlink(graph, first, other)


@inlined
def _insert_within_class(graph: Graph) -> None:
    """Split the edge of largest error, unless that would raise the error radius of any of its three nodes."""
    errors, wins, radii = graph.stats[ERROR], graph.stats[WINS], graph.stats[RADIUS]
    worst = 0
    for node in range(graph.counts[NODES]):
        if errors[node] > errors[worst]:
            worst = node
    if not graph.degrees[worst] or not errors[worst] or graph.counts[NODES] == len(graph.degrees):
        return
    partner = graph.links[worst, 0]
    for slot in range(graph.degrees[worst]):
        if errors[graph.links[worst, slot]] > errors[partner]:
            partner = graph.links[worst, slot]

    error, won = (errors[worst] + errors[partner]) / 6, (wins[worst] + wins[partner]) / 4
    if error / won > (radii[worst] + radii[partner]) / 4:
        return
    for end in (worst, partner):
        if errors[end] * (2 / 3) / (wins[end] * (3 / 4)) > radii[end]:
            return
    middle = _add_node(graph, error, won, error / won)
    _move(graph, middle, graph.vectors[worst], 1.0)
    _move(graph, middle, graph.vectors[partner], 0.5)
    _unlink(graph, worst, partner)
    for end in (worst, partner):
        errors[end] *= 2 / 3
        wins[end] *= 3 / 4
        radii[end] = errors[end] / wins[end]
        _link(graph, end, middle)


@kernel
def remove_noise(graph: Graph, noise: float) -> None:
    """Delete nodes with no neighbour, or with one and under ``noise`` times the mean wins; but leave two."""
    nodes, wins = graph.counts[NODES], graph.stats[WINS]
    mean = 0.0
    for node in range(nodes):
        mean += wins[node] / nodes
    doomed, left = np.empty(nodes, np.bool_), nodes
    for node in range(nodes):
        doomed[node] = graph.degrees[node] == 0 or (graph.degrees[node] == 1 and wins[node] < noise * mean)
        left -= doomed[node]
    if left >= 2:
        for node in range(nodes - 1, -1, -1):
            if doomed[node]:
                _remove_node(graph, node)


@inlined
def _idlest(graph: Graph) -> int:
    idlest = 0
    for node in range(graph.counts[NODES]):
        if graph.stats[LAST_USED, node] < graph.stats[LAST_USED, idlest]:
            idlest = node
    return idlest


@inlined
def _add_node(graph: Graph, error: float, wins: float, radius: float) -> int:
    node, stats = graph.counts[NODES], graph.stats
    stats[ERROR, node], stats[WINS, node], stats[RADIUS, node] = error, wins, radius
    stats[LAST_USED, node] = graph.counts[SIGNALS]
    graph.degrees[node] = 0
    graph.counts[NODES] += 1
    return node


@inlined
def _remove_node(graph: Graph, node: int) -> None:
    """The last node takes its place."""
    while graph.degrees[node]:
        _unlink(graph, node, graph.links[node, 0])
    graph.counts[NODES] -= 1
    last = graph.counts[NODES]
    _move(graph, node, graph.vectors[last], 1.0)
    for values in graph.stats:
        values[node] = values[last]
    graph.degrees[node] = graph.degrees[last]
    for slot in range(graph.degrees[node]):
        other = graph.links[last, slot]
        graph.links[node, slot], graph.ages[node, slot] = other, graph.ages[last, slot]
        graph.links[other, _slot(graph, other, last)] = node


@inlined
def _slot(graph: Graph, node: int, other: int) -> int:
    """Where ``other`` stands among the node's links; the first free place if it is not there."""
    slot = 0
    while slot < graph.degrees[node] and graph.links[node, slot] != other:
        slot += 1
    return slot


@inlined
def _link(graph: Graph, one: int, two: int) -> None:
    """Make the edge, or reset its age."""
    for node, other in ((one, two), (two, one)):
        slot = _slot(graph, node, other)
        graph.links[node, slot], graph.ages[node, slot] = other, 0
        graph.degrees[node] = max(graph.degrees[node], slot + 1)
        graph.counts[WIDEST] = max(graph.counts[WIDEST], slot + 1)


@inlined
def _unlink(graph: Graph, one: int, two: int) -> None:
    for node, other in ((one, two), (two, one)):
        slot, last = _slot(graph, node, other), graph.degrees[node] - 1
        graph.links[node, slot], graph.ages[node, slot] = graph.links[node, last], graph.ages[node, last]
        graph.degrees[node] = last
