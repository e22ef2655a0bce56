"""Draw values for the missing cells of a sample, for the candidates that need distances between rows.

A mean would pile the incomplete rows on one value, and values copied from similar rows would repeat those rows.
Either looks like a group. These draws come from one Gaussian, given the cells that a row has, so they add none.
"""

import numpy as np

_SWEEPS, _RIDGE, _MOST_COLUMNS = 4, 0.03, 1_500


def with_drawn_cells(X: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """X itself if no cell is missing. The draws are Gibbs sweeps, with correlations from the rows that have both."""
    missing = np.isnan(X)
    if not missing.any():
        return X
    counts = np.maximum(len(X) - missing.sum(axis=0), 1)
    mean = np.nansum(X, axis=0) / counts
    centred = np.where(missing, 0, X - mean)
    spread = np.sqrt(np.square(centred).sum(axis=0) / counts)
    scores = centred / np.where(spread > 0, spread, 1)
    if X.shape[1] > _MOST_COLUMNS:
        scores[missing] = rng.standard_normal(missing.sum())
    else:
        present = 1.0 - missing
        variances, axes = np.linalg.eigh(scores.T @ scores / np.maximum(present.T @ present, 1))
        precision = axes / (variances.clip(0) + _RIDGE + max(-variances[0], X.shape[1] / len(X) / 4)) @ axes.T
        incomplete = [(column, np.flatnonzero(own)) for column, own in enumerate(missing.T) if own.any()]
        for column, rows in incomplete * _SWEEPS:
            own = precision[column, column]
            scores[rows, column] += rng.normal(0, own**-0.5, len(rows)) - scores[rows] @ precision[column] / own
    return np.where(missing, np.clip(mean + spread * scores, np.fmin.reduce(X), np.fmax.reduce(X)), X)
