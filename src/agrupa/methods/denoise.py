"""Which rows are too isolated to learn from."""

import numpy as np

from agrupa.kernels.chunks import map_chunks
from agrupa.kernels.neighbours import k_nearest
from agrupa.options import sample_index

_NEIGHBOUR = 10
_REFERENCE_ROWS = 4_096


def isolated_rows(X: np.ndarray, rng: np.random.Generator, n_jobs: int | None = None, fence: float = 1.5) -> np.ndarray:
    """True where the distance to the 10th neighbour, among a bounded sample, is over Q3 + fence * IQR."""
    if len(X) <= _NEIGHBOUR:
        return np.zeros(len(X), bool)
    sample = sample_index(len(X), _REFERENCE_ROWS, rng)
    reference, in_reference = np.ascontiguousarray(X[sample]), np.zeros(len(X), bool)
    in_reference[sample] = True

    def reach(rows: np.ndarray, finds_itself: np.ndarray) -> np.ndarray:
        squared = k_nearest(rows, reference, _NEIGHBOUR + 1, n_jobs=1)[1]
        return np.sqrt(np.where(finds_itself, squared[:, -1], squared[:, -2]))

    distances = np.concatenate(list(map_chunks(reach, X, in_reference, row_work=reference.size, n_jobs=n_jobs)))
    low, high = np.quantile(distances, [0.25, 0.75])
    # Where most rows are repeats, the quartiles are 0 and say nothing about the others.
    return (distances > high + fence * (high - low)) & (high > 0)
