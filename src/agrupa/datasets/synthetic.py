"""Generated sets: five of Souza, Ludermir & Almeida (2021), and five of Valente's thesis. Rows come sorted by class.

Banana, Highleyman, Spherical and Simple follow the PRTools generators (Duin et al.). The segments of Lines, and the
centres and deviations of the thesis's sets, were not published and are our reconstruction.
"""

from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from agrupa.options import Seed, check_count, generator

Labelled = tuple[np.ndarray, np.ndarray]

_CORNERS = list(product((-1, 1), repeat=2))


def make_lines(n_samples: int = 1000, *, random_state: Seed = 0) -> Labelled:
    """Ten thin segments of length 2 on a 5 x 2 grid, each turned 18 degrees further than the last."""
    y, rng = _equal_classes(n_samples, 10), generator(random_state)
    middles, angles = 4 * np.column_stack([y % 5, y // 5]), np.pi * y / 10
    along = rng.uniform(-1, 1, (len(y), 1)) * np.column_stack([np.cos(angles), np.sin(angles)])
    return rng.normal(middles + along, 0.05), y


def make_banana(n_samples: int = 1000, *, random_state: Seed = 0) -> Labelled:
    """Two interlocking arcs of radius 5, blurred by unit noise."""
    y, rng = _equal_classes(n_samples, 2), generator(random_state)
    turn = rng.uniform(0, 1.25, len(y))
    angles = np.pi * np.where(y, 0.375 - turn, 0.125 + turn)
    return rng.normal(5 * np.column_stack([np.sin(angles), np.cos(angles)]) - 3.75 * y[:, None]), y


def make_highleyman(n_samples: int = 1000, *, random_state: Seed = 0) -> Labelled:
    """A wide Gaussian, crossed by a tall and narrow one."""
    return _gaussians(_equal_classes(n_samples, 2), [(1, 1), (2, 0)], [(1, 0.5), (0.1, 2)], random_state)


def make_spherical(n_samples: int = 1000, n_features: int = 2, *, random_state: Seed = 0) -> Labelled:
    """Two Gaussians about one centre, of deviation 1 and 3. Columns after the second have deviation 1 in both."""
    check_count(n_features, "n_features", 2)
    deviations = np.ones((2, n_features))
    deviations[1, :2] = 3
    return _gaussians(_equal_classes(n_samples, 2), np.zeros_like(deviations), deviations, random_state)


def make_simple(n_samples: int = 1000, *, random_state: Seed = 0) -> Labelled:
    """Two unit Gaussians, 2 apart."""
    return _gaussians(_equal_classes(n_samples, 2), [(0, 0), (2, 0)], 1, random_state)


def make_a1(*, random_state: Seed = 0) -> Labelled:
    """Five separated groups of 30 rows."""
    centres = [(3, 3.25), (4, 4.4), (4, 2.1), (5.6, 4.1), (5.6, 2.4)]
    return _gaussians(_equal_classes(150, 5), centres, 0.24, random_state)


def make_b1(*, random_state: Seed = 0) -> Labelled:
    """A group of 200 rows between two of 40."""
    y = np.repeat(np.arange(3), [40, 200, 40])
    return _gaussians(y, [(-1.3, 1), (0, 0), (1.3, 1)], [[0.2], [0.25], [0.2]], random_state)


def make_c1(*, random_state: Seed = 0) -> Labelled:
    """Four groups of 50 rows at the corners of a square, well apart."""
    return _gaussians(_equal_classes(200, 4), _CORNERS, 0.2, random_state)


def make_c2(*, random_state: Seed = 0) -> Labelled:
    """The groups of C1, wide enough to overlap."""
    return _gaussians(_equal_classes(200, 4), _CORNERS, 0.5, random_state)


def make_nine_clusters(*, random_state: Seed = 0) -> Labelled:
    """Nine tight groups of 25 rows on a 3 x 3 grid."""
    return _gaussians(_equal_classes(225, 9), list(product((-1, 0, 1), repeat=2)), 0.1, random_state)


def _equal_classes(n_samples: int, classes: int) -> np.ndarray:
    check_count(n_samples, "n_samples", classes)
    return np.arange(n_samples) * classes // n_samples


def _gaussians(y: np.ndarray, centres: ArrayLike, deviations: ArrayLike, random_state: Seed) -> Labelled:
    means, spreads = np.broadcast_arrays(centres, deviations)
    return generator(random_state).normal(means[y], spreads[y]), y
