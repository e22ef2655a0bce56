"""The two updates of a self-organising map. Units are numbered row by row."""

import math

import numpy as np

from agrupa.kernels.jit import inlined, kernel
from agrupa.kernels.simd import VECTOR_BYTES, if_less, lanes, load, lowest, splat, store
from agrupa.kernels.simd_math import exp

REACH = 4.0  # in sigmas: a sequential step leaves farther units alone, where the pull is under 0.04% of the winner's
_UNDERFLOW = 21.0  # in sigmas: past this a factor is under 1e-95, and products of two would near the denormals


@inlined
def _add_scaled(target: np.ndarray, source: np.ndarray, factor: float) -> None:
    for cell in range(len(target)):
        target[cell] += factor * source[cell]


@kernel
def batch_update(
    sums: np.ndarray, hits: np.ndarray, cols: int, row_step: float, shift: float, sigma: float, prototypes: np.ndarray
) -> None:
    """Move prototypes (m, d) to the Gaussian-weighted means of the units' sums (m, d) and hits (m,).

    The Gaussian is separable, so it is applied down the map and then across. Odd rows lie ``shift`` to the right,
    so what comes from odd and from even rows is kept apart in between.
    """
    rows, depth = len(hits) // cols, sums.shape[1] + 1
    source = np.empty((rows, cols * depth))
    for unit in range(len(hits)):
        cells = source[unit // cols, unit % cols * depth :]
        for column in range(depth - 1):
            cells[column] = sums[unit, column]
        cells[depth - 1] = hits[unit]

    down, across = np.empty(rows), np.empty((3, 2 * cols - 1))
    for gap in range(rows):
        down[gap] = _bell(gap * row_step / sigma)
    for side in range(3):
        for gap in range(1 - cols, cols):
            across[side, gap + cols - 1] = _bell((gap + (side - 1) * shift) / sigma)

    by_parity, total = np.empty((2, cols * depth)), np.empty(cols * depth)
    for row in range(rows):
        by_parity[:] = 0
        total[:] = 0
        for other in range(rows):
            if down[abs(other - row)] > 0:
                _add_scaled(by_parity[other % 2], source[other], down[abs(other - row)])
        for parity in range(2):
            for gap in range(1 - cols, cols):
                factor = across[1 + parity - row % 2, gap + cols - 1]
                if factor > 0:
                    first, last = max(0, -gap) * depth, min(cols, cols - gap) * depth
                    _add_scaled(total[first:last], by_parity[parity, first + gap * depth :], factor)
        for col in range(cols):
            cells, prototype = total[col * depth :], prototypes[row * cols + col]
            if cells[depth - 1] > 0:
                for column in range(depth - 1):
                    prototype[column] = cells[column] / cells[depth - 1]


@inlined
def _bell(sigmas: float) -> float:
    return math.exp(-0.5 * sigmas * sigmas) if abs(sigmas) < _UNDERFLOW else 0.0


def to_blocks(table: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """(m, d) as aligned (blocks, d, lanes), a unit to a lane. Spare lanes repeat the last unit."""
    width = VECTOR_BYTES // dtype.itemsize
    units = np.minimum(np.arange(-(-len(table) // width) * width), len(table) - 1)
    memory = np.empty(len(units) * table.shape[1] + width, dtype)
    skip = -memory.ctypes.data % VECTOR_BYTES // dtype.itemsize
    blocks = memory[skip : skip - width].reshape(-1, table.shape[1], width)
    blocks[:] = table[units].reshape(-1, width, table.shape[1]).transpose(0, 2, 1)
    return blocks


def from_blocks(blocks: np.ndarray, units: int) -> np.ndarray:
    return blocks.transpose(0, 2, 1).reshape(-1, blocks.shape[1])[:units]


@inlined
def _winner(row: np.ndarray, blocks: np.ndarray, places: np.ndarray) -> int:
    width, depth = lanes(blocks), blocks.shape[1]
    low, at = splat(blocks, np.inf), splat(blocks, 0)
    for block in range(len(blocks)):
        distance = splat(blocks, 0)
        for column in range(depth):
            gap = load(blocks, (block * depth + column) * width) - splat(blocks, row[column])
            distance = distance + gap * gap
        at = if_less(distance, low, load(places, (3 * block + 2) * width), at)
        low = if_less(distance, low, distance, low)
    return int(lowest(if_less(splat(blocks, lowest(low)), low, splat(blocks, np.inf), at)))


@kernel
def sequential_steps(
    X: np.ndarray,
    sigmas: np.ndarray,
    rates: np.ndarray,
    places: np.ndarray,
    cols: int,
    row_step: float,
    blocks: np.ndarray,
) -> None:
    """Present the rows of X (n, d) in order, each with its sigma and rate (n,).

    ``blocks`` (in and out) holds the prototypes and ``places`` each unit's x, y and number, both from ``to_blocks``.
    """
    width, depth = lanes(blocks), blocks.shape[1]
    limit, zero = splat(blocks, REACH * REACH / 2), splat(blocks, 0)
    for step in range(len(X)):
        row, sigma = X[step], sigmas[step]
        winner = _winner(row, blocks, places)
        x = splat(blocks, places[winner // width, 0, winner % width])
        y = splat(blocks, places[winner // width, 1, winner % width])
        sharpness, rate = splat(blocks, 0.5 / (sigma * sigma)), splat(blocks, rates[step])
        span = int(REACH * sigma / row_step) * cols + min(cols, int(REACH * sigma) + 1)
        for block in range(max(0, winner - span) // width, min(len(blocks), (winner + span) // width + 1)):
            dx, dy = load(places, 3 * block * width) - x, load(places, (3 * block + 1) * width) - y
            exponent = (dx * dx + dy * dy) * sharpness
            pull = if_less(exponent, limit, rate * exp(zero - exponent), zero)
            for column in range(depth):
                at = (block * depth + column) * width
                values = load(blocks, at)
                store(blocks, at, values + pull * (splat(blocks, row[column]) - values))
