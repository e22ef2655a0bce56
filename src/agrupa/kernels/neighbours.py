"""The k nearest prototypes of each row, by the tiles of ``nearest``."""

from functools import partial

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from agrupa.kernels.chunks import map_tasks
from agrupa.kernels.jit import frozen, inlined, kernel
from agrupa.kernels.nearest import fill_tile, new_tile, search_chunks, tile_distances
from agrupa.kernels.simd import if_less, lanes, less_mask, load, splat, store

_LEAF_ROWS, _PATCH_ROWS, _TASK_ROWS = 32, 64, 512
_FLOAT32_LARGEST, _FLOAT32_SHARE = 1e30, 1e-12  # of squares


@kernel
def _k_nearest(
    visits: np.ndarray,
    boxes: np.ndarray,
    X: np.ndarray,
    prototypes: np.ndarray,
    index: np.ndarray,
    distance: np.ndarray,
) -> None:
    """X (n, d) and prototypes (m, d) in; index and distance (n, k) out, nearest first.

    A leaf is a run of prototypes, and boxes (leaves, 2, columns) bound it, in all columns or in none. Each patch of
    X meets the leaves in the order of its row of ``visits``, or of the last row.
    """
    half, k = lanes(X), index.shape[1]
    tile, limit, fresh = new_tile(X, X.shape[1]), new_tile(X, 1), new_tile(X, 1)
    # A sorted list for each row of the tile, from the second on; the first place of a list holds minus infinity.
    shape = 2 * half + 1, (k + half) // half * half
    kept, names = np.empty(shape, X.dtype), np.zeros(shape, X.dtype)
    for start in range(0, len(X), 2 * half):
        count = fill_tile(X, start, tile)
        kept[:] = np.inf
        for row in range(2 * half):
            limit[0, row], kept[row + 1, 0] = np.inf if row < count else -1, -np.inf
        for leaf in visits[min(start // _PATCH_ROWS, len(visits) - 1)]:
            if not _within(_box_distances(tile, boxes[leaf]), limit):
                continue
            for first in range(leaf * _LEAF_ROWS, min((leaf + 1) * _LEAF_ROWS, len(prototypes)), 4):
                pairs = tile_distances(tile, prototypes, first)
                for step in range(min(4, len(prototypes) - first)):
                    nearer = _within(pairs[step], limit)
                    store(fresh, 0, pairs[step][0])
                    store(fresh, half, pairs[step][1])
                    while nearer:
                        row = trailing_zeros(nearer)
                        nearer &= nearer - 1
                        limit[0, row] = max(fresh[0, row], kept[row + 1, k - 1])
                        _insert(kept, names, row + 1, splat(X, fresh[0, row]), splat(X, first + step))
        for row in range(count):
            for rank in range(k):
                distance[start + row, rank] = kept[row + 1, rank + 1]
                index[start + row, rank] = names[row + 1, rank + 1]


@inlined
def _within(pair: tuple, limit: np.ndarray) -> int:
    """A bit for each row of the tile whose distance is under its limit."""
    return less_mask(pair[0], load(limit, 0)) | less_mask(pair[1], load(limit, lanes(limit))) << lanes(limit)


@inlined
def _box_distances(tile: np.ndarray, box: np.ndarray) -> tuple:
    half = lanes(tile)
    left = right = splat(tile, 0)
    for column in range(box.shape[1]):
        low, high = splat(tile, box[0, column]), splat(tile, box[1, column])
        one, two = load(tile, 2 * half * column), load(tile, 2 * half * column + half)
        one = one - if_less(one, low, low, if_less(high, one, high, one))
        two = two - if_less(two, low, low, if_less(high, two, high, two))
        left, right = left + one * one, right + two * two
    return left, right


@inlined
def _insert(kept: np.ndarray, names: np.ndarray, row: int, value: np.ndarray, name: np.ndarray) -> None:
    """All that is farther moves one place back, with no branch to mispredict."""
    width = kept.shape[1]
    for at in range((row + 1) * width - lanes(kept), row * width - 1, -lanes(kept)):
        here, before = load(kept, at), load(kept, at - 1)
        store(kept, at, if_less(value, here, if_less(value, before, before, value), here))
        store(names, at, if_less(value, here, if_less(value, before, load(names, at - 1), name), load(names, at)))


def k_nearest(
    X: np.ndarray, prototypes: np.ndarray, k: int, n_jobs: int | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The (n, k) indices and squared distances of each row's k nearest prototypes. Ties go to the lowest index."""
    if not 1 <= k <= len(prototypes):
        raise ValueError(f"Cannot find the {k} nearest of {len(prototypes)} prototypes.")
    leaves = np.arange(len(prototypes[::_LEAF_ROWS]))
    search = partial(_k_nearest, leaves[None], np.empty((len(leaves), 2, 0), X.dtype))
    return search_chunks(search, X, prototypes, (len(X), k), n_jobs)


def nearest_among(X: np.ndarray, k: int, n_jobs: int | None = None) -> tuple[np.ndarray, np.ndarray]:
    """``k_nearest(X, X, k)`` with ties in any order, in float32 where that can tell the rows apart."""
    if not 1 <= k <= len(X):
        raise ValueError(f"Cannot find the {k} nearest of {len(X)} rows.")
    order, size = KDTree(X, _LEAF_ROWS, compact_nodes=False).indices, np.einsum("ij,ij->i", X, X)
    index, distance = _among(X.astype(np.float32) if size.max() < _FLOAT32_LARGEST else X, order, k, n_jobs)
    # Rounding moves a row by a share of its size, which the step to its nearest neighbour must dwarf.
    if len(blurred := np.flatnonzero(distance[:, min(1, k - 1)] < _FLOAT32_SHARE * size)):
        index[blurred], distance[blurred] = k_nearest(X[blurred], X, k, n_jobs)
    return index, distance


def _among(X: np.ndarray, order: np.ndarray, k: int, n_jobs: int | None) -> tuple[np.ndarray, np.ndarray]:
    """In ``order``, near rows lie together. Meeting the near leaves first rules out others, and spares insertions."""
    index, distance = np.empty((len(X), k), np.intp), np.empty((len(X), k), X.dtype)
    rows, starts = frozen(X.take(order, axis=0)), np.arange(0, len(X), _LEAF_ROWS)
    boxes = np.stack([np.minimum.reduceat(rows, starts), np.maximum.reduceat(rows, starts)], axis=1)
    middles = np.add.reduceat(rows, starts) / np.diff(starts, append=len(X))[:, None]

    def search(start: int) -> None:
        own = slice(start, start + _TASK_ROWS)
        patches = middles[own.start // _LEAF_ROWS : own.stop // _LEAF_ROWS : _PATCH_ROWS // _LEAF_ROWS]
        found, squared = np.empty_like(index[own]), np.empty_like(distance[own])
        _k_nearest(cdist(patches, middles).argsort(axis=1), boxes, rows[own], rows, found, squared)
        index[order[own]], distance[order[own]] = order.take(found), squared

    list(map_tasks(search, range(0, len(X), _TASK_ROWS), n_jobs))
    return index, distance
