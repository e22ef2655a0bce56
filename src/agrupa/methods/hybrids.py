"""The four hybrids of Souza, Ludermir & Almeida (2021), as presets of ``TwoStage``."""

from typing import Any, ClassVar

from sklearn.base import clone

from agrupa.methods.ant_kmeans import AntKMeans
from agrupa.methods.asca import ASCA
from agrupa.methods.soinn import SOINN
from agrupa.methods.som import SOM
from agrupa.methods.two_stage import TwoStage
from agrupa.options import Seed


class _Preset(TwoStage):
    """``first`` and ``second`` replace the usual stages, but only ``n_clusters`` here fixes the number of groups."""

    _usual_stages: ClassVar[tuple[Any, Any]]

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        first: Any = None,
        second: Any = None,
        max_clusters: int | None = None,
        assign: str = "prototype",
        denoise: bool = False,
        tune: bool = False,
        random_state: Seed = 0,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(
            first,
            second,
            n_clusters=n_clusters,
            max_clusters=max_clusters,
            assign=assign,
            denoise=denoise,
            tune=tune,
            random_state=random_state,
            n_jobs=n_jobs,
        )

    def _stages(self) -> tuple[Any, Any]:
        first, second = self._usual_stages
        if self.second is not None:
            second = clone(self.second).set_params(n_clusters=None)
        return first if self.first is None else self.first, second


class SOMK(_Preset):
    """A self-organising map, then K-means on its units. The parameters are those of ``TwoStage``."""

    _usual_stages = SOM(), AntKMeans(None, n_iter=0)


class SOMAK(_Preset):
    """A self-organising map, then Ant K-means on its units. The parameters are those of ``TwoStage``."""

    _usual_stages = SOM(), AntKMeans(None)


class ASCAK(_Preset):
    """ASCA for the start centres, then Ant K-means on the rows. The parameters are those of ``TwoStage``."""

    _usual_stages = ASCA(), AntKMeans(None)


class SOINAK(_Preset):
    """SOINN, then Ant K-means on its nodes. The parameters are those of ``TwoStage``."""

    _usual_stages = SOINN(), AntKMeans(None)
