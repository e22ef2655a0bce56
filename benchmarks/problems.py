"""Labelled clustering problems, and tables with no groups, each made from a family and a seed.

A label of -1 marks background noise. AutoCluster's thresholds are set on the tuning seeds.
"""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.spatial import KDTree
from scipy.stats import norm

Rng = np.random.Generator
Problem = tuple[np.ndarray, np.ndarray]

TUNING_SEEDS, FRESH_SEEDS = range(72), range(1_000, 1_036)


def log_uniform(rng: Rng, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def rotation(rng: Rng, d: int) -> np.ndarray:
    return np.linalg.qr(rng.normal(size=(d, d)))[0]


def stack(parts: list[np.ndarray]) -> Problem:
    return np.concatenate(parts), np.repeat(np.arange(len(parts)), [len(part) for part in parts])


def standardise(X: np.ndarray) -> np.ndarray:
    return (X - X.mean(axis=0)) / np.maximum(X.std(axis=0), 1e-12)


def group_sizes(rng: Rng, k: int, low: int, high: int, scale: float) -> np.ndarray:
    imbalance = rng.choice([0, 0.3, 0.8])
    return np.maximum(scale * log_uniform(rng, low, high) * rng.lognormal(0, imbalance, k), 17).astype(int)


def place(rng: Rng, shapes: list[np.ndarray], separation: float) -> Problem:
    """Bring each round-ish cloud in from a random side until it is ``separation`` deviations from another."""
    d = shapes[0].shape[1]
    covariances = np.array([np.atleast_2d(np.cov(shape.T)) for shape in shapes])
    centres = np.zeros((1, d))
    subspace = rotation(rng, d)[: rng.integers(min(d, 2), d + 1)]
    for new in range(1, len(shapes)):
        direction = rng.normal(size=len(subspace)) @ subspace
        direction *= 0.1 * np.sqrt(np.trace(covariances[new]) / d) / np.linalg.norm(direction)
        inverses = np.linalg.inv((covariances[:new] + covariances[new]) / 2)
        centre, wanted = centres[rng.integers(new)].copy(), separation * rng.uniform(1, 1.3)
        while ((inverses @ (centres - centre)[..., None])[..., 0] * (centres - centre)).sum(1).min() < wanted**2:
            centre += direction
        centres = np.vstack([centres, centre])
    return stack([shape + centre for shape, centre in zip(shapes, centres, strict=True)])


def clouds(rng: Rng, sizes: np.ndarray, d: int, draw: Callable | None = None) -> list[np.ndarray]:
    stretch, widths = rng.choice([0, 0.25, 0.5]), rng.choice([0, 0.2, 0.5])
    draw = draw or rng.standard_normal
    return [draw((n, d)) * rng.lognormal(0, stretch, d) @ rotation(rng, d) * rng.lognormal(0, widths) for n in sizes]


def with_noise(rng: Rng, X: np.ndarray, y: np.ndarray) -> Problem:
    count, margin = int(len(X) * rng.uniform(0.03, 0.2)), 0.05 * np.ptp(X, axis=0)
    noise = rng.uniform(X.min(axis=0) - margin, X.max(axis=0) + margin, (count, X.shape[1]))
    return np.vstack([X, noise]), np.r_[y, np.full(count, -1)]


def blobs(rng: Rng, scale: float) -> Problem:
    """A few Gaussians in 1 to 3 columns, from touching to far apart."""
    sizes = group_sizes(rng, rng.integers(2, 8), 25, 800, scale)
    return place(rng, clouds(rng, sizes, rng.choice([1, 2, 2, 2, 3])), log_uniform(rng, 3, 9))


def many_blobs(rng: Rng, scale: float) -> Problem:
    sizes = group_sizes(rng, rng.integers(10, 51), 40, 350, scale)
    return place(rng, clouds(rng, sizes, rng.choice([2, 2, 3])), log_uniform(rng, 2.9, 6))


def peaked_blobs(rng: Rng, scale: float) -> Problem:
    """Dense cores whose wide skirts overlap."""

    def draw(shape: tuple[int, int]) -> np.ndarray:
        return rng.normal(size=shape) * rng.lognormal(-0.3, 0.5, (shape[0], 1))

    sizes = group_sizes(rng, rng.integers(2, 20), 80, 400, scale)
    return place(rng, clouds(rng, sizes, rng.choice([2, 2, 3, 5]), draw), log_uniform(rng, 2.8, 5))


def wide_blobs(rng: Rng, scale: float) -> Problem:
    d = int(log_uniform(rng, 4, 200))
    sizes = np.maximum(group_sizes(rng, rng.integers(2, 11), 40, 400, scale), d // 2)
    shapes = clouds(rng, sizes + d, d)
    return place(rng, shapes, log_uniform(rng, 3.5, 8) * max(1, d / 20) ** 0.3)


def flat_blobs(rng: Rng, scale: float) -> Problem:
    """Boxes and heavy-tailed clouds."""
    draw = [lambda shape: rng.uniform(-1.7, 1.7, shape), lambda shape: rng.standard_t(4, shape) / 1.4][rng.integers(2)]
    sizes = group_sizes(rng, rng.integers(2, 8), 50, 600, scale)
    return place(rng, clouds(rng, sizes, rng.choice([2, 2, 3, 6]), draw), log_uniform(rng, 4, 6.5))


def noisy_blobs(rng: Rng, scale: float) -> Problem:
    sizes = group_sizes(rng, rng.integers(2, 10), 80, 600, scale)
    return with_noise(rng, *place(rng, clouds(rng, sizes, rng.choice([2, 2, 3, 8])), log_uniform(rng, 4.5, 10)))


def along(rng: Rng, path: np.ndarray, n: int, width: float) -> np.ndarray:
    """Rows along a polyline: evenly or at random, in a flat or a Gaussian band."""
    length = np.r_[0, np.linalg.norm(np.diff(path, axis=0), axis=1).cumsum()]
    at = length[-1] * (np.linspace(0, 1, n) if rng.random() < 0.25 else rng.random(n))
    offsets = rng.normal(size=(n, path.shape[1])) if rng.random() < 0.6 else rng.uniform(-1.7, 1.7, (n, path.shape[1]))
    return np.column_stack([np.interp(at, length, column) for column in path.T]) + width * offsets


def arc(start: float, stop: float, radius: float | np.ndarray = 1.0) -> np.ndarray:
    angle = np.linspace(start, stop, 200)
    return (radius * np.array([np.cos(angle), np.sin(angle)])).T


def curves(rng: Rng, scale: float) -> Problem:
    """Nested rings, moons, spirals, waves, stripes or linked rings, each 1 from the next."""
    k, t, turn = rng.integers(2, 5), np.linspace(0, 1, 200), rng.uniform(4, 9)
    link = np.c_[arc(0, 2 * np.pi), np.zeros(200)]
    paths = [
        [arc(0, 2 * np.pi, ring + 0.9 * (turn > 6) + 0.01) for ring in range(k)],
        [arc(0, np.pi, 2), [2, 1] - arc(0, np.pi, 2)],
        [arc(a, a + turn, (2 + turn * t) * k / (2 * np.pi)) for a in 2 * np.pi * np.arange(k) / k],
        [np.c_[turn * t, 0.6 * np.sin(turn * t * 1.3) + 1.25 * wave] for wave in range(k)],
        [np.c_[turn * t, np.full(200, stripe)] for stripe in range(k)],
        [link, link[:, [0, 2, 1]] + [1, 0, 0]],
    ][rng.integers(6)]
    width, per_unit = log_uniform(rng, 0.03, 0.2), scale * log_uniform(rng, 14, 90)
    lengths = [np.linalg.norm(np.diff(path, axis=0), axis=1).sum() for path in paths]
    return stack([along(rng, p, int(per_unit * max(n, 3)), width) for p, n in zip(paths, lengths, strict=True)])


def scene(rng: Rng, scale: float) -> Problem:
    """Random strokes, discs and boxes, of unequal density, packed with narrow gaps."""
    parts: list[np.ndarray] = []
    density, unequal = scale * log_uniform(rng, 12, 70), rng.choice([0, 0.3, 0.7])
    gap = rng.uniform(2.2, 5) / np.sqrt(density / scale)
    for _ in range(rng.integers(2, 9)):
        here, kind = density * rng.lognormal(0, unequal), rng.integers(4)
        if kind < 2:
            heading = np.cumsum(np.repeat(rng.normal(0, 0.12, 4), 15))
            path, width = 0.17 * np.c_[np.cos(heading), np.sin(heading)].cumsum(axis=0), rng.uniform(0.05, 0.45)
            shape = along(rng, path, int(here * 35 * max(width, 0.15)) + 20, width)
        else:
            sides = rng.uniform(0.7, 2.5, 2)
            shape = rng.uniform(-1, 1, (int(4 * here * sides.prod()) + 25, 2))
            shape = shape[(kind == 2) | (np.linalg.norm(shape, axis=1) < 1)] * sides
        shape = (shape - shape.mean(axis=0)) @ rotation(rng, 2)
        if parts:
            others, step = KDTree(np.concatenate(parts)), 0.15 * rotation(rng, 2)[0]
            while np.isfinite(others.query(shape, distance_upper_bound=gap)[0]).any():
                shape = shape + step
        parts.append(shape)
    return stack(parts)


def bent(rng: Rng, scale: float) -> Problem:
    """Gaussians, some long, after a smooth warp of the plane."""
    sizes = group_sizes(rng, rng.integers(2, 6), 80, 600, scale)
    shapes = [rng.normal(size=(n, 2)) * [rng.choice([1, 3]), 1] * rng.lognormal(0, 0.3) for n in sizes]
    X, y = place(rng, shapes, log_uniform(rng, 3.5, 7))
    X = (X - X.mean(axis=0)) / X.std()
    X[:, 1] += rng.uniform(0.3, 1) * np.cos(rng.uniform(1, 2) * X[:, 0] + rng.uniform(0, 6))
    return X, y


def noisy_shapes(rng: Rng, scale: float) -> Problem:
    return with_noise(rng, *(curves, scene)[rng.integers(2)](rng, 2 * scale))


def embedded(rng: Rng, scale: float) -> Problem:
    """Shapes turned into many columns."""
    X, y = (curves, scene)[rng.integers(2)](rng, scale)
    d = rng.integers(4, 40)
    return X @ rotation(rng, d)[: X.shape[1]] + rng.normal(0, log_uniform(rng, 0.02, 0.2) / d**0.5, (len(X), d)), y


def irrelevant(rng: Rng, scale: float) -> Problem:
    """Groups in a few columns, beside columns of noise."""
    sizes = group_sizes(rng, rng.integers(2, 6), 60, 400, scale)
    X, y = place(rng, clouds(rng, sizes, rng.integers(2, 6)), log_uniform(rng, 4.5, 8))
    return standardise(np.c_[X, rng.normal(size=(len(X), rng.integers(2, 20)))]), y


def measured(rng: Rng, scale: float) -> Problem:
    """Like real tables: overlapping classes on a few factors, seen through noisy, skewed, rounded columns."""
    sizes = group_sizes(rng, rng.choice([2, 2, 3, 3, 4, 5, 7]), 45, 300, scale)
    factors, d = rng.integers(2, 7), int(log_uniform(rng, 4, 40))
    Z, y = place(rng, clouds(rng, sizes, factors), log_uniform(rng, 2.6, 5))
    X = standardise(Z @ rng.normal(size=(factors, d))) + rng.normal(size=(len(Z), d)) * rng.uniform(0.1, 0.7, d)
    skew = rng.uniform(0, rng.choice([0.2, 0.7]), d) + 1e-3
    X = standardise(np.exp(skew * standardise(X)))
    return np.where(rng.random(d) < 0.2, (2 * X).round() / 2, X), y


def warped(rng: Rng, scale: float) -> Problem:
    """Classes that are each a bent sheet of a few factors in many columns, as images and signals are."""
    d, factors, bend = rng.integers(6, 60), rng.integers(3, 8), rng.uniform(0.5, 1.5)
    shapes = []
    for n in group_sizes(rng, rng.integers(2, 9), 80, 500, scale):
        hidden = np.tanh(
            bend * rng.normal(size=(n, factors)) @ rng.normal(size=(factors, 20)) / 2 + rng.normal(size=20)
        )
        shapes.append(standardise(hidden @ rng.normal(size=(20, d))) + rng.normal(0, 0.3, (n, d)))
    apart = rng.uniform(4, 9) / np.sqrt(2 * min(d, 20))
    return stack([shape + rng.normal(0, apart, d) for shape in shapes])


def ratings(rng: Rng, scale: float) -> Problem:
    """Answers on a scale of 2 to 7 points, from a few kinds of respondent."""
    d, points = rng.integers(6, 30), rng.choice([2, 3, 5, 7])
    sizes = group_sizes(rng, rng.integers(2, 6), 50, 400, scale)
    X, y = stack([rng.normal(0, rng.uniform(1, 1.6), d) + rng.normal(size=(n, d)) for n in sizes])
    return np.floor(points * norm.cdf(X / 1.6)).clip(0, points - 1), y


def one_group(rng: Rng, scale: float) -> Problem:
    n, d = int(scale * log_uniform(rng, 50, 4_000)), int(log_uniform(rng, 1, 60))
    normal = rng.normal(size=(n, d))
    tied = standardise(normal @ rng.normal(size=(d, d)) + rng.choice([0, 1, 2]) * d**0.5 * rng.normal(size=(n, 1)))
    X = [
        lambda: normal * rng.lognormal(0, 1, d),
        lambda: tied,
        lambda: rng.random((n, d)) * rng.lognormal(0, 0.5, d),
        lambda: rng.random((n, d)),
        lambda: normal / np.linalg.norm(normal, axis=1, keepdims=True) * rng.random((n, 1)) ** (1 / d),
        lambda: np.exp(rng.uniform(0.3, 1) * normal),
        lambda: np.exp(rng.uniform(0.3, 0.8) * tied),
        lambda: rng.exponential(size=(n, d)),
        lambda: rng.standard_t(rng.uniform(3, 6), (n, d)),
        lambda: tied / np.sqrt(rng.chisquare(6, (n, 1))),
        lambda: (rng.uniform(0.7, 4) * normal).round(),
        lambda: (1.2 * tied).round().clip(-2, 2),
        lambda: rng.poisson(rng.uniform(0.3, 6, d), (n, d)),
        lambda: rng.integers(5, size=(n, d)),
        lambda: standardise(np.c_[normal, rng.random((n, 3)) < rng.uniform(0.03, 0.5, 3)]),
    ][rng.integers(15)]()
    return X.astype(float), np.zeros(n, int)


FAMILIES = {
    family.__name__: family
    for family in (
        *(blobs, many_blobs, peaked_blobs, wide_blobs, flat_blobs, noisy_blobs, curves, scene),
        *(bent, noisy_shapes, embedded, irrelevant, measured, ratings, one_group, warped),
    )
}


def problem(family: str, seed: int, scale: float = 1.0) -> Problem:
    """``scale`` multiplies the number of rows, which at 1 runs from 50 to about 10,000."""
    return FAMILIES[family](np.random.default_rng([seed, list(FAMILIES).index(family)]), scale)


def collection(seeds: range) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Small, usual and large problems of every family, and seven times as many tables with no groups."""
    for family in FAMILIES:
        groups = family != "one_group"
        for seed in seeds if groups else range(7 * seeds.start, 7 * seeds.stop):
            scales = (0.35, 1, 1, 0.35, 1, 4) if groups else (1, 1, 1, 1, 1, 2.5)
            yield family, *problem(family, seed, scales[seed % 6])
