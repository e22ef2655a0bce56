"""One fused pass of fuzzy c-means: distances, memberships and centre sums, a tile of rows at a time.

Narrow tables put rows across the vector lanes, as ``nearest`` does. Wide ones put columns there, which saves
transposing. Both sum differences from a centre, never coordinates, so float32 stays accurate far from the origin.
"""

import numpy as np

from agrupa.kernels.jit import inlined, kernel, read_only
from agrupa.kernels.nearest import fill_tile, new_tile, tile_distances
from agrupa.kernels.simd import if_less, lanes, load, splat, store
from agrupa.kernels.simd_math import total, unit_power


@inlined
def _narrow_distances(tile: np.ndarray, centres: np.ndarray, table: np.ndarray) -> None:
    half = lanes(tile)
    for first in range(0, len(centres), 4):
        pairs = tile_distances(tile, centres, first)
        for step in range(4):
            store(table, 2 * half * (first + step), pairs[step][0])
            store(table, 2 * half * (first + step) + half, pairs[step][1])


@inlined
def _narrow_pulls(tile: np.ndarray, centres: np.ndarray, table: np.ndarray, sums: np.ndarray) -> None:
    """Adds to sums, which holds a vector for each centre and column."""
    half, d = lanes(tile), len(tile)
    for centre in range(len(centres)):
        weight0, weight1 = load(table, 2 * half * centre), load(table, 2 * half * centre + half)
        for column in range(d):
            value, at = splat(tile, centres[centre, column]), half * (centre * d + column)
            left, right = load(tile, 2 * half * column) - value, load(tile, 2 * half * column + half) - value
            store(sums, at, load(sums, at) + weight0 * left + weight1 * right)


@inlined
def _four_offsets(centres: np.ndarray, first: int) -> tuple:
    """Where four centres start; past the end, the last one repeats."""
    last, d = len(centres) - 1, centres.shape[1]
    return first * d, min(first + 1, last) * d, min(first + 2, last) * d, min(first + 3, last) * d


@inlined
def _four_vectors(centres: np.ndarray, offsets: tuple, column: int) -> tuple:
    p, q, r, s = offsets
    return load(centres, p + column), load(centres, q + column), load(centres, r + column), load(centres, s + column)


@inlined
def _add_four_squares(sums: tuple, x: np.ndarray, four: tuple, keep: np.ndarray) -> tuple:
    p, q, r, s = (x - four[0]) * keep, (x - four[1]) * keep, (x - four[2]) * keep, (x - four[3]) * keep
    return sums[0] + p * p, sums[1] + q * q, sums[2] + r * r, sums[3] + s * s


@kernel
def _wide_distances(X: np.ndarray, start: int, centres: np.ndarray, tail: np.ndarray, table: np.ndarray) -> None:
    """A row's last vector overlaps the one before it; ``tail`` is 1 in its new lanes and 0 in the others."""
    half, d = lanes(X), X.shape[1]
    zero, one = splat(X, 0), splat(X, 1)
    for row in range(0, min(2 * half, len(X) - start), 2):
        upper, lower = (start + row) * d, min(start + row + 1, len(X) - 1) * d
        for first in range(0, len(centres), 4):
            offsets = _four_offsets(centres, first)
            four, blank = _four_vectors(centres, offsets, d - half), (zero, zero, zero, zero)
            above = _add_four_squares(blank, load(X, upper + d - half), four, load(tail, 0))
            below = _add_four_squares(blank, load(X, lower + d - half), four, load(tail, 0))
            for column in range(0, d - half, half):
                four = _four_vectors(centres, offsets, column)
                above = _add_four_squares(above, load(X, upper + column), four, one)
                below = _add_four_squares(below, load(X, lower + column), four, one)
            for step in range(4):
                table[first + step, row], table[first + step, row + 1] = total(above[step]), total(below[step])


@kernel
def _wide_pulls(
    X: np.ndarray, start: int, centres: np.ndarray, tail: np.ndarray, table: np.ndarray, sums: np.ndarray
) -> None:
    """Adds to sums, which holds a number for each centre and column."""
    half, d = lanes(X), X.shape[1]
    for block in range(0, d, half):
        column = min(block, d - half)
        keep = splat(X, 1) if block < d - half else load(tail, 0)
        for first in range(0, len(centres), 4):
            four = _four_vectors(centres, _four_offsets(centres, first), column)
            p = q = r = s = splat(X, 0)
            for row in range(min(2 * half, len(X) - start)):
                x = load(X, (start + row) * d + column)
                p = p + splat(X, table[first, row]) * (x - four[0])
                q = q + splat(X, table[first + 1, row]) * (x - four[1])
                r = r + splat(X, table[first + 2, row]) * (x - four[2])
                s = s + splat(X, table[first + 3, row]) * (x - four[3])
            for step in range(min(4, len(centres) - first)):
                at = (first + step) * d + column
                store(sums, at, load(sums, at) + keep * (p, q, r, s)[step])


@inlined
def _share(table: np.ndarray, k: int, side: int, m: float, raised: bool, weight: np.ndarray) -> tuple:
    """Turn one vector of squared distances per centre into memberships u, or into weight * u^m if ``raised``.

    Returns each row's nearest centre and its term of the objective. Only ratios of the least distance to the others
    are raised to a power, so nothing overflows for m near 1, and centres at distance 0 share a row equally.
    """
    width, one = 2 * lanes(table), splat(table, 1)
    least, nearest = load(table, side), splat(table, 0)
    for centre in range(1, k):
        distance = load(table, width * centre + side)
        nearest = if_less(distance, least, splat(table, centre), nearest)
        least = if_less(distance, least, distance, least)
    shares, exponent = splat(table, 0), splat(table, 1 / (m - 1))
    for at in range(side, width * k, width):
        ratio = if_less(least, load(table, at), least / load(table, at), one)
        share = ratio if m == 2 else unit_power(ratio, exponent)
        shares = shares + share
        store(table, at, share * ratio if raised else share)  # share^m = share * ratio
    top = one / shares
    top_raised = weight * (top * top if m == 2 else unit_power(top, splat(table, m)))
    for at in range(side, width * k, width):
        store(table, at, load(table, at) * (top_raised if raised else top))
    return nearest, least * shares * top_raised


@kernel
def fuzzy_pass(
    X: np.ndarray,
    weights: np.ndarray,
    centres: np.ndarray,
    m: float,
    pulls: np.ndarray,
    memberships: np.ndarray,
    labels: np.ndarray,
) -> float:
    """X (n, d), weights (n,) or (0,) and centres (k, d) in. Returns the objective, and does one of two jobs.

    Given pulls (k, d + 1), it fills them with the sums of w u^m (x - centre) and, last, of w u^m.
    Given pulls with no rows, it fills labels (n,) and memberships, which may be (n, k) or have no rows.
    """
    half, (k, d) = lanes(X), centres.shape
    wide, moving = d >= 2 * half, len(pulls) > 0
    tile, table, masses = new_tile(X, 0 if wide else d), new_tile(X, k + 3), new_tile(X, k)
    sums = new_tile(X, k * d * moving // (2 * half if wide else 2) + 1)
    tail, weight, nearest = new_tile(X, 1), new_tile(X, 1), new_tile(X, 1)
    tail[0, -d % half :] = 1
    weight[:] = 1
    objective = 0.0
    for start in range(0, len(X), 2 * half):
        count = min(2 * half, len(X) - start)
        if len(weights):
            for row in range(count):
                weight[0, row] = weights[start + row]
        for row in range(count, 2 * half):
            weight[0, row] = 0
        if wide:
            _wide_distances(X, start, centres, tail, table)
        else:
            fill_tile(X, start, tile)
            _narrow_distances(tile, centres, table)
        for side in range(0, 2 * half, half):
            index, terms = _share(table, k, side, m, moving, load(weight, side))
            store(nearest, side, index)
            objective += total(terms)
        if not moving:
            _write_rows(table, nearest, start, count, memberships, labels)
            continue
        for at in range(0, 2 * half * k, half):
            store(masses, at, load(masses, at) + load(table, at))
        if wide:
            _wide_pulls(X, start, centres, tail, table, sums)
        else:
            _narrow_pulls(tile, centres, table, sums)
    for centre in range(len(pulls)):
        for column in range(d):
            at = centre * d + column
            pulls[centre, column] = sums.flat[at] if wide else total(load(sums, half * at))
        pulls[centre, d] = total(load(masses, 2 * half * centre) + load(masses, 2 * half * centre + half))
    return objective


@inlined
def _write_rows(
    table: np.ndarray, nearest: np.ndarray, start: int, count: int, memberships: np.ndarray, labels: np.ndarray
) -> None:
    for row in range(count):
        labels[start + row] = nearest[0, row]
    for centre in range(memberships.shape[1] if len(memberships) else 0):
        for row in range(count):
            memberships[start + row, centre] = table[centre, row]


@kernel
def follow_pulls(centres: np.ndarray, pulls: np.ndarray) -> float:
    """Move each centre to the weighted mean of the rows, unless nothing pulls it. Returns the longest move."""
    longest, d = 0.0, centres.shape[1]
    for centre in range(len(centres)):
        move = 0.0
        for column in range(d if pulls[centre, d] > 0 else 0):
            before = centres[centre, column]
            centres[centre, column] = before + pulls[centre, column] / pulls[centre, d]
            move += np.float64(centres[centre, column] - before) ** 2
        longest = max(longest, move)
    return np.sqrt(longest)


@kernel
def fuzzy_rounds(X: np.ndarray, weights: np.ndarray, centres: np.ndarray, m: float, max_iter: int, tol: float) -> int:
    """Move the centres until every move is below ``tol``, without returning to Python. Returns the rounds done."""
    pulls = np.empty((len(centres), X.shape[1] + 1))
    no_memberships, no_labels = np.empty((0, 0), X.dtype), np.empty(0, np.intp)
    for done in range(1, max_iter + 1):
        fuzzy_pass(X, weights, read_only(centres), m, pulls, no_memberships, no_labels)
        if follow_pulls(centres, pulls) < tol:
            return done
    return max_iter


@kernel
def tightest_pair(centres: np.ndarray, means: np.ndarray) -> float:
    """The least ratio of the gap between two centres to the gap, along the same line, between their rows' means."""
    least = np.inf
    for one in range(len(centres)):
        for other in range(one):
            gap = reach = 0.0
            for column in range(centres.shape[1]):
                step = np.float64(centres[one, column] - centres[other, column])
                gap += step * step
                reach += step * (means[one, column] - means[other, column])
            least = min(least, gap / reach if reach > 0 else 0.0)
    return least
