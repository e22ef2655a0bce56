"""Nearest-prototype search. Ties go to the lowest index; distances are squared and Euclidean.

A tile of rows lies across the vector lanes and meets four prototypes at a time. Distances come from
differences, not from |x|^2 - 2 x.p + |p|^2, so they stay right far from the origin.
"""

from collections.abc import Callable

import numpy as np

from agrupa.kernels.chunks import fill_chunks
from agrupa.kernels.jit import frozen, inlined, kernel
from agrupa.kernels.simd import VECTOR_BYTES, if_less, lanes, load, splat, store

_INSERTION_WORK = 500  # keeping one more neighbour of a row costs about this many vectorised multiply-adds


@inlined
def squared_distance(one: np.ndarray, other: np.ndarray) -> float:
    total = 0.0
    for column in range(len(one)):
        total += (one[column] - other[column]) * (one[column] - other[column])
    return total


@inlined
def new_tile(like: np.ndarray, depth: int) -> np.ndarray:
    """A zeroed (depth, two vectors) array, aligned so that no vector straddles a cache line."""
    width = 2 * lanes(like)
    memory = np.zeros((depth + 1) * width, like.dtype)
    skip = -np.intp(memory.ctypes.data) % VECTOR_BYTES // like.itemsize
    return memory[skip : skip + depth * width].reshape(depth, width)


@inlined
def fill_tile(X: np.ndarray, start: int, tile: np.ndarray) -> int:
    """Transpose the rows from ``start`` into the tile and return how many there were."""
    count = min(2 * lanes(X), len(X) - start)
    whole = count - count % 8
    for first in range(0, whole, 8):  # eight rows at a time, so that each write fills half a cache line or more
        for column in range(X.shape[1]):
            for row in range(8):
                tile[column, np.uintp(first + row)] = X[np.uintp(start + first + row), column]
    for row in range(whole, count):
        for column in range(X.shape[1]):
            tile[column, row] = X[start + row, column]
    return count


@inlined
def tile_distances(tile: np.ndarray, prototypes: np.ndarray, first: int) -> tuple:
    """(left half, right half) of the tile against four prototypes; past the end, the last one repeats."""
    half, last = lanes(tile), len(prototypes) - 1
    p, q = prototypes[first], prototypes[min(first + 1, last)]
    r, s = prototypes[min(first + 2, last)], prototypes[min(first + 3, last)]
    p0 = p1 = q0 = q1 = r0 = r1 = s0 = s1 = splat(tile, 0)
    for column in range(len(tile)):
        left, right = load(tile, 2 * half * column), load(tile, 2 * half * column + half)
        p0, p1 = add_squares(p0, p1, left, right, splat(tile, p[column]))
        q0, q1 = add_squares(q0, q1, left, right, splat(tile, q[column]))
        r0, r1 = add_squares(r0, r1, left, right, splat(tile, r[column]))
        s0, s1 = add_squares(s0, s1, left, right, splat(tile, s[column]))
    return (p0, p1), (q0, q1), (r0, r1), (s0, s1)


@inlined
def add_squares(sum0: np.ndarray, sum1: np.ndarray, left: np.ndarray, right: np.ndarray, value: np.ndarray) -> tuple:
    left, right = left - value, right - value
    return sum0 + left * left, sum1 + right * right


@inlined
def _keep_nearer(best: tuple, pair: tuple, index: np.ndarray) -> tuple:
    low0, low1, at0, at1 = best
    new0, new1 = pair
    return (
        if_less(new0, low0, new0, low0),
        if_less(new1, low1, new1, low1),
        if_less(new0, low0, index, at0),
        if_less(new1, low1, index, at1),
    )


@kernel
def search_nearest(X: np.ndarray, prototypes: np.ndarray, index: np.ndarray, distance: np.ndarray) -> None:
    """X (n, d) and prototypes (m, d) in; index (n,) and distance (n,) out."""
    half = lanes(X)
    tile, found = new_tile(X, X.shape[1]), new_tile(X, 2)
    one = splat(X, 1)
    for start in range(0, len(X), 2 * half):
        count = fill_tile(X, start, tile)
        at = splat(X, 0)  # indices ride in float lanes, exact up to 2^24
        best = (splat(X, np.inf), splat(X, np.inf), at, at)
        for first in range(0, len(prototypes), 4):
            p, q, r, s = tile_distances(tile, prototypes, first)
            best = _keep_nearer(_keep_nearer(best, p, at), q, at + one)
            at = at + one + one
            best = _keep_nearer(_keep_nearer(best, r, at), s, at + one)
            at = at + one + one
        for part in range(4):
            store(found, part * half, best[part])
        for row in range(count):
            distance[start + row] = found[0, row]
            index[start + row] = found[1, row]


def nearest_in_chunk(X: np.ndarray, prototypes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """``nearest`` on the calling thread, for functions that already run on a chunk."""
    index, distance = np.empty(len(X), np.intp), np.empty(len(X), X.dtype)
    search_nearest(frozen(X), _checked(prototypes, X), index, distance)
    return index, distance


def nearest(X: np.ndarray, prototypes: np.ndarray, n_jobs: int | None = None) -> tuple[np.ndarray, np.ndarray]:
    """For each row of a float array, the index of its nearest prototype and the squared distance to it."""
    return search_chunks(search_nearest, X, prototypes, (len(X),), n_jobs)


def search_chunks(
    search: Callable[..., None], X: np.ndarray, prototypes: np.ndarray, shape: tuple[int, ...], n_jobs: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """Run a search kernel on every chunk; ``shape`` is that of the indices and distances that it fills."""
    index, distance = np.empty(shape, np.intp), np.empty(shape, X.dtype)
    prototypes = _checked(prototypes, X)
    fill_chunks(
        lambda rows, *out: search(frozen(rows), prototypes, *out),
        X,
        index,
        distance,
        row_work=prototypes.size + _INSERTION_WORK * sum(shape[1:]),
        n_jobs=n_jobs,
    )
    return index, distance


def _checked(prototypes: np.ndarray, X: np.ndarray) -> np.ndarray:
    """The kernels check no bounds."""
    if prototypes.shape[1:] != X.shape[1:] or not 0 < len(prototypes) <= 1 << 24:
        raise ValueError(f"Cannot search prototypes of shape {prototypes.shape} for rows of shape {X.shape}.")
    return frozen(prototypes, X.dtype)
