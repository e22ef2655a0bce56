"""Time starting up against its targets: python benchmarks/startup.py. Exits with 1 if one is missed."""

import os
import statistics
import sys
import tempfile

from tables import MIXED, measure

PLAIN_SCRIPT = """
import matplotlib.pyplot as plt, pandas as pd
from sklearn.cluster import KMeans
X = pd.read_csv("table.csv", sep=";", decimal=",").select_dtypes("number").fillna(0)
plt.scatter(X.iloc[:, 1], X.iloc[:, 2], c=KMeans(4).fit_predict(X))
plt.savefig("plot.png")
"""
CLUSTER = ["-m", "agrupa", "cluster", "table.csv"]
PAIRS = {
    "import agrupa / import numpy": (["-c", "import agrupa"], ["-c", "import numpy"]),
    "agrupa --help / import numpy": (["-m", "agrupa", "--help"], ["-c", "import numpy"]),
    "agrupa cluster on 1,000 rows / a script with K-means and a plot": (CLUSTER, ["-c", PLAIN_SCRIPT]),
}
MOST_TIMES, MOST_COMPILING_SECONDS = 2, 15

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["NUMBA_CACHE_DIR"] = folder
        measure(["-c", MIXED, "1000"], folder)
        first, met = measure(CLUSTER, folder)[0], []
        for name, pair in PAIRS.items():
            runs = [[measure(arguments, folder)[0] for arguments in pair] for _ in range(7)]
            ours, theirs = map(statistics.median, zip(*runs, strict=True))
            print(f"{name}: {ours:.3f} s / {theirs:.3f} s = {ours / theirs:.2f} (at most {MOST_TIMES})")
            met.append(ours <= MOST_TIMES * theirs)
    print(f"The first run: {first:.1f} s, of which {first - ours:.1f} s compile (at most {MOST_COMPILING_SECONDS})")
    sys.exit(not all(met) or first - ours > MOST_COMPILING_SECONDS)
