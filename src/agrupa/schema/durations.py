"""Lengths of time, read as minutes."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from agrupa.io.numbers import matches
from agrupa.schema.dates import field_of

# As a format's unit; no unit that is typed looks like these. They differ in whether 6:30 is 6.5 minutes or 390.
MINUTES, CLOCK_MINUTES = DURATIONS = "(minutes)", "(minutes, from h:mm)"

_NAMES = frozenset(
    ("duration", "elapsed", "wait", "waiting", "runtime", "uptime", "downtime", "length", "pace", "lap", "delay",
     "spent", "taken", "duração", "duración", "durée", "dauer", "durata")
)  # fmt: skip
_HOURS = frozenset(("h", "hh", "hrs", "hours"))
_FIGURE = r"\d+(?:\.\d+)?"
_DAYS = rf"(?:(?P<days>-?{_FIGURE}) ?d(?:ays?)?,? ?\+?)?"  # Python writes four minutes less as -1 day, 23:56:00
_CLOCK = rf"{_DAYS}(?P<hours>\d+):(?P<minutes>[0-5]\d):(?P<seconds>[0-5]\d(?:\.\d+)?)"
_SHORT = {
    MINUTES: r"(?P<minutes>\d+):(?P<seconds>[0-5]\d(?:\.\d+)?)",
    CLOCK_MINUTES: r"(?P<hours>\d+):(?P<minutes>[0-5]\d)",
}
_WORDS = {
    "days": "d(?:ays?)?",
    "hours": "h(?:rs?|ours?)?",
    "minutes": "m(?:ins?|inutes?)?",
    "seconds": "s(?:ecs?|econds?)?",
}
_SPELLED = "".join(rf"(?:(?P<{name}>{_FIGURE}) ?{word},? ?)?" for name, word in _WORDS.items())
_IN_MINUTES = {"days": 1440, "hours": 60, "minutes": 1, "seconds": 1 / 60}
# Days before a clock, or more hours than a day has: no time of day is written so.
_NO_TIME_OF_DAY = r"^-?(?:\d+ ?d.*\d|2[5-9]|[3-9]\d|\d{3,}):\d\d:"


def parse_durations(text: pa.ChunkedArray, unit: str = MINUTES) -> np.ndarray:
    """The minutes in trimmed cells such as 6:40, 1:02:03, 9h 59m or 2 days 01:23:21; NaN for any other."""
    minutes, lower = np.full(len(text), np.nan), pc.utf8_lower(text).combine_chunks()
    # The bare clock comes first, since a minus before its days belongs to them alone.
    for spelling in (_CLOCK, *(f"-?{own}" for own in (_CLOCK, _SHORT[unit], _SPELLED))):
        left = np.flatnonzero(np.isnan(minutes))
        parts = pc.extract_regex(lower.take(left), f"^{spelling}$")
        found = pc.is_valid(parts).to_numpy(False)
        minutes[left[found]] = sum(size * field_of(parts.filter(found), name) for name, size in _IN_MINUTES.items())
        if spelling != _CLOCK:
            minutes[left[found]] *= np.where(matches(lower.take(left[found]), "^-"), -1, 1)
    return minutes


def duration_unit(words: list[str], sample: pa.ChunkedArray, expected: bool) -> str | None:
    """One of ``DURATIONS`` if the cells are such. The words of the column's name speak for cells like times of day."""
    if not len(sample) or matches(sample, r"(?i)^-?[\d.]+(?::| ?[dhms])").mean() < 0.9:
        return None
    clocks = (expected or not _NAMES.isdisjoint(words)) and matches(sample, ":").any()
    units = sum(matches(sample, rf"(?i)\d ?{word}(?:$|[\d, ])").any() for word in _WORDS.values())
    if not (clocks or units > 1 or matches(sample, _NO_TIME_OF_DAY).any()):
        return None
    # Beside 7:30:00, with never a second, 7:30 is the same.
    long = sample.filter(matches(sample, r":\d\d:"))
    hours = matches(long, ":00$").all() if len(long) else not _HOURS.isdisjoint(words)
    unit = CLOCK_MINUTES if hours else MINUTES
    return unit if np.isnan(parse_durations(sample, unit)).mean() < 0.1 else None
