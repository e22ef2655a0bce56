"""How two sets of rows compare as Gaussians, and whether each and their union is densest in the middle."""

import numpy as np

PAIR_FEATURES = "gain_by_means", "gain_by_shapes", "peak", "ridge", "fisher_distance", "mean_distance", "shape_evidence"
SIDE_FEATURES = "peak", "ridge", "elongation", "anisotropy", "volume", "spread"


def gaussian_sums(X: np.ndarray, sparsity: np.ndarray) -> np.ndarray:
    """(2, d + 1, d + 1) sums of the outer products of (1, row), plain and weighted by sparsity. They add up."""
    rows = np.column_stack([np.ones(len(X)), X])
    return np.array([rows.T @ rows, (rows.T * sparsity) @ rows])


def compare_gaussians(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Signs of each pair (pairs, 7), and of its two sides (2, pairs, 6), from ``gaussian_sums`` stacked by pair."""
    n, means, covariances, slopes = _moments(np.array([first, second, first + second]))
    d, share, step = means.shape[-1], n[0] / n[2], means[1] - means[0]
    # The leading axis now runs over the first set, the second, their union, and the two pooled.
    pooled = covariances[1] + share[:, None, None] * (covariances[0] - covariances[1])
    covariances, n = np.array([*covariances, pooled]), n[[0, 1, 2, 2]]
    # Far from the origin, rounding could leave a variance negative.
    variance = np.abs(covariances.trace(axis1=2, axis2=3)) / d + 1e-11 * np.square(means).sum(axis=(0, 2)) + 1e-100
    covariances += (d * variance / n)[..., None, None] * np.eye(d)
    covariances *= (n / (n + d))[..., None, None]
    inverses, volumes = np.linalg.inv(covariances), np.linalg.slogdet(covariances)[1] / d

    def along(direction: np.ndarray, matrices: np.ndarray) -> np.ndarray:
        return np.einsum("pi,spij,pj->sp", direction, matrices, direction)

    fisher = np.einsum("pij,pj->pi", inverses[3], step)
    separation, length = (fisher * step).sum(axis=1) + 1e-9, np.square(step).sum(axis=1) + 1e-9 * variance[3]
    spread = np.abs(along(fisher, covariances[:3])) + 1e-12
    # Both are 1 for a Gaussian, 0 for an even density, and negative around a hollow.
    peak, ridge = np.einsum("spij,spij->sp", inverses[:3], slopes) / d, along(fisher, slopes) / spread
    # What keeping the two apart gains in log likelihood per row, from their means and from their shapes.
    from_means = np.log1p(separation * share * (1 - share)) / 2 + share * np.log(share) + (1 - share) * np.log1p(-share)
    from_shapes = volumes[3] - share * volumes[0] - (1 - share) * volumes[1]
    sure_shapes = np.maximum(from_shapes * n[2] / (d + 1), 0.05)
    elongation = np.abs(along(step, covariances[:2])) / length / variance[:2] + 1e-3
    pair = [10 * from_means, 2 * from_shapes, 4 * peak[2], 4 * ridge[2]]
    pair += [np.log(separation), np.log(length / variance[3]), np.log(sure_shapes)]
    side = [4 * peak[:2], 4 * ridge[:2], np.log(elongation), np.log(variance[:2]) - volumes[:2]]
    side += [volumes[:2] - volumes[3], np.log(spread[:2] / separation)]
    return np.array(pair).T, np.array(side).transpose(1, 2, 0)


def _moments(sums: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Sizes, means, covariances, and the covariance of sparsity with the outer product of a row's offset."""
    n = sums[..., 0, 0, 0]
    plain, weighted = np.moveaxis(sums / n[..., None, None, None], -3, 0)
    means = plain[..., 0, 1:]
    squares, mixed = means[..., None] * means[..., None, :], weighted[..., 1:, :1] * means[..., None, :]
    covariances = plain[..., 1:, 1:] - squares
    slopes = weighted[..., 1:, 1:] - mixed - mixed.swapaxes(-1, -2) + weighted[..., :1, :1] * (squares - covariances)
    return n, means, covariances, slopes
