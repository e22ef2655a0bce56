"""Groups that are clouds around a centre."""

from collections.abc import Callable

import numpy as np

from problems.tools import Problem, Rng, group_sizes, log_uniform, rotation, stack, standardise, with_noise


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


def bent(rng: Rng, scale: float) -> Problem:
    """Gaussians, some long, after a smooth warp of the plane."""
    sizes = group_sizes(rng, rng.integers(2, 6), 80, 600, scale)
    shapes = [rng.normal(size=(n, 2)) * [rng.choice([1, 3]), 1] * rng.lognormal(0, 0.3) for n in sizes]
    X, y = place(rng, shapes, log_uniform(rng, 3.5, 7))
    X = (X - X.mean(axis=0)) / X.std()
    X[:, 1] += rng.uniform(0.3, 1) * np.cos(rng.uniform(1, 2) * X[:, 0] + rng.uniform(0, 6))
    return X, y


def irrelevant(rng: Rng, scale: float) -> Problem:
    """Groups in a few columns, beside columns of noise."""
    sizes = group_sizes(rng, rng.integers(2, 6), 60, 400, scale)
    X, y = place(rng, clouds(rng, sizes, rng.integers(2, 6)), log_uniform(rng, 4.5, 8))
    return standardise(np.c_[X, rng.normal(size=(len(X), rng.integers(2, 20)))]), y


def near_and_far(rng: Rng, scale: float) -> Problem:
    """Families of clouds: some touch and some lie far off, and a few rows stray."""
    d, parts = rng.choice([2, 2, 2, 3, 4, 6]), []
    for _ in range(rng.integers(2, 5)):
        sizes = group_sizes(rng, rng.choice([1, 1, 2, 2, 3]), 25, 400, scale)
        parts.append(place(rng, clouds(rng, sizes, d), log_uniform(rng, 3.2, 6)))
    X, family = place(rng, [(X - X.mean(axis=0)) * rng.lognormal(0, 0.4) for X, _ in parts], log_uniform(rng, 5, 14))
    y = np.unique(3 * family + np.concatenate([y for _, y in parts]), return_inverse=True)[1]
    return with_noise(rng, X, y, 0.002, 0.02) if rng.random() < 0.3 else (X, y)


def crowded(rng: Rng, scale: float) -> Problem:
    """Many clouds of about one size that overlap: round or long, plain or with a dense core."""
    stretch, core, shapes = rng.choice([0, 0.3, 0.6]), rng.choice([0, 0.3, 0.6]), []
    for n in (max(scale * log_uniform(rng, 60, 400), 30) * rng.lognormal(0, 0.15, rng.integers(4, 26))).astype(int):
        shape = rng.normal(size=(n, 2)) * rng.lognormal(0, core, (n, 1)) * rng.lognormal(0, stretch, 2)
        shapes.append(shape @ rotation(rng, 2))
    return place(rng, shapes, rng.uniform(2.7, 4.2) - core)


def crossing(rng: Rng, scale: float) -> Problem:
    """Long clouds that cross, meet or run side by side."""
    d, thin, turn = rng.choice([2, 2, 3]), log_uniform(rng, 0.05, 0.3), rng.uniform(0, np.pi)
    k, kind, shapes = rng.integers(2, 5), rng.integers(3), []
    for at, n in enumerate(group_sizes(rng, k, 80, 600, scale)):
        offset = [[rng.normal(0, 0.6), 0], [rng.uniform(1.8, 2.8), 0], [rng.normal(0, 0.5), 5 * thin * at]][kind]
        shape = rng.normal(0, thin, (n, d))
        shape[:, 0] = rng.normal(size=n)
        angle = turn + at * np.pi / [k, (k + 1) / 2, np.inf][kind]
        shape[:, :2] = (shape[:, :2] + offset) @ [[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]
        shapes.append(shape)
    return stack(shapes)


def lopsided(rng: Rng, scale: float) -> Problem:
    """Clouds that are not Gaussian: with a spike, a halo, a cut edge, a tail to one side, or drawn out to a needle."""
    d, kinds, shapes = rng.choice([2, 2, 2, 2, 3, 5]), rng.choice(6, rng.integers(1, 4)), []
    stretch, power = rng.choice([0.1, 0.4, 0.8]), rng.uniform(0.3, 1.2)
    for n in group_sizes(rng, int(log_uniform(rng, 2, 22)), 70, 500, scale):
        rows, chance = rng.normal(size=(n, d)), rng.random((n, 1))
        radius = np.linalg.norm(rows, axis=1, keepdims=True)
        rows = [
            rows * radius**power,
            rows * np.where(chance < rng.uniform(0.1, 0.4), rng.uniform(0.1, 0.4), 1),
            rows * np.where(chance < rng.uniform(0.1, 0.3), rng.uniform(2, 3.5), 1),
            rows / radius * chance ** rng.uniform(0.5, 1.2),
            np.c_[np.exp(rng.uniform(0.3, 0.7) * rows[:, 0]), 0.5 * rows[:, 1:]],
            rows,
        ][rng.choice(kinds)]
        sides = rng.lognormal(0, stretch, d)
        shapes.append((rows - rows.mean(axis=0)) / rows.std() * sides / sides.max() ** 0.7 @ rotation(rng, d))
    return place(rng, shapes, log_uniform(rng, 2.8, 7))


def handfuls(rng: Rng, scale: float) -> Problem:
    """A few rows in each of some far groups."""
    d, sizes = int(log_uniform(rng, 1, 12)), rng.integers(8, 14 + 4 * scale, rng.integers(2, 5))
    return place(rng, [rng.normal(size=(n + d - 1, d)) for n in sizes], log_uniform(rng, 7, 25))
