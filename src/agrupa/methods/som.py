"""Kohonen's self-organising map."""

import math
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from agrupa.checks import blocks_to_fit, blocks_to_predict, rows_to_fit, rows_to_predict
from agrupa.kernels.chunks import one_blas_thread, sum_chunks
from agrupa.kernels.nearest import nearest, nearest_in_chunk
from agrupa.kernels.neighbours import k_nearest
from agrupa.kernels.rows import AnyRows, per_row, winners_and_hits
from agrupa.kernels.som import batch_update
from agrupa.kernels.sums import column_extremes, nearest_sums
from agrupa.methods.grid import ADJACENT, Grid
from agrupa.methods.map_start import linear_start, main_plane
from agrupa.methods.map_steps import DECAYS, Phase, train_sequential
from agrupa.methods.prototypes import PrototypeClusterer
from agrupa.options import (
    Seed,
    check_choice,
    check_count,
    check_number,
    check_pair,
    generator,
    integer_seed,
    renewed_sample,
    sample_index,
)

_SIGMA_RANGE = (1e-3, 1e6)
_KEPT_PER_UNIT = 50


class SOM(PrototypeClusterer):
    """A self-organising map with a Gaussian neighbourhood, trained in a rough and a fine phase.

    Size, start and schedule follow the SOM Toolbox (Vesanto et al. 2000). Each unit that wins a row is a label;
    for groups, use ``SOMK`` or ``SOMAK``.

    Parameters
    ----------
    shape : (rows, cols), or None for about 5 sqrt(n) units, up to 2,500.
    algorithm : "batch" or "sequential".
    epochs : the total, about a quarter of it rough; or (rough, fine); or None to set them from the map's size.
    final_sigma : the neighbourhood's last width, in units. Lower fits the rows closer and orders the map less.
    rough_sigmas : the rough phase's (first, last) width, or None to set them from the map's longer side.
    topology : "hexagonal" or "rectangular".
    init : "linear" (on the two main axes) or "random" (in the bounding box).
    learning_rates : the first rate of the (rough, fine) sequential phases.
    decay : how a phase's rate falls to a hundredth of that: "linear", or "inverse" (the Toolbox's).
    rough_sample : rough batch epochs see at most this many random rows per unit; None means every row.

    Attributes
    ----------
    prototypes_ : (units, columns), row by row of the map.
    grid_ : the map's ``rows``, ``cols`` and ``positions``.
    hits_ : (rows, cols), the number of training rows that each unit wins.
    prototype_labels_ : each unit's label; a unit without hits takes that of the nearest unit with some.
    """

    _sample: np.ndarray | None  # what ``partial_fit`` keeps of the rows so far

    def __init__(
        self,
        shape: tuple[int, int] | None = None,
        *,
        algorithm: str = "batch",
        epochs: int | tuple[int, int] | None = None,
        final_sigma: float = 1.0,
        rough_sigmas: tuple[float, float] | None = None,
        topology: str = "hexagonal",
        init: str = "linear",
        learning_rates: tuple[float, float] = (0.5, 0.1),
        decay: str = "linear",
        rough_sample: int | None = 20,
        random_state: Seed = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.shape = shape
        self.algorithm = algorithm
        self.epochs = epochs
        self.final_sigma = final_sigma
        self.rough_sigmas = rough_sigmas
        self.topology = topology
        self.init = init
        self.learning_rates = learning_rates
        self.decay = decay
        self.rough_sample = rough_sample
        self.random_state = random_state
        self.n_jobs = n_jobs

    @property
    def takes_blocks(self) -> bool:
        """Whether an epoch is a sum over the rows, which may then be a Dask array."""
        return self.algorithm == "batch"

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        self._check_options()
        with one_blas_thread():
            rows = blocks_to_fit(self, X) if self.takes_blocks else rows_to_fit(self, X)
            self._train(rows, generator(self.random_state))
        self.n_samples_seen_, self._sample = len(rows), None
        return self

    @one_blas_thread()
    def partial_fit(self, X: ArrayLike, y: object = None) -> Self:
        """Add rows to a bounded, uniform sample of all rows so far, and train the map on that.

        So the order of a stream does not matter. The first call fixes the grid; ``labels_`` is for these rows.
        """
        self._check_options()
        seen = getattr(self, "n_samples_seen_", 0)
        rows = rows_to_predict(self, X) if seen else rows_to_fit(self, X)
        rng = np.random.default_rng([integer_seed(self.random_state), seen])
        if not seen:
            self.grid_, self._sample = self._start(rows, rng)[0], rows[:0]
        most = _KEPT_PER_UNIT * self.grid_.size
        if self._sample is None:  # ``fit`` keeps no rows, so its prototypes stand for them
            self._sample = rng.choice(self.prototypes_, min(most, seen), p=self.hits_.ravel() / self.hits_.sum())
        self._sample, self.n_samples_seen_ = renewed_sample(self._sample, seen, rows, most, rng), seen + len(rows)
        self._train(self._sample, generator(self.random_state), self.grid_)
        self.labels_ = self.prototype_labels_[nearest(rows, self.prototypes_, self.n_jobs)[0]]
        return self

    def quantization_error(self, X: ArrayLike) -> float:
        """The mean distance from a row to its nearest prototype."""
        rows, prototypes = blocks_to_predict(self, X), self.prototypes_

        def total(chunk: np.ndarray) -> tuple[float]:
            return (np.sqrt(nearest_in_chunk(chunk, prototypes)[1]).sum(dtype=np.float64),)

        return float(sum_chunks(total, rows, row_work=prototypes.size, n_jobs=self.n_jobs)[0] / len(rows))

    def topographic_error(self, X: ArrayLike) -> float:
        """The share of rows whose two nearest units are not adjacent; 0 on a map of one unit."""
        rows, prototypes, positions = blocks_to_predict(self, X), self.prototypes_, self.grid_.positions

        def torn(chunk: np.ndarray) -> tuple[int]:
            units = k_nearest(chunk, prototypes, min(2, len(positions)), n_jobs=1)[0]
            return ((np.linalg.norm(positions[units[:, 0]] - positions[units[:, -1]], axis=1) > ADJACENT).sum(),)

        return float(sum_chunks(torn, rows, row_work=prototypes.size, n_jobs=self.n_jobs)[0] / len(rows))

    def hits(self, X: ArrayLike) -> np.ndarray:
        """(rows, cols): how many rows of X each unit wins."""
        counts = nearest_sums(blocks_to_predict(self, X), self.prototypes_, n_jobs=self.n_jobs)[1]
        return counts.astype(np.intp).reshape(self.hits_.shape)

    def u_matrix(self, *, average: str = "mean", full: bool = False) -> np.ndarray:
        """(rows, cols): the "mean" or "median" distance from each prototype to those of the adjacent units.

        ``full`` gives (2 rows - 1, 2 cols - 1), with the distances themselves in the cells between the units.
        """
        check_is_fitted(self)
        check_choice(average, "average", "mean", "median")
        cells = self.grid_.u_matrix(self.prototypes_, average == "median")
        return cells if full else cells[::2, ::2].copy()

    def _check_options(self) -> None:
        check_choice(self.algorithm, "algorithm", "batch", "sequential")
        check_choice(self.topology, "topology", "hexagonal", "rectangular")
        check_choice(self.init, "init", "linear", "random")
        check_choice(self.decay, "decay", *DECAYS)
        check_number(self.final_sigma, "final_sigma", *_SIGMA_RANGE)
        for rate in check_pair(self.learning_rates, "learning_rates"):
            check_number(rate, "Each of learning_rates", 0, 1)
        if self.rough_sigmas is not None:
            for sigma in check_pair(self.rough_sigmas, "rough_sigmas"):
                check_number(sigma, "Each of rough_sigmas", *_SIGMA_RANGE)
        if self.shape is not None:
            for side in check_pair(self.shape, "shape"):
                check_count(side, "Each side of shape")
        if np.ndim(self.epochs):  # type: ignore[arg-type]
            for count in check_pair(self.epochs, "epochs"):
                check_count(count, "Each of epochs", 0)
        elif self.epochs is not None:
            check_count(self.epochs, "epochs")
        if self.rough_sample is not None:
            check_count(self.rough_sample, "rough_sample")

    def _train(self, X: Any, rng: np.random.Generator, grid: Grid | None = None) -> None:
        self.grid_, start = self._start(X, rng, grid)
        phases = self._phases(len(X))
        if self.algorithm == "batch":
            self.prototypes_ = self._train_batch(X, start, phases, rng)
        else:
            self.prototypes_ = train_sequential(X, start, self.grid_, phases, self.learning_rates, self.decay, rng)
        self._label_units(X)

    def _start(self, X: AnyRows, rng: np.random.Generator, grid: Grid | None = None) -> tuple[Grid, np.ndarray]:
        plane, hexagonal = main_plane(X, rng), self.topology == "hexagonal"
        if grid is None and self.shape is not None:
            grid = Grid(int(self.shape[0]), int(self.shape[1]), hexagonal)
        grid = grid or Grid.for_data(len(X), plane.variances, hexagonal)
        if self.init == "linear":
            return grid, linear_start(X, plane, grid)
        return grid, rng.uniform(*column_extremes(X, self.n_jobs), (grid.size, X.shape[1]))

    def _phases(self, n_rows: int) -> tuple[Phase, Phase]:
        if self.epochs is None:
            units_per_row = self.grid_.size / n_rows
            rough, fine = max(3, math.ceil(10 * units_per_row)), max(10, math.ceil(40 * units_per_row))
        elif isinstance(self.epochs, int | Integral):
            rough = (int(self.epochs) + 2) // 4
            fine = int(self.epochs) - rough
        else:
            rough, fine = self.epochs
        if self.rough_sigmas is None:
            side = max(self.grid_.rows, self.grid_.cols)
            first = max(math.ceil(side / (8 if self.init == "linear" else 4)), self.final_sigma)
            middle = max(1, first / 4, self.final_sigma)
        else:
            first, middle = self.rough_sigmas
        return Phase(rough, first, middle), Phase(fine, middle, self.final_sigma)

    def _train_batch(
        self, X: AnyRows, start: np.ndarray, phases: tuple[Phase, Phase], rng: np.random.Generator
    ) -> np.ndarray:
        grid, prototypes = self.grid_, start.astype(X.dtype, order="C")
        # A wide neighbourhood averages over so many units that more rows would not move the prototypes.
        sample = X if self.rough_sample is None else X[sample_index(len(X), self.rough_sample * grid.size, rng)]
        for rows, phase in zip((sample, X), phases, strict=True):
            for epoch in range(phase.epochs):
                sigma = phase.sigma(epoch / (phase.epochs - 1) if phase.epochs > 1 else 1)
                sums, hits = self._unit_sums(rows, prototypes, rng)
                batch_update(sums, hits, grid.cols, grid.row_step, grid.shift, float(sigma), prototypes)
        return prototypes

    def _unit_sums(self, X: Any, prototypes: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        """The sum and the number of the rows that each unit wins in one batch epoch."""
        return nearest_sums(X, prototypes, n_jobs=self.n_jobs)[:2]

    def _label_units(self, X: AnyRows) -> None:
        winners, hits = winners_and_hits(X, self.prototypes_, self.n_jobs)
        used = hits > 0
        labels = np.cumsum(used, dtype=np.intp) - 1
        labels[~used] = nearest(self.prototypes_[~used], self.prototypes_[used], self.n_jobs)[0]
        self.hits_ = hits.reshape(self.grid_.rows, self.grid_.cols)
        self.prototype_labels_, self.labels_ = labels, per_row(winners, labels.take)
