"""Tables whose columns have point masses. Those of ``KINDS`` come from the recording, and make no groups."""

import numpy as np
import pandas as pd
from scipy.stats import norm

from problems.tools import Rng


def _normal(rng: Rng) -> np.ndarray:
    """Two to seven columns, which in half of the tables go together."""
    n, correlation = rng.choice([250, 800, 2_500]), rng.choice([0, rng.uniform(0.3, 0.7)])
    return (1 - correlation) ** 0.5 * rng.normal(size=(n, rng.integers(2, 8))) + correlation**0.5 * rng.normal(
        size=(n, 1)
    )


def favourite_answers(rng: Rng) -> np.ndarray:
    points, X = rng.choice([5, 7, 11]), norm.cdf(_normal(rng))
    return np.column_stack([rng.dirichlet(np.full(points, 3)).cumsum().searchsorted(column) for column in X.T])


def detection_limits(rng: Rng) -> np.ndarray:
    X = np.exp(0.7 * _normal(rng))
    X[:, :2] = np.maximum(X[:, :2], np.quantile(X[:, :2], rng.uniform(0.1, 0.45), axis=0))
    return X.round(2)


def zeros(rng: Rng) -> np.ndarray:
    X = np.exp(0.6 * _normal(rng))
    X[:, 0] *= rng.random(len(X)) > rng.uniform(0.1, 0.6)
    return X


def categories(rng: Rng) -> pd.DataFrame:
    table = pd.DataFrame(_normal(rng)[:, : rng.integers(4)]).add_prefix("x")
    for name in "abcde"[: rng.integers(2, 6)]:
        shares = rng.dirichlet(np.full(rng.choice([2, 3, 4, 6, 8, 12, 20]), rng.choice([1, 3, 10])))
        table[name] = rng.choice(
            [f"kind {letter}" for letter in "abcdefghijklmnopqrst"[: len(shares)]], len(table), p=shares
        )
    return table


def one_hot(rng: Rng) -> pd.DataFrame:
    return pd.get_dummies(categories(rng))


def fixed_value(rng: Rng) -> tuple[np.ndarray, np.ndarray]:
    """Two groups: some rows hold one value far from the others, such as a flat fee or a set point."""
    X = _normal(rng)[:, : rng.integers(1, 7)]
    X, fixed = X if rng.random() < 0.5 else norm.cdf(X), rng.random(len(X)) < rng.uniform(0.1, 0.8)
    X[fixed, 0] = np.median(X[:, 0]) + rng.choice([-1, 1]) * np.ptp(X[:, 0]) * rng.uniform(2.5, 12)
    return (100 + 20 * X).round(rng.integers(1, 4)), fixed.astype(int)


KINDS = (favourite_answers, detection_limits, zeros, categories, one_hot)
