"""Two-stage clustering: condense the rows into prototypes, then cluster those."""

import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from agrupa.checks import blocks_to_fit, check_n_clusters, count_distinct_rows, rows_to_fit
from agrupa.kernels.chunks import one_blas_thread
from agrupa.kernels.rows import AnyRows, per_row
from agrupa.methods import tuning
from agrupa.methods.ant_kmeans import AntKMeans
from agrupa.methods.denoise import isolated_rows
from agrupa.methods.hand_over import HandOver
from agrupa.methods.prototypes import PrototypeClusterer, group_means
from agrupa.methods.stand_in import stand_in
from agrupa.options import Seed, check_choice, check_count, generator, integer_seed, sample_index


class TwoStage(PrototypeClusterer):
    """Condenses the rows with one method and clusters its prototypes with another (Souza, Ludermir & Almeida 2021).

    Each prototype is weighted by the rows that it wins. What the stages hand over is our reading of the paper.

    Parameters
    ----------
    first : a ``SOM``, ``ABSOM``, ``SOINN``, ``ASCA`` or ``AntKMeans``.
    second : any scikit-learn clusterer. An ``AntKMeans`` starts from centres that the first stage suggests.
    n_clusters : replaces the second stage's own. If both are None, the number is found.
    max_clusters : the largest k that is tried; None means the square root of the units of a map for these rows.
    assign : a row takes the label of its nearest "prototype", or of its nearest "centroid".
    denoise : learn without the rows that lie far from their 10th neighbour, and label them afterwards.
    tune : search the first stage's main parameters for the highest silhouette on a sample.
    random_state, n_jobs : replace those of both stages.

    Attributes
    ----------
    prototypes_, prototype_labels_, prototype_weights_ : what labels a row, and the training rows that each wins.
    cluster_centers_ : each group's weighted mean, as the second stage saw it.
    davies_bouldin_ : {k: index} for each k that was tried.
    first_, second_ : the fitted stages.
    noise_ : True for each row that ``denoise`` set aside.
    tuned_params_ : what ``tune`` changed in the first stage.
    """

    def __init__(
        self,
        first: Any,
        second: Any,
        *,
        n_clusters: int | None = None,
        max_clusters: int | None = None,
        assign: str = "prototype",
        denoise: bool = False,
        tune: bool = False,
        random_state: Seed = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.first = first
        self.second = second
        self.n_clusters = n_clusters
        self.max_clusters = max_clusters
        self.assign = assign
        self.denoise = denoise
        self.tune = tune
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        first, second = self._checked_stages()
        check = blocks_to_fit if getattr(first, "takes_blocks", False) and not self.denoise else rows_to_fit
        all_rows, rng = check(self, X), generator(self.random_state)
        k = getattr(second, "n_clusters", None)
        if k is not None:
            check_n_clusters(k, all_rows)
        with one_blas_thread():
            self.noise_ = self._noise(all_rows, k or 1, rng)
            rows = all_rows[~self.noise_] if self.denoise and self.noise_.any() else all_rows
            self.tuned_params_ = self._tuned(first, second, rows, k or 1, rng) if self.tune else {}
            self.first_ = first.set_params(**self.tuned_params_).fit(rows)
            prototypes, weights, groups = self._fit_second(second, rows, k, rng)
            if groups.max() < 0:
                raise ValueError(f"{type(second).__name__} took every prototype for noise. Loosen its parameters.")
            member = groups >= 0
            centres = group_means(prototypes[member], groups[member], weights[member])[0]
            if self.assign == "centroid":
                kept, hits = self._label_rows(all_rows, centres)
                self.cluster_centers_ = centres[kept]
            else:
                kept, hits = self._label_rows(all_rows, prototypes, groups)
                self.cluster_centers_ = centres[np.isin(np.unique(groups[member]), groups[kept])]
            self.prototype_weights_ = hits.astype(np.float64)
        return self

    def _stages(self) -> tuple[Any, Any]:
        return self.first, self.second

    def _checked_stages(self) -> tuple[Any, Any]:
        """Fresh copies of the stages, with this estimator's settings."""
        check_choice(self.assign, "assign", "prototype", "centroid")
        if self.max_clusters is not None:
            check_count(self.max_clusters, "max_clusters", 2)
        first, second = self._stages()
        if not isinstance(first, PrototypeClusterer) or isinstance(first, TwoStage):
            raise ValueError(f"first must be a SOM, ABSOM, SOINN, ASCA or AntKMeans, not {first!r}.")
        if not hasattr(second, "fit_predict"):
            raise ValueError(f"second must be a scikit-learn clusterer, not {second!r}.")
        first, second = clone(first), clone(second)
        shared = {"random_state": integer_seed(self.random_state), "n_jobs": self.n_jobs}
        for stage in (first, second):
            stage.set_params(**{name: shared[name] for name in shared.keys() & stage.get_params().keys()})
        if self.n_clusters is not None:
            check_count(self.n_clusters, "n_clusters")
            if not hasattr(second, "n_clusters"):
                raise ValueError(f"{type(second).__name__} takes no n_clusters, so leave it at None.")
            second.set_params(n_clusters=self.n_clusters)
        return first, second

    def _noise(self, X: Any, k: int, rng: np.random.Generator) -> np.ndarray:
        if self.denoise:
            noise = isolated_rows(X, rng, self.n_jobs)
            if count_distinct_rows(X[~noise], k) == k:
                return noise
        return per_row(X, lambda rows: np.zeros(len(rows), bool))

    def _tuned(self, first: Any, second: Any, X: AnyRows, k: int, rng: np.random.Generator) -> dict[str, Any]:
        sample = X[sample_index(len(X), tuning.SAMPLE, rng)]
        if count_distinct_rows(sample, k) < k:
            return {}

        def label(options: dict[str, Any]) -> np.ndarray:
            shared = {"max_clusters": self.max_clusters, "assign": self.assign, "random_state": first.random_state}
            return TwoStage(clone(first).set_params(**options), second, n_jobs=1, **shared).fit(sample).labels_

        return tuning.best_options(first, label, sample, rng, self.n_jobs)

    def _fit_second(
        self, second: Any, X: AnyRows, k: int | None, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The prototypes, their weights and their groups."""
        given = HandOver.of(self.first_, X, self.max_clusters, self.n_jobs)
        self.davies_bouldin_: dict[int, float] = {}
        self.second_, centres = second, None
        if k is None and hasattr(second, "n_clusters") and getattr(second, "distance_threshold", None) is None:
            centres, self.davies_bouldin_ = given.find_centres(rng)
            k = len(centres)
            second.set_params(n_clusters=k)

        if k is not None and given.needs_rows(k):
            given.X = stand_in(X, k, rng, self.n_jobs)
        if isinstance(second, AntKMeans):
            assert k is not None
            second.set_params(init=given.centres_for(k, rng) if centres is None else centres)
            if given.needs_rows(k):
                second.fit(given.X)
                return second.cluster_centers_, np.bincount(second.labels_), np.arange(second.n_clusters_)
        elif k is not None and len(given.prototypes) < k:
            given.draw_prototypes(k, rng)
        return given.prototypes, given.weights, _cluster(second, given.prototypes, given.weights)


def _cluster(second: Any, prototypes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    if len(prototypes) == 1:  # many clusterers refuse a single row
        return np.zeros(1, np.intp)
    if has_fit_parameter(second, "sample_weight"):
        return np.asarray(second.fit_predict(prototypes, sample_weight=weights), np.intp)
    message = f"{type(second).__name__} takes no sample_weight, so a prototype of few rows counts as much as any."
    warnings.warn(message, UserWarning, stacklevel=4)
    return np.asarray(second.fit_predict(prototypes), np.intp)
