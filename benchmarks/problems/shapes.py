"""Groups that are curves, sheets and filled outlines."""

import numpy as np
from scipy.spatial import KDTree
from scipy.stats import qmc

from problems.tools import Problem, Rng, log_uniform, rotation, stack, with_noise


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


def noisy_shapes(rng: Rng, scale: float) -> Problem:
    return with_noise(rng, *(curves, scene)[rng.integers(2)](rng, 2 * scale))


def embedded(rng: Rng, scale: float) -> Problem:
    """Shapes turned into many columns."""
    X, y = (curves, scene)[rng.integers(2)](rng, scale)
    d = rng.integers(4, 40)
    return X @ rotation(rng, d)[: X.shape[1]] + rng.normal(0, log_uniform(rng, 0.02, 0.2) / d**0.5, (len(X), d)), y


def scatter(rng: Rng, n: int, manner: int) -> np.ndarray:
    """About n rows in the square from -1 to 1: at random, evenly as a hand would place them, or on a shaken grid."""
    if manner == 0:
        return rng.uniform(-1, 1, (n, 2))
    if manner == 1:
        return 2 * qmc.Halton(2, rng=rng).random(n) - 1
    steps = np.linspace(-1, 1, int(n**0.5) + 1)
    grid = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    return grid + rng.normal(0, (steps[1] - steps[0]) * rng.uniform(0.02, 0.35), grid.shape)


def outline(rng: Rng, density: float, manner: int) -> np.ndarray:
    """A filled disc, box, triangle, crescent, corner, ring or cross, whose density may slope."""
    sides = rng.uniform(1, 2.5) * rng.lognormal(0, 0.25, 2)
    rows = scatter(rng, int(4 * density * sides.max() ** 2) + 90, manner) * sides.max()
    x, y = (rows / sides).T
    radius, box = np.hypot(x, y), np.maximum(abs(x), abs(y))
    inside = [
        *[radius < 1] * 3,
        *[box < 1] * 2,
        2 * abs(x) < 1 - y,
        (radius < 1) & (np.hypot(x - 0.5, y) > 0.8),
        (x < -0.3) | (y < -0.3),
        (radius < 1) & (radius > 0.6),
        np.minimum(abs(x), abs(y)) < 0.3,
    ][rng.integers(10)]
    slope = rng.uniform(0.4, 0.9) * (manner == 0 and rng.random() < 0.3)
    return rows[inside & (box < 1) & (rng.random(len(x)) > slope * (x + 1) / 2)] @ rotation(rng, 2)


def touching(rng: Rng, scale: float) -> Problem:
    """Filled outlines that touch at a point, lie a step or two apart, or are tied by a thread of rows."""
    manner, density, unequal = rng.integers(3), scale * log_uniform(rng, 7, 60), rng.choice([0, 0, 0.4])
    spacing, parts = density**-0.5, []
    for _ in range(rng.integers(2, 8)):
        shape = outline(rng, density * rng.lognormal(0, unequal), manner)
        if parts:
            gap = spacing * rng.uniform(1, 3.5)
            others, step = KDTree(np.concatenate(parts)), 0.4 * spacing * rotation(rng, 2)[0]
            while np.isfinite(near := others.query(shape, distance_upper_bound=gap)[0]).any():
                shape = shape + step * (1 + 3 * (near.min() < gap / 3))
            if rng.random() < 0.25:
                near, row = others.query(shape)
                ends = shape[near.argmin()], others.data[row[near.argmin()]]
                shape = np.vstack([shape, np.linspace(*ends, 2 + int(1.3 * gap / spacing))[1:-1]])
        parts.append(shape)
    return stack(parts)


def nested(rng: Rng, scale: float) -> Problem:
    """Clouds and arcs inside a ring, a horseshoe or a sphere."""
    d, k, n = rng.choice([2, 2, 2, 3]), rng.integers(1, 5), max(scale * log_uniform(rng, 50, 400), 25)
    width, parts = rng.uniform(0.06, 0.2), []
    for centre in arc(0, 2 * np.pi * (k - 1) / k, 0.95 * (k > 1))[np.linspace(0, 199, k).astype(int)]:
        size = int(n * rng.lognormal(0, 0.4)) + 5
        if rng.random() < 0.25:
            inner = along(rng, arc(0, 2.5, 0.5) @ rotation(rng, 2), size, 0.05)
        else:
            inner = rng.normal(0, rng.uniform(0.1, 0.3), (size, 2))
        parts.append(np.c_[inner + centre, rng.normal(0, 0.15, (size, d - 2))])
    radius, size = (1.6 if k > 1 else 0.7) + rng.uniform(2, 6) * width, int(n * rng.uniform(1.5, 5))
    if d == 3:
        shell = rng.normal(size=(2 * size, 3))
        return stack([*parts, shell * (rng.normal(radius, width, 2 * size) / np.linalg.norm(shell, axis=1))[:, None]])
    return stack([*parts, along(rng, arc(0, np.pi * rng.choice([2, 2, 1.3]), radius), size, width)])


def trails(rng: Rng, scale: float) -> Problem:
    """Spirals, helices, zigzags and fans, which thin out or widen along their length and differ in density."""
    k, turn, kind, parts = rng.integers(2, 5), rng.uniform(3, 9), rng.integers(4), []
    n, fade, width = scale * log_uniform(rng, 70, 900), log_uniform(rng, 0.6, 2), log_uniform(rng, 0.002, 0.2)
    even, flare, unequal = rng.random() < 0.4, rng.choice([0, 0, 0.8]), rng.choice([0, 0, 0.6])
    for at in range(k):
        size = int(n * rng.lognormal(0, unequal)) + 50
        t = (np.linspace(0, 1, size) if even else rng.random(size)) ** (fade if even else fade**-0.5)
        angle = turn * t + 2 * np.pi * at / k
        path = [
            (2 + turn * t) * k / (2 * np.pi) * np.array([np.cos(angle), np.sin(angle)]),
            np.array([np.cos(angle), np.sin(angle), turn * t * k / 5]),
            np.array([turn * t, 1.2 * abs(turn * t % 2 - 1) + 1.6 * at]),
            np.array([turn * t, at * (0.8 + t**2) + 0.3 * np.sin(turn * t)]),
        ][kind].T
        parts.append(path + width * (1 + flare * (2 * t[:, None] - 1)) * rng.normal(size=path.shape))
    X, y = stack(parts)
    return with_noise(rng, X, y, 0.003, 0.05) if rng.random() < 0.25 else (X, y)


def cracked(rng: Rng, scale: float) -> Problem:
    """One patch, parted along curved cracks towards which its rows thin out."""
    n = int(scale * log_uniform(rng, 400, 2_500)) + 150
    X = scatter(rng, n, rng.integers(3))
    X = X[(abs(X) ** rng.choice([2, 8])).sum(axis=1) < 1] @ rotation(rng, 2)
    y, spacing = np.zeros(len(X), int), 2 / n**0.5
    for part in range(1, rng.integers(2, 5)):
        radius, inside = log_uniform(rng, 0.45, 3), y == np.bincount(y).argmax()
        centre = X[inside].mean(axis=0) + (radius + rng.uniform(-0.2, 0.2)) * rotation(rng, 2)[0]
        depth = np.linalg.norm(X - centre, axis=1) - radius
        y[inside & (depth < 0)] = part
        thinness = np.exp(-((depth / (spacing * rng.uniform(0.6, 2.2))) ** 2))
        kept = ~inside | (rng.random(len(X)) > thinness * rng.uniform(0.9, 1.4))
        X, y = X[kept], y[kept]
    kept = np.bincount(y)[y] >= 15
    return X[kept], np.unique(y[kept], return_inverse=True)[1]


def smudged(rng: Rng, scale: float) -> Problem:
    """Curves so wide that they run into each other."""
    X, y = curves(rng, 2 * scale)
    return X + rng.normal(0, rng.uniform(0.1, 0.25), X.shape), y


def one_shape(rng: Rng, scale: float) -> Problem:
    """A single curve or outline, which must not be cut."""
    X, y = (curves, scene, touching, trails, smudged)[rng.integers(5)](rng, 2 * scale)
    kept = y == np.bincount(y[y >= 0]).argmax()
    return X[kept], np.zeros(kept.sum(), int)
