"""Time and peak memory of reading, of cluster() and of the commands, on generated tables.

    python benchmarks/tables.py [--fraction 0.01] [--repeats 3] [TABLE ...]

Each run is a fresh process, so imports count; a first run, not shown, fills Numba's cache. Needs Linux or macOS.
"Growth" is the time over that on a tenth of the rows. The baseline reads, scales, runs K-means once and writes.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# A child starts with its parent's peak memory, so this process stays small and lets others make the tables.
NUMBERS = """
import sys, numpy as np
from pyarrow import csv, table
rows, columns = map(int, sys.argv[1:])
rng = np.random.default_rng(0)
X = rng.normal(size=(rows, columns)) + rng.normal(0, 4, (6, columns))[rng.integers(0, 6, rows)]
np.save("table.npy", X)
csv.write_csv(table({f"x{at}": column.round(5) for at, column in enumerate(X.T)}), "table.csv")
"""
MIXED = """
import sys
from agrupa.analysis.demo import demo_table
demo_table(int(sys.argv[1])).to_csv("table.csv", index=False, sep=";", decimal=",", date_format="%d/%m/%Y")
"""
BASELINE = """
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.preprocessing import scale
form = {"sep": ";", "decimal": ","} if ";" in open("table.csv").readline() else {}
table = pd.read_csv("table.csv", **form)
labels = KMeans(6, random_state=0).fit_predict(scale(table.select_dtypes("number").fillna(0)))
table.assign(cluster=labels).to_csv("baseline.csv", index=False, **form)
"""
TABLES = {
    "small": (MIXED, 2_000, 9),
    "tall": (NUMBERS, 1_000_000, 16),
    "wide": (NUMBERS, 5_000, 1_000),
    "mixed": (MIXED, 1_000_000, 9),
}
JOBS = {
    "read_table(file)": ["-c", "import agrupa; agrupa.read_table('table.csv')"],
    "cluster(array)": ["-c", "import agrupa, numpy; agrupa.cluster(numpy.load('table.npy'))"],
    "cluster(file)": ["-c", "import agrupa; agrupa.cluster('table.csv')"],
    "agrupa cluster": ["-m", "agrupa", "cluster", "table.csv"],
    "agrupa predict": ["-m", "agrupa", "predict", "table-agrupa", "table.csv", "--out", "again"],
    "agrupa choose-k": ["-m", "agrupa", "choose-k", "table.csv"],
    "agrupa compare": ["-m", "agrupa", "compare", "table.csv", "--runs", "2", "--folds", "3"],
    "baseline": ["-c", BASELINE],
}


def measure(arguments: list[str], folder: str) -> tuple[float, float]:
    """Seconds and peak megabytes of one Python process."""
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        child = subprocess.Popen([sys.executable, *arguments], cwd=folder, stdout=output, stderr=output)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - started
        if status:
            output.seek(0)
            sys.exit(output.read().decode())
    return seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def every_job(recipe: str, rows: int, columns: int, repeats: int) -> dict[str, tuple[float, float]]:
    """The median seconds and the peak megabytes."""
    found = {}
    with tempfile.TemporaryDirectory() as folder:
        measure(["-c", recipe, str(rows), str(columns)], folder)
        measure(JOBS["agrupa cluster"], folder)
        for job, arguments in JOBS.items():
            if job != "cluster(array)" or Path(folder, "table.npy").exists():
                seconds, peaks = zip(*(measure(arguments, folder) for _ in range(repeats)), strict=True)
                found[job] = statistics.median(seconds), max(peaks)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=", ".join(TABLES))
    parser.add_argument("--fraction", type=float, default=1.0, help="of the usual number of rows")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    if unknown := set(options.tables) - TABLES.keys():
        parser.error(f"there is no table called {unknown.pop()}")
    print("| Table | Rows x columns | Job | Seconds | Peak MB | Growth |\n|---|---|---|---|---|---|")
    for name in options.tables or TABLES:
        recipe, rows, columns = TABLES[name]
        rows = max(int(rows * options.fraction), 1_000)
        tenth, whole = (every_job(recipe, count, columns, options.repeats) for count in (rows // 10, rows))
        for job, (seconds, peak) in whole.items():
            figures = f"{seconds:.2f} | {peak:.0f} | {seconds / tenth[job][0]:.1f}"
            print(f"| {name} | {rows:,} x {columns:,} | {job} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
