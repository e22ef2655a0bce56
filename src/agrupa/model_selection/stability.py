"""How much a partition changes with the rows that it is fitted on."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from agrupa.options import Seed, generator
from agrupa.validity.external import adjusted_rand

_SHARE = 0.8


def draw_subsamples(n_rows: int, count: int, most: int, random_state: Seed) -> list[np.ndarray]:
    """Row numbers, in random order: each time 80% of the rows, and ``most`` at most."""
    rng = generator(random_state)
    return [rng.choice(n_rows, min(most, round(_SHARE * n_rows)), replace=False) for _ in range(count)]


def share_kept(shared: np.ndarray) -> float:
    """From two partitions' contingency table: the share of rows that keep their group, matched one to one."""
    return float(shared[linear_sum_assignment(shared, maximize=True)].sum() / shared.sum())


def best_jaccard(shared: np.ndarray) -> np.ndarray:
    """Each group's Jaccard index with its best match across the table (Hennig 2007); NaN for one with no rows."""
    either = shared.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared
    return np.where(shared.any(axis=1), (shared / np.maximum(either, 1)).max(axis=1), np.nan)


def successive_agreement(partitions: Sequence[np.ndarray]) -> float:
    """The mean adjusted Rand index of each partition of the same rows with the next."""
    return float(np.mean([*map(adjusted_rand, partitions, [*partitions[1:], partitions[0]], strict=False)]))
