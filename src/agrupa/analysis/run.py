"""The main job: read, prepare, cluster and label."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from agrupa.analysis.evidence import keep_evidence
from agrupa.analysis.labelled import Labelled
from agrupa.analysis.learning import rows_to_learn_from
from agrupa.analysis.methods import check_method
from agrupa.analysis.recipe import Recipe, file_name
from agrupa.analysis.result import Result
from agrupa.analysis.stages import fit_model, numbered_by_size
from agrupa.analysis.stream_run import cluster_stream
from agrupa.tables.access import Streaming, open_table
from agrupa.tables.choices import match_choices
from agrupa.tables.fitting import prepare
from agrupa.tables.source import ReadOptions
from agrupa.tables.stream import Stream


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
    stream: Streaming = None,
    progress: Callable[[str], object] | None = None,
    **read_options: Any,
) -> Result:
    """Find the groups in a table. A mistake in the table or the options raises ValueError.

    Parameters
    ----------
    data
        A file, a folder of Parquet files, a pandas, polars or Dask data frame, or an array.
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
    stream
        Whether to read a file a block at a time; by default, if it is large. "dask" has Dask's workers read it.
    progress
        Called with a few words as each stage begins.
    **read_options
        Those of ``read_table``, and ``keep_totals``.
    """
    method, tell = check_method(method, n_clusters, min_size), progress or (lambda stage: None)
    tell("Reading the table")
    choices: dict[str, Any] = {"columns": columns, "ignore": ignore, "roles": roles, "weights": weights, "scale": scale}
    reading = ReadOptions(**read_options)
    opened = open_table(data, reading, stream, n_jobs)
    matched = match_choices((opened.source if isinstance(opened, Stream) else opened).cells.columns, **choices)
    recipe = Recipe(file_name(data), n_clusters, method, min_size, random_state, n_jobs, matched, reading)
    if isinstance(opened, Stream):
        return cluster_stream(opened, recipe, choices, tell)

    prepared = prepare(opened, reading, **choices)
    X, present, _ = encoded = prepared.preparation.matrix(prepared.table, n_jobs)
    learnt = rows_to_learn_from(present)
    found, model = fit_model(X if learnt.all() else X[learnt], len(X), prepared.preparation, recipe, tell)
    judged = model.judge(encoded, n_jobs)
    model = numbered_by_size(model, judged.tally(model.n_clusters))
    labelled = Labelled(prepared.table, judged.renumbered(model.numbering), model.n_clusters)
    evidence = keep_evidence(found, model, labelled, X, present, learnt, int(np.count_nonzero(learnt)))
    gappy = int(np.count_nonzero((present > 0) & (present < 1)))
    return Result(model, labelled, prepared.columns, evidence, recipe, gappy)
