"""Fit and time any clusterers on the same training rows. A first stage that several share is fitted once."""

import sys
import time
from copy import copy
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np
from numba.core import event
from sklearn.base import clone
from sklearn.cluster import AffinityPropagation, AgglomerativeClustering, SpectralClustering

from agrupa.kernels.nearest import nearest
from agrupa.methods.asca import ASCA
from agrupa.methods.soinn import SOINN
from agrupa.methods.som import SOM
from agrupa.methods.two_stage import TwoStage

# These hold every pair of rows. On more, the system may kill the process, and the other methods' results with it.
_ALL_PAIRS, _ALL_PAIRS_ROWS = (AffinityPropagation, AgglomerativeClustering, SpectralClustering), 10_000
_FIRST_STAGES = (SOM, ASCA, SOINN)


class Fit(NamedTuple):
    model: Any
    labels: np.ndarray  # of the training rows
    seconds: float  # of processor time


class Fitter:
    def __init__(self, X: np.ndarray, seed: int) -> None:
        self.X, self.seed = X, seed
        self._stages: dict[tuple[type, str], Fit] = {}

    def fit(self, method: Any) -> Fit:
        """A copy of the method, with our seed and one thread. A shared stage counts in the time of each user."""
        ours = {"random_state": self.seed, "n_jobs": 1}
        settings = {name: ours[last] for name in method.get_params() if (last := name.split("__")[-1]) in ours}
        method = clone(method).set_params(**settings)
        if isinstance(method, _ALL_PAIRS) and len(self.X) > _ALL_PAIRS_ROWS:
            raise ValueError(f"It holds all pairs of rows, so it is given at most {_ALL_PAIRS_ROWS:,} (--max-rows).")
        if isinstance(method, _FIRST_STAGES):
            key = type(method), repr(method.get_params())
            if key not in self._stages:
                self._stages[key] = self._timed(method)
            return self._stages[key]
        if isinstance(method, TwoStage) and isinstance(method.first, _FIRST_STAGES):  # noqa: SIM102
            if not (method.denoise or method.tune):  # these would change the first stage
                first = self.fit(method.first)
                rest = self._timed(method.set_params(first=_kept_fitted(first.model)))
                return rest._replace(seconds=first.seconds + rest.seconds)
        return self._timed(method)

    def label(self, fit: Fit, rows: np.ndarray) -> np.ndarray:
        """By ``predict``; a method that has none gives a row the label of the nearest training row."""
        if hasattr(fit.model, "predict"):
            return _checked_labels(fit.model.predict(rows.copy()), len(rows))
        return fit.labels[nearest(rows, self.X, 1)[0]]

    def _timed(self, method: Any) -> Fit:
        for _ in range(2):  # a fit that compiled a kernel or imported a module is done again, to leave that out
            model, rows, modules = clone(method), self.X.copy(), len(sys.modules)
            with event.install_recorder("numba:compiler_lock") as compiling:
                start = time.process_time()
                labels = model.fit_predict(rows) if hasattr(model, "fit_predict") else model.fit(rows).predict(rows)
                seconds = time.process_time() - start
            if not compiling.buffer and len(sys.modules) == modules:
                break
        return Fit(model, _checked_labels(labels, len(rows)), seconds)


def _checked_labels(labels: Any, n_rows: int) -> np.ndarray:
    labels = np.asarray(labels)
    if labels.shape != (n_rows,) or labels.dtype.kind not in "biuf" or not (labels % 1 == 0).all():
        raise ValueError("It did not return a whole number for each row.")
    return labels.astype(np.intp)


class _KeptFitted:
    """Like scikit-learn's FrozenEstimator, but as a subclass, since ``TwoStage`` looks at the class of its stage."""

    def __sklearn_clone__(self) -> Self:
        return self

    def fit(self, *_: Any, **__: Any) -> Self:
        return self


@cache
def _kept_fitted_class(kind: type) -> type:
    return type(kind.__name__, (_KeptFitted, kind), {})


def _kept_fitted(stage: Any) -> Any:
    kept = copy(stage)
    kept.__class__ = _kept_fitted_class(stage.__class__)
    return kept
