"""Tables as users bring them, with every kind of column and missing cells. Most families take a number of groups."""

import numpy as np
import pandas as pd
from scipy.stats import norm

from problems.tools import Rng, group_sizes, log_uniform, standardise

Table = tuple[pd.DataFrame, np.ndarray]


def _groups(rng: Rng, k: int) -> np.ndarray:
    if k == 1:
        return np.zeros(int(log_uniform(rng, 50, 3_500)), int)
    return rng.permutation(np.repeat(np.arange(k), group_sizes(rng, k, 30, max(2_400 // k, 35), 1)))


def _traits(rng: Rng, y: np.ndarray, d: int) -> np.ndarray:
    """Standardised columns that go together through a few traits, and whose means differ between any groups."""
    factors = rng.integers(0, min(d, rng.choice([1, 3, 12])) + 1)
    loadings = rng.normal(size=(factors, d)) * rng.uniform(0.2, 1.2)
    if factors and rng.random() < 0.5:  # each column measures one trait
        loadings = np.abs(loadings.mean() + rng.uniform(0.4, 1.3, d)) * (
            rng.integers(factors, size=d) == np.c_[:factors]
        )
    X = standardise(rng.normal(size=(len(y), factors)) @ loadings + rng.normal(size=(len(y), d)))
    telling = rng.random(d) < rng.choice([0.3, 0.7, 1])
    telling[:2] = True
    apart = log_uniform(rng, 3.3, 8) / np.sqrt(2 * telling.sum()) * max(1, telling.sum() / 15) ** 0.25
    return standardise(X + apart * (rng.normal(size=(y.max() + 1, d)) * telling)[y])


def _recorded(rng: Rng, x: np.ndarray, kind: int) -> np.ndarray:
    """A standardised trait as a measurement, an amount, a rating, a flag, a count, or an amount with a pile."""
    amount, points = np.exp(rng.uniform(0.3, 1.2) * x), rng.choice([3, 4, 5, 5, 7, 10])
    return [
        lambda: (x * log_uniform(rng, 1.5, 300)).round() + 0.5,
        lambda: amount.round(2),
        lambda: 1 + rng.dirichlet(np.full(points, rng.choice([3, 10]))).cumsum()[:-1].searchsorted(norm.cdf(x)),
        lambda: (x > rng.normal(0.3, 0.7)).astype(int),
        lambda: rng.poisson(np.exp(0.7 * x) * log_uniform(rng, 0.2, 12)),
        lambda: amount.round(2) * (rng.random(len(x)) > rng.uniform(0.1, 0.93)),
        lambda: np.maximum(amount, np.quantile(amount, rng.uniform(0.1, 0.6))).round(3),
    ][kind]()


def _category(rng: Rng, y: np.ndarray, contrast: float) -> np.ndarray:
    levels = rng.choice([2, 3, 4, 5, 6, 8, 14])
    liking = rng.uniform(0, 1) * rng.normal(size=levels) + contrast * rng.normal(size=(y.max() + 1, levels))
    answers = (liking[y] + rng.gumbel(size=(len(y), levels))).argmax(axis=1)
    return np.array([f"kind {letter}" for letter in "abcdefghijklmn"], object)[answers]


def _with_missing(rng: Rng, table: pd.DataFrame, y: np.ndarray) -> pd.DataFrame:
    chance, some = rng.random(), rng.random(table.shape[1]) < 0.3
    if chance < 0.1:
        return table.mask(rng.random(table.shape) < rng.uniform(0.02, 0.45 if table.shape[1] > 12 else 0.15))
    rows = rng.random(len(y)) < rng.uniform(0.1, 0.45) if chance < 0.2 or not y.any() else y == 0
    return table.mask(np.outer(rows, some)) if chance < 0.25 and some.mean() < 0.5 else table


def mixed(rng: Rng, k: int) -> Table:
    y, d = _groups(rng, k), int(log_uniform(rng, 2, 45))
    kinds = rng.choice(rng.choice(7, rng.choice([1, 1, 2, 4]), p=[0.2, 0.2, 0.2, 0.15, 0.15, 0.05, 0.05]), d)
    kinds[0] = rng.choice([kinds[0], 5, 6], p=[0.8, 0.14, 0.06])
    table = pd.DataFrame({f"x{at}": _recorded(rng, x, kinds[at]) for at, x in enumerate(_traits(rng, y, d).T)})
    for at in range(rng.choice([0, 0, 0, 1, 2])):  # columns that tell nothing
        table[f"n{at}"] = _recorded(rng, rng.normal(size=len(y)), rng.integers(7))
    contrast = rng.choice([0, 0.7, 1.5])
    table = table.assign(**{f"c{at}": _category(rng, y, contrast) for at in range(rng.choice([0, 0, 0, 1, 2, 4]))})
    return _with_missing(rng, pd.get_dummies(table, dtype=int) if rng.random() < 0.3 else table, y), y


def _cut_up(rng: Rng, x: np.ndarray) -> np.ndarray:
    """A standardised trait as the name of its band."""
    bands = np.sort(rng.normal(0, 0.8, rng.choice([1, 1, 2, 3, 5]))).searchsorted(x)
    return np.array([f"kind {letter}" for letter in "abcdef"], object)[bands]


def species(rng: Rng, k: int) -> Table:
    """Classes that come in families, are seen through a bent map, and vary in size and in attributes that all share."""
    y = _groups(rng, k := k * rng.choice([1, 1, 1, 2, 4, 10]) if k > 1 else 1)
    factors, d = int(log_uniform(rng, 2, 8) + k**0.6), int(log_uniform(rng, 4, 50) + k / 2)
    families = rng.normal(size=(k, factors))[rng.integers(rng.integers(1, k // 2 + 2), size=k)] * rng.uniform(0, 2)
    means = (families + rng.normal(size=(k, factors))) * log_uniform(rng, 4, 10) / np.sqrt(2 * factors) * k**0.15
    shapes = (
        np.eye(factors) + rng.normal(0, rng.uniform(0, 0.6) / factors**0.5, (k, factors, factors))
    ) * rng.lognormal(0, rng.uniform(0, 0.35), (k, 1, 1))
    Z = rng.normal(size=(len(y), factors)) / np.sqrt(
        rng.chisquare(tails := rng.choice([6, 15, 200]), (len(y), 1)) / tails
    )
    Z = means[y] + np.einsum("ni,nij->nj", Z, shapes[y])
    shared = (rng.random((len(y), rng.choice([0, 0, 1, 2]))) < 0.5) * (k > 1)
    Z += shared @ rng.normal(0, rng.uniform(0.5, 2.5) / factors**0.5, (shared.shape[1], factors))
    X = standardise(Z @ (rng.normal(size=(factors, d)) * (rng.random((factors, d)) < rng.uniform(0.3, 1))))
    X = X + rng.choice([0, 0.5, 1]) * rng.uniform(0.3, 1, d) * rng.normal(size=(len(y), 1))
    X = standardise(np.tanh(rng.uniform(0.01, 0.6) * (X + rng.normal(size=d))))
    X = standardise(X + rng.normal(size=X.shape) * rng.uniform(0.3, 1, d) * log_uniform(rng, 0.1, 0.7))
    named, other = rng.random(d) < rng.choice([0, 0, 0, 0.25, 1]) * (k > 1), rng.random(d) < rng.choice([0, 0.3, 1])
    kinds = np.where(other, rng.choice([1, 1, 2, 3, 4, 6], d if rng.random() < 0.5 else 1), 0)
    columns = [_cut_up(rng, x) if named[at] else _recorded(rng, x, kinds[at]) for at, x in enumerate(X.T)]
    table = pd.DataFrame(dict(enumerate([*columns, *np.where(shared.T, "left", "right")]))).add_prefix("x")
    return _with_missing(rng, table, y), y


def answers(rng: Rng, k: int) -> Table:
    y, d = _groups(rng, k), int(log_uniform(rng, 3, 30))
    contrast = log_uniform(rng, 2.2, 5) / np.sqrt(d)
    table = pd.DataFrame({f"c{at}": _category(rng, y, contrast * (rng.random() < 0.85)) for at in range(d)})
    return _with_missing(rng, pd.get_dummies(table, dtype=int) if rng.random() < 0.15 else table, y), y


def baskets(rng: Rng, k: int) -> Table:
    """Counts of products or words, or their shares, from buyers who differ in how much they buy."""
    y, d = _groups(rng, k), int(log_uniform(rng, 4, 150))
    rates = np.exp(rng.normal(0, 0.7, d) + rng.uniform(0.8, 2) * rng.normal(size=(k, d)) * (k > 1))
    rates /= rates.mean(axis=1, keepdims=True)
    if rng.random() < 0.35:
        parts = rng.gamma(log_uniform(rng, 1.5, 10) * (0.4 + rates[y, : rng.integers(3, 14)]))
        return pd.DataFrame((100 * parts / parts.sum(axis=1, keepdims=True)).round(1)).add_prefix("x"), y
    counts = rng.poisson(
        rates[y] * log_uniform(rng, 2, 40) / d**0.7 * rng.lognormal(0, rng.uniform(0, 0.8), (len(y), 1))
    )
    return pd.DataFrame(np.minimum(counts, 1) if rng.random() < 0.25 else counts).add_prefix("x"), y


def vectors(rng: Rng, k: int) -> Table:
    """Many columns on few directions, often of unit length, and up to ten times as many groups."""
    y, d = _groups(rng, k * rng.choice([1, 1, 3, 10]) if k > 1 else 1), int(log_uniform(rng, 50, 320))
    factors = int(log_uniform(rng, 5, d))
    Z = rng.normal(size=(len(y), factors)) + log_uniform(rng, 3.5, 8) / factors**0.5 * rng.normal(size=(100, factors))[
        y
    ] * (k > 1)
    X = Z / np.arange(1, factors + 1) ** rng.uniform(0, 0.6) @ rng.normal(size=(factors, d))
    X = X / X.std() + rng.normal(0, rng.uniform(0, 1), X.shape) + rng.normal(0, rng.uniform(0, 1), d)
    return pd.DataFrame(X / np.linalg.norm(X, axis=1, keepdims=True) if rng.random() < 0.5 else X).add_prefix("x"), y


def one_column(rng: Rng, k: int) -> Table:
    """Far peaks in one column, which may be rounded or hold one value for a group, beside columns of noise."""
    y = _groups(rng, min(k, 3))
    x = log_uniform(rng, 5, 14) * y + rng.normal(size=len(y)) * ((y == 0) | (rng.random() < 0.75))
    noise = rng.normal(size=(len(y), int(log_uniform(rng, 1, 80)) - rng.integers(2)))
    return pd.DataFrame(np.c_[(x * log_uniform(rng, 1, 30)).round(), noise]).add_prefix("x"), y


def few_rows(rng: Rng, k: int) -> Table:
    y = np.repeat(
        np.arange(k := k * rng.choice([1, 1, 4]) if k > 1 else 1), rng.integers(3, 12, k) * (3 if k == 1 else 1)
    )
    d, draw = rng.choice([1, 2, 2, 3, 5, 10]), rng.choice([rng.normal, rng.uniform, rng.exponential])
    X = standardise(draw(size=(len(y), d))) + rng.normal(size=(k, d))[y] * log_uniform(rng, 8, 80) * k ** (1 / d) / 2
    return pd.DataFrame(X).add_prefix("x"), y


TYPED = (*[mixed] * 6, answers, baskets, baskets, vectors, one_column, few_rows)


def typed_problem(seed: int, grouped: bool) -> tuple[str, pd.DataFrame, np.ndarray]:
    rng, families = np.random.default_rng([seed, grouped, 1]), (*TYPED, *[species] * (11 if grouped else 1))
    family = families[seed % len(families)]
    return family.__name__, *family(rng, rng.choice([2, 2, 3, 3, 3, 4, 5, 6, 8]) if grouped else 1)
