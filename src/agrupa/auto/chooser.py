"""Pick one of the candidates."""

import numpy as np

from agrupa.auto.network import Network, load_network

_TEMPERATURE, _CONSENSUS = 0.4, 1.0


def merits(features: np.ndarray, rand: np.ndarray, network: Network | None = None) -> np.ndarray:
    """The higher, the less a candidate's adjusted Rand index is expected to fall short of the best one's.

    Agreeing with the other likely candidates adds to it, so that a near tie goes the same way on other rows.
    """
    expected = (network or load_network("chooser"))(features)
    likely = np.exp((expected - expected.max()) / _TEMPERATURE)
    return expected + _CONSENSUS * rand @ likely / likely.sum()
