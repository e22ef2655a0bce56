"""A bounded part of rows that come in blocks, for the methods that need their rows in memory."""

import numpy as np

from agrupa.checks import count_distinct_rows
from agrupa.kernels.nearest import nearest
from agrupa.kernels.rows import AnyRows, Rows, different_rows, farthest
from agrupa.options import sample_index

_MOST_ROWS, _FEWEST_ROWS, _MOST_CELLS = 200_000, 2_000, 4_000_000
_PROBES, _REMOTE_ROWS = 256, 1_024


def stand_in_size(X: AnyRows) -> int:
    return max(min(_MOST_ROWS, _MOST_CELLS // X.shape[1]), _FEWEST_ROWS)


def stand_in(X: AnyRows, k: int, rng: np.random.Generator, n_jobs: int | None) -> np.ndarray:
    """A uniform sample that can fill k groups, and the rows that lie beyond all of it. An array stands for itself."""
    size = max(stand_in_size(X), k)
    if not isinstance(X, Rows) or len(X) <= size:
        return X[:]
    sample = X[sample_index(len(X), size, rng)]
    probes = sample[sample_index(size, _PROBES, rng)]
    # A rare group may have a row or two in the sample, so the very farthest do not set the bar.
    bar = float(np.quantile(nearest(sample, probes, n_jobs)[1], 0.999))
    more = farthest(X, probes, _REMOTE_ROWS, n_jobs, 4 * bar)[0]
    if count_distinct_rows(sample, k) < k:
        more = np.union1d(more, different_rows(X, k))
    return np.concatenate([sample, X[more]])
