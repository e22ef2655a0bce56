"""Time every estimator, index, seriation, reader and plot beside a baseline, with its memory and growth.

    python benchmarks/breadth.py [WORD ...]

Only the lines that hold every word are run. Times are warm. "Growth" is the time over that on a tenth of the rows;
jobs on pairs of rows should grow 100-fold and the rest 10-fold at most. Memory is the peak that tracemalloc sees
beyond the input, which leaves out Arrow's. benchmarks/tables.py times whole processes and the commands.
"""

import io
import sys
import tempfile
import timeit
import tracemalloc
import warnings
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import cdist, squareform
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics.cluster import contingency_matrix
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import agrupa
from agrupa import plots, validity
from agrupa.analysis.demo import demo_table
from agrupa.validity.seriation import SERIATIONS

SHAPES = {
    "small": (1_000, 4, np.float32),
    "tall": (200_000, 16, np.float32),
    "float64": (200_000, 16, np.float64),
    "wide": (10_000, 256, np.float32),
    "mixed": (200_000, 9, None),
}
ESTIMATORS = [
    "AutoCluster",
    "SOM",
    "ABSOM",
    "SOINN",
    "ASCA",
    "AntKMeans",
    "SOMK",
    "SOMAK",
    "ASCAK",
    "SOINAK",
    "FuzzyCMeans",
]
Job = tuple[str, Callable[[], object], str, Callable[[], object]]  # a name and a call, then the baseline's


class Inputs:
    """Eight touching Gaussians, or the demo's customers. Jobs on pairs take one row in 100, and at least 100."""

    def __init__(self, rows: int, columns: int, dtype: type | None, folder: Path) -> None:
        self.mixed, self.folder, self.few = dtype is None, folder, max(rows // 100, min(rows, 100))
        X, self.y = make_blobs(rows, columns, centers=8, cluster_std=columns**0.5, random_state=0)
        self.X = X.astype(dtype)
        self.table = demo_table(rows) if self.mixed else pd.DataFrame(self.X).add_prefix("x")
        self._fits: dict[str, object] = {}

    def fitted(self, name: str) -> object:
        if name not in self._fits:
            maker = getattr(agrupa, name)
            self._fits[name] = (
                maker().fit(self.X) if name in ESTIMATORS else maker(self.table if self.mixed else self.X)
            )
        return self._fits[name]

    @cached_property
    def U(self) -> np.ndarray:
        return self.fitted("FuzzyCMeans").memberships_

    @cached_property
    def D(self) -> np.ndarray:
        return cdist(self.X[: self.few], self.X[: self.few])

    def file(self, kind: str) -> Path:
        path = self.folder / f"{len(self.X)}.{kind}"
        if not path.exists():
            if kind == "xlsx":
                self.table[: 10 * self.few].to_excel(path, index=False, engine="xlsxwriter")
            else:
                getattr(self.table, f"to_{kind}")(path, index=False)
        return path


def drawn(plot: Callable[..., object], *data: object, whole: bool = False) -> None:
    figure = Figure()
    plot(*data, **{"figure": figure} if whole else {"ax": figure.add_subplot()})
    figure.savefig(io.BytesIO(), format="png")


def table_jobs(on: Inputs) -> Iterator[Job]:
    def encoded() -> np.ndarray:
        numbers, words = on.table.select_dtypes("number").fillna(0), on.table.select_dtypes("str").iloc[:, 1:]
        flags = [OneHotEncoder(sparse_output=False).fit_transform(words)] if words.shape[1] else []
        return np.hstack([StandardScaler().fit_transform(numbers), *flags])

    def kmeans() -> None:
        KMeans(8, random_state=0).fit(encoded())

    readers = {"csv": pd.read_csv, "parquet": pd.read_parquet, "xlsx": partial(pd.read_excel, engine="calamine")}
    for kind, read in readers.items():
        yield (
            f"read {kind}",
            lambda k=kind: agrupa.read_table(on.file(k)),
            "pandas",
            lambda k=kind, r=read: r(on.file(k)),
        )
    yield "TablePreparer", lambda: agrupa.TablePreparer().fit_transform(on.table), "scale, one-hot", encoded
    yield "cluster()", lambda: agrupa.cluster(on.table), "those, K-means", kmeans
    yield (
        "Model.predict",
        lambda: on.fitted("cluster").model.predict(on.table if on.mixed else on.X),
        "scale, one-hot",
        encoded,
    )
    few = on.table[: on.few].select_dtypes(exclude="datetime")
    yield "pairs gower", lambda: validity.gower_dissimilarity(few), "cdist", lambda: cdist(*[on.X[: on.few]] * 2)


def estimator_jobs(on: Inputs) -> Iterator[Job]:
    X, kmeans = on.X, KMeans(8, random_state=0).fit(on.X)
    one_start = "K-means", lambda: KMeans(8, random_state=0).fit(X)
    for name in ESTIMATORS:
        yield f"fit {name}", lambda name=name: getattr(agrupa, name)().fit(X), *one_start
        yield f"predict {name}", lambda name=name: on.fitted(name).predict(X), "K-means", lambda: kmeans.predict(X)
    yield "fit sequential SOM", lambda: agrupa.SOM(algorithm="sequential").fit(X), *one_start
    yield "select_k", lambda: agrupa.select_k(X), *one_start


def index_jobs(on: Inputs) -> Iterator[Job]:
    def bound(name: str, *data: Callable[[], object]) -> tuple[str, Callable[[], object]]:
        return name, lambda: getattr(validity, name.split()[-1])(*(part() for part in data))

    X, U, y, few = (lambda: on.X), (lambda: on.U), (lambda: on.y), (lambda: on.X[: on.few])
    sort, distances = ("argsort", lambda: np.argsort(on.U, axis=0)), ("cdist", lambda: cdist(few(), few()))
    for name in ("br_index", "variability_index", "partition_coefficient", "partition_entropy", "proximity_picture"):
        yield *bound(name, U), *sort
    for name in ("xie_beni", "fukuyama_sugeno"):
        yield *bound(name, X, U, lambda: on.fitted("FuzzyCMeans").cluster_centers_), *sort
    for name in ("entropy", "purity", "f_measure", "jaccard", "adjusted_rand"):
        yield *bound(name, y, lambda: on.y[::-1]), "contingency", lambda: contingency_matrix(on.y, on.y[::-1])
    yield *bound("scale", X), "StandardScaler", lambda: StandardScaler().fit_transform(on.X)
    yield *bound("pairs numeric_dissimilarity", few), *distances
    for name in ("binary", "nominal", "ordinal"):
        yield *bound(f"pairs {name}_dissimilarity", lambda: (few() > 0).astype(int)), *distances
    yield *bound("pairs proximity_matrix", lambda: on.U[: on.few]), *distances
    yield *bound("pairs block_index", lambda: on.D, lambda: on.y[: on.few]), *distances
    tree = "average linkage", lambda: leaves_list(linkage(squareform(on.D), "average"))
    for method in SERIATIONS:
        yield f"pairs seriate {method}", lambda method=method: validity.seriate(on.D, method), *tree


def plot_jobs(on: Inputs) -> Iterator[Job]:
    data = {
        "groups": lambda: [on.fitted("cluster").view],
        "profile": lambda: [on.fitted("cluster").profile],
        "u_matrix": lambda: [on.fitted("SOM")],
        "hits": lambda: [on.fitted("SOM"), on.X],
        "component_plane": lambda: [on.fitted("SOM"), 0],
        "soinn": lambda: [on.fitted("SOINN"), on.X],
        "proximity": lambda: [on.U],
        "proximity_panel": lambda: [on.fitted("select_k").memberships],
        "index_boxes": lambda: [on.fitted("select_k").scores, "blend"],
        "index_panel": lambda: [on.fitted("select_k").scores],
        "picks": lambda: [on.fitted("select_k").picks, range(2, 10)],
    }
    scatter = "scatter of 2,000", lambda: drawn(lambda ax: ax.scatter(*on.X[:2_000, :2].T, c=on.y[:2_000]))
    for name, make in data.items():
        plot = partial(drawn, getattr(plots, f"plot_{name}"), whole=name.endswith("panel"))
        yield f"plot_{name}", lambda plot=plot, make=make: plot(*make()), *scatter


def jobs(on: Inputs) -> list[Job]:
    kinds = [table_jobs] if on.mixed else [table_jobs, estimator_jobs, index_jobs, plot_jobs]
    return [job for kind in kinds for job in kind(on)]


def seconds(run: Callable[[], object]) -> float:
    first = timeit.timeit(run, number=1)  # it may compile
    return min(first, *timeit.repeat(run, number=1, repeat=3 if first < 0.2 else 1))


def peak_megabytes(run: Callable[[], object]) -> float:
    tracemalloc.start()
    run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print("| Input | Job | ms | Peak MB | Growth | Baseline | Its ms |\n|---|---|---|---|---|---|---|")
    for shape, (rows, *rest) in SHAPES.items():
        with tempfile.TemporaryDirectory() as folder:
            whole, tenth = (jobs(Inputs(n, *rest, Path(folder))) for n in (rows, rows // 10))
            for (name, run, baseline, other), (_, smaller, *_) in zip(whole, tenth, strict=True):
                if all(word in f"{shape} {name}" for word in sys.argv[1:]):
                    ours = seconds(run)
                    figures = f"{1e3 * ours:.1f} | {peak_megabytes(run):.0f} | {ours / seconds(smaller):.1f}"
                    print(f"| {shape} | {name} | {figures} | {baseline} | {1e3 * seconds(other):.1f} |", flush=True)
