"""Checks of the rows and weights that users pass to estimators and functions."""

from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import check_array, check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from agrupa.kernels.sums import column_extremes

# Squared distances, and sums of them, must neither overflow nor vanish.
_FLOAT32_RANGE = (1e-12, 1e12)
_FLOAT64_RANGE = (1e-100, 1e100)
_OPTIONS = {"dtype": (np.float64, np.float32), "ensure_all_finite": False}


def check_rows(X: ArrayLike, n_jobs: int | None = None) -> np.ndarray:
    """X as a finite 2-D float array on which distances can be computed. Float arrays are not copied."""
    return _in_range(check_array(X, input_name="X", **_OPTIONS), n_jobs, to_fit=True)


def rows_to_fit(estimator: BaseEstimator, X: ArrayLike) -> np.ndarray:
    """``check_rows``, recording the number and names of the columns on the estimator."""
    return _in_range(validate_data(estimator, X, **_OPTIONS), estimator.n_jobs, to_fit=True)


def rows_to_predict(estimator: BaseEstimator, X: ArrayLike, fitted: str = "prototypes_") -> np.ndarray:
    """``check_rows`` for a fitted estimator, in a type as precise as that of its array named ``fitted``."""
    check_is_fitted(estimator)
    rows = _in_range(validate_data(estimator, X, reset=False, **_OPTIONS), estimator.n_jobs, to_fit=False)
    return rows.astype(np.promote_types(rows.dtype, getattr(estimator, fitted).dtype), copy=False)


def _in_range(X: np.ndarray, n_jobs: int | None, to_fit: bool) -> np.ndarray:
    low, high = column_extremes(X, n_jobs)
    size = max(-low.min(), high.max())
    if np.isnan(size):
        raise ValueError("X contains NaN. Fill or drop the gaps, or use agrupa.cluster(), which handles them.")
    if np.isinf(size):
        raise ValueError("X contains infinity.")
    if size > _FLOAT64_RANGE[1]:
        raise ValueError(f"X holds a value of size {size:.3g}, too large to compute distances with. Rescale it.")
    spread = (to_fit and (high - low).max()) or 1.0
    if spread < _FLOAT64_RANGE[0]:
        raise ValueError(f"The rows of X differ by {spread:.3g} at most, too little to compute with. Rescale them.")
    return X if spread >= _FLOAT32_RANGE[0] and size <= _FLOAT32_RANGE[1] else X.astype(np.float64, copy=False)


def check_weights(sample_weight: ArrayLike | None, n_rows: int) -> np.ndarray | None:
    """One finite, non-negative float64 weight per row, not all zero; None stays None."""
    if sample_weight is None:
        return None
    weights = np.asarray(sample_weight, dtype=np.float64)
    if weights.ndim == 0:
        weights = np.full(n_rows, weights)
    if weights.shape != (n_rows,):
        raise ValueError(f"sample_weight has shape {weights.shape}, but X has {n_rows} rows.")
    if not np.isfinite(weights).all() or weights.min() < 0:
        raise ValueError("sample_weight must be finite and not negative.")
    if not weights.any():
        raise ValueError("sample_weight must contain at least one weight that is not zero.")
    return weights


def count_distinct_rows(X: np.ndarray, enough: int) -> int:
    """The number of distinct rows, counted no further than ``enough``."""
    seen: set[bytes] = set()
    start, step = 0, 2 * enough
    while start < len(X) and len(seen) < enough:
        block = np.ascontiguousarray(X[start : start + step] + 0)  # adding 0 makes -0.0 and 0.0 one value
        seen.update(np.unique(block.view(f"V{block[0].nbytes}")).tolist())
        start, step = start + step, min(2 * step, 1 << 16)
    return min(len(seen), enough)


def check_n_clusters(n_clusters: int, X: np.ndarray) -> None:
    """Refuse a number of groups that these rows cannot fill."""
    check_scalar(n_clusters, "n_clusters", Integral, min_val=1)
    distinct = count_distinct_rows(X, n_clusters)
    if distinct < n_clusters:
        raise ValueError(f"Cannot make {n_clusters} groups from {distinct} distinct rows (n_samples={len(X)}).")
