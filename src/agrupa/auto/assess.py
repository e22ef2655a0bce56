"""Verdict, confidence and outliers for the groups of any method."""

import numpy as np
from sklearn.utils import check_random_state

from agrupa.auto.cells import Cells, make_cells
from agrupa.auto.grouping import Grouping
from agrupa.auto.sample import draw_rows, spread_ties
from agrupa.auto.search import find_groups
from agrupa.kernels.nearest import nearest


def generator(random_state: int | np.random.RandomState | None) -> np.random.Generator:
    return np.random.default_rng(check_random_state(random_state).randint(2**31 - 1))


def by_size(labels: np.ndarray, prototypes: np.ndarray, prototype_labels: np.ndarray, cells: Cells):
    rank = np.argsort(np.argsort(-np.bincount(labels, minlength=cells.cell_labels.max() + 1), kind="stable"))
    cells = cells._replace(cell_labels=rank[cells.cell_labels])
    order = np.argsort(cells.cell_labels, kind="stable")
    return Grouping(prototypes, rank[prototype_labels], *(array[order] for array in cells)), rank[labels]


def assess(
    X: np.ndarray, prototypes: np.ndarray, prototype_labels: np.ndarray, random_state: int = 0, n_jobs: int | None = None
) -> tuple[Grouping, str]:
    rng = generator(random_state)
    labels = prototype_labels[nearest(X, prototypes, n_jobs)[0]]
    rows = draw_rows(X, rng)
    rows = np.concatenate([rows, np.unique(labels, return_index=True)[1]])
    grouping, _ = by_size(labels, prototypes.astype(X.dtype), prototype_labels, make_cells(X[rows], labels[rows]))
    return grouping, find_groups(spread_ties(X[rows], rng), 8, None, rng, n_jobs)[1]
