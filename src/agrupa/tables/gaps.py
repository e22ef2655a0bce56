"""Fill a row's gaps from the most similar of a few hundred donor rows.

A mean or a median would pile the rows with gaps on one value, or between two groups, and so make a group of them.
"""

import numpy as np

from agrupa.kernels.chunks import fill_chunks

_DONORS = 512


def choose_donors(sample: np.ndarray) -> np.ndarray:
    """Prepared rows with as few gaps as can be had. Their own gaps are filled from the complete ones."""
    gaps = np.isnan(sample)
    shuffled = np.random.default_rng(0).permutation(len(sample))
    donors = sample[shuffled[np.argsort(gaps[shuffled].sum(axis=1), kind="stable")[:_DONORS]]]
    complete = donors[~np.isnan(donors).any(axis=1)]
    if len(complete) >= 20:
        return complete
    # Hardly a row is complete, so each gap takes a value of its column at random.
    for column, values in zip(donors.T, sample[shuffled].T, strict=True):
        present = values[~np.isnan(values)]
        column[np.isnan(column)] = np.resize(present, np.isnan(column).sum())
    return donors


def fill_gaps(X: np.ndarray, donors: np.ndarray, n_jobs: int | None = None) -> None:
    """In place. Rows are compared on the columns that they have."""
    centre = donors.mean(axis=0, dtype=np.float64)
    centred = donors - centre
    terms = np.hstack([centred**2, -2 * centred]).T

    def one_chunk(rows: np.ndarray) -> None:
        gappy = np.flatnonzero(np.isnan(rows).any(axis=1))
        for start in range(0, len(gappy), 2048):
            at = gappy[start : start + 2048]
            present = ~np.isnan(rows[at])
            distances = np.hstack([present, np.where(present, rows[at] - centre, 0)]) @ terms
            # Among donors that are equally near, the first wins, however the product was rounded.
            nearest = np.argmax(distances <= distances.min(axis=1, keepdims=True) + slack, axis=1)
            rows[at] = np.where(present, rows[at], donors[nearest])

    slack = 1e-10 * (centred**2).sum(axis=1).mean()
    fill_chunks(one_chunk, X, n_jobs=n_jobs)
