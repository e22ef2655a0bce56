"""The two halves of an EM step for a mixture of Gaussians, on columns (d, n) in float64."""

import numpy as np

from agrupa.kernels.jit import inlined, kernel

_NEGLIGIBLE = -6.0  # a log share below this counts as zero, which spares most of the exponentials
_BLOCK = 256


@inlined
def cholesky(matrix: np.ndarray) -> float:
    """Replace the lower triangle by its Cholesky factor, and return the log determinant."""
    log_determinant = 0.0
    for i in range(len(matrix)):
        for j in range(i + 1):
            left = matrix[i, j]
            for done in range(j):
                left -= matrix[i, done] * matrix[j, done]
            matrix[i, j] = np.sqrt(max(left, 1e-300)) if i == j else left / matrix[j, j]
        log_determinant += 2 * np.log(matrix[i, i])
    return log_determinant


@kernel
def log_densities(
    columns: np.ndarray, means: np.ndarray, factors: np.ndarray, offsets: np.ndarray, out: np.ndarray
) -> None:
    """out[g, row] = offsets[g] - |factors[g]^-1 (row - means[g])|^2 / 2, for lower triangular factors."""
    d, n = columns.shape
    white = np.empty((d, _BLOCK))
    for start in range(0, n, _BLOCK):
        stop = min(start + _BLOCK, n)
        for g in range(len(means)):
            scores = out[g, start:stop]
            for row in range(len(scores)):
                scores[row] = offsets[g]
            for i in range(d):
                values, own, mean, scale = columns[i, start:stop], white[i], means[g, i], 1 / factors[g, i, i]
                for row in range(len(scores)):
                    own[row] = (values[row] - mean) * scale
                for j in range(i):
                    earlier, weight = white[j], factors[g, i, j] * scale
                    for row in range(len(scores)):
                        own[row] -= weight * earlier[row]
                for row in range(len(scores)):
                    scores[row] -= 0.5 * own[row] * own[row]


@kernel
def to_shares(scores: np.ndarray) -> None:
    """Turn (groups, n) log densities, in place, into shares that sum to 1 for each row."""
    top, total = np.full(scores.shape[1], -np.inf), np.zeros(scores.shape[1])
    for values in scores:
        for row in range(len(top)):
            top[row] = values[row] if values[row] > top[row] else top[row]
    for values in scores:
        for row in range(len(top)):
            below = values[row] - top[row]
            values[row] = 0.0
            if below > _NEGLIGIBLE:
                values[row] = np.exp(below)
                total[row] += values[row]
    for values in scores:
        for row in range(len(top)):
            values[row] /= total[row]


@kernel
def weighted_moments(
    columns: np.ndarray, shares: np.ndarray, sizes: np.ndarray, means: np.ndarray, scatters: np.ndarray
) -> None:
    """shares (groups, n) in; sizes (groups,), means (groups, d) and scatters (groups, d, d) out."""
    d, n = columns.shape
    members, weights, offsets = np.empty(n + 1, np.intp), np.empty(n), np.empty((d, n))
    for g in range(len(shares)):
        count = 0
        for row in range(n):
            members[count] = row
            count += shares[g, row] > 0
        for at in range(count):
            weights[at] = shares[g, members[at]]
        sizes[g] = weights[:count].sum()
        for i in range(d):
            total = 0.0
            for at in range(count):
                offsets[i, at] = columns[i, members[at]]
                total += weights[at] * offsets[i, at]
            mean = means[g, i] = total / max(sizes[g], 1e-300)
            for at in range(count):
                offsets[i, at] -= mean
            for j in range(i + 1):
                total = 0.0
                for at in range(count):
                    total += weights[at] * offsets[i, at] * offsets[j, at]
                scatters[g, i, j] = scatters[g, j, i] = total
