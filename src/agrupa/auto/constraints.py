"""What a user may ask of the number and the size of the groups."""

import math
from numbers import Integral, Real
from typing import Any

MOST_GROUPS, _WIDEST_RANGE = 1_000, 50

type GroupCount = int | tuple[int, int] | None


def wanted_ks(n_clusters: Any, name: str = "n_clusters") -> range | None:
    if n_clusters is None:
        return None
    ends = n_clusters if isinstance(n_clusters, tuple | list) else (n_clusters,) * 2
    if len(ends) != 2 or not all(isinstance(end, Integral) for end in ends) or not 1 <= ends[0] <= ends[1]:
        raise ValueError(f"{name} must be a whole number from 1, or a rising pair of them, not {n_clusters!r}.")
    if ends[1] - ends[0] >= _WIDEST_RANGE:
        raise ValueError(f"{name} may span {_WIDEST_RANGE} numbers at most; leave it out to try any.")
    return range(ends[0], ends[1] + 1)


def fewest_rows(min_size: Any, n_rows: int, name: str = "min_size") -> int | None:
    if min_size is None:
        return None
    if isinstance(min_size, Integral) and int(min_size) >= 1:
        return int(min_size)
    if not isinstance(min_size, Real) or not 0 < float(min_size) < 1:
        raise ValueError(f"{name} must be a whole number from 1, or a share between 0 and 1, not {min_size!r}.")
    return math.ceil(round(float(min_size) * n_rows, 6))
