"""Whether groups may be mere stretches of a log that drifts."""

import numpy as np

from agrupa.auto.sample import Sample
from agrupa.matrix.labels import renumbered
from agrupa.methods.prototypes import group_means

_FEWEST_STEPS, _JUMP = 50, 3.0


def moves_slowly(sample: Sample) -> bool:
    """Whether most columns hardly change from a row to the next. Sorting does that to one only."""
    X = _numbers(sample)
    return len(X) > _FEWEST_STEPS and _is_slow(np.diff(X, axis=0), X.var(axis=0))


def drifts(sample: Sample, labels: np.ndarray) -> bool:
    """Whether the drawn rows move slowly within their groups too, and pass from one to another without a jump."""
    X, stays = _numbers(sample), np.diff(labels) == 0
    if stays.all() or stays.sum() < _FEWEST_STEPS:
        return False
    steps, labels = np.diff(X, axis=0), renumbered(labels)
    lengths = np.linalg.norm(steps / (steps[stays].std(axis=0) + 1e-300), axis=1)
    jumps = np.median(lengths[~stays]) > _JUMP * np.median(lengths[stays])
    return not jumps and _is_slow(steps[stays], np.square(X - group_means(X, labels)[0][labels]).mean(axis=0))


def _numbers(sample: Sample) -> np.ndarray:
    """A missing cell repeats the one above it."""
    X = sample.drawn[:, [column.kind != "category" for column in sample.columns]].astype(np.float64, order="C")
    if np.isnan(X.min(initial=0)):
        above = np.maximum.accumulate(np.where(np.isnan(X), 0, np.arange(len(X))[:, None]))
        X = np.nan_to_num(np.take_along_axis(X, above, axis=0))
    return X


def _is_slow(steps: np.ndarray, variances: np.ndarray) -> bool:
    slow = np.count_nonzero(np.square(steps).mean(axis=0) < 0.5 * variances)  # independent rows give twice the variance
    return bool(slow > max(1, np.count_nonzero(variances) / 2))
