"""Numbers that stand for a missing value, such as -200 or 9999."""

import re
from collections import Counter
from collections.abc import Mapping
from itertools import takewhile

import numpy as np

_NINES = re.compile(r"-?9{2,}(\.9+)?|-9|-999\.25|-32768|32767|65535")
_ROUND_NEGATIVE = re.compile(r"-1|-[2-9]00|-\d0{3,}")  # -20, -80 and -100 are everyday values
_NEVER_MEASURED = re.compile(r"-9{2,}(\.9+)?|-999\.25|-32768|32767|65535")
_COMMON, _MANY_COLUMNS = 0.25, 3

# Surveys tell "refused" from "don't know" by the numbers next to the nines: 97, 98, 99; 77, 88, 99; -7, -8, -9.
_FAMILY = re.compile(r"-?(9+[5-9]|([5-9])\2+)|[7-9]|-\d")
_LARGEST_FAMILY = 5
_FIRST_YEAR = 1900


def find_table_codes(columns: Mapping[str, np.ndarray]) -> dict[str, tuple[float, ...]]:
    """A value that many rows have is as likely a standard price or setting, unless other columns use it as a code."""
    found = {name: codes for name, values in columns.items() if (codes := find_codes(values))}
    uses = Counter(code for codes in found.values() for code in codes)
    sure = {
        code
        for name, codes in found.items()
        for code in codes
        if uses[code] >= _MANY_COLUMNS
        or _NEVER_MEASURED.fullmatch(f"{code:.7g}")
        or np.count_nonzero(columns[name] == code) <= _COMMON * np.count_nonzero(~np.isnan(columns[name]))
    }
    return {name: kept for name, codes in found.items() if (kept := tuple(code for code in codes if code in sure))}


def find_codes(values: np.ndarray) -> tuple[float, ...]:
    """A code looks like one, lies at the low or the high end of a column, and stands apart from its other values."""
    codes: list[float] = []
    for side, extreme in ((-1, np.fmin.reduce(values)), (1, np.fmax.reduce(values))):
        spelling = f"{extreme:.7g}"
        nines = bool(_NINES.fullmatch(spelling))
        found = _family(values, side) if side * extreme > 0 and re.fullmatch(r"-?9+|-1", spelling) else []
        if not found and (nines or _ROUND_NEGATIVE.fullmatch(spelling)) and _stands_apart(extreme, values, nines):
            found = [float(extreme)]
        if extreme == _FIRST_YEAR and _is_default_year(values):
            found = [float(extreme)]
        if found:
            codes += found
            values = values[~np.isin(values, found)]
    # One code can hide another, as 999 does 99.
    return (*codes, *find_codes(values)) if codes else ()


def _is_default_year(values: np.ndarray) -> bool:
    """Databases and spreadsheets store an unknown date as the first of their calendar."""
    others = np.unique(values[values > _FIRST_YEAR])
    years = len(others) >= 10 and others[-1] <= 2100 and (others % 1 == 0).all()
    return bool(years and others[0] - _FIRST_YEAR > max(15, np.diff(others).max()))


def _family(values: np.ndarray, side: int) -> list[float]:
    """The codes of a questionnaire at one end of a column, from the outermost in; none if they could be answers."""
    distinct, counts = (array[::-side] for array in np.unique(values[~np.isnan(values)], return_counts=True))
    alike = takewhile(lambda value: side * value > 0 and _FAMILY.fullmatch(f"{value:.7g}"), distinct[:_LARGEST_FAMILY])
    for size in range(min(len(list(alike)), len(distinct) - 2), 0, -1):
        codes, others, count = distinct[:size], np.sort(distinct[size:]), counts[:size].sum()
        if not 2 * size < count < counts[size:].sum() or others[0] < 0:
            continue
        scale = others[0] in (0, 1) and (np.diff(others) == 1).all()
        if side < 0:
            skips_zero = scale and others[0] == 1 and len(others) > 2
            apart = skips_zero or np.diff(distinct[: size + 1]).max() >= 5
        elif codes[-1] < 10:
            # The last step of a scale is well used. A count thins out, and its tail skips values by chance.
            thins_out = counts[size] < min(max(10, 0.03 * len(values)), 0.2 * counts.max())
            apart = scale and codes[-1] - others[-1] >= 3 and not thins_out
        else:
            apart = _stands_apart(codes[-1], np.append(others, [codes[-1]] * 2), nines=True)
        if apart:
            return codes.tolist()
    return []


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
