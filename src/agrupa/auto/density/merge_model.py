"""Join components into groups, surest first, until every two groups that meet are likely enough to be apart."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from agrupa.auto.density.component_graph import ComponentGraph
from agrupa.auto.network import load_network
from agrupa.matrix.labels import renumbered

_SURE, _CLOSE_SECOND = -3.0, 2.0

type MergeModel = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]  # (groups, pairs, features) to log odds


class Joined(NamedTuple):
    groups: np.ndarray  # of each component
    highest_joined: float  # the log odds of being apart, of the most doubtful join
    apart: np.ndarray  # those of the pairs that still meet


def join(
    components: ComponentGraph,
    threshold: float,
    start: Joined | None = None,
    model: MergeModel = lambda groups, pairs, features: load_network("merge_model")(features),
) -> Joined:
    """Join until all log odds have reached the threshold, going on from ``start``."""
    if start is not None and (start.apart >= threshold).all():
        return start
    groups, highest = (np.arange(len(components.sizes)), -np.inf) if start is None else start[:2]
    while np.diff(groups[components.edges.ends]).any():
        pairs, features = components.adjacent_pairs(groups)
        odds, lowest = model(groups, pairs, features), np.full(groups.max() + 1, np.inf)
        for side in pairs:
            np.minimum.at(lowest, side, odds)
        # Each join changes the features around it, so doubtful ones wait until the sure ones are done.
        soon = max(odds.min() + _CLOSE_SECOND, _SURE)
        ready = (odds < threshold) & (odds <= lowest[pairs].min(axis=0)) & (odds <= soon)
        if not ready.any():
            return Joined(groups, highest, odds)
        owner = np.arange(len(lowest))
        owner[pairs[:, ready].max(axis=0)] = pairs[:, ready].min(axis=0)
        groups, highest = renumbered(owner[groups]), max(highest, odds[ready].max())
    return Joined(groups, highest, np.empty(0))
