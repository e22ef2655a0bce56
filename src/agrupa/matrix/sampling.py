"""Draw rows from every group, so that a small one is not lost in a sample."""

from collections.abc import Sequence

import numpy as np

from agrupa.kernels.rows import AnyRows, fold


def rows_of_groups(labels: AnyRows, quotas: np.ndarray) -> np.ndarray:
    """The rising numbers of up to ``quotas[g]`` rows of each group g, scattered over the table. Label -1 has none."""
    quotas = np.append(quotas, 0)

    def chosen(rows: np.ndarray, own: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        # A hash of the row's number ranks it, so where blocks end makes no difference.
        priority = rows.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
        order = np.lexsort(((priority ^ priority >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9), own))
        rows, own = rows[order], own[order]
        kept = np.arange(len(own)) - own.searchsorted(own) < quotas[own]
        return rows[kept], own[kept]

    def one_block(block: np.ndarray, start: int) -> tuple[np.ndarray, np.ndarray]:
        wanted = np.flatnonzero(quotas[block])
        return chosen(start + wanted, block[wanted])

    found = fold(labels, one_block, lambda one, other: chosen(*map(np.concatenate, zip(one, other, strict=True))))
    return np.sort(found[0])


def rows_of_rare_groups(labels: AnyRows, sizes: Sequence[int], n_drawn: int, enough: int) -> np.ndarray:
    """Twice ``enough`` rows of each group of which a uniform draw of ``n_drawn`` rows would hold too few."""
    rare = (np.multiply(sizes, n_drawn) < enough * sum(sizes)) & (n_drawn < sum(sizes))
    return rows_of_groups(labels, 2 * enough * rare) if rare.any() else np.empty(0, np.intp)


def stratified_sample(
    labels: np.ndarray, most: int, sizes: Sequence[int] | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """About ``most`` rows, with some from every group, and how many rows of the table each stands for.

    ``sizes`` are those of the groups in the whole table, if the labels are of only some of its rows.
    """
    whole = np.bincount(labels[labels >= 0]) if sizes is None else np.asarray(sizes)
    rows = rows_of_groups(labels, np.maximum(most * whole // whole.sum(), most // (4 * len(whole)) + 1))
    return rows, whole[labels[rows]] / np.bincount(labels[rows])[labels[rows]]
