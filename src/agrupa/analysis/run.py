"""The main job: read, prepare, cluster and label."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from agrupa.analysis.evidence import keep_evidence
from agrupa.analysis.methods import check_method, run_method
from agrupa.analysis.model import Model
from agrupa.analysis.recipe import Recipe, file_name
from agrupa.analysis.result import Result
from agrupa.auto.labels import ranks_by_size
from agrupa.checks import check_n_clusters
from agrupa.tables.choices import match_choices
from agrupa.tables.fitting import prepare
from agrupa.tables.source import ReadOptions
from agrupa.tables.words import count_of


def cluster(
    data: Any,
    n_clusters: int | None = None,
    *,
    columns: Sequence[Any] | None = None,
    ignore: Sequence[Any] | None = None,
    roles: Mapping[Any, Any] | None = None,
    weights: Mapping[Any, float] | None = None,
    scale: str = "auto",
    min_size: int | None = None,
    method: str = "auto",
    random_state: int = 0,
    n_jobs: int | None = None,
    progress: Callable[[str], object] | None = None,
    **read_options: Any,
) -> Result:
    """Find the groups in a table. A mistake in the table or the options raises ValueError.

    Parameters
    ----------
    data
        A path, a pandas or polars data frame, or an array.
    n_clusters
        The number of groups; by default the method finds it.
    columns, ignore
        The only columns to use, and columns to leave out.
    roles
        ``{column: role}``, to overrule the guess. A list of values, from low to high, makes a column ordinal.
    weights
        ``{column: weight}``; 2 doubles the differences in that column.
    scale
        "auto", "none", "zscore", "mad" or "range".
    min_size
        The fewest rows that make a group, for the method "auto".
    method
        "auto", "somk", "somak", "ascak", "soinak", "soinn", "asca", "ant-kmeans", "kmeans" or "fcm".
    progress
        Called with a few words as each stage begins.
    **read_options
        Those of ``read_table``, and ``keep_totals``.
    """
    method, tell = check_method(method, n_clusters, min_size), progress or (lambda stage: None)
    tell("Reading the table")
    choices: dict[str, Any] = {"columns": columns, "ignore": ignore, "roles": roles, "weights": weights, "scale": scale}
    reading = ReadOptions(**read_options)
    prepared = prepare(data, reading, **choices)
    table, preparation = prepared.table, prepared.preparation
    X, present = preparation.matrix(table, n_jobs)
    usable = present > 0

    tell(f"Finding groups in {count_of(len(X), 'row')}")
    learnt = rows_to_learn_from(present)
    rows = X if learnt.all() else X[learnt]
    if n_clusters is not None:
        check_n_clusters(n_clusters, rows)
    found = run_method(method, rows, n_clusters, min_size, random_state, n_jobs)
    del rows

    tell("Labelling the rows")
    judged = found.grouping.label(X, n_jobs)
    # Rows with many gaps join only now, and may change which group is the largest.
    sizes = np.bincount(judged[0][usable], minlength=found.grouping.n_clusters)
    numbering = ranks_by_size(sizes)
    model = Model(preparation, found.grouping, numbering, method, found.verdict, found.fuzzifier)
    labelled = model.labelled(table, X, usable, judged)
    evidence = keep_evidence(found, model, labelled, X, present, learnt)
    matched = match_choices([column.name for column in prepared.columns], **choices)
    recipe = Recipe(file_name(data), n_clusters, method, min_size, random_state, n_jobs, matched, reading)
    return Result(model, labelled, prepared.columns, evidence, recipe, int(np.count_nonzero(usable & (present < 1))))


def rows_to_learn_from(present: np.ndarray) -> np.ndarray:
    """Marks the rows that have most of their features. The others are largely copies of donors, and would clump."""
    full = present > 0.65
    chosen = full if 2 * full.sum() >= np.count_nonzero(present) else present >= np.median(present[present > 0])
    if chosen.sum() < 3:
        raise ValueError(
            f"The table has only {count_of(chosen.sum(), 'usable row')}, and finding groups takes 3 or more."
        )
    return chosen
