"""Fill a row's missing cells from the most similar of a few hundred donor rows, for methods that need them all.

A mean or a median would pile the incomplete rows on one value, or between two groups, and so make a group of them.
"""

import numpy as np

from agrupa.kernels.chunks import fill_chunks

_DONORS = 512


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
        at = np.flatnonzero(np.isnan(rows).any(axis=1))
        distances = partial_distances(rows[at], donors) / unit
        # Of donors that are equally near the first wins, however the product was rounded.
        nearest = (distances < distances.min(axis=1, keepdims=True) + 0.5).argmax(axis=1)
        rows[at] = np.where(np.isnan(rows[at]), donors[nearest], rows[at])

    if np.isnan(X.min(initial=0)):
        unit = 1e-7 * donors.var(axis=0, dtype=np.float64).sum() or 1
        fill_chunks(one_chunk, X := X.copy(), row_work=8 * len(donors), n_jobs=n_jobs)
    return X


def partial_distances(X: np.ndarray, others: np.ndarray) -> np.ndarray:
    """(rows, others) squared distances over the columns that each row has, less a constant for each row."""
    centre, missing = others.mean(axis=0, dtype=np.float64), np.isnan(X)
    centred = others - centre
    return np.hstack([~missing, np.where(missing, 0, X - centre)]) @ np.hstack([centred**2, -2 * centred]).T
