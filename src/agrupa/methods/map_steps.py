"""The phases of a map's training, and training a row at a time."""

from typing import NamedTuple

import numpy as np

from agrupa.kernels.chunks import chunk_slices
from agrupa.kernels.jit import frozen
from agrupa.kernels.som import from_blocks, sequential_steps, to_blocks
from agrupa.methods.grid import Grid

DECAYS = {"linear": lambda progress: 1 - 0.99 * progress, "inverse": lambda progress: 1 / (1 + 99 * progress)}


class Phase(NamedTuple):
    epochs: int
    first_sigma: float
    last_sigma: float

    def sigma(self, progress: float | np.ndarray) -> float | np.ndarray:
        return self.first_sigma + (self.last_sigma - self.first_sigma) * progress


def train_sequential(
    X: np.ndarray,
    start: np.ndarray,
    grid: Grid,
    phases: tuple[Phase, Phase],
    learning_rates: tuple[float, float],
    decay: str,
    rng: np.random.Generator,
) -> np.ndarray:
    origin = start.mean(axis=0).astype(X.dtype)  # far from zero, small steps would be lost to rounding
    blocks = to_blocks(start - origin, X.dtype)
    places = to_blocks(np.column_stack([grid.positions, np.arange(grid.size)]), X.dtype)
    for phase, first_rate in zip(phases, learning_rates, strict=True):
        total = phase.epochs * len(X)
        for steps in chunk_slices((total, X.shape[1])):
            progress = np.arange(steps.start, steps.stop) / max(total - 1, 1)
            rows = _gather(X, rng.integers(len(X), size=len(progress)))
            rows -= origin
            rates = first_rate * DECAYS[decay](progress)
            sequential_steps(frozen(rows), phase.sigma(progress), rates, places, grid.cols, grid.row_step, blocks)
    return np.ascontiguousarray(from_blocks(blocks, grid.size) + origin)


def _gather(X: np.ndarray, index: np.ndarray) -> np.ndarray:
    """``take`` is the faster on narrow rows, but copies all of an array that is not C-contiguous."""
    return X.take(index, axis=0) if X.flags.c_contiguous else X[index]
