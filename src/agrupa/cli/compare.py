"""``agrupa compare``."""

import os
from typing import Annotated, Any

from typer import Option

from agrupa.cli.options import File, Json, Out, Seed, column_options, output_folder, read_options, with_options
from agrupa.cli.terminal import progress, say, say_json, say_table

Jobs = Annotated[int | None, Option("--jobs", min=1, metavar="N", help="Processes to use. Default: one per core.")]


@with_options(choices=column_options, reading=read_options)
def compare(
    file: File,
    truth: Annotated[str | None, Option(metavar="COLUMN", help="The known classes. No method sees them.")] = None,
    methods: Annotated[
        list[str] | None,
        Option(
            "--methods",
            "--method",
            metavar="A,B",
            help="agrupa's methods or scikit-learn's clusterers, as in auto,kmeans,HDBSCAN or 'DBSCAN(eps=0.3)'. "
            "Default: auto, kmeans, fcm, somk, somak, ascak and soinak.",
        ),
    ] = None,
    out: Out = None,
    n_clusters: Annotated[
        int | None,
        Option("-k", "--n-clusters", metavar="N", help="The number of groups. Default: that of the classes."),
    ] = None,
    find_k: Annotated[bool, Option("--find-k", help="Tell no method the number of classes.")] = False,
    runs: Annotated[int, Option(min=1, metavar="N", help="How many times to shuffle and cross-validate.")] = 10,
    folds: Annotated[int, Option(min=2, metavar="N", help="The folds of each run.")] = 10,
    max_rows: Annotated[int, Option(metavar="N", help="A larger table is sampled down to this.")] = 5_000,
    jobs: Jobs = None,
    seed: Seed = 0,
    as_json: Json = False,
    *,
    choices: dict[str, Any],
    reading: dict[str, Any],
) -> None:
    """Score clustering methods on a table by repeated cross-validation."""
    folder = output_folder(out, file)
    options: dict[str, Any] = {"n_clusters": n_clusters, "find_k": find_k, "runs": runs, "folds": folds}
    options |= {"max_rows": max_rows, "random_state": seed, "n_jobs": jobs} | choices | reading
    with progress() as show:
        from agrupa.experiments.compare import compare
        from agrupa.experiments.comparison import FILES
        from agrupa.io.output_files import check_writable
        from agrupa.report.measures import GRID_LEGEND

        check_writable([folder / name for name in FILES], [os.stat(file)] if os.path.exists(file) else [])
        found = compare(file, truth, methods, progress=show, **options)
        show("Drawing the page")
        written = found.to_folder(folder)
    if as_json:
        say_json(found.facts() | {"files": [str(path) for path in written]})
        return
    say([f"Methods compared on {found.name} ({found.n_rows:,} rows, {found.plan})", ""], "bold")
    grid = found.grid()
    say_table(["Method", *grid.columns], grid.itertuples(), words=["Method"])
    say([GRID_LEGEND, ""])
    say(found.conclusion(), "bold")
    say(["", *found.notes, "", f"Wrote {', '.join(path.name for path in written)} in {folder}"])
