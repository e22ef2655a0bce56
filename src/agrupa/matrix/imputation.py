"""Fill a row's missing cells from the most similar of a few hundred donor rows.

A mean or a median would pile the incomplete rows on one value, or between two groups, and so make a group of them.
"""

from collections.abc import Iterator

import numpy as np

from agrupa.kernels.chunks import fill_chunks

_DONORS, _GUESSES, _ROWS_AT_ONCE = 512, 8, 2_048


def choose_donors(sample: np.ndarray) -> np.ndarray:
    """Prepared rows with as few missing cells as can be had. Their own are filled from the complete ones."""
    missing = np.isnan(sample)
    shuffled = np.random.default_rng(0).permutation(len(sample))
    donors = sample[shuffled[np.argsort(missing[shuffled].sum(axis=1), kind="stable")[:_DONORS]]]
    complete = donors[~np.isnan(donors).any(axis=1)]
    if len(complete) >= 20:
        return complete
    # Hardly a row is complete, so each missing cell takes a value of its column at random.
    for column, values in zip(donors.T, sample[shuffled].T, strict=True):
        present = values[~np.isnan(values)]
        column[np.isnan(column)] = np.resize(present, np.isnan(column).sum())
    return donors


def imputed(X: np.ndarray, donors: np.ndarray, n_jobs: int | None = None) -> np.ndarray:
    """X itself if no cell is missing, else a copy."""

    def one_chunk(rows: np.ndarray) -> None:
        missing = np.isnan(rows)
        for at, distances in _distances(rows, missing, donors):
            rows[at] = np.where(missing[at], donors[distances.argmin(axis=1)], rows[at])

    if np.isnan(X.min(initial=0)):
        fill_chunks(one_chunk, X := X.copy(), n_jobs=n_jobs)
    return X


def other_fillings(X: np.ndarray, missing: np.ndarray, donors: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Batches of incomplete rows: their numbers, and (rows, guesses, columns) as their nearest donors fill them."""
    count = min(_GUESSES, len(donors))
    for at, distances in _distances(X, missing, donors):
        nearest = np.partition(distances, count - 1, axis=1)[:, :count] % len(donors)
        yield at, np.where(missing[at, None], donors[np.sort(nearest, axis=1)], X[at, None])


def _distances(X: np.ndarray, missing: np.ndarray, donors: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Batches of the incomplete rows, and integers that rank the donors on the columns that each row has.

    The remainder by the number of donors names the donor. So of two that are equally near, the first wins, however
    the product was rounded.
    """
    centre = donors.mean(axis=0, dtype=np.float64)
    centred = donors - centre
    terms = np.hstack([centred**2, -2 * centred]).T / (1e-7 * (centred**2).sum(axis=1).mean() or 1)
    incomplete = np.flatnonzero(missing.any(axis=1))
    for start in range(0, len(incomplete), _ROWS_AT_ONCE):
        at = incomplete[start : start + _ROWS_AT_ONCE]
        distances = np.hstack([~missing[at], np.where(missing[at], 0, X[at] - centre)]) @ terms
        distances -= distances.min(axis=1, keepdims=True) - 0.5
        ranks = np.minimum(distances, 1e15, out=distances).astype(np.int64)
        ranks *= len(donors)
        ranks += np.arange(len(donors))
        yield at, ranks
