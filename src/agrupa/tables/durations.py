"""Lengths of time, read as minutes."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from agrupa.tables.dates import field_of
from agrupa.tables.numbers import matches

MINUTES = "(minutes)"  # as a reading's unit; no unit that is typed looks like this

_NAMES = frozenset(
    ("duration", "elapsed", "wait", "waiting", "runtime", "uptime", "downtime", "length", "pace", "lap", "delay",
     "spent", "taken", "duração", "duración", "durée", "dauer", "durata")
)  # fmt: skip
_FIGURE = r"\d+(?:\.\d+)?"
_DAYS = rf"(?:(?P<days>{_FIGURE}) ?d(?:ays?)?,? ?)?"
_SPELLINGS = (
    rf"{_DAYS}(?P<hours>\d+):(?P<minutes>[0-5]\d):(?P<seconds>[0-5]\d(?:\.\d+)?)",
    r"(?P<minutes>\d+):(?P<seconds>[0-5]\d(?:\.\d+)?)",
    rf"{_DAYS}(?:(?P<hours>{_FIGURE}) ?h(?:rs?|ours?)? ?)?(?:(?P<minutes>{_FIGURE}) ?m(?:ins?|inutes?)? ?)?"
    rf"(?:(?P<seconds>{_FIGURE}) ?s(?:ecs?|econds?)?)?",
)
_IN_MINUTES = {"days": 1440, "hours": 60, "minutes": 1, "seconds": 1 / 60}
# Two units in a cell, or more hours than a day has: no time of day or measure is written so.
_TELLING = r"(?i)^\d+ ?(?:d|days?|h|hrs?|hours?|m|mins?|minutes?),? ?\d|^(?:2[5-9]|[3-9]\d|\d{3,}):"


def parse_durations(text: pa.ChunkedArray) -> np.ndarray:
    """The minutes in trimmed cells such as 6:40, 1:02:03, 9h 59m or 2 days 01:23:21; NaN for any other."""
    minutes, lower = np.full(len(text), np.nan), pc.utf8_lower(text).combine_chunks()
    for spelling in _SPELLINGS:
        left = np.flatnonzero(np.isnan(minutes))
        parts = pc.extract_regex(lower.take(left), f"^{spelling}$")
        found = pc.is_valid(parts).to_numpy(False)
        minutes[left[found]] = sum(size * field_of(parts.filter(found), name) for name, size in _IN_MINUTES.items())
    return minutes


def are_durations(words: list[str], sample: pa.ChunkedArray) -> bool:
    """``words`` are those of the column's name, which must speak for cells that could be times of day."""
    named = not _NAMES.isdisjoint(words) and matches(sample, ":").any()
    return bool((named or matches(sample, _TELLING).any()) and np.isnan(parse_durations(sample)).mean() < 0.1)
