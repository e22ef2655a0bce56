"""Groups too small for the sample to show, but far from everything else. They are sought among all rows."""

from typing import NamedTuple

import numpy as np

from agrupa.auto.sample import Sample, sample_size
from agrupa.auto.search import Partition, usual_smallest
from agrupa.auto.ties import closed_steps
from agrupa.kernels.nearest import nearest
from agrupa.kernels.neighbours import k_nearest
from agrupa.kernels.rows import AnyRows, farthest, lowest
from agrupa.matrix.labels import ranked, renumbered

_PROBES, _MOST_MATES, _MISSES = 256, 50, 3
_REMOTE_ROWS = (1_024, 16_384)  # a long table has more stray rows, which would crowd a group out
_LEAST_GAP = 2.0  # everything else is at least this many times as far from the centre as the group's own rows
_FEW_VALUES = 100
_MOST_NEAR = 200_000  # distances to one centre that are brought together, however many rows there are


class Ball(NamedTuple):
    centre: np.ndarray  # (1, d)
    reach: float  # squared
    rows: np.ndarray  # the numbers of the rows inside; of very many, an even share

    def holds(self, X: np.ndarray) -> np.ndarray:
        return nearest(X, self.centre)[1] <= self.reach


def find_isolated(X: AnyRows, sample: Sample, min_size: int | None, n_jobs: int | None) -> list[Ball]:
    """A ball around each isolated group."""
    copies = sample_size(X) / len(sample.rows)
    fewest = max(2, min_size or int(copies * np.clip(0.3 * np.sqrt(len(X) / copies), 5, 20)))
    most = min(2 * usual_smallest(sample) * len(X) // len(sample.rows), len(X) // 4)
    if fewest > most:
        return []
    remote, remoteness, probes = _remote_rows(X, sample, n_jobs)
    mates, reach = k_nearest(remote, remote, min(fewest, _MOST_MATES), n_jobs)
    with np.errstate(divide="ignore", invalid="ignore"):
        tightness = np.nan_to_num(remoteness / reach[:, -1])
    dimension = min(sample.graph.dimension(), 3)
    groups: list[Ball] = []
    misses, columns = 0, None
    while misses < _MISSES and tightness.max() > _LEAST_GAP**2:
        seed = tightness.argmax()
        columns = columns or [np.unique(column) for column in sample.rows.T]
        centre = remote[mates[seed]].mean(axis=0, keepdims=True, dtype=np.float64)
        ball, is_group = _around(X, centre, probes, _steps(columns, centre), dimension, (fewest, most), n_jobs)
        if is_group and not any(np.isin(ball.rows, other.rows).any() for other in groups):
            groups.append(ball)
        else:
            misses += 1
        tightness[seed] = tightness[mates[seed]] = tightness[ball.holds(remote)] = 0
    return groups


def with_isolated(found: Partition, sample: Sample, groups: list[Ball]) -> Partition:
    """The partition_of, with a label of their own for the rows of each of these groups that the search overlooked."""
    labels, components, verdict = found.labels.copy(), found.components.copy(), found.verdict
    for ball in groups:
        inside = ball.holds(sample.rows)
        if 2 * inside.sum() < np.isin(labels, labels[inside]).sum():
            labels[inside], components[inside] = labels.max() + 1, components.max() + 1
            verdict = "distinct" if verdict == "none" else verdict
    return Partition(renumbered(labels), renumbered(components), verdict)


def _remote_rows(X: AnyRows, sample: Sample, n_jobs: int | None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows farthest from some ordinary rows (the probes), their squared distances, and the probes."""
    # A probe inside a tiny group would hide it; such a row's last neighbour is far beyond most rows'.
    last = sample.graph.log_distance[:, -1]
    probes = sample.rows[last <= np.quantile(last, 1 - min(0.25, 50 / len(last)))][:_PROBES]
    remote, distance = farthest(X, probes, int(np.clip(len(X) // 2_000, *_REMOTE_ROWS)), n_jobs)
    return X[remote], distance, probes


def _steps(columns: list[np.ndarray], centre: np.ndarray) -> np.ndarray:
    """The usual step between each column's distinct values; infinite for a column with one value.

    Counts that went through a logarithm have wider steps at the low end, so among few values the step beside the
    centre counts too, unless it is a true gap.
    """
    found = np.full(len(columns), np.inf)
    for at, values in enumerate(columns):
        if len(steps := np.diff(values)):
            place = np.abs(values - centre[0, at]).argmin()
            beside = closed_steps(steps)[max(place - 1, 0) : place + 1].max() if len(values) <= _FEW_VALUES else 0
            found[at] = max(ranked(steps, 0.5), beside)
    return found


def _around(
    X: AnyRows,
    centre: np.ndarray,
    probes: np.ndarray,
    steps: np.ndarray,
    dimension: float,
    sizes: tuple[int, int],
    n_jobs: int | None,
    stride: int = 1,
) -> tuple[Ball, bool]:
    """The ball inside the widest empty shell around the centre, and whether that shell makes its rows a group."""

    def distances(rows: np.ndarray, start: int) -> np.ndarray:
        squared = nearest(rows, centre, n_jobs)[1]
        return squared if stride == 1 else np.where(np.arange(start, start + len(rows)) % stride, np.inf, squared)

    near, squared = lowest(X, distances, min(sizes[1], _MOST_NEAR) + 1, nearest(probes, centre)[1].min())
    if len(near) > _MOST_NEAR < sizes[1]:  # a group this large shows in a share of the rows
        step = -(-sizes[1] // _MOST_NEAR)
        return _around(X, centre, probes, steps, dimension, (max(2, sizes[0] // step), sizes[1] // step), n_jobs, step)
    if len(near) <= sizes[0]:
        return Ball(centre, squared.max(initial=-1), near), False
    radii = np.sqrt(squared, dtype=np.float64)
    # Tied rows look infinitely tight, so a group is at least as wide as one step of a rating or flag,
    # and reaches half a step past its last row.
    grain = np.minimum(steps, np.abs(X[near[-1:]] - centre)).max()
    gaps = radii[sizes[0] :] / np.maximum(radii[sizes[0] - 1 : -1] + grain / 2, max(grain, 1e-300))
    count, gap = sizes[0] + gaps.argmax(), gaps.max()
    # Copies are no evidence, unless they are all there is.
    distinct = len(np.unique(radii[:count]))
    witnesses = (distinct if grain < radii[count - 1] else count) - 1
    # Among evenly spread rows, a shell this wide is empty with a chance of gap^-(dimension * witnesses).
    ball = Ball(centre, squared[count - 1] * (1 if stride == 1 else min(gap, _LEAST_GAP)), near[:count])
    return ball, bool(gap >= _LEAST_GAP and dimension * witnesses * np.log(gap) > 12)
