"""Checks of the rows and weights that users pass to estimators and functions."""

import copy
from collections.abc import Callable
from functools import partial, wraps
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from agrupa.kernels.blocks import is_dask
from agrupa.kernels.rows import AnyRows, Rows, fold, per_row, rows_of
from agrupa.kernels.sums import column_extremes
from agrupa.options import TooFewRows, check_count

# Squared distances, and sums of them, must neither overflow nor vanish.
_FLOAT32_RANGE = (1e-12, 1e12)
_FLOAT64_RANGE = (1e-100, 1e100)
_OPTIONS = {"dtype": (np.float64, np.float32), "ensure_all_finite": False}
# What a fitted estimator holds of its training rows. Workers need none of it to predict.
_OF_TRAINING_ROWS = ("labels_", "memberships_", "confidence_", "outlier_", "noise_", "first_", "second_", "_sample")


def check_rows(X: ArrayLike, n_jobs: int | None = None) -> np.ndarray:
    """X as a finite 2-D float array on which distances can be computed. Float arrays are not copied."""
    return _in_range(check_array(X, input_name="X", **_OPTIONS), n_jobs, to_fit=True)


def rows_to_fit(estimator: BaseEstimator, X: ArrayLike) -> np.ndarray:
    """``check_rows``, recording the number and names of the columns on the estimator."""
    if not isinstance(X, np.ndarray) and is_dask(X):
        raise ValueError(
            f"{estimator!r} needs all its rows in one place, so it cannot be fitted to a Dask array. Fit it to a "
            "sample, or use AutoCluster, a batch SOM, SOMK, SOMAK or FuzzyCMeans."
        )
    return _in_range(validate_data(estimator, X, **_OPTIONS), estimator.n_jobs, to_fit=True)


def blocks_to_fit(estimator: BaseEstimator, X: Any) -> AnyRows:
    """``rows_to_fit`` for an estimator that can take its rows a block at a time."""
    if not _comes_in_blocks(X, np.float32):
        return rows_to_fit(estimator, X)
    rows = _checked_blocks(estimator, X, reset=True)
    if not len(rows):
        raise ValueError("X has no rows.")
    return _in_range(rows, estimator.n_jobs, to_fit=True)


def rows_to_predict(estimator: BaseEstimator, X: ArrayLike, fitted: str = "prototypes_") -> np.ndarray:
    """``check_rows`` for a fitted estimator, in a type as precise as that of its array named ``fitted``."""
    check_is_fitted(estimator)
    rows = _in_range(validate_data(estimator, X, reset=False, **_OPTIONS), estimator.n_jobs, to_fit=False)
    return rows.astype(np.promote_types(rows.dtype, getattr(estimator, fitted).dtype), copy=False)


def blocks_to_predict(estimator: BaseEstimator, X: Any) -> AnyRows:
    """``rows_to_predict``, which blocks go through as they are read."""
    if not _comes_in_blocks(X, np.float64):
        return rows_to_predict(estimator, X)
    check_is_fitted(estimator)
    return _checked_blocks(estimator, X, reset=False).map(partial(rows_to_predict, _bare(estimator)))


def row_by_row(method: Callable[[Any, Any], np.ndarray]) -> Callable[[Any, Any], Any]:
    """Let a fitted estimator's method, which gives a result for each row, take a Dask array and stay lazy."""
    name = method.__name__

    @wraps(method)
    def run(self: BaseEstimator, X: Any) -> Any:
        if not _comes_in_blocks(X, np.float64):
            return method(self, X)
        check_is_fitted(self)
        return per_row(_checked_blocks(self, X, reset=False), getattr(_bare(self), name))

    return run


def _comes_in_blocks(X: Any, needed: type) -> bool:
    """A memory map of a type that may need converting is converted a block at a time, so that it is never copied."""
    if isinstance(X, np.ndarray):
        return isinstance(X, np.memmap) and X.ndim == 2 and X.size > 0 and X.dtype not in (np.float64, needed)
    return isinstance(X, Rows) or is_dask(X)


def _checked_blocks(estimator: BaseEstimator, X: Any, reset: bool) -> Rows:
    named = None
    if hasattr(X, "to_dask_array"):
        named, X = X.head(1, npartitions=-1), X.to_dask_array(lengths=True)
    if len(X.shape) != 2:
        raise ValueError(f"X must have rows and columns, not the shape {X.shape}.")
    rows = X if isinstance(X, Rows) else rows_of(X, estimator.n_jobs)
    return rows.astype(validate_data(estimator, rows.like if named is None else named, reset=reset, **_OPTIONS).dtype)


def _bare(estimator: BaseEstimator) -> BaseEstimator:
    """A copy that is small to send, takes arrays without names, and is not changed by a later fit."""
    bare = copy.copy(estimator)
    for name in (*_OF_TRAINING_ROWS, "feature_names_in_"):
        vars(bare).pop(name, None)
    return bare


def _in_range[R: AnyRows](X: R, n_jobs: int | None, to_fit: bool) -> R:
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
    fits = spread >= _FLOAT32_RANGE[0] and size <= _FLOAT32_RANGE[1]
    return X if fits else X.astype(np.float64, copy=False)  # type: ignore[return-value]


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


def count_distinct_rows(X: AnyRows, enough: int) -> int:
    """The number of distinct rows, counted no further than ``enough``."""

    def united(one: set[bytes], other: set[bytes]) -> set[bytes]:
        return one | other if len(one) < enough else one

    seen = fold(X, lambda block, _: _distinct(block, enough), united)
    return min(len(seen), enough)


def _distinct(X: np.ndarray, enough: int) -> set[bytes]:
    seen: set[bytes] = set()
    start, step = 0, 2 * enough
    while start < len(X) and len(seen) < enough:
        block = np.ascontiguousarray(X[start : start + step] + 0)  # adding 0 makes -0.0 and 0.0 one value
        seen.update(np.unique(block.view(f"V{block[0].nbytes}")).tolist())
        start, step = start + step, min(2 * step, 1 << 16)
    return seen


def check_n_clusters(n_clusters: int, X: AnyRows) -> None:
    """Refuse a number of groups that these rows cannot fill."""
    check_count(n_clusters, "n_clusters")
    distinct = count_distinct_rows(X, n_clusters)
    if distinct < n_clusters:
        raise TooFewRows(f"Cannot make {n_clusters} groups from {distinct} distinct rows (n_samples={len(X)}).")
