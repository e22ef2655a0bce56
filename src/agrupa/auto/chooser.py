"""Pick one of the candidates."""

import numpy as np

from agrupa.auto.network import Network, load_network

SCALE = 10  # the network answers in tenths
_TEMPERATURE, _CONSENSUS = 0.08, 0.5


def merits(features: np.ndarray, rand: np.ndarray, network: Network | None = None) -> np.ndarray:
    """Each candidate's expected adjusted Rand index, but for a constant.

    Agreeing with the other likely candidates adds to it, so that a near tie goes the same way on other rows.
    """
    expected = (network or load_network("chooser"))(features) / SCALE
    likely = np.exp((expected - expected.max()) / _TEMPERATURE)
    return (expected + _CONSENSUS * rand @ likely / likely.sum()) / (1 + _CONSENSUS)
