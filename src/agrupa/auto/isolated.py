"""Groups too small for the sample to show, but far from everything else. They are sought among all rows."""

from functools import partial
from typing import NamedTuple

import numpy as np

from agrupa.auto.density.search import usual_smallest
from agrupa.auto.sample import Sample, sample_size
from agrupa.auto.ties import closed_steps
from agrupa.kernels.nearest import nearest
from agrupa.kernels.neighbours import k_nearest
from agrupa.kernels.rows import AnyRows, Rows, farthest, lowest
from agrupa.matrix.labels import ranked

_PROBES, _MOST_MATES, _MISSES = 256, 50, 3
_REMOTE_ROWS = (1_024, 16_384)  # a long table has more stray rows, which would crowd a group out
# Everything else is twice as far from the centre as the group's own rows; for many rows, down to this many times.
_LEAST_GAP, _FEW_WITNESSES = 1.3, 20
_STRAYS = 0.01  # the share of a group's number that may lie in the shell around it
_TIGHT, _FEW_VALUES = 3.0, 100
_MOST_NEAR = 200_000  # distances to one centre that are brought together, however many rows there are


class Ball(NamedTuple):
    centre: np.ndarray  # (1, d)
    reach: float  # squared
    rows: np.ndarray  # the numbers of the rows inside; of very many, an even share

    def holds(self, X: np.ndarray) -> np.ndarray:
        return nearest(X, self.centre)[1] <= self.reach


def find_isolated(X: AnyRows, sample: Sample, min_size: int | None, n_jobs: int | None) -> list[np.ndarray]:
    """The row numbers of each isolated group. Only complete rows count, and no category."""
    copies = sample_size(X) / len(sample.rows)
    fewest = max(2, min_size or int(copies * np.clip(0.3 * np.sqrt(len(X) / copies), 5, 20)))
    most = min(2 * usual_smallest(sample) * len(X) // len(sample.rows), len(X) // 4)
    numbers = np.flatnonzero([column.kind != "category" for column in sample.columns])
    # A probe inside a tiny group would hide it; such a row's last neighbour is far beyond most rows'.
    last, rows = sample.graph.log_distance[:, -1], sample.rows[:, numbers]
    probes = rows[(last <= np.quantile(last, 1 - min(0.25, 50 / len(last)))) & ~np.isnan(rows).any(axis=1)][:_PROBES]
    if fewest > most or not probes.size:
        return []
    if isinstance(X, Rows):
        X = X.map(partial(_measurements, numbers, probes[0]))
    far, remoteness = farthest(X, probes, int(np.clip(len(X) // 2_000, *_REMOTE_ROWS)), n_jobs)
    remote = X[far]
    mates, reach = k_nearest(remote, remote, min(fewest, _MOST_MATES), n_jobs)
    with np.errstate(divide="ignore", invalid="ignore"):
        tightness = np.nan_to_num(remoteness / reach[:, -1])
    dimension = min(sample.graph.dimension(), 3)
    groups: list[Ball] = []
    misses, columns = 0, None
    while misses < _MISSES and tightness.max() > _TIGHT:
        seed = tightness.argmax()
        columns = columns or [np.unique(column[~np.isnan(column)]) for column in rows.T]
        centre = remote[mates[seed]].mean(axis=0, keepdims=True, dtype=np.float64)
        ball, is_group = _around(X, centre, probes, _steps(columns, centre), dimension, (fewest, most), n_jobs)
        if is_group and not any(np.isin(ball.rows, other.rows).any() for other in groups):
            groups.append(ball)
        else:
            misses += 1
        tightness[seed] = tightness[mates[seed]] = tightness[ball.holds(remote)] = 0
    return [ball.rows for ball in groups]


def _measurements(numbers: np.ndarray, ordinary: np.ndarray, X: np.ndarray) -> np.ndarray:
    """These columns, with an ordinary row in place of each incomplete one."""
    X = X if len(numbers) == X.shape[1] else X.take(numbers, axis=1)
    return np.where(np.isnan(X).any(axis=1, keepdims=True), ordinary, X) if np.isnan(X.min()) else X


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
    counts = np.arange(sizes[0], len(radii))
    strays = (_STRAYS * counts).astype(int)
    inner, outer = radii[counts - 1 - strays], radii[np.minimum(counts + strays, len(radii) - 1)]
    gaps = outer / np.maximum(inner + grain / 2, max(grain, 1e-300))
    best = (gaps * radii[counts] / np.maximum(radii[counts - 1], max(grain, 1e-300))).argmax()
    count, gap = counts[best], gaps[best]
    # Copies are no evidence, unless they are all there is.
    distinct = len(np.unique(radii[:count]))
    witnesses = (distinct if grain < radii[count - 1] else count) - 1
    # Among evenly spread rows, a shell this wide is empty with a chance of gap^-(dimension * witnesses).
    ball = Ball(
        centre, squared[count - 1] * (1 if stride == 1 else radii[count] / max(radii[count - 1], 1e-300)), near[:count]
    )
    return ball, bool(
        gap >= max(_LEAST_GAP, 1 + min(1, np.sqrt(_FEW_WITNESSES / max(witnesses, 1))))
        and dimension * witnesses * np.log(gap) > 12
    )
