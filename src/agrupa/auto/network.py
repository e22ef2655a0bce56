"""The small neural networks that AutoCluster consults. benchmarks/fit_weights.py fits them."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

FOLDER = Path(__file__).with_name("weights")
MOST_DEVIATIONS = 5  # a feature that lies farther from those seen in fitting tells no more


class Network(NamedTuple):
    """The mean of several multilayer perceptrons."""

    features: list[str]
    mean: np.ndarray
    deviation: np.ndarray
    layers: list[np.ndarray]  # for each layer the matrices, and then the biases, of all perceptrons

    def __call__(self, features: np.ndarray) -> np.ndarray:
        """A score for each row of features."""
        values = ((features - self.mean) / self.deviation).clip(-MOST_DEVIATIONS, MOST_DEVIATIONS)
        values = values @ self.layers[0] + self.layers[1]
        for matrix, bias in zip(self.layers[2::2], self.layers[3::2], strict=True):
            values = np.maximum(values, 0) @ matrix + bias
        return values.mean(axis=0)[:, 0]

    def save(self, name: str) -> None:
        layers = (layer.astype(np.float16) for layer in self.layers)
        np.savez_compressed(FOLDER / name, self.features, self.mean, self.deviation, *layers)


@cache
def load_network(name: str) -> Network:
    with np.load(FOLDER / f"{name}.npz", allow_pickle=False) as stored:
        features, mean, deviation, *layers = stored.values()
    return Network(features.tolist(), mean, deviation, [layer.astype(np.float64) for layer in layers])
