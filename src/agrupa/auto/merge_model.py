"""Join components into groups, surest first, until every two groups that meet are likely enough to be apart.

The odds come from four small neural networks that were fitted on generated problems: benchmarks/fit_merge_model.py.
"""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np

from agrupa.auto.component_graph import ComponentGraph
from agrupa.matrix.labels import renumbered

WEIGHTS_FILE = Path(__file__).with_name("merge_model.npz")
MOST_DEVIATIONS = 5  # a feature that lies farther from those seen in fitting tells no more
_SURE, _CLOSE_SECOND = -3.0, 2.0

MergeModel = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]  # (groups, pairs, features) to log odds


@cache
def _weights() -> list[np.ndarray]:
    """The features' means and deviations, then for each layer the matrices and the biases of all networks."""
    with np.load(WEIGHTS_FILE, allow_pickle=False) as stored:
        return [array.astype(np.float64) for array in stored.values()]


def odds_apart(features: np.ndarray, weights: list[np.ndarray] | None = None) -> np.ndarray:
    """The log odds, for each row of features, that its two groups are apart."""
    mean, deviation, *layers = weights or _weights()
    values = ((features - mean) / deviation).clip(-MOST_DEVIATIONS, MOST_DEVIATIONS) @ layers[0] + layers[1]
    for matrix, bias in zip(layers[2::2], layers[3::2], strict=True):
        values = np.maximum(values, 0) @ matrix + bias
    return values.mean(axis=0)[:, 0]


def join(
    component_graph: ComponentGraph,
    threshold: float,
    judge: MergeModel = lambda groups, pairs, features: odds_apart(features),
    start: np.ndarray | None = None,
) -> np.ndarray:
    """Each component's group, once all log odds have reached the threshold. ``start`` holds earlier joins."""
    groups = np.arange(len(component_graph.sizes)) if start is None else start
    while np.diff(groups[component_graph.edges.ends]).any():
        pairs, features = component_graph.adjacent_pairs(groups)
        odds, lowest = judge(groups, pairs, features), np.full(groups.max() + 1, np.inf)
        for side in pairs:
            np.minimum.at(lowest, side, odds)
        # Each join changes the features around it, so doubtful ones wait until the sure ones are done.
        ready = (
            (odds < threshold) & (odds <= lowest[pairs].min(axis=0)) & (odds <= max(odds.min() + _CLOSE_SECOND, _SURE))
        )
        if not ready.any():
            break
        owner = np.arange(len(lowest))
        owner[pairs[:, ready].max(axis=0)] = pairs[:, ready].min(axis=0)
        groups = renumbered(owner[groups])
    return groups
