"""Time the BR index and select_k against their yardsticks. Exits with 1 if a target is missed."""

import argparse
import sys
import timeit
from collections.abc import Callable

import numpy as np
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs

from agrupa import select_k
from agrupa.validity import br_index


def meets_target(name: str, ours: Callable[[], object], yardstick: Callable[[], object], target: float) -> bool:
    """Compares the best of three runs, since the first may compile."""
    our_time, their_time = (min(timeit.repeat(run, number=1, repeat=3)) for run in (ours, yardstick))
    ratio = our_time / their_time
    print(f"{name}: {our_time:.3g} s against {their_time:.3g} s, ratio {ratio:.2f} (target: at most {target})")
    return ratio <= target


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the number of rows")
    scale = parser.parse_args().scale

    U = np.random.default_rng(0).dirichlet(np.full(8, 0.5), int(1_000_000 * scale))
    X = make_blobs(int(100_000 * scale), 16, centers=8, random_state=0)[0]
    met = [
        meets_target(f"br_index on {U.shape} / argsort", lambda: br_index(U), lambda: np.argsort(U, axis=0), 5),
        meets_target(
            f"select_k on {X.shape} / KMeans for k = 2..20",
            lambda: select_k(X),
            lambda: [KMeans(k, n_init=1, random_state=0).fit(X) for k in range(2, 21)],
            3,
        ),
    ]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
