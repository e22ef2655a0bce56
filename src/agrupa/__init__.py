"""Find the groups in a table: how many, which rows, why, and whether to believe them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

# Loaded on first use: scikit-learn and Numba take a second to import.
_HOMES = {
    "ABSOM": "methods.absom",
    "ASCA": "methods.asca",
    "ASCAK": "methods.hybrids",
    "AntKMeans": "methods.ant_kmeans",
    "AutoCluster": "auto.estimator",
    "Comparison": "experiments.comparison",
    "FuzzyCMeans": "methods.fuzzy_cmeans",
    "Model": "analysis.model",
    "Result": "analysis.result",
    "SOINAK": "methods.hybrids",
    "SOINN": "methods.soinn",
    "SOM": "methods.som",
    "SOMAK": "methods.hybrids",
    "SOMK": "methods.hybrids",
    "TablePreparer": "tables.preparer",
    "TwoStage": "methods.two_stage",
    "cluster": "analysis.run",
    "compare": "experiments.compare",
    "load": "analysis.model_file",
    "read_table": "tables.read",
    "select_k": "auto.selection",
}
__all__ = list(_HOMES)

if TYPE_CHECKING:
    from agrupa.analysis.model import Model as Model
    from agrupa.analysis.model_file import load as load
    from agrupa.analysis.result import Result as Result
    from agrupa.analysis.run import cluster as cluster
    from agrupa.auto.estimator import AutoCluster as AutoCluster
    from agrupa.auto.selection import select_k as select_k
    from agrupa.experiments.compare import compare as compare
    from agrupa.experiments.comparison import Comparison as Comparison
    from agrupa.methods.absom import ABSOM as ABSOM
    from agrupa.methods.ant_kmeans import AntKMeans as AntKMeans
    from agrupa.methods.asca import ASCA as ASCA
    from agrupa.methods.fuzzy_cmeans import FuzzyCMeans as FuzzyCMeans
    from agrupa.methods.hybrids import ASCAK as ASCAK
    from agrupa.methods.hybrids import SOINAK as SOINAK
    from agrupa.methods.hybrids import SOMAK as SOMAK
    from agrupa.methods.hybrids import SOMK as SOMK
    from agrupa.methods.soinn import SOINN as SOINN
    from agrupa.methods.som import SOM as SOM
    from agrupa.methods.two_stage import TwoStage as TwoStage
    from agrupa.tables.preparer import TablePreparer as TablePreparer
    from agrupa.tables.read import read_table as read_table


def __getattr__(name: str) -> Any:
    if name in ("datasets", "plots", "validity"):
        return import_module(f"agrupa.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'agrupa' has no attribute {name!r}")
    return getattr(import_module(f"agrupa.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted([*globals(), *__all__])
