"""Time the hybrids against their targets.

    python benchmarks/two_stage.py [--scale F]

On 1,000 rows, each must take under a hundredth of the time published for it by Souza, Ludermir & Almeida (2021).
On 100,000 x 16, finding k must take at most twice as long as scikit-learn's KMeans tried once for each k = 2..20.
"""

import argparse
import sys
import timeit
from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.cluster import KMeans
from two_stage_quality import separated_groups

from agrupa import ASCAK, SOINAK, SOMAK, SOMK

PUBLISHED_SECONDS = {SOMK: 7, SOMAK: 7, ASCAK: 17, SOINAK: 17}
GROUPS, SEPARATION = 8, 7


def warm_seconds(run: Callable[[], object], repeats: int) -> float:
    run()
    return min(timeit.repeat(run, number=1, repeat=repeats))


def kmeans_sweep(X: np.ndarray) -> None:
    for k in range(2, 21):
        KMeans(k, n_init=1, random_state=0).fit(X)


def meets(hybrid: type, X: np.ndarray, limit: float, repeats: int) -> bool:
    model = hybrid()
    seconds = warm_seconds(partial(model.fit, X), repeats)
    verdict = "met" if seconds <= limit else "MISSED"
    print(f"{hybrid.__name__:8}{X.shape!s:14}{seconds:8.4f} s  limit {limit:.4f} s  k={model.n_clusters_:<3}{verdict}")
    return seconds <= limit


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the numbers of rows")
    scale, rng, results = parser.parse_args().scale, np.random.default_rng(0), []
    for columns in (2, 16):
        X = separated_groups(rng, max(int(1_000 * scale), 50), columns, GROUPS, SEPARATION)[0]
        results += [meets(hybrid, X, seconds / 100, 5) for hybrid, seconds in PUBLISHED_SECONDS.items()]
    X = separated_groups(rng, max(int(100_000 * scale), 50), 16, GROUPS, SEPARATION)[0]
    limit = 2 * warm_seconds(partial(kmeans_sweep, X), 2)
    results += [meets(hybrid, X, limit, 2) for hybrid in (SOMK, SOMAK, SOINAK)]
    print(f"{sum(results)}/{len(results)} targets met")
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
