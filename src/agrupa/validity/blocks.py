"""The BR index (Valente, Braga & Pedrycz 2013): how far the diagonal blocks of the proximity matrix stand out."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from agrupa.kernels.chunks import map_tasks
from agrupa.kernels.jit import frozen
from agrupa.kernels.pairs import add_minima, squared_deviations
from agrupa.options import check_choice
from agrupa.validity.matrices import check_square
from agrupa.validity.memberships import check_memberships

# What the sum of the block means above the diagonal is divided by, for c blocks.
_DIVISORS = {"thesis": lambda c: c - 1, "printed": lambda c: c * (c - 1) / 2, "per_cluster": lambda c: c}
BR_FORMS = tuple(_DIVISORS)
MAX_VARIABILITY_WORK = 10**11
_ROWS_PER_TASK = 512


def br_index(U: ArrayLike, form: str = "thesis", *, n_jobs: int | None = None) -> float:
    """BR: mean proximity inside clusters less that between them. Higher is better; 1 for crisp memberships.

    ``form`` is ``"thesis"``, which matches the published choices, ``"printed"``, the published equation, or
    ``"per_cluster"``. Clusters that win no row have no block, and with fewer than two blocks the result is NaN.
    """
    check_choice(form, "form", *BR_FORMS)
    return block_contrast(block_means(U, n_jobs=n_jobs), form)


def block_means(U: ArrayLike, *, n_jobs: int | None = None) -> np.ndarray:
    """The mean proximity between the rows of each two non-empty clusters, exactly, by sorting each column."""
    U = check_memberships(U)
    labels = U.argmax(axis=1)
    sizes = np.bincount(labels)
    labels, sizes = frozen((np.cumsum(sizes > 0, dtype=np.int32) - 1)[labels]), sizes[sizes > 0].astype(np.float64)

    def one_column(column: int) -> np.ndarray:
        values, sums = frozen(U[:, column]), np.zeros((len(sizes), len(sizes)))
        add_minima(values, values.argsort(), labels, sizes.copy(), sums)
        return sums

    sums = sum(map_tasks(one_column, range(U.shape[1]), n_jobs))
    return (sums + np.transpose(sums)) / np.outer(sizes, sizes)


def block_contrast(means: np.ndarray, form: str) -> float:
    """BR from a matrix of block means."""
    if len(means) < 2:
        return np.nan
    return float(means.diagonal().mean() - np.triu(means, 1).sum() / _DIVISORS[form](len(means)))


def block_index(affinity: ArrayLike, labels: ArrayLike, form: str = "thesis") -> float:
    """BR for any symmetric affinity matrix, such as a kernel's. Every distinct label is a block, -1 included."""
    check_choice(form, "form", *BR_FORMS)
    affinity = check_square(affinity, "affinity")
    if np.shape(labels) != (len(affinity),):
        raise ValueError(f"labels has shape {np.shape(labels)}, but the affinity matrix has {len(affinity)} rows.")
    _, blocks, sizes = np.unique(np.asarray(labels), return_inverse=True, return_counts=True)
    average = csr_array((1 / sizes[blocks], (blocks, np.arange(len(blocks)))))
    return block_contrast(average @ (average @ affinity).T, form)


def variability_index(U: ArrayLike, form: str = "thesis", *, n_jobs: int | None = None) -> float:
    """BRV, experimental: BR less the mean standard deviation of the proximities in a diagonal block.

    The thesis suggests using that spread; the formula is ours. Time grows with the square of a cluster's size.
    """
    check_choice(form, "form", *BR_FORMS)
    U = check_memberships(U)
    labels = U.argmax(axis=1)
    if U.shape[1] * np.square(np.bincount(labels), dtype=np.float64).sum() > MAX_VARIABILITY_WORK:
        raise ValueError(
            f"The variability index visits every pair of rows in a cluster, and {len(U):,} rows are too many. "
            "Pass a sample of them, or use br_index."
        )
    means = block_means(U, n_jobs=n_jobs)
    return block_contrast(means, form) - block_spread(U, means, n_jobs)


def block_spread(U: np.ndarray, means: np.ndarray, n_jobs: int | None = None) -> float:
    """The mean standard deviation of the diagonal blocks, given checked memberships and their block means."""
    labels = U.argmax(axis=1)

    def deviation(cluster: int, mean: float) -> float:
        columns = frozen(U[labels == cluster].T, np.float64)
        n = columns.shape[1]
        parts = map_tasks(
            lambda start: squared_deviations(columns, start, min(start + _ROWS_PER_TASK, n), mean),
            range(0, n, _ROWS_PER_TASK),
            n_jobs,
        )
        return np.sqrt(sum(parts)) / n

    return float(np.mean(list(map(deviation, np.unique(labels), means.diagonal(), strict=False))))
