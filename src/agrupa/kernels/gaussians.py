"""The two halves of an EM step for a mixture of Gaussians, in float64.

The last axis of columns, shares and factors has room for whole pairs of vectors: see ``simd.padded``.
"""

import numpy as np

from agrupa.kernels.jit import inlined, kernel
from agrupa.kernels.simd import if_less, lanes, less_mask, load, splat, store
from agrupa.kernels.simd_math import exp, total

_NEGLIGIBLE = -6.0  # a log share below this counts as zero, which spares the moments most of the rows


@inlined
def cholesky(matrix: np.ndarray) -> float:
    """Replace the upper triangle by U such that it is U'U, and return the log determinant.

    A further column b becomes the solution x of U'x = b.
    """
    d, width, step = len(matrix), matrix.shape[1], lanes(matrix)
    log_determinant = 0.0
    for i in range(d):
        pivot = matrix[i, i]
        for done in range(i):
            pivot -= matrix[done, i] * matrix[done, i]
        root = np.sqrt(max(pivot, 1e-300))
        for at in range(i - i % step, min(d + 1, width), step):
            left = load(matrix, i * width + at)
            for done in range(i):
                left = left - splat(matrix, matrix[done, i]) * load(matrix, done * width + at)
            store(matrix, i * width + at, left * splat(matrix, 1 / root))
        matrix[i, i] = root
        log_determinant += 2 * np.log(root)
    return log_determinant


@kernel
def expected_shares(
    columns: np.ndarray, means: np.ndarray, factors: np.ndarray, offsets: np.ndarray, shares: np.ndarray
) -> None:
    """shares[:, row] is the softmax over g of offsets[g] - |U'^-1 (row - means[g])|^2 / 2, U being factors[g]."""
    (d, n), half = columns.shape, lanes(columns)
    white, zero = np.empty((d, 2 * half)), splat(columns, 0)
    for start in range(0, n, 2 * half):
        for g in range(len(means)):
            score0 = score1 = splat(columns, -2 * offsets[g])
            for i in range(d):
                mean, scale = splat(columns, means[g, i]), splat(columns, 1 / factors[g, i, i])
                own0, own1 = load(columns, i * n + start) - mean, load(columns, i * n + start + half) - mean
                for j in range(i):
                    weight = splat(columns, factors[g, j, i])
                    own0 = own0 - weight * load(white, 2 * half * j)
                    own1 = own1 - weight * load(white, 2 * half * j + half)
                own0, own1 = own0 * scale, own1 * scale
                store(white, 2 * half * i, own0)
                store(white, 2 * half * i + half, own1)
                score0, score1 = score0 + own0 * own0, score1 + own1 * own1
            store(shares, g * n + start, score0)
            store(shares, g * n + start + half, score1)
        for first in (start, start + half):
            least, every, floor = splat(columns, np.inf), zero, splat(columns, _NEGLIGIBLE)
            for at in range(first, shares.size, n):
                least = if_less(load(shares, at), least, load(shares, at), least)
            for at in range(first, shares.size, n):
                below = (least - load(shares, at)) * splat(columns, 0.5)
                share = if_less(floor, below, exp(below), zero)
                store(shares, at, share)
                every = every + share
            scale = splat(columns, 1) / every
            for at in range(first, shares.size, n):
                store(shares, at, load(shares, at) * scale)


@kernel
def weighted_moments(
    columns: np.ndarray, shares: np.ndarray, sizes: np.ndarray, means: np.ndarray, scatters: np.ndarray
) -> None:
    """shares (groups, n) in; sizes (groups,), means (groups, d) and scatters (groups, d, d) out.

    Only the vectors of rows that have a share are read, so it is quickest if each group's rows lie together.
    """
    (d, n), step, zero = columns.shape, lanes(columns), splat(columns, 0)
    starts, offsets, pulls = np.empty(n // step + 1, np.intp), np.zeros((d + 3, n)), np.empty(n)
    for g in range(len(shares)):
        count, size = 0, zero
        for start in range(0, n, step):
            starts[count], size = start, size + load(shares, g * n + start)
            count += less_mask(zero, load(shares, g * n + start)) != 0
        sizes[g] = total(size)
        for i in range(d):
            sums = zero
            for start in starts[:count]:
                sums = sums + load(shares, g * n + start) * load(columns, i * n + start)
            means[g, i] = total(sums) / max(sizes[g], 1e-300)
            for at in range(count):
                offset = load(columns, i * n + starts[at]) - splat(columns, means[g, i])
                store(offsets, (i * count + at) * step, offset)
                store(pulls, at * step, offset * load(shares, g * n + starts[at]))
            for j in range(0, i + 1, 4):  # four at a time; those past i are not kept
                p = q = r = s = zero
                for at in range(0, count * step, step):
                    pull, first = load(pulls, at), j * count * step + at
                    p, q = p + pull * load(offsets, first), q + pull * load(offsets, first + count * step)
                    r = r + pull * load(offsets, first + 2 * count * step)
                    s = s + pull * load(offsets, first + 3 * count * step)
                for other in range(j, min(j + 4, i + 1)):
                    scatters[g, i, other] = scatters[g, other, i] = total((p, q, r, s)[other - j])
