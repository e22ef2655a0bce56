"""AutoCluster's accuracy on problems that it was not tuned on: python benchmarks/auto_quality.py [PART ...]

The parts are accuracy (beside two peers), steadiness, rows (confidence and outliers), large and recorded.
"""

import sys
from collections import defaultdict

import numpy as np
import pandas as pd
from problems import FAMILIES, FRESH_SEEDS, collection, problem
from problems.recorded import KINDS
from scipy.spatial import KDTree
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.metrics.cluster import contingency_matrix

from agrupa import AutoCluster, cluster

WITH_GROUPS = [family for family in FAMILIES if not family.startswith("one_")]


def ari(truth: np.ndarray, labels: np.ndarray) -> float:
    return adjusted_rand_score(truth[truth >= 0], labels[truth >= 0])


def hdbscan(X: np.ndarray) -> np.ndarray:
    root = len(X) ** 0.5
    labels = HDBSCAN(max(8, int(root)), min_samples=max(4, int(root / 5)), copy=True).fit_predict(X)
    kept = labels >= 0
    return labels[kept][KDTree(X[kept]).query(X)[1]] if kept.any() else labels


def kmeans(X: np.ndarray) -> np.ndarray:
    ks = range(2, min(20, len(np.unique(X, axis=0)) // 2 + 1) + 1)
    fits = (KMeans(k, n_init=1, random_state=0).fit_predict(X) for k in ks)
    some = np.random.default_rng(0).permutation(len(X))[:500]
    return max(fits, key=lambda labels: silhouette_score(X[some], labels[some]) if np.ptp(labels[some]) else -1)


def accuracy() -> None:
    scores = []
    for family, X, y in collection(FRESH_SEEDS):
        ours = AutoCluster().fit(X)
        told = AutoCluster(y.max() + 1).fit_predict(X) if y.any() else y
        labels = {
            "AutoCluster": ours.labels_,
            "told k": told,
            "HDBSCAN": hdbscan(X),
        }
        row = {name: ari(y, found) for name, found in labels.items()} | {"K-means": ari(y, kmeans(X)) if y.any() else 0}
        scores.append(
            {
                "family": family if y.any() or family not in WITH_GROUPS else f"one_{family}",
                **row,
                "right k": ours.n_clusters_ == y.max() + 1,
            }
        )
    table = pd.DataFrame(scores).groupby("family", sort=False).mean()
    table.loc["all with groups"] = table.loc[WITH_GROUPS].mean()
    print(table.round(3).to_string())


def steadiness() -> None:
    agreement = defaultdict(list)
    for _, X, y in collection(FRESH_SEEDS[:12]):
        labels, order = AutoCluster().fit_predict(X), np.random.default_rng(0).permutation(len(X))
        others = {
            "shuffled rows": AutoCluster().fit_predict(X[order])[np.argsort(order)],
            "another seed": AutoCluster(random_state=1).fit_predict(X),
            "every row twice": AutoCluster().fit_predict(np.vstack([X, X]))[: len(X)],
        }
        for change, other in others.items():
            agreement[change, bool(y.any())].append(ari(np.where(y < 0, -1, labels), other))
    for (change, groups), values in agreement.items():
        print(
            f"{change}, {'with' if groups else 'no'} groups: mean {np.mean(values):.3f}, median {np.median(values):.3f}"
        )


def rows() -> None:
    found = []
    for _, X, y in collection(FRESH_SEEDS[:18]):
        if y.any() and (fit := AutoCluster().fit(X)).n_clusters_ == y.max() + 1:
            meaning = contingency_matrix(fit.labels_, y)[:, int(y.min() < 0) :].argmax(axis=1)
            columns = {"confidence": fit.confidence_, "right": meaning[fit.labels_] == y, "outlier": fit.outlier_}
            found.append(pd.DataFrame({**columns, "noise": y < 0}))
    table = pd.concat(found)
    members = table[~table.noise]
    bands = pd.cut(members.confidence, [0, 0.6, 0.8, 0.95, 1])
    print(members.groupby(bands).right.agg(["size", "mean"]).round(3), table.groupby("noise").outlier.mean(), sep="\n")


def large() -> None:
    """Tables of up to 100,000 rows, against a fit on 10,000 of their rows, which needs no condensing."""
    scores = []
    for family in WITH_GROUPS:
        for seed in FRESH_SEEDS[:3]:
            X, y = problem(family, seed, 30)
            order = np.random.default_rng(0).permutation(len(X))[:100_000]
            X, y = X[order], y[order]
            whole, part = AutoCluster().fit_predict(X), AutoCluster().fit_predict(X[:10_000])
            same = ari(np.where(y[:10_000] < 0, -1, part), whole[:10_000])
            scores.append([len(X), ari(y, whole), ari(y[:10_000], part), same])
    print(pd.DataFrame(scores, columns=["rows", "ARI", "ARI on 10,000", "agreement"]).mean().round(3).to_string())


def recorded() -> None:
    """The share of 100 tables with point masses but no groups in which ``cluster`` finds some."""
    for kind in KINDS:
        found = [cluster(kind(np.random.default_rng([seed, 1]))).n_clusters > 1 for seed in range(100)]
        print(f"{kind.__name__}: {np.mean(found):.2f}")


if __name__ == "__main__":
    for part in (accuracy, steadiness, rows, large, recorded):
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
