"""Measure the two-stage methods on generated data. Every figure is seeded, and none is a time.

python benchmarks/two_stage_quality.py [k] [rings] [options] [maps] [ants] [--draws N]
"""

import argparse
from collections.abc import Iterable, Iterator

import numpy as np
from scipy.spatial.distance import pdist
from sklearn.base import clone
from sklearn.datasets import make_blobs, make_circles
from sklearn.metrics import adjusted_rand_score

from agrupa import ABSOM, ASCA, ASCAK, SOINAK, SOINN, SOM, SOMAK, SOMK, AntKMeans

HYBRIDS = (SOMK, SOMAK, ASCAK, SOINAK)
Problem = tuple[np.ndarray, np.ndarray]


def separated_groups(rng: np.random.Generator, rows: int, columns: int, k: int, separation: float) -> Problem:
    """Unit Gaussians of unequal sizes, the closest two of them ``separation`` apart."""
    centres = rng.normal(size=(k, columns))
    truth = rng.choice(k, rows, p=rng.dirichlet(np.full(k, 8.0)))
    return centres[truth] * separation / pdist(centres).min() + rng.normal(size=(rows, columns)), truth


def problems(draws: int, columns: int, separation: float, noise: float = 0) -> Iterator[Problem]:
    """1,000 rows in 2 to 8 groups, and uniform noise (label -1) in a box twice as wide as theirs."""
    for draw in range(draws):
        rng = np.random.default_rng([2021, columns, draw])
        X, truth = separated_groups(rng, 1_000, columns, rng.integers(2, 9), separation)
        margin = np.ptp(X, axis=0) / 2
        strays = rng.uniform(X.min(axis=0) - margin, X.max(axis=0) + margin, (int(noise * len(X)), columns))
        yield np.vstack([X, strays]), np.append(truth, np.full(len(strays), -1))


def show(title: str, cells: Iterable[object]) -> None:
    print(f"{title:34}" + "".join(f"{cell!s:>14}" for cell in cells), flush=True)


def finding_k(draws: int) -> None:
    methods = (*HYBRIDS, ASCA, SOINN)
    show(f"k found, of {draws}", (method.__name__ for method in methods))
    for separation in (7, 10):
        for columns in (2, 5, 10, 20, 50):
            cases = list(problems(draws, columns, separation))
            found = (sum(method().fit(X).n_clusters_ == y.max() + 1 for X, y in cases) for method in methods)
            show(f"{separation} apart, {columns} columns", found)


def rings(draws: int) -> None:
    models = {"default": SOINN(), "as published": SOINN(refine=False, period=100, age_dead=100)}
    show(f"two rings separated, of {draws}", models)
    for rows, noise in ((300, 0.04), (1_000, 0.04), (1_000, 0.07), (10_000, 0.04)):
        cases = [make_circles(rows, noise=noise, factor=0.4, random_state=100 + draw) for draw in range(draws)]
        exact = (sum(adjusted_rand_score(y, m.fit_predict(X)) > 0.95 for X, y in cases) for m in models.values())
        show(f"{rows} rows, noise {noise}", exact)


def options(draws: int) -> None:
    settings = {"default": {}, "denoise": {"denoise": True}, "tune": {"tune": True}}
    show("mean ARI outside the noise", settings)
    for separation, noise in ((7, 0.1), (4, 0.1), (4, 0)):
        cases = [case for columns in (2, 10) for case in problems(draws // 2, columns, separation, noise)]
        for hybrid in HYBRIDS:
            scores = (
                np.mean([adjusted_rand_score(y[y >= 0], hybrid(**setting).fit_predict(X)[y >= 0]) for X, y in cases])
                for setting in settings.values()
            )
            show(f"{hybrid.__name__}, {separation} apart, {noise:.0%} noise", (f"{score:.3f}" for score in scores))


def maps(draws: int) -> None:
    batch = SOM((19, 17), epochs=10)
    sequential = clone(batch).set_params(algorithm="sequential", final_sigma=0.3)
    models = {
        "batch": batch,
        "batch, rough_sample=None": clone(batch).set_params(rough_sample=None),
        "ABSOM": ABSOM((19, 17), epochs=10),
        "sequential": sequential,
        "sequential, the Toolbox's rates": clone(sequential).set_params(decay="inverse", learning_rates=(0.5, 0.05)),
    }
    makers = {
        "square 1k": lambda rng: rng.random((1_000, 2)),
        "groups 1k x 2": lambda rng: separated_groups(rng, 1_000, 2, 8, 7)[0],
        "20k x 16": lambda rng: separated_groups(rng, 20_000, 16, 8, 7)[0],
    }
    show("quantisation/topographic error", makers)
    for name, model in models.items():
        cells = []
        for make in makers.values():
            tables = (make(np.random.default_rng(draw)) for draw in range(draws))
            errors = [(model.fit(X).quantization_error(X), model.topographic_error(X)) for X in tables]
            cells.append("{:.3f}/{:.3f}".format(*np.mean(errors, axis=0)))
        show(name, cells)


def ants(draws: int) -> None:
    X = make_blobs(900, centers=[[8 * i, 8 * j] for i in range(3) for j in range(3)], random_state=0)[0]
    settings = {"K-means": {"n_iter": 0}, "ants": {}, "no pheromone": {"alpha": 0}}
    inertias = np.array(
        [
            [AntKMeans(9, init="random", random_state=draw, **setting).fit(X).inertia_ for draw in range(draws)]
            for setting in settings.values()
        ]
    )
    show(f"best inertia reached, of {draws}", settings)
    show("3 x 3 groups, random starts", (inertias < 1.001 * inertias.min()).sum(axis=1))


if __name__ == "__main__":
    parts = {"k": finding_k, "rings": rings, "options": options, "maps": maps, "ants": ants}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", help="default: all")
    parser.add_argument("--draws", type=int, default=20)
    args = parser.parse_args()
    if set(args.parts) - set(parts) or args.draws < 2:
        parser.error(f"the parts are {', '.join(parts)}, and --draws is at least 2")
    for part in args.parts or parts:
        parts[part](args.draws)
        print()
