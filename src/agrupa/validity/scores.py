"""Every index of one fuzzy partition at once, by name."""

import numpy as np

from agrupa.validity import fuzzy_indices
from agrupa.validity.blocks import BR_FORMS, block_contrast, block_means, block_spread

FUZZY_INDICES = ("pc", "pe", "mpc", "fs", "xb", *(f"br_{form}" for form in BR_FORMS), "brv")


def fuzzy_scores(X: np.ndarray, U: np.ndarray, centres: np.ndarray, m: float, squared: bool = True) -> dict[str, float]:
    """The arrays are those of a fit, and so need no checks."""
    means, scatter = block_means(U, n_jobs=1), fuzzy_indices.Scatter.of(X, U, centres, m, squared, 1)
    return {
        "pc": fuzzy_indices.partition_coefficient(U),
        "pe": fuzzy_indices.partition_entropy(U),
        "mpc": fuzzy_indices.modified_partition_coefficient(U),
        "fs": scatter.fukuyama_sugeno(),
        "xb": scatter.xie_beni(),
        **{f"br_{form}": block_contrast(means, form) for form in BR_FORMS},
        "brv": block_contrast(means, "thesis") - block_spread(U, means, n_jobs=1),
    }
