"""From the labels that a search gives its sample, and the groups too small for that, to a grouping of all rows."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from agrupa.assignment.grouping import Grouping
from agrupa.assignment.metric import Metric
from agrupa.assignment.prototypes import fit_grouping
from agrupa.assignment.sizes import with_larger_groups
from agrupa.auto.isolated import find_isolated
from agrupa.auto.missing import with_drawn_cells
from agrupa.auto.sample import Sample
from agrupa.auto.search import Search
from agrupa.checks import count_distinct_rows
from agrupa.kernels.kmeans import kmeans, kmeans_plus_plus
from agrupa.kernels.nearest import nearest
from agrupa.kernels.rows import AnyRows, different_rows
from agrupa.matrix.encoding import Encoding
from agrupa.matrix.labels import agreed, first_of_equal_rows, renumbered

_ROWS_PER_ISOLATED_GROUP, _STARTS = 100, 8


def overlooked_groups(X: AnyRows, search: Search, fewest: int | None, rng: np.random.Generator) -> list[np.ndarray]:
    """Some rows of each isolated group that the search has not given a label of its own, the largest first."""
    sample, labels, found = search.sample, search.labels, []
    for numbers in sorted(find_isolated(X, sample, fewest, sample.n_jobs), key=len, reverse=True):
        rows = X[rng.permutation(numbers)[:_ROWS_PER_ISOLATED_GROUP]]
        inside = _among(sample.rows[: len(labels)], rows)
        if 2 * inside.sum() < np.isin(labels, labels[inside]).sum() or not inside.any():
            found.append(rows)
    return found


def _among(X: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Marks the rows of X that lie within an isolated group, of which these are some."""
    known = ~np.isnan(rows).any(axis=0)
    centre = rows[:, known].mean(axis=0, dtype=np.float64)
    reach = np.square(rows[:, known] - centre).sum(axis=1).max()
    return np.square(X[:, known] - centre).sum(axis=1) <= 1.5 * reach


def isolated_rows(sample: Sample, isolated: list[np.ndarray]) -> np.ndarray:
    """1 for each row of the sample that is in one of these groups, else 0."""
    labels = np.zeros(len(sample.rows), np.intp)
    for rows in isolated:
        labels[_among(sample.rows, rows)] = 1
    return labels


def condensed(sample: Sample, labels: np.ndarray, isolated: list[np.ndarray]) -> Grouping:
    """The grouping for these labels of the sample's first rows, with a further group for each isolated one."""
    rows, duplicate = sample.rows[: len(labels)], sample.duplicate[: len(labels)]
    labels = agreed(labels, duplicate)
    metric, distinct = sample.metric(labels), first_of_equal_rows(duplicate)
    for more in isolated:
        outside, own = ~_among(rows, more), np.unique(more, axis=0)
        rows, distinct = np.concatenate([rows[outside], own]), np.r_[distinct[outside], np.ones(len(own), bool)]
        labels = np.r_[labels[outside], np.full(len(own), labels.max() + 1)]
    if isolated:  # they may lie in any direction, and in columns that otherwise tell nothing
        metric = Metric(metric.encoding, metric.origin, np.ones(len(metric.origin)))
    return fit_grouping(rows, renumbered(labels), distinct, metric, sample.graph.dimension())


def groupings_of_size(
    X: AnyRows, search: Search, isolated: list[np.ndarray], ks: range, fewest: int, rng: np.random.Generator
) -> Iterator[Grouping]:
    """The search's best, and then K-means in case that leaves a group without rows.

    Isolated groups count only where there are groups to spare.
    """
    sample, isolated = search.sample, isolated[: max(ks[-1] - search.labels.max() - 1, 0)]
    share = fewest * len(sample.drawn) / len(X)
    wanted = int(np.ceil(share + (4 * share**0.5 + 1) * (len(sample.drawn) < len(X))))  # with room for sampling error

    def enlarged(grouping: Grouping) -> Grouping:
        if fewest == 1 or grouping.n_clusters == 1:
            return grouping
        return with_larger_groups(grouping, sample.drawn, min(wanted, len(sample.drawn) // grouping.n_clusters))

    if (labels := search.labels_of_size([k - len(isolated) for k in ks if k > len(isolated)])) is not None:
        yield enlarged(condensed(sample, labels, isolated))
    yield enlarged(_kmeans_grouping(X, sample, ks[0], rng))


def _kmeans_grouping(X: AnyRows, sample: Sample, k: int, rng: np.random.Generator) -> Grouping:
    """The sample may hold fewer than k distinct rows, so others are fetched."""
    rows = sample.rows if count_distinct_rows(sample.rows, k) >= k else np.r_[sample.rows, X[different_rows(X, k)]]
    encoding = Encoding.fit(rows, sample.columns)
    features = with_drawn_cells(encoding(rows), rng).astype(rows.dtype)
    centres = min(
        (kmeans(features, kmeans_plus_plus(features, k, rng)) for _ in range(1 + _STARTS // k)), key=lambda fit: fit[2]
    )[0]
    labels, distinct = renumbered(nearest(features, centres)[0]), first_of_equal_rows(features)
    grouping = fit_grouping(features, labels, distinct, Metric.plain(features.shape[1]), sample.graph.dimension())
    return replace(grouping, metric=grouping.metric._replace(encoding=encoding))
