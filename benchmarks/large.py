"""Measure streamed and distributed runs: time beside pyarrow, peak memory, growth with the rows, and agreement.

    python benchmarks/large.py [FOLDER] [--rows N] [--only WORD ...]

The files are synthetic. They are made in FOLDER (about 9 GB at the default size), and used again if they are there.
Every timed run is a fresh process, imports and report included. Peak memory is the resident size that Linux reports.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

COLUMNS, GROUPS, RARE, STEP = 16, 8, 50, 500_000
CSV_SHARE = 0.85  # of the rows; at four decimals, 17,000,000 rows are 2 GB
REWRITE = "import sys, pyarrow.parquet as pq; pq.write_table(pq.read_table(sys.argv[1]), sys.argv[2])"


def truth(n_rows):
    """Groups of unequal sizes, one after another, and a rare one in the last rows."""
    import numpy as np

    ends = np.cumsum(np.arange(GROUPS + 1, 1, -1))
    sizes = np.diff(ends * (n_rows - RARE) // ends[-1], prepend=0)
    return np.repeat(np.arange(GROUPS + 1, dtype=np.int8), [*sizes, RARE])


def batches(n_rows):
    import numpy as np

    rng, groups = np.random.default_rng(0), truth(n_rows)
    centres = np.vstack([rng.normal(0, 4, (GROUPS, COLUMNS)), np.resize([18, -18], COLUMNS)])
    for start in range(0, n_rows, STEP):
        own = groups[start : start + STEP]
        yield centres[own] + rng.standard_normal((len(own), COLUMNS))


def make(path, n_rows):
    import pyarrow as pa
    from pyarrow import csv, parquet

    schema, text = pa.schema((f"x{at}", pa.float64()) for at in range(COLUMNS)), path.endswith(".csv")
    with (csv.CSVWriter if text else parquet.ParquetWriter)(f"{path}.part", schema) as writer:
        for X in batches(int(n_rows)):
            writer.write_table(pa.table(list((X.round(4) if text else X).T), schema))
    os.replace(f"{path}.part", path)


def score(path, other=None):
    """Against the true groups, or against another labelled file."""
    import numpy as np
    from pyarrow import csv, parquet
    from sklearn.metrics import adjusted_rand_score

    def labels(path):
        if path.endswith(".csv"):
            return csv.read_csv(path, convert_options=csv.ConvertOptions(include_columns=["cluster"]))[0].to_numpy()
        return parquet.read_table(path, columns=["cluster"])[0].to_numpy()

    ours = labels(path)
    theirs, step = labels(other) if other else truth(len(ours)), max(len(ours) // 2_000_000, 1)
    rare = (ours[-RARE:] == ours[-1]).all() and np.count_nonzero(ours == ours[-1]) == RARE
    print(f"ARI {adjusted_rand_score(theirs[::step], ours[::step]):.4f}, rare group {'kept' if rare else 'LOST'}")


def on_dask(path, out, n_rows):
    import dask.array as da
    import numpy as np
    from distributed import Client, LocalCluster
    from sklearn.metrics import adjusted_rand_score

    import agrupa

    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None, "host": "127.0.0.1"}
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        seconds, peak, _ = agrupa_run("cluster", path, "--out", out, "--scheduler", cluster.scheduler_address)
        print(f"| `--scheduler`, two workers of one thread | {seconds:.1f} s; {peak:,.0f} MB in the client |")
        X = np.concatenate(list(batches(int(n_rows))))
        spread = da.from_array(X, chunks=(len(X) // 7 + 1, -1)).persist()
        for estimator, fitted in [
            (agrupa.AutoCluster, None),
            (lambda: agrupa.SOMK(first=agrupa.SOM((19, 17))), None),
            (lambda: agrupa.SOMAK(first=agrupa.SOM((19, 17))), None),
            (lambda: agrupa.SOM((19, 17)), "prototypes_"),
            (lambda: agrupa.FuzzyCMeans(GROUPS), "cluster_centers_"),
        ]:
            here, there = estimator().fit(X), estimator().fit(spread)
            found = f"ARI {adjusted_rand_score(here.labels_, there.labels_.compute()):.4f}"
            if fitted:
                found += f"; `{fitted}` differ by {np.abs(getattr(here, fitted) - getattr(there, fitted)).max():.0e}"
            print(f"| `{type(here).__name__}` on a Dask array of {len(X):,} rows, against NumPy | {found} |")
        client.cancel(spread)


def run(*arguments):
    """Seconds, peak megabytes and standard output of a new Python process."""
    began = time.perf_counter()
    with tempfile.TemporaryFile() as errors:
        child = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.PIPE, stderr=errors)
        printed = child.stdout.read().decode().strip()
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            errors.seek(0)
            sys.exit(errors.read().decode())
    return time.perf_counter() - began, usage.ru_maxrss * 1024 / 1e6, printed


def agrupa_run(*arguments):
    return run("-m", "agrupa", *arguments, "--json")


def apart(function, *arguments):
    """A child's peak memory starts from its parent's, so this process must stay small."""
    return run(__file__, "--call", function.__name__, *arguments)[2]


def measure(folder, out, n_rows, wanted):
    def table(rows, suffix):
        path = folder / f"rows-{rows}{suffix}"
        if not path.exists():
            apart(make, path, rows)
        return path

    def timed(what, path, *options, command=("cluster",), to="latest"):
        seconds, peak, printed = agrupa_run(*command, path, "--out", out / to, *options)
        facts, size = json.loads(printed), f"{path.stat().st_size / 1e9:.2f} GB"
        found = f"{facts['n_clusters']} groups, {apart(score, out / to / f'labelled{path.suffix}')}"
        print(f"| {what}, {facts['rows']:,} x {COLUMNS}, {size} | {seconds:.1f} s, {peak:,.0f} MB; {found} |")
        return seconds

    tenth = table(n_rows // 10, ".parquet")
    agrupa_run("cluster", table(100_000, ".csv"), "--stream", "--out", out / "latest")  # compiles the kernels
    print("| Run | Result |\n|---|---|")
    small = timed("`cluster`, Parquet", tenth, "--stream", to="tenth")
    if "parquet" in wanted:
        path = table(n_rows, ".parquet")
        theirs, peak, _ = run("-c", REWRITE, path, out / "rewritten.parquet")
        (out / "rewritten.parquet").unlink()
        ours = timed("`cluster`, Parquet", path)
        print(f"| pyarrow reads and rewrites that file | {theirs:.1f} s, {peak:,.0f} MB |")
        print(f"| Our time over pyarrow's | {ours / theirs:.2f} |")
        print(f"| Our time over that for a tenth of the rows | {ours / small:.1f} |")
        timed("`predict`, Parquet", path, command=("predict", out / "tenth"))
    if "csv" in wanted:
        rows = int(CSV_SHARE * n_rows)
        small, ours = (timed("`cluster`, CSV", table(count, ".csv"), "--stream") for count in (rows // 10, rows))
        print(f"| Our time over that for a tenth of the rows | {ours / small:.1f} |")
    if "agreement" in wanted:
        timed("`cluster --no-stream`, Parquet", tenth, "--no-stream", to="whole")
        found = apart(score, out / "tenth/labelled.parquet", out / "whole/labelled.parquet")
        print(f"| Streamed against read whole | {found} |")
    if "dask" in wanted:
        print(apart(on_dask, tenth, out / "dask", n_rows // 40))
        found = apart(score, out / "dask/labelled.parquet", out / "tenth/labelled.parquet")
        print(f"| `--scheduler` against streamed, {n_rows // 10:,} rows | {found} |")


def main():
    if sys.argv[1:2] == ["--call"]:
        return globals()[sys.argv[2]](*sys.argv[3:])
    parts = ["parquet", "csv", "agreement", "dask"]
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", nargs="?", type=Path, help="where to keep the files; by default they are removed")
    parser.add_argument("--rows", type=int, default=20_000_000)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    given = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    if given.folder:
        given.folder.mkdir(parents=True, exist_ok=True)
    out = Path(tempfile.mkdtemp(dir=given.folder))
    try:
        measure(given.folder or out, out, given.rows, given.only)
    finally:
        shutil.rmtree(out)


if __name__ == "__main__":
    main()
