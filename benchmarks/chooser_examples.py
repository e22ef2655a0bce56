"""The examples on which fit_weights.py fits the chooser and the test for no groups: a search of each problem."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from problems import disturbed, problem, recipes
from problems.real import cut, real_tables
from problems.recorded import KINDS, fixed_value
from problems.tools import standardise
from problems.typed import typed_problem

from agrupa.analysis.pipeline import prepare
from agrupa.auto.sample import draw_sample
from agrupa.auto.search import Search
from agrupa.io.source import ReadOptions
from agrupa.kernels.chunks import one_blas_thread
from agrupa.kernels.nearest import nearest
from agrupa.matrix.typed_rows import n_present
from agrupa.schema.inference import quietly
from agrupa.validity.external import adjusted_rand

CUTS, SINGLE_CLASSES, TYPED, GENERATED = 22, 8, {True: 1_900, False: 1_250}, range(30)
RECORDED, FIXED = 400, 80


class Example(NamedTuple):
    origin: str  # "cut" or "class" of a real table; else "generated"
    source: str  # the table's, or the family
    n_classes: int
    n_usual: int  # the other candidates were told the number of classes
    ks: np.ndarray
    scores: np.ndarray  # each candidate's adjusted Rand index; with no classes, against K-means
    features: np.ndarray
    rand: np.ndarray
    of_sample: np.ndarray


def table_of(folder: Path, origin: str, *which: object) -> tuple[str, pd.DataFrame | np.ndarray, np.ndarray]:
    """A frame is prepared as ``cluster`` does it, and an array is taken as it is."""
    if origin == "typed":
        return typed_problem(*which)
    rng = np.random.default_rng([which[1], len(origin), sum(str(which[0]).encode())])
    if origin == "recorded":
        table = pd.DataFrame(KINDS[which[1] % len(KINDS)](rng)).rename(columns=str)
        return "recorded", table, np.zeros(len(table), int)
    if origin == "fixed":
        X, y = fixed_value(rng)
        return "fixed", pd.DataFrame(X).add_prefix("x"), y
    if origin == "array":
        X, y = disturbed(rng, *problem(*which)) if rng.random() < 0.3 else problem(*which)
        return which[0], pd.DataFrame(X).add_prefix("x") if rng.random() < 0.2 else X, y
    table = real_tables(folder)[which[0]]
    data, y = cut(rng, table, 1 if origin == "class" else None)
    bare = table.kind != "mixed" and rng.random() < 0.2
    return table.source, standardise(data.to_numpy(float)) if bare else data, y


@one_blas_thread()
def example(folder: Path, origin: str, *which: object) -> Example | None:
    (source, X, y), columns, rng = table_of(folder, origin, *which), None, np.random.default_rng(int(which[1]))
    if len(y) < (40 if origin in ("cut", "class") else 6):
        return None
    if isinstance(X, pd.DataFrame):
        typed = prepare(X, ReadOptions(), {}, quietly).rows
        X, columns = typed.every[:], typed.columns
        X, y = X[n_present(X) > 0.3 * X.shape[1]], y[n_present(X) > 0.3 * X.shape[1]]
    search = Search(draw_sample(X, columns, rng, 1), None, rng)
    if not search.candidates:
        return None
    rows = search.sample.rows[: len(search.candidates[0].labels)]
    truth = y[nearest(np.nan_to_num(rows, nan=99), np.nan_to_num(X, nan=99), 1)[0]]
    known, n_classes = truth >= 0, len(set(truth) - {-1})
    candidates, features, rand = search.with_sizes([n_classes] if n_classes > 1 else [], [])
    ks = np.array([own.k for own in candidates])
    if n_classes > 1:
        scores = [adjusted_rand(truth[known], own.labels[known]) for own in candidates]
    else:
        segments = (ks[:, None] == ks) & [own.family == "kmeans" for own in candidates]
        scores = (rand * segments).max(axis=1)
    origin = origin if origin in ("cut", "class") else "generated"
    arrays = ks, np.array(scores), features.astype("f4"), rand.astype("f4"), search.sample_evidence()
    return Example(origin, source, n_classes, len(search.candidates), *arrays)


def make_examples(folder: Path) -> list[Example]:
    counts = {"cut": CUTS, "class": SINGLE_CLASSES}
    tables = range(len(real_tables(folder)))
    tasks = [(origin, table, seed) for origin, count in counts.items() for seed in range(count) for table in tables]
    tasks += [("typed", seed, grouped) for grouped in (True, False) for seed in range(TYPED[grouped])]
    tasks += [("recorded", 0, seed) for seed in range(RECORDED)] + [("fixed", 0, seed) for seed in range(FIXED)]
    tasks += [("array", *recipe) for recipe in recipes(GENERATED)]
    return [own for own in Parallel(-1)(delayed(example)(folder, *task) for task in tasks) if own]
