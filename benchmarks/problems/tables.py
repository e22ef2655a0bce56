"""Problems like real tables, and tables with no groups."""

import numpy as np
from scipy.stats import norm

from problems.blobs import clouds, place
from problems.tools import Problem, Rng, group_sizes, log_uniform, stack, standardise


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


def specimens(rng: Rng, scale: float) -> Problem:
    """Classes of unequal size and distance, whose columns grow together, have long tails, floors and few digits."""
    k, d = rng.choice([2, 2, 3, 3, 3, 4, 5, 6, 8]), int(log_uniform(rng, 3, 30))
    common, tails, parts = rng.normal(size=(d, d)) * 0.7 ** np.arange(d)[:, None], rng.choice([4, 8, 100]), []
    common = common / np.linalg.norm(common, axis=0) + rng.uniform(0.2, 0.8) * np.eye(d)
    for n in group_sizes(rng, k, 40, 400, scale):
        rows = rng.normal(size=(n, d)) / np.sqrt(rng.chisquare(tails, (n, 1)) / tails)
        parts.append(rows @ (common + rng.normal(0, 0.25 / d**0.5, (d, d))) * rng.lognormal(0, 0.25))
    X, y = place(rng, parts, log_uniform(rng, 2.8, 5.5))
    for far in np.flatnonzero(rng.random(k) < 0.2):
        X[y == far] += rng.uniform(0.5, 2) * (X[y == far].mean(axis=0) - X.mean(axis=0))
    X = np.exp(rng.uniform(0.01, rng.choice([0.1, 0.6]), d) * standardise(X))
    X = standardise(np.maximum(X, np.where(rng.random(d) < 0.08, np.quantile(X, rng.uniform(0.2, 0.7), axis=0), 0)))
    step = rng.choice([0.001, 0.1, 0.3], d)
    return (X / step).round() * step, y


def varied(rng: Rng, scale: float) -> Problem:
    """Classes that each come in a few overlapping varieties."""
    d, parts = int(log_uniform(rng, 3, 40)), []
    for n in group_sizes(rng, rng.integers(2, 9), 100, 500, scale):
        sizes = np.maximum(n * rng.dirichlet(np.full(rng.integers(1, 5), 3)), d + 5).astype(int)
        X = place(rng, clouds(rng, sizes, d), rng.uniform(1.5, 3))[0]
        parts.append(X - X.mean(axis=0))
    return place(rng, parts, log_uniform(rng, 4.5, 8))


def records(rng: Rng, scale: float) -> Problem:
    """Classes along a scale of size, the larger ones more spread out, in columns with spikes, flags and wild values."""
    k, d = rng.choice([1, 2, 2, 2, 3, 3, 4, 6]), int(log_uniform(rng, 4, 40))
    factors, apart = rng.integers(2, 9), log_uniform(rng, 2.6, 5)
    Z, y = place(rng, [rng.normal(size=(n, factors)) for n in group_sizes(rng, k, 60, 500, scale)], apart)
    loadings = rng.normal(size=(factors, d)) * rng.uniform(0.5, 1) ** np.arange(factors)[:, None]
    X = standardise(standardise(Z @ loadings) + rng.normal(size=(len(Z), d)) * rng.uniform(0.1, 0.9, d))
    X *= np.sign(X.T @ X[:, 0]) * rng.lognormal(0, rng.uniform(0, 0.3), (len(X), 1))
    kinds = rng.choice(4, d, p=rng.dirichlet([6, 1, 1, 0.4]))
    floors = np.quantile(X, rng.uniform(0.3, 0.9), axis=0)
    X = np.choose(kinds, [np.exp(rng.uniform(0.01, 0.6, d) * X), np.maximum(X, floors), (1.5 * X).round(), floors < X])
    X[rng.random(X.shape) < rng.choice([0, 0.003])] *= 4
    return standardise(X), y


def categories(rng: Rng, scale: float) -> Problem:
    """A flag for each level of some categories, beside a few numbers. Each class has its own favourite levels."""
    k, contrast = rng.choice([1, 1, 2, 3, 4, 5]), rng.uniform(1, 2.5)
    y = np.repeat(np.arange(k), group_sizes(rng, k, 80, 800, scale))
    columns = [standardise(rng.normal(size=k)[y] + rng.normal(size=len(y))) for _ in range(rng.choice([0, 0, 2, 5]))]
    for levels in rng.integers(2, 7, rng.integers(3, 13)):
        liking = contrast * rng.normal(size=(k, levels))
        columns.append(1.4 * np.eye(levels)[(liking[y] + rng.gumbel(size=(len(y), levels))).argmax(axis=1)])
    return np.column_stack(columns), y


def one_of_each(rng: Rng, scale: float) -> Problem:
    """Independent columns, often few: flags, ratings, counts, amounts with a floor and very long tails."""
    n, d = int(scale * log_uniform(rng, 60, 3_000)), int(log_uniform(rng, 1, 25))
    kinds = [
        lambda: rng.random(n) < rng.uniform(0.03, 0.5),
        lambda: rng.choice(levels := rng.integers(3, 8), n, p=np.sort(rng.dirichlet(np.full(levels, 3)))),
        lambda: rng.geometric(rng.uniform(0.1, 0.7), n),
        lambda: rng.normal(rng.uniform(-1, 1), 1, n).clip(0),
        lambda: rng.pareto(rng.uniform(1, 4), n),
        lambda: rng.normal(size=n),
    ]
    X = np.column_stack([kinds[kind]() for kind in rng.choice(rng.choice(6, rng.choice([1, 1, 2, 6])), d)])
    return standardise(X) if rng.random() < 0.6 else X.astype(float), np.zeros(n, int)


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
