"""The ant-based self-organising map."""

import numpy as np

from agrupa.kernels.nearest import nearest
from agrupa.kernels.neighbours import k_nearest
from agrupa.kernels.rows import AnyRows
from agrupa.kernels.sums import label_sums
from agrupa.methods.grid import Grid
from agrupa.methods.som import SOM
from agrupa.options import Seed, check_count, check_number

_FIRST_PHEROMONE = 1e-12


class ABSOM(SOM):
    """A batch ``SOM`` in which an ant-colony rule picks each row's unit during training (Chi & Yang 2008).

    Drawing among a few near units, not among all, is our reconstruction.

    Parameters
    ----------
    q0 : the chance that a row takes its nearest unit. At 1 this is the batch SOM.
    n_candidates : otherwise it draws among this many nearest units, in proportion to their pheromone.

    The other parameters are those of ``SOM``. ``pheromone_`` holds each unit's summed distance to the rows it won.
    """

    def __init__(
        self,
        shape: tuple[int, int] | None = None,
        *,
        q0: float = 0.9,
        n_candidates: int = 7,
        epochs: int | tuple[int, int] | None = None,
        final_sigma: float = 1.0,
        rough_sigmas: tuple[float, float] | None = None,
        topology: str = "hexagonal",
        init: str = "linear",
        rough_sample: int | None = 20,
        random_state: Seed = 0,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(
            shape,
            epochs=epochs,
            final_sigma=final_sigma,
            rough_sigmas=rough_sigmas,
            topology=topology,
            init=init,
            rough_sample=rough_sample,
            random_state=random_state,
            n_jobs=n_jobs,
        )
        self.q0 = q0
        self.n_candidates = n_candidates

    @property
    def takes_blocks(self) -> bool:
        return False

    def _check_options(self) -> None:
        check_number(self.q0, "q0", 0, 1)
        check_count(self.n_candidates, "n_candidates")
        super()._check_options()

    def _start(self, X: AnyRows, rng: np.random.Generator, grid: Grid | None = None) -> tuple[Grid, np.ndarray]:
        grid, start = super()._start(X, rng, grid)
        self.pheromone_ = np.full(grid.size, _FIRST_PHEROMONE)
        return grid, start

    def _unit_sums(self, X: np.ndarray, prototypes: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        units, squared = nearest(X, prototypes, self.n_jobs)
        self.pheromone_ += np.bincount(units, np.sqrt(squared), len(prototypes))

        explorers = np.flatnonzero(rng.random(len(X)) >= self.q0)
        candidates = k_nearest(X[explorers], prototypes, min(self.n_candidates, len(prototypes)), self.n_jobs)[0]
        running = self.pheromone_[candidates].cumsum(axis=1)
        drawn = (running < rng.random((len(explorers), 1)) * running[:, -1:]).sum(axis=1)
        units[explorers] = candidates[np.arange(len(explorers)), drawn]
        return label_sums(X, units, len(prototypes))
