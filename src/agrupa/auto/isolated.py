"""Groups too small for the sample to show, but far from everything else. They are sought among all rows."""

import numpy as np

from agrupa.auto.labels import renumbered
from agrupa.auto.sample import Sample, sample_size
from agrupa.auto.search import Finding, usual_smallest
from agrupa.kernels.nearest import k_nearest, nearest

_PROBES, _REMOTE_ROWS, _MOST_MATES, _MISSES = 256, 1_024, 50, 3
_LEAST_GAP = 2.0  # everything else is at least this many times as far from the centre as the group's own rows


def find_isolated(X: np.ndarray, sample: Sample, min_size: int | None, n_jobs: int | None) -> list[np.ndarray]:
    """The row numbers of each isolated group."""
    copies = sample_size(X) / len(sample.rows)
    fewest = max(2, min_size or int(copies * np.clip(0.3 * np.sqrt(len(X) / copies), 5, 20)))
    most = min(2 * usual_smallest(sample) * len(X) // len(sample.rows), len(X) // 4)
    if fewest > most:
        return []
    remote, remoteness, probes = _remote_rows(X, sample, n_jobs)
    mates, reach = k_nearest(X[remote], X[remote], min(fewest, _MOST_MATES), n_jobs)
    with np.errstate(divide="ignore", invalid="ignore"):
        tightness = np.nan_to_num(remoteness / reach[:, -1])
    dimension = min(sample.graph.dimension(), 3)
    groups: list[np.ndarray] = []
    misses, steps = 0, None
    while misses < _MISSES and tightness.max() > _LEAST_GAP**2:
        seed = tightness.argmax()
        steps = _steps(sample.rows) if steps is None else steps
        centre = X[remote[mates[seed]]].mean(axis=0, keepdims=True, dtype=np.float64)
        rows, is_group = _around(X, centre, probes, steps, dimension, (fewest, most), n_jobs)
        if is_group and not any(np.isin(rows, other).any() for other in groups):
            groups.append(rows)
        else:
            misses += 1
        tightness[seed] = tightness[mates[seed]] = tightness[np.isin(remote, rows)] = 0
    return groups


def with_isolated(found: Finding, sample: Sample, groups: list[np.ndarray]) -> Finding:
    """The finding, with a label of their own for the rows of each of these groups that the search overlooked."""
    labels, pieces, verdict = found.labels.copy(), found.pieces.copy(), found.verdict
    for rows in groups:
        inside = nearest(sample.rows, rows)[1] == 0
        if 2 * inside.sum() < np.isin(labels, labels[inside]).sum():
            labels[inside], pieces[inside] = labels.max() + 1, pieces.max() + 1
            verdict = "distinct" if verdict == "none" else verdict
    return Finding(renumbered(labels), renumbered(pieces), verdict)


def _remote_rows(X: np.ndarray, sample: Sample, n_jobs: int | None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows farthest from some ordinary rows (the probes), their squared distances, and the probes."""
    # A probe inside a tiny group would hide it; such a row's last neighbour is far beyond most rows'.
    last = sample.graph.log_distance[:, -1]
    probes = sample.rows[last <= np.quantile(last, 1 - min(0.25, 50 / len(last)))][:_PROBES]
    distance = nearest(X, probes, n_jobs)[1]
    remote = np.argpartition(distance, max(len(X) - _REMOTE_ROWS, 0))[-_REMOTE_ROWS:]
    remote = remote[np.argsort(-distance[remote])]
    return remote, distance[remote], probes


def _steps(X: np.ndarray) -> np.ndarray:
    """The usual step between a column's distinct values; infinite for a column with one value."""
    differences = np.diff(np.sort(X.T, axis=1), axis=1)
    return np.array([np.median(column[column > 0]) if column.any() else np.inf for column in differences])


def _around(
    X: np.ndarray,
    centre: np.ndarray,
    probes: np.ndarray,
    steps: np.ndarray,
    dimension: float,
    sizes: tuple[int, int],
    n_jobs: int | None,
) -> tuple[np.ndarray, bool]:
    """The rows inside the widest empty shell around the centre, and whether that shell makes them a group."""
    squared = nearest(X, centre, n_jobs)[1]
    near = np.flatnonzero(squared <= nearest(probes, centre)[1].min())
    near = near[np.argsort(squared[near])[: sizes[1] + 1]]
    if len(near) <= sizes[0]:
        return near, False
    radii = np.sqrt(squared[near], dtype=np.float64)
    # Tied rows look infinitely tight, so a group is at least as wide as one step of a rating or flag.
    grain = np.minimum(steps, np.abs(X[near[-1]] - centre[0])).max()
    gaps = radii[sizes[0] :] / np.maximum(radii[sizes[0] - 1 : -1], max(grain, 1e-300))
    count, gap = sizes[0] + gaps.argmax(), gaps.max()
    # Copies are no evidence, unless they are all there is.
    distinct = len(np.unique(radii[:count]))
    witnesses = (distinct if grain < radii[count - 1] else count) - 1
    # Among evenly spread rows, a shell this wide is empty with a chance of gap^-(dimension * witnesses).
    return near[:count], bool(gap >= _LEAST_GAP and dimension * witnesses * np.log(gap) > 12)
