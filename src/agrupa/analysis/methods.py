"""Run any method by name, and bring its answer into the one form that a model keeps."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

import agrupa
from agrupa.auto.assess import assess
from agrupa.auto.grouping import Grouping
from agrupa.checks import blocks_to_fit
from agrupa.kernels.rows import AnyRows
from agrupa.methods.som import SOM
from agrupa.methods.stand_in import stand_in
from agrupa.options import generator

_ESTIMATORS = {
    "auto": "AutoCluster",
    "somk": "SOMK",
    "somak": "SOMAK",
    "ascak": "ASCAK",
    "soinak": "SOINAK",
    "soinn": "SOINN",
    "asca": "ASCA",
    "ant-kmeans": "AntKMeans",
    "kmeans": None,
    "fcm": "FuzzyCMeans",
}
METHODS = tuple(_ESTIMATORS)
NEED_K = ("ant-kmeans", "kmeans", "fcm")
TAKE_BLOCKS = ("auto", "somk", "somak", "fcm")  # the others learn from a bounded part of a streamed table
WITH_K = {"soinn": "soinak", "asca": "ascak"}  # methods that take no k, and their kin that do


@dataclass(frozen=True)
class Found:
    grouping: Grouping
    verdict: str
    borders: np.ndarray
    fuzzifier: float | None = None
    som: SOM | None = None


def check_method(method: str, n_clusters: int | None, min_size: int | None) -> str:
    """The method's name in its usual spelling. Called before the table is read, so that a slip costs no wait."""
    name = str(method).strip().lower().replace("_", "-").replace("k-means", "kmeans")
    if name not in METHODS:
        raise ValueError(f"There is no method {method!r}; the methods are {', '.join(METHODS)}.")
    for what, number in (("number of groups (-k)", n_clusters), ("smallest size of a group (--min-size)", min_size)):
        if number is not None and (not isinstance(number, Integral) or number < 1):
            raise ValueError(f"The {what} must be a whole number from 1, not {number!r}.")
    if n_clusters is not None and name in WITH_K:
        raise ValueError(f"The method {name} finds the number of groups itself; to fix it, use ascak or soinak.")
    if min_size is not None and name != "auto":
        raise ValueError("Only the method auto takes a smallest size of a group (--min-size).")
    return name


def run_method(
    method: str, X: AnyRows, n_clusters: int | None, min_size: int | None, random_state: int, n_jobs: int | None
) -> Found:
    shared: dict[str, Any] = {"random_state": random_state, "n_jobs": n_jobs}
    if method == "auto":
        auto = agrupa.AutoCluster(n_clusters, min_size=min_size, **shared)
        judged = auto.assess(blocks_to_fit(auto, X))
        return Found(judged.grouping, judged.verdict, judged.borders)
    if n_clusters is None and method in NEED_K:
        n_clusters = agrupa.select_k(X, **shared).best_k
    rows = X if method in TAKE_BLOCKS else stand_in(X, n_clusters or 1, generator(random_state), n_jobs)
    if method == "kmeans":
        from sklearn.cluster import KMeans

        fitted = KMeans(n_clusters, n_init=10, random_state=random_state).fit(rows)
    else:
        size = {} if method in WITH_K else {"n_clusters": n_clusters}
        fitted = getattr(agrupa, str(_ESTIMATORS[method]))(**size, **shared).fit(rows)
    if hasattr(fitted, "prototype_labels_"):
        prototypes, labels = fitted.prototypes_, fitted.prototype_labels_
    else:
        prototypes, labels = fitted.cluster_centers_, np.arange(len(fitted.cluster_centers_))
    judged = assess(X, prototypes, labels, **shared)
    fuzzifier, first = float(fitted.m_) if method == "fcm" else None, getattr(fitted, "first_", None)
    som = first if isinstance(first, SOM) else None
    if som and not isinstance(X, np.ndarray):
        del som.labels_  # they would keep the stored matrix alive
    return Found(judged.grouping, judged.verdict, judged.borders, fuzzifier, som)
