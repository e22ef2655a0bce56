"""A small seeded search over the main parameters of a first stage."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.spatial.distance import pdist, squareform

from agrupa.kernels.chunks import map_tasks
from agrupa.methods.asca import ASCA
from agrupa.methods.soinn import SOINN
from agrupa.methods.som import SOM
from agrupa.validity.crisp import silhouette

SAMPLE = 1_500
_DRAWS = 11
_ONE_GROUP_SCORE = 0.5  # splits of structureless data have silhouettes below about this


def _draw(first: Any, rng: np.random.Generator) -> dict[str, Any]:
    def spread(low: float, high: float) -> float:
        return round(float(low * (high / low) ** rng.random()), 2)

    if isinstance(first, SOM):
        return {"final_sigma": spread(0.3, 2), "epochs": round(spread(8, 40))}
    if isinstance(first, SOINN):
        return {
            "period": round(spread(50, 500)),
            "age_dead": round(spread(20, 200)),
            "noise": (spread(0.3, 1.5), first.noise[1]),
        }
    if isinstance(first, ASCA):
        return {"merge_factor": spread(1.8, 3), "rho": spread(0.5, 1)}
    raise ValueError(f"tune=True needs a SOM, ABSOM, SOINN or ASCA as the first stage, not {type(first).__name__}.")


def best_options(
    first: Any,
    label: Callable[[dict[str, Any]], np.ndarray],
    X: np.ndarray,
    rng: np.random.Generator,
    n_jobs: int | None,
) -> dict[str, Any]:
    """The options of the first stage under which ``label`` gives X the highest silhouette; {} keeps it as it is."""
    candidates = [{}, *(_draw(first, rng) for _ in range(_DRAWS))]
    distances = squareform(pdist(X))

    def score(options: dict[str, Any]) -> float:
        return np.nan_to_num(silhouette(distances, label(options)), nan=-np.inf if options else _ONE_GROUP_SCORE)

    return candidates[np.argmax(list(map_tasks(score, candidates, n_jobs)))]
