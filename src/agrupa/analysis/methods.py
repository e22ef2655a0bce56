"""Run any method by name, and bring its answer into the one form that a model keeps."""

from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, cast

import numpy as np

import agrupa
from agrupa.analysis.recipe import Recipe
from agrupa.assignment.grouping import Grouping
from agrupa.auto.assess import assess
from agrupa.auto.constraints import GroupCount, fewest_rows, wanted_ks
from agrupa.checks import check_n_clusters
from agrupa.matrix.typed_rows import TypedRows
from agrupa.messages import count_of
from agrupa.methods.som import SOM
from agrupa.methods.stand_in import stand_in, stand_in_size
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
TAKE_BLOCKS = ("auto", "somk", "somak", "fcm")  # the others learn from a bounded part of a long table
WITH_K = {"soinn": "soinak", "asca": "ascak"}  # methods that take no k, and their kin that do


@dataclass(frozen=True)
class Clustering:
    grouping: Grouping
    verdict: str
    borders: np.ndarray
    drifts: bool
    relevant: np.ndarray | None  # of each column, if the method weighs them
    som: SOM | None
    notes: list[str]


def check_method(method: str, n_clusters: GroupCount, min_size: float | None) -> str:
    """The method's name in its usual spelling. Called before the table is read, so that a slip costs no wait."""
    name = str(method).strip().lower().replace("_", "-").replace("k-means", "kmeans")
    if name not in METHODS:
        raise ValueError(f"There is no method {method!r}; the methods are {', '.join(METHODS)}.")
    fewest_rows(min_size, 1, "The smallest size of a group (--min-size)")
    if wanted_ks(n_clusters, "The number of groups (-k)") and name != "auto" and not isinstance(n_clusters, Integral):
        raise ValueError("Only the method auto takes a range of numbers of groups (-k).")
    if n_clusters is not None and name in WITH_K:
        raise ValueError(f"The method {name} finds the number of groups itself; to fix it, use ascak or soinak.")
    if min_size is not None and name != "auto":
        raise ValueError("Only the method auto takes a smallest size of a group (--min-size).")
    return name


def run_method(recipe: Recipe, typed: TypedRows) -> Clustering:
    method, k = recipe.method, recipe.n_clusters
    shared: dict[str, Any] = {"random_state": recipe.random_state, "n_jobs": recipe.n_jobs}
    if method == "auto":
        auto = agrupa.AutoCluster(k, min_size=recipe.min_size, **shared).fit(typed)
        return Clustering(auto.grouping_, auto.verdict_, auto.borders_, auto.drifts_, auto.relevant_, None, [])
    X, k = typed.complete, cast(int | None, k)
    if k is not None:
        check_n_clusters(k, X)
    elif method in NEED_K:
        k = agrupa.select_k(X, **shared).best_k
    rows = X if method in TAKE_BLOCKS else stand_in(X, k or 1, generator(recipe.random_state), recipe.n_jobs)
    if method == "kmeans":
        from sklearn.cluster import KMeans

        fitted = KMeans(k, n_init=10, random_state=recipe.random_state).fit(rows)
    else:
        size = {} if method in WITH_K else {"n_clusters": k}
        fitted = getattr(agrupa, str(_ESTIMATORS[method]))(**size, **shared).fit(rows)
    if hasattr(fitted, "prototype_labels_"):
        prototypes, labels = fitted.prototypes_, fitted.prototype_labels_
    else:
        prototypes, labels = fitted.cluster_centers_, np.arange(len(fitted.cluster_centers_))
    grouping, verdict = assess(typed, prototypes, labels, **shared)
    grouping = replace(grouping, fuzzifier=float(fitted.m_) if method == "fcm" else None)
    som = first if isinstance(first := getattr(fitted, "first_", None), SOM) else None
    if som:
        del som.labels_  # they would keep the stored matrix alive
    note = f"The method {method} learnt from {count_of(stand_in_size(X), 'row')} drawn at random, and remote ones."
    return Clustering(grouping, *verdict, None, som, [note] if len(rows) < len(X) else [])
