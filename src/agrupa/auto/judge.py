"""Join pieces into groups, surest first, until every two groups that meet are likely enough to be apart.

The odds come from four small neural networks that were fitted on generated problems: benchmarks/fit_judge.py.
"""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np

from agrupa.auto.labels import renumbered
from agrupa.auto.mosaic import Mosaic

WEIGHTS_FILE = Path(__file__).with_name("judge.npz")
MOST_DEVIATIONS = 5  # a sign that lies farther from those seen in fitting tells no more
_SURE, _CLOSE_SECOND = -3.0, 2.0

Judge = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]  # (groups, pairs, signs) to log odds


@cache
def _weights() -> list[np.ndarray]:
    """The signs' means and deviations, then for each layer the matrices and the biases of all networks."""
    with np.load(WEIGHTS_FILE, allow_pickle=False) as stored:
        return [array.astype(np.float64) for array in stored.values()]


def odds_apart(signs: np.ndarray, weights: list[np.ndarray] | None = None) -> np.ndarray:
    """The log odds, for each row of signs, that its two groups are apart."""
    mean, deviation, *layers = weights or _weights()
    values = ((signs - mean) / deviation).clip(-MOST_DEVIATIONS, MOST_DEVIATIONS) @ layers[0] + layers[1]
    for matrix, bias in zip(layers[2::2], layers[3::2], strict=True):
        values = np.maximum(values, 0) @ matrix + bias
    return values.mean(axis=0)[:, 0]


def join(
    mosaic: Mosaic,
    bar: float,
    judge: Judge = lambda groups, pairs, signs: odds_apart(signs),
    start: np.ndarray | None = None,
) -> np.ndarray:
    """Each piece's group, once all log odds have reached the bar. ``start`` holds groups that are joined already."""
    groups = np.arange(len(mosaic.sizes)) if start is None else start
    while np.diff(groups[mosaic.seams.ends]).any():
        pairs, signs = mosaic.meetings(groups)
        odds, lowest = judge(groups, pairs, signs), np.full(groups.max() + 1, np.inf)
        for side in pairs:
            np.minimum.at(lowest, side, odds)
        # Each join changes the signs around it, so doubtful ones wait until the sure ones are done.
        ready = (odds < bar) & (odds <= lowest[pairs].min(axis=0)) & (odds <= max(odds.min() + _CLOSE_SECOND, _SURE))
        if not ready.any():
            break
        owner = np.arange(len(lowest))
        owner[pairs[:, ready].max(axis=0)] = pairs[:, ready].min(axis=0)
        groups = renumbered(owner[groups])
    return groups
