"""The one test of whether a sample has groups at all."""

import numpy as np

from agrupa.auto.candidates import features
from agrupa.auto.network import load_network
from agrupa.auto.one_population import CONTRASTS
from agrupa.auto.sample import Sample

_OF_CANDIDATES = [*features.MEASURES, *features.AGREEMENTS]
FEATURES = [
    *CONTRASTS,
    *("deepest_valley", "ties_in_that_column", "widest_gap", "largest_pile", "share_of_counts"),
    *features.TABLE,
    *(f"{which}_{name}" for which in ("likely", "highest", "lowest") for name in _OF_CANDIDATES),
]
_TEMPERATURE, _THRESHOLD = 0.4, -0.25


def column_features(sample: Sample) -> list[float]:
    (valleys, piles, gaps), counts = sample.shapes, sample.kinds == "count"
    column, piled = sample.filled[:, valleys.argmax()], sample.relevant & (counts | (sample.kinds == "number"))
    ties = np.unique(column, return_counts=True)[1].max() / len(column)
    return [np.arcsinh(valleys.max()), ties, gaps.max(), piles[piled].max(initial=0), counts.mean()]


def evidence(of_sample: np.ndarray, candidates: np.ndarray, merits: np.ndarray) -> np.ndarray:
    """The ``FEATURES``, from the contrasts and ``column_features``, and from the candidates' features."""
    likely, own = np.exp((merits - merits.max()) / _TEMPERATURE), candidates[:, : len(_OF_CANDIDATES)]
    return np.r_[of_sample, candidates[0, -len(features.TABLE) :], likely @ own / likely.sum(), own.max(0), own.min(0)]


def has_groups(evidence: np.ndarray) -> bool:
    return bool(load_network("no_groups")(evidence[None])[0] > _THRESHOLD)
