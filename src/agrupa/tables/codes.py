"""Numbers that stand for a gap, such as -200 or 9999."""

import re

import numpy as np

_NINES = re.compile(r"-?9{2,}(\.9+)?|-9|-999\.25|-32768|32767|65535")
_ROUND_NEGATIVE = re.compile(r"-\d0*")


def find_codes(values: np.ndarray) -> tuple[float, ...]:
    """A code looks like one, is a column's lowest or highest value, and stands apart from its other values."""
    codes = []
    for extreme in (np.fmin.reduce(values), np.fmax.reduce(values)):
        spelling = f"{extreme:.7g}"
        nines = bool(_NINES.fullmatch(spelling))
        if (nines or _ROUND_NEGATIVE.fullmatch(spelling)) and _stands_apart(extreme, values, nines):
            codes.append(float(extreme))
            values = values[values != extreme]
    return tuple(codes)


def _stands_apart(code: float, values: np.ndarray, nines: bool) -> bool:
    count = np.count_nonzero(values == code)
    others, counts = np.unique(values[(values != code) & ~np.isnan(values)], return_counts=True)
    if len(others) < 2:
        return False
    distance, span = np.abs(others - code).min(), others[-1] - others[0]
    if code > 0:
        prices = np.mean(np.floor(others) % 10 == 9) > 0.5
        return bool(code > others[-1] and not prices and distance > (1 if count > 1 else 5) * span)
    if code > others[0]:
        return False
    repeated = count >= max(3, 0.002 * len(values))
    if distance > span:
        return bool(nines or repeated)
    # The one negative value of an amount; but -1 may be just the next step down from 0.
    lone_negative = others[0] >= 0 and len(others) >= 10
    return bool(lone_negative and (nines or repeated) and (code < -9 or count > 3 * counts[:3].max()))
