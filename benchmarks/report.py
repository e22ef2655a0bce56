"""The seconds that the report adds to a run, and its size, on generated tables.

    python benchmarks/report.py [--rows 10000 1000000] [--repeats 3] [--method auto]

Each run is a fresh process, so importing Matplotlib counts; a first run, not shown, fills Numba's cache.
"""

import argparse
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

import agrupa
from agrupa.analysis.demo import demo_table


def blobs(rows: int, columns: int, spread: float) -> np.ndarray:
    rng = np.random.default_rng(0)
    return rng.normal(size=(rows, columns)) + rng.normal(0, spread, (6, columns))[rng.integers(0, 6, rows)]


TABLES = {
    "customers": demo_table,
    "clear": lambda rows: blobs(rows, 16, 4),
    "overlapping": lambda rows: blobs(rows, 16, 0.6),
    "no groups": lambda rows: blobs(rows, 16, 0),
}


def measure(name: str, rows: int, method: str) -> tuple[float, int]:
    result = agrupa.cluster(TABLES[name](rows), method=method)
    with tempfile.TemporaryDirectory() as folder:
        page, start = Path(folder, "report.html"), time.perf_counter()
        result.to_html(page)
        return time.perf_counter() - start, page.stat().st_size


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 1_000_000])
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--method", default="auto")
    options = parser.parse_args()
    print("| Table | Rows | Seconds added | kB |\n|---|---|---|---|")
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for rows in options.rows:
            for name in TABLES:
                runs = [pool.submit(measure, name, rows, options.method).result() for _ in range(options.repeats + 1)]
                seconds = statistics.median(seconds for seconds, _ in runs[1:])
                print(f"| {name} | {rows:,} | {seconds:.2f} | {runs[-1][1] / 1000:.0f} |", flush=True)


if __name__ == "__main__":
    main()
