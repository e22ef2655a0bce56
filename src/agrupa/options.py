"""Checks of the estimators' parameters, and their source of randomness."""

import math
from numbers import Integral, Real
from typing import Any

import numpy as np

Seed = int | np.random.RandomState | None


class TooFewRows(ValueError):
    """The rows cannot fill the groups that were asked for."""


def check_count(value: Any, name: str, least: int = 1) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be an integer of at least {least}, not {value!r}.")


def check_number(value: Any, name: str, least: float = 0, most: float = math.inf) -> None:
    """Unlike scikit-learn's ``check_scalar``, this refuses NaN and infinity."""
    if not (isinstance(value, Real) and math.isfinite(value) and least <= float(value) <= most):
        span = f"of at least {least:g}" if most == math.inf else f"from {least:g} to {most:g}"
        raise ValueError(f"{name} must be a finite number {span}, not {value!r}.")


def check_choice(value: Any, name: str, *choices: str) -> None:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")


def check_pair(value: Any, name: str) -> tuple[Any, Any]:
    if np.shape(value) != (2,):
        raise ValueError(f"{name} must be a pair of numbers, not {value!r}.")
    return value[0], value[1]


def integer_seed(random_state: Seed) -> int:
    if isinstance(random_state, Integral):
        check_count(random_state, "random_state", 0)
        return int(random_state)
    from sklearn.utils import check_random_state  # reading a table needs the checks above, but not this slow import

    return int(check_random_state(random_state).randint(2**31 - 1))


def generator(random_state: Seed) -> np.random.Generator:
    """A Generator is much cheaper to seed than a RandomState, and can sample without shuffling every index."""
    return np.random.default_rng(integer_seed(random_state))


def sample_index(n_rows: int, size: int, rng: np.random.Generator) -> np.ndarray | slice:
    """Selects at most ``size`` rows, in their order; all of them without a copy."""
    return slice(None) if n_rows <= size else np.sort(rng.choice(n_rows, size, replace=False, shuffle=False))


def renewed_sample(sample: np.ndarray, seen: int, X: np.ndarray, most: int, rng: np.random.Generator) -> np.ndarray:
    """A uniform sample of ``seen`` earlier rows, brought up to date with the rows of X."""
    size = min(most, seen + len(X))
    old = int((rng.choice(seen + len(X), size, replace=False, shuffle=False) < seen).sum())
    return np.concatenate([sample[sample_index(len(sample), old, rng)], X[sample_index(len(X), size - old, rng)]])


def spread_rows(n_rows: int, size: int) -> np.ndarray:
    """The same rising row numbers on every call. They are random, as a fixed stride can fall in step with a cycle."""
    if n_rows <= size:
        return np.arange(n_rows)
    return np.sort(np.random.default_rng(0).choice(n_rows, size, replace=False))
