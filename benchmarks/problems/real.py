"""Public labelled tables, and problems cut from them.

A folder holds Parquet files in subfolders named for their kind. Columns named reference_* are the known classes. A .npy
file beside a table holds its embeddings, which are used in its place.
"""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from problems.tools import Rng, log_uniform


class RealTable(NamedTuple):
    name: str
    kind: str
    data: pd.DataFrame
    references: np.ndarray  # (rows, labellings)

    @property
    def source(self) -> str:
        """Tables from one source, such as soybean and soybean-small, are always in the same fold."""
        return self.name.partition("-")[0]


@cache
def real_tables(folder: Path) -> list[RealTable]:
    tables = []
    for path in sorted(folder.glob("*/*.parquet")):
        frame, kind = pd.read_parquet(path), path.parent.name
        references = frame.filter(like="reference_")
        frame = frame.drop(columns=references.columns)
        if path.with_suffix(".npy").exists():
            frame, kind = pd.DataFrame(np.load(path.with_suffix(".npy")).astype("f4")).add_prefix("e"), "embeddings"
        tables.append(RealTable(path.stem, kind, frame, references.to_numpy()))
    return tables


def folds(tables: list[RealTable], count: int = 4) -> Iterator[set[str]]:
    """The sources of each fold. Each kind of table is spread over the folds."""
    sources = list(dict.fromkeys(table.source for table in tables))
    return (set(sources[fold::count]) for fold in range(count))


def cut(rng: Rng, table: RealTable, n_classes: int | None = None) -> tuple[pd.DataFrame, np.ndarray]:
    """Some of the classes, in other sizes, with some of the rows and columns."""
    y = table.references[:, rng.integers(table.references.shape[1]) if n_classes is None else -1]
    classes, sizes = np.unique(y, return_counts=True)
    if n_classes is None:
        n_classes = len(classes) if rng.random() < 0.3 else int(log_uniform(rng, 2, len(classes) + 1))
    chosen = rng.choice(len(classes), n_classes, replace=False, p=sizes**0.5 / (sizes**0.5).sum())
    shares = np.zeros(len(classes))
    shares[chosen] = rng.lognormal(0, rng.choice([0, 0, 0.4, 0.8]), n_classes)
    chances = (shares / shares.max())[classes.searchsorted(y)]
    rows = rng.random(len(y)) < chances * min(1, log_uniform(rng, max(150, 20 * n_classes), 5_000) / chances.sum())
    width = table.data.shape[1]
    kept = width if rng.random() < 0.3 else max(3, round(width * rng.uniform(0.4, 1)))
    columns = np.sort(rng.permutation(width)[: min(kept, int(log_uniform(rng, 120, 500)))])
    return table.data.iloc[np.flatnonzero(rows), columns], y[rows]
