"""Dates and times of day in their usual spellings."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from agrupa.io.numbers import cast_all

# The first letters of each month in English, Portuguese, Spanish, German, French and Italian.
_MONTHS = (
    "jan|ene|gen", "feb|fev|fév", "mar|mär|mrz", "apr|abr|avr", "may|mai|mag", "jun|juin|giu",
    "jul|juil|lug", "aug|ago|aoû", "sep|set", "oct|out|okt|ott", "nov", "dec|dez|dic|déc",
)  # fmt: skip
_CLOCK = r"(?P<hour>\d\d?)[:.](?P<minute>[0-5]\d)(?:[:.](?P<second>[0-5]\d(?:\.\d+)?))? ?(?P<half>[ap]m)?"
_TIME = rf"(?:(?:t|,? +){_CLOCK} ?(?:z|utc|gmt)?(?:(?P<zone>[-+]\d\d):?(?P<zone_minutes>\d\d)?)?)?$"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_NAME = rf"(?P<name>{'|'.join(_MONTHS)})\pL*\.?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_SPELLINGS = (
    r"(?P<year>\d{4})[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)日?",
    rf"{_WEEKDAY}{_DAY}\.?(?: de |[-/ ])?{_NAME}(?: de |[-/ ]|, )?{_YEAR}",
    rf"{_WEEKDAY}{_NAME}[-/ ]{_DAY}(?:[-/ ]|, ?){_YEAR}",
    rf"{_NAME}[-/ ]{_YEAR}",
    r"(?P<year>(?:19|20)\d\d)[-/](?P<month>\d\d)",
    r"(?P<month>\d\d?)[-/](?P<year>(?:19|20)\d\d)",
    r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)(?:\.0)?",
    r"(?P<serial>[1-6]\d{4}(?:\.\d+)?)",  # a spreadsheet's count of days
)
_DATE_WORDS = frozenset(("date", "datum", "fecha", "dt", "dob", "birthday"))
_EVENTS = frozenset(("born", "joined", "created", "updated", "modified", "hired", "registered", "signup", "signed up"))
_ORDERS = {
    "dmy": rf"(?P<day>\d\d?)[-/.](?P<month>\d\d?)[-/.]{_YEAR}",
    "mdy": rf"(?P<month>\d\d?)[-/.](?P<day>\d\d?)[-/.]{_YEAR}",
}


def parse_dates(text: pa.ChunkedArray, order: str) -> np.ndarray:
    """A datetime for each trimmed cell, in UTC if it names a zone; NaT for one that is no date."""
    try:
        return cast_all(text, pa.timestamp("us"))
    except pa.ArrowInvalid:
        pass  # not all in ISO form
    coded = pc.dictionary_encode(text).combine_chunks()
    distinct = pc.utf8_lower(coded.dictionary)
    dates = np.full(len(distinct) + 1, np.datetime64("NaT", "us"))
    left = np.arange(len(distinct))
    for spelling in (_ORDERS[order], *_SPELLINGS):
        parts = pc.extract_regex(distinct.take(left), f"^{spelling}{_TIME}")
        found = pc.is_valid(parts).to_numpy(False)
        if found.any():
            dates[left[found]] = _assemble(parts.filter(found))
            left = left[~found]
    return dates[pc.fill_null(coded.indices, -1).to_numpy()]


def parse_times(text: pa.ChunkedArray) -> np.ndarray:
    """The time since midnight for cells like 18:00, 6:00 pm or 18.00.00."""
    parts = pc.extract_regex(pc.utf8_lower(text), f"^{_CLOCK}$").combine_chunks()
    return np.where(pc.is_valid(parts).to_numpy(False), _clock(parts), np.timedelta64("NaT", "us"))


def names_a_date(words: list[str]) -> bool:
    """Whether the words of a column's name promise dates, without which 45433 or 20240131 is just a number."""
    if len(words) > 1 and words[-2] == "to":  # sales to date
        return False
    events = [word for word in words if word not in ("at", "on", "last", "first")]
    return bool(_DATE_WORDS.intersection(words[:1] + words[-1:])) or " ".join(events) in _EVENTS


def order_evidence(text: pa.ChunkedArray) -> tuple[str | None, str | None]:
    """The order of day and month that these cells prove; else the first cell that reads two ways, if any."""
    day_first, month_first = parse_dates(text, "dmy"), parse_dates(text, "mdy")
    lead = int(np.isnat(month_first).sum() - np.isnat(day_first).sum())
    if lead:
        return "dmy" if lead > 0 else "mdy", None
    twofold = np.flatnonzero(~np.isnat(day_first) & (day_first != month_first))
    if not len(twofold):
        return None, None
    example = text[twofold[0]].as_py()
    # Nobody writes the month first with points.
    return ("dmy", None) if "." in example[:3] else (None, example)


def field_of(parts: pa.StructArray, name: str, default: float = 0) -> np.ndarray:
    """The figures that a pattern's group of this name caught."""
    if parts.type.get_field_index(name) < 0:
        return np.full(len(parts), float(default))
    text = pc.struct_field(parts, name)
    return pc.fill_null(pc.cast(pc.if_else(pc.equal(text, ""), None, text), pa.float64()), default).to_numpy()


def _clock(parts: pa.StructArray) -> np.ndarray:
    hour, half = field_of(parts, "hour"), pc.struct_field(parts, "half").to_numpy(False)
    hour = np.select([half == "am", half == "pm"], [hour % 12, hour % 12 + 12], hour)
    zone = field_of(parts, "zone")
    minutes = 60 * (hour - zone) + field_of(parts, "minute") - np.copysign(field_of(parts, "zone_minutes"), zone)
    return np.round((60 * minutes + field_of(parts, "second")) * 1e6).astype("timedelta64[us]")


def _assemble(parts: pa.StructArray) -> np.ndarray:
    if parts.type.get_field_index("serial") >= 0:
        return np.datetime64("1899-12-30", "us") + np.round(field_of(parts, "serial") * 86400).astype("timedelta64[s]")
    month, year = field_of(parts, "month"), field_of(parts, "year")
    if parts.type.get_field_index("name") >= 0:
        for number, names in enumerate(_MONTHS, 1):
            month[pc.is_in(parts.field("name"), pa.array(names.split("|"))).to_numpy(False)] = number
    year = year + np.select([year < 50, year < 100], [2000, 1900], 0)
    days = pd.to_datetime({"year": year, "month": month, "day": field_of(parts, "day", 1)}, errors="coerce")
    return days.to_numpy("datetime64[us]") + _clock(parts)
