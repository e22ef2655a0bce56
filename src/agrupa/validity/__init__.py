"""Functions of rows, labels and memberships."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

# Loaded on first use, so that scaling a column does not import Numba, SciPy and pandas.
_NAMES = {
    "blocks": ["block_index", "block_means", "br_index", "variability_index"],
    "dissimilarity": [
        "Gower",
        "binary_dissimilarity",
        "fit_gower",
        "gower_dissimilarity",
        "nominal_dissimilarity",
        "numeric_dissimilarity",
        "ordinal_dissimilarity",
    ],
    "external": ["adjusted_rand", "entropy", "f_measure", "jaccard", "purity"],
    "fuzzy_indices": [
        "fukuyama_sugeno",
        "modified_partition_coefficient",
        "partition_coefficient",
        "partition_entropy",
        "xie_beni",
    ],
    "proximity": ["ProximityPicture", "proximity_matrix", "proximity_picture"],
    "scaling": ["Scaling", "fit_scaling", "scale"],
    "seriation": ["seriate"],
}
__all__ = [name for names in _NAMES.values() for name in names]

if TYPE_CHECKING:
    from agrupa.validity.blocks import block_index as block_index
    from agrupa.validity.blocks import block_means as block_means
    from agrupa.validity.blocks import br_index as br_index
    from agrupa.validity.blocks import variability_index as variability_index
    from agrupa.validity.dissimilarity import Gower as Gower
    from agrupa.validity.dissimilarity import binary_dissimilarity as binary_dissimilarity
    from agrupa.validity.dissimilarity import fit_gower as fit_gower
    from agrupa.validity.dissimilarity import gower_dissimilarity as gower_dissimilarity
    from agrupa.validity.dissimilarity import nominal_dissimilarity as nominal_dissimilarity
    from agrupa.validity.dissimilarity import numeric_dissimilarity as numeric_dissimilarity
    from agrupa.validity.dissimilarity import ordinal_dissimilarity as ordinal_dissimilarity
    from agrupa.validity.external import adjusted_rand as adjusted_rand
    from agrupa.validity.external import entropy as entropy
    from agrupa.validity.external import f_measure as f_measure
    from agrupa.validity.external import jaccard as jaccard
    from agrupa.validity.external import purity as purity
    from agrupa.validity.fuzzy_indices import fukuyama_sugeno as fukuyama_sugeno
    from agrupa.validity.fuzzy_indices import modified_partition_coefficient as modified_partition_coefficient
    from agrupa.validity.fuzzy_indices import partition_coefficient as partition_coefficient
    from agrupa.validity.fuzzy_indices import partition_entropy as partition_entropy
    from agrupa.validity.fuzzy_indices import xie_beni as xie_beni
    from agrupa.validity.proximity import ProximityPicture as ProximityPicture
    from agrupa.validity.proximity import proximity_matrix as proximity_matrix
    from agrupa.validity.proximity import proximity_picture as proximity_picture
    from agrupa.validity.scaling import Scaling as Scaling
    from agrupa.validity.scaling import fit_scaling as fit_scaling
    from agrupa.validity.scaling import scale as scale
    from agrupa.validity.seriation import seriate as seriate


def __getattr__(name: str) -> Any:
    for module, names in _NAMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
