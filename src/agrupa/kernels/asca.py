"""ASCA's division of a cluster along ant trails."""

import numpy as np

from agrupa.kernels.jit import inlined, kernel


@inlined
def _pair_mean(table: np.ndarray, weights: np.ndarray) -> float:
    """The weighted mean of a square table with a zero diagonal, over its other cells."""
    total, mass, before = 0.0, 0.0, 0.0
    for one in range(len(table)):
        values, part = table[one], 0.0
        for other in range(one):
            part += weights[other] * values[other]
        total += weights[one] * part
        mass += weights[one] * before
        before += weights[one]
    return total / mass


@kernel
def lay_trails(distances: np.ndarray, members: np.ndarray, weights: np.ndarray, rho: float, trails: np.ndarray) -> None:
    """trails (m, m) out: the pheromone between members (m,) of weights (m,) where it is strong, else 0."""
    size = len(members)
    for one in range(size):
        source, values = distances[members[one]], trails[one]
        for other in range(size):
            values[other] = source[members[other]]
    scale = _pair_mean(trails, weights)
    if scale == 0:
        return
    cells = trails.reshape(-1)
    for cell in range(len(cells)):
        cells[cell] = scale / max(cells[cell], 0.1 * scale)
    mean = _pair_mean(trails, weights)
    for cell in range(len(cells)):
        cells[cell] *= (2 - rho) if cells[cell] > mean else (1 - rho)
    mean = _pair_mean(trails, weights)
    for cell in range(len(cells)):
        cells[cell] = cells[cell] if cells[cell] >= mean else 0
    for one in range(size):
        trails[one, one] = 0


@kernel
def collect(trails: np.ndarray, weights: np.ndarray, collections: np.ndarray) -> None:
    """collections (m,), 0 on entry, gets the number from 1 of the ant that collects each member."""
    size = len(weights)
    # Counting the trails to free members tells exactly when none is left; their rounded sum would not.
    strength, open_trails = np.zeros(size), np.zeros(size, np.intp)
    for member in range(size):
        _tally(trails[member], weights[member], 1, strength, open_trails)
    for ant in range(1, size):
        start, strongest = -1, -np.inf
        for member in range(size):
            if collections[member] == 0 and open_trails[member] and strength[member] > strongest:
                start, strongest = member, strength[member]
        if start < 0:
            return
        for member in range(size):
            if collections[member] == 0 and (member == start or trails[start, member] > 0):
                collections[member] = ant
                _tally(trails[member], weights[member], -1, strength, open_trails)


@inlined
def _tally(trails: np.ndarray, weight: float, sign: int, strength: np.ndarray, open_trails: np.ndarray) -> None:
    for other in range(len(trails)):
        strength[other] += sign * weight * trails[other]
        open_trails[other] += sign * (trails[other] > 0)
