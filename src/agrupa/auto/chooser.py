"""Pick one of the candidates."""

import numpy as np

from agrupa.auto.network import Network, load_network

_TEMPERATURE, _CONSENSUS = 0.04, 0.15


def merits(features: np.ndarray, rand: np.ndarray, network: Network | None = None) -> np.ndarray:
    """How far each candidate's adjusted Rand index is expected to fall short of the best one's, as a negative number.

    Agreeing with the other likely candidates adds to it, so that a near tie goes the same way on other rows.
    """
    expected = (network or load_network("chooser"))(features)
    likely = np.exp((expected - expected.max()) / _TEMPERATURE)
    return expected + _CONSENSUS * rand @ likely / likely.sum()
