"""The main job: read, prepare, cluster and label."""

from collections.abc import Mapping, Sequence
from typing import Any

from agrupa.analysis.labelled import label_table
from agrupa.analysis.methods import check_method, run_method
from agrupa.analysis.model import Model
from agrupa.analysis.pipeline import prepare
from agrupa.analysis.recipe import Recipe, file_name
from agrupa.analysis.result import Result
from agrupa.auto.constraints import GroupCount
from agrupa.io.opening import Streaming
from agrupa.io.source import ReadOptions
from agrupa.messages import count_of
from agrupa.schema.inference import Progress, quietly


def cluster(
    data: Any,
    n_clusters: GroupCount = None,
    *,
    columns: Sequence[Any] | None = None,
    ignore: Sequence[Any] | None = None,
    roles: Mapping[Any, Any] | None = None,
    weights: Mapping[Any, float] | None = None,
    scale: str = "auto",
    min_size: float | None = None,
    method: str = "auto",
    random_state: int = 0,
    n_jobs: int | None = None,
    stream: Streaming = None,
    progress: Progress | None = None,
    **read_options: Any,
) -> Result:
    """Find the groups in a table. A mistake in the table or the options raises ValueError.

    Parameters
    ----------
    data
        A file, a folder of Parquet files, a pandas, polars or Dask data frame, or an array.
    n_clusters
        The number of groups or, for the method "auto", a range such as (4, 6). By default the method finds it.
    columns, ignore
        The only columns to use, and columns to leave out.
    roles
        ``{column: role}``, to overrule the guess. A list of values, from low to high, makes a column ordinal.
    weights
        ``{column: weight}``; 2 doubles the differences in that column.
    scale
        "auto", "none", "zscore", "mad" or "range".
    min_size
        The fewest rows that make a group, or their share, for the method "auto".
    method
        "auto", "somk", "somak", "ascak", "soinak", "soinn", "asca", "ant-kmeans", "kmeans" or "fcm".
    stream
        Whether to read a file a block at a time; by default, if it is large. "dask" has Dask's workers read it.
    progress
        Called with a few words as each stage begins.
    **read_options
        Those of ``read_table``, and ``keep_totals``.
    """
    method, progress = check_method(method, n_clusters, min_size), progress or quietly
    choices = {"columns": columns, "ignore": ignore, "roles": roles, "weights": weights, "scale": scale}
    reading = ReadOptions(**read_options)
    prepared = prepare(data, reading, choices, progress, stream, n_jobs)
    table, preparer, rows = prepared.table, prepared.preparer, prepared.rows
    recipe = Recipe(file_name(data), n_clusters, method, min_size, random_state, n_jobs, preparer.choices_, reading)
    progress(f"Finding groups in {count_of(len(rows.every), 'row')}")
    clustering = run_method(recipe, rows)
    progress("Labelling the rows")
    labelled = label_table(table, preparer, clustering.grouping, n_jobs, rows.every)
    model = Model(preparer, clustering.grouping, method, clustering.verdict)
    return Result(model, labelled, recipe, clustering, labelled.described_rows(), rows.counts)
