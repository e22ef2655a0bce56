"""``cluster`` on public labelled tables, with networks that were fitted without the table that is scored.

fit_weights.py --cross-validate runs it. Each table is clustered whole, and twice with another seed and without 5% of
its rows. It scores its best adjusted Rand index over its reference labellings.
"""

from collections.abc import Callable
from itertools import combinations
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from problems.real import RealTable, folds, real_tables

from agrupa import cluster
from agrupa.auto.network import Network
from agrupa.validity.external import adjusted_rand


def score(table: RealTable) -> dict[str, float]:
    draws = [np.random.default_rng(seed).random(len(table.data)) >= 0.05 * bool(seed) for seed in range(3)]
    runs = np.full((3, len(table.data)), -1)
    for seed, rows in enumerate(draws):
        runs[seed, rows] = cluster(table.data[rows], random_state=seed).labels
    references, pairs = table.references.T, [(a, b, (a >= 0) & (b >= 0)) for a, b in combinations(runs, 2)]
    classes = (
        pd.Series(references[-1]).value_counts().loc[lambda sizes: sizes >= 40].index[: 3 * (table.kind == "numbers")]
    )
    return {
        "ARI": np.mean([max(adjusted_rand(own[run >= 0], run[run >= 0]) for own in references) for run in runs]),
        "told k": max(adjusted_rand(own, cluster(table.data, len(set(own))).labels) for own in references),
        "agreement": np.mean([adjusted_rand(a[both], b[both]) for a, b, both in pairs]),
        "same k": float(np.ptp(runs.max(axis=1)) == 0),
        "missed": np.mean(runs.max(axis=1) == 0),
        "k": runs[0].max() + 1,
        "single classes": len(classes),
        "split": sum(cluster(table.data[references[-1] == one][:500]).n_clusters > 1 for one in classes),
    }


def cross_validate(folder: Path, fit: Callable[[set[str]], dict[str, Network]]) -> None:
    """``fit`` is given the sources to leave out."""
    tables, scores = real_tables(folder), {}
    for left_out in folds(tables):
        load = fit(left_out).__getitem__
        with patch("agrupa.auto.chooser.load_network", load), patch("agrupa.auto.no_groups.load_network", load):
            scores |= {(own.kind, own.name): score(own) for own in tables if own.source in left_out}
    frame = pd.DataFrame(scores).T.sort_index()
    print(frame.round(2).to_string(), frame.iloc[:, :5].groupby(level=0).mean().round(3).to_string(), sep="\n")
    print(
        frame.iloc[:, :5].mean().round(3).to_dict(), f"split {frame['split'].sum() / frame['single classes'].sum():.3f}"
    )
