"""Measures of how well clusters agree with known classes. Every distinct label, -1 too, counts as one cluster."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike


class _Cells(NamedTuple):
    """The cells of the contingency table that hold a row."""

    counts: np.ndarray
    of_class: np.ndarray
    of_cluster: np.ndarray
    class_sizes: np.ndarray
    cluster_sizes: np.ndarray


def _codes(labels: ArrayLike, name: str) -> np.ndarray:
    if np.ndim(labels) != 1 or not np.size(labels):
        raise ValueError(f"{name} must be a 1-D sequence of at least one label; its shape is {np.shape(labels)}.")
    codes = pd.Series(labels).factorize()[0]
    if codes.min() < 0:
        raise ValueError(f"{name} contains missing values. Leave those rows out.")
    return codes


def _cells(labels_true: ArrayLike, labels_pred: ArrayLike) -> _Cells:
    classes, clusters = _codes(labels_true, "labels_true"), _codes(labels_pred, "labels_pred")
    if len(classes) != len(clusters):
        raise ValueError(f"labels_true has {len(classes)} labels, but labels_pred has {len(clusters)}.")
    cells, counts = np.unique(classes * len(classes) + clusters, return_counts=True)
    return _Cells(counts, cells // len(classes), cells % len(classes), np.bincount(classes), np.bincount(clusters))


def _largest_by(keys: np.ndarray, values: np.ndarray) -> np.ndarray:
    largest = np.zeros(keys.max() + 1)
    np.maximum.at(largest, keys, values)
    return largest


def entropy(labels_true: ArrayLike, labels_pred: ArrayLike) -> float:
    """The mean entropy of the classes within a cluster, in bits. 0 is best; adding clusters lowers it."""
    cells = _cells(labels_true, labels_pred)
    return float(np.average(np.log2(cells.cluster_sizes[cells.of_cluster] / cells.counts), weights=cells.counts))


def purity(labels_true: ArrayLike, labels_pred: ArrayLike) -> float:
    """The share of rows that belong to their cluster's commonest class. 1 is best; adding clusters raises it."""
    cells = _cells(labels_true, labels_pred)
    return float(_largest_by(cells.of_cluster, cells.counts).sum() / cells.counts.sum())


def f_measure(labels_true: ArrayLike, labels_pred: ArrayLike) -> float:
    """Each class's best F1 score against any cluster, averaged by class size. 1 is best."""
    cells = _cells(labels_true, labels_pred)
    scores = 2 * cells.counts / (cells.class_sizes[cells.of_class] + cells.cluster_sizes[cells.of_cluster])
    return float(np.average(_largest_by(cells.of_class, scores), weights=cells.class_sizes))


def _pairs(cells: _Cells) -> tuple[int, ...]:
    """The pairs of rows that share both class and cluster, a class, and a cluster."""
    every = (cells.counts, cells.class_sizes, cells.cluster_sizes)
    return tuple(int((sizes * (sizes - 1) // 2).sum()) for sizes in every)


def jaccard(labels_true: ArrayLike, labels_pred: ArrayLike) -> float:
    """Of the pairs of rows that share a class or a cluster, the part that share both. 1 is best."""
    both, in_class, in_cluster = _pairs(_cells(labels_true, labels_pred))
    return both / (in_class + in_cluster - both) if in_class or in_cluster else 1.0


def adjusted_rand(labels_true: ArrayLike, labels_pred: ArrayLike) -> float:
    """ARI (Hubert & Arabie 1985): 1 is best, 0 is chance. It equals scikit-learn's, at less cost on few rows."""
    cells = _cells(labels_true, labels_pred)
    (both, in_class, in_cluster), pairs = _pairs(cells), math.comb(cells.counts.sum(), 2)
    room = pairs * (in_class + in_cluster) - 2 * in_class * in_cluster
    return 2 * (pairs * both - in_class * in_cluster) / room if room else 1.0
