"""Checks of the memberships, centres and fuzzifier that users pass in."""

from numbers import Real

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_array

_SUM_TOLERANCE = 1e-4  # allows float32, and values that were printed to five decimals


def check_fuzzifier(m: object) -> float:
    if not isinstance(m, Real) or not 1 < float(m) < np.inf:
        raise ValueError(f"The fuzzifier m must be a finite number greater than 1, not {m!r}.")
    return float(m)


def check_centres(centres: ArrayLike, name: str, X: np.ndarray) -> np.ndarray:
    checked = check_array(centres, input_name=name, dtype=(np.float64, np.float32))
    if checked.shape[1] != X.shape[1]:
        raise ValueError(f"{name} has {checked.shape[1]} columns, but X has {X.shape[1]}.")
    return checked


def check_memberships(U: ArrayLike) -> np.ndarray:
    """U as a float array with a row per item and a column per cluster. Float arrays are not copied."""
    U = np.asarray(U)
    if U.dtype != np.float32:
        U = U.astype(np.float64, copy=False)
    if U.ndim != 2 or not len(U) or U.shape[1] < 2:
        raise ValueError(f"Memberships need a row per item and at least 2 columns, not the shape {U.shape}.")
    sums = np.einsum("ij->i", U)
    if not np.isfinite(sums).all():
        raise ValueError("The memberships contain NaN or infinity.")
    if U.min() < 0:
        raise ValueError("Memberships cannot be negative.")
    worst = np.abs(sums - 1).argmax()
    if abs(sums[worst] - 1) > _SUM_TOLERANCE:
        hint = " The columns do: pass the transpose." * np.allclose(U.sum(axis=0), 1, atol=_SUM_TOLERANCE)
        raise ValueError(f"Each row of memberships must sum to 1, but row {worst} sums to {sums[worst]:.6g}.{hint}")
    return U
