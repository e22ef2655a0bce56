from . import datasets as datasets
from . import plots as plots
from . import validity as validity
from .analysis.model import Model as Model
from .analysis.model import load as load
from .analysis.result import Result as Result
from .analysis.run import cluster as cluster
from .auto.estimator import AutoCluster as AutoCluster
from .experiments.compare import compare as compare
from .experiments.comparison import Comparison as Comparison
from .methods.absom import ABSOM as ABSOM
from .methods.ant_kmeans import AntKMeans as AntKMeans
from .methods.asca import ASCA as ASCA
from .methods.fuzzy_cmeans import FuzzyCMeans as FuzzyCMeans
from .methods.hybrids import ASCAK as ASCAK
from .methods.hybrids import SOINAK as SOINAK
from .methods.hybrids import SOMAK as SOMAK
from .methods.hybrids import SOMK as SOMK
from .methods.soinn import SOINN as SOINN
from .methods.som import SOM as SOM
from .methods.two_stage import TwoStage as TwoStage
from .model_selection.select_k import select_k as select_k
from .preprocessing.preparer import TablePreparer as TablePreparer
from .schema.inference import read_table as read_table

__version__: str
