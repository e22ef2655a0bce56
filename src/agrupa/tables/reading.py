"""How a column's cells become values. It is decided on a sample, and can then be applied to any rows."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from agrupa.tables.dates import names_a_date, order_evidence, parse_dates, parse_times
from agrupa.tables.durations import DURATIONS, MINUTES, duration_unit, parse_durations
from agrupa.tables.numbers import (
    MAGNITUDES,
    cast_numbers,
    decimal_evidence,
    is_number,
    matches,
    parse_numbers,
    with_exponents,
    without_qualifiers,
)
from agrupa.tables.source import ReadOptions
from agrupa.tables.words import as_text, at_rows, is_numeric, name_words, spread_rows, tidy

_SAMPLE_CELLS = 2_000
_REGIONS = "^(?:EU|EMEA|APAC|APJ|LATAM|ROW)$"


@dataclass(frozen=True)
class Reading:
    kind: str
    decimal: str | None = None  # None if no cell has a mark
    order: str | None = None  # of day and month; None if the cells do not depend on it or do not show it
    doubt: str | None = None  # a cell that could be read in two ways
    unit: str | None = None  # typed after every number, as in "12 kg"
    codes: tuple[float, ...] = ()
    missing: tuple[str, ...] = ()
    percent: bool = False  # cells with a percent sign, mostly over 1%, have been seen
    fractions: bool = False  # and those without one are shares of 1, as a spreadsheet stores them
    regions: bool = False  # of the world, where NA is North America and no gap

    def values(self, cells: pd.Series) -> pd.Series:
        """Floats, datetimes, times since midnight or text, with a gap for each cell that is not one."""
        if self.kind == "number":
            values = self._numbers(cells)
        elif self.kind == "date" and cells.dtype.kind == "M":
            values = pc.cast(pa.array(cells), pa.timestamp("us"), safe=False).to_numpy(False)  # zones become UTC
        elif self.kind == "time" and cells.dtype.kind == "m":
            values = _timedeltas(cells)
        else:
            text = tidy(as_text(cells), self.missing)
            if self.regions:
                text = pc.if_else(matches(as_text(cells), r"^\s*NA\s*$"), "NA", text)
            if self.kind == "text":
                values = pd.array(pc.utf8_normalize(text, "NFC"), "str")
            else:
                values = parse_times(text) if self.kind == "time" else parse_dates(text, self.order or "dmy")
        return pd.Series(values, cells.index, name=cells.name, copy=False)

    def _numbers(self, cells: pd.Series) -> np.ndarray:
        if is_numeric(cells):
            exact = isinstance(cells.dtype, np.dtype) and cells.dtype in (np.float32, np.float64)
            values = cells.to_numpy() if exact else cells.to_numpy(np.float64, na_value=np.nan)
        elif cells.dtype.kind == "m":
            values = _timedeltas(cells) / np.timedelta64(1, "m")
        elif self.unit in DURATIONS:
            values = parse_durations(tidy(as_text(cells), self.missing), self.unit)
        else:
            text = _without_unit(as_text(cells), self.unit)
            quick = cast_numbers(_with_points(text) if self.decimal == "," else text)
            values = parse_numbers(_bare(tidy(text, self.missing)), self.decimal or ".") if quick is None else quick
            if cells.dtype == object:
                stored = _stored_numbers(cells)
                values = np.where(stored, cells.where(stored).to_numpy(np.float64, na_value=np.nan), values)
        gaps = np.isinf(values)
        for code in self.codes:
            gaps |= values == code
        if self.fractions:
            values = np.where(matches(as_text(cells), "%"), values, 100 * values)
        return np.where(gaps, np.nan, values) if gaps.any() else values


def _timedeltas(cells: pd.Series) -> np.ndarray:
    return cells.to_numpy("timedelta64[us]", na_value=np.timedelta64("NaT", "us"))


def _with_points(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """Decimal commas as points. A point that was there marks thousands, so it is made to fail the quick cast."""
    return pc.replace_substring(pc.replace_substring(text, ".", "_"), ",", ".")


def _stored_numbers(cells: pd.Series) -> np.ndarray:
    """In a column of mixed types, the cells that are numbers already, and so follow no decimal mark."""
    return np.fromiter((isinstance(cell, Real) for cell in cells), bool, len(cells))


def judged_rows(n_rows: int) -> np.ndarray:
    """The rows that readings are decided on."""
    return spread_rows(n_rows, _SAMPLE_CELLS)


def decide_readings(
    cells: Mapping[str, pd.Series], options: ReadOptions, known: dict[str, Reading], rows: np.ndarray
) -> dict[str, Reading]:
    """``known`` fixes the kind of some columns, and says how to read those whose cells leave it open.

    Cells other than the ``rows`` count only in a column that is sparse, or whose dates are in doubt.
    """
    found = {name: _first_reading(cells[name], rows, options, known.get(name)) for name in cells}
    # A column that leaves the decimal mark or the order of dates open follows the columns that show it.
    marks = Counter(reading.decimal for reading in found.values() if reading.decimal and not reading.doubt)
    orders = {reading.order for reading in found.values() if reading.order}
    marks_given = parse_numbers(pa.chunked_array([options.missing], pa.large_string()), options.decimal or ".")
    for name, reading in found.items():
        earlier = known.get(name, Reading(reading.kind))
        if reading.kind == "number":
            shown = reading.decimal if not reading.doubt else None
            decimal = options.decimal or shown or max(marks, key=marks.__getitem__, default=earlier.decimal)
            codes = tuple(dict.fromkeys((*earlier.codes, *marks_given[~np.isnan(marks_given)].tolist())))
            reading = replace(reading, codes=codes)
            reading = replace(reading, decimal=decimal, doubt=None) if decimal else reading
            found[name] = _with_percent(reading, cells[name], rows, earlier.percent)
        elif reading.kind == "date":
            order = options.dates or reading.order or (min(orders) if len(orders) == 1 else earlier.order)
            found[name] = replace(reading, order=order, doubt=None) if order else reading
    return found


def _with_percent(reading: Reading, cells: pd.Series, rows: np.ndarray, percent: bool) -> Reading:
    """45% and 0.45 are one value, whether they meet in a column or in a model and a new table."""
    if is_numeric(cells) and not percent:
        return reading
    sample = at_rows(cells, rows)
    signed = matches(as_text(sample), "%")
    if not (percent or signed.any()):
        return reading
    sizes = reading.values(sample).abs()
    percent = percent or bool(sizes[signed].median() > 1)
    bare = sizes[~signed].dropna()
    return replace(reading, percent=percent, fractions=percent and bool(bare.max() <= 1 and (bare % 1).any()))


def _first_reading(cells: pd.Series, rows: np.ndarray, options: ReadOptions, known: Reading | None) -> Reading:
    missing = tuple(dict.fromkeys((*options.missing, *(known.missing if known else ()))))
    stored = "number" if is_numeric(cells) else {"M": "date", "m": "time"}.get(cells.dtype.kind)
    if not known and stored in (None, "number") and names_a_date(name_words(str(cells.name))):
        dates = Reading("date", missing=missing).values(cells.iloc[rows])
        if dates.count() > 0.9 * len(tidy(as_text(cells.iloc[rows]), missing).drop_null()):
            known = Reading("date")
    if stored == "time" and (not known or known.kind == "number"):
        return Reading("number", unit=MINUTES, missing=missing)
    if stored:
        return Reading(known.kind if known else stored, missing=missing)
    sample = as_text(at_rows(cells, rows))
    if (not known or known.kind == "number") and _has_plain_decimals(sample):
        return Reading("number", decimal=None if cells.dtype == object else ".", missing=missing)
    sample = tidy(sample, missing).drop_null()
    if len(sample) < 100 < len(cells) - len(rows):  # a sparse column
        sample = tidy(as_text(cells), missing).drop_null()[:_SAMPLE_CELLS]
    if lasting := _duration_unit(str(cells.name), sample, known):
        return Reading("number", unit=lasting, missing=missing)
    unit = known.unit if known and known.unit not in (None, *DURATIONS) else _unit_of(sample)
    if known and not known.unit and unit in MAGNITUDES:
        unit = None
    kind = known.kind if known else "number" if unit else _kind_of(sample)
    if kind == "number":
        if cells.dtype == object:
            sample = tidy(as_text(cells.iloc[rows][~_stored_numbers(cells.iloc[rows])]), missing).drop_null()
        decimal, likely = decimal_evidence(_bare(_without_unit(sample, unit)))
        doubt = sample.filter(matches(sample, r"\d[.,]\d"))[0].as_py() if likely else None
        return Reading(kind, decimal=decimal or likely, doubt=doubt, unit=unit, missing=missing)
    if kind == "date":
        order, doubt = order_evidence(sample)
        if doubt and len(rows) < len(cells):
            order, doubt = order_evidence(tidy(as_text(cells), missing))
        return Reading(kind, order=order, doubt=doubt, missing=missing)
    regions = (known and known.regions) or 5 * matches(sample, _REGIONS).sum() > len(sample)
    return Reading(kind, missing=missing, regions=bool(regions) and kind == "text" and "NA" not in missing)


def _duration_unit(name: str, sample: pa.ChunkedArray, known: Reading | None) -> str | None:
    if known and known.unit in DURATIONS:  # even if all are 7h, which alone would be a 7 with a unit
        return None if is_number(sample).any() else known.unit
    if known and (known.kind != "number" or known.unit):
        return None
    return duration_unit(name_words(name), sample, expected=known is not None)


def _has_plain_decimals(sample: pa.ChunkedArray) -> bool:
    """A short cut for the commonest column of a wide table: plain numbers, some of which cannot be thousands."""
    values = cast_numbers(sample)
    if values is None:
        return False
    size = np.abs(values[np.abs(values) < 1e12])  # larger ones may be codes, and rounding moves them
    return bool((((size > 0) & (size < 1)) | (size.round(3) != size)).any())


def _unit_of(sample: pa.ChunkedArray) -> str | None:
    """The unit that nearly all cells share. Cells in any other are then strays, so kg and g are never mixed up."""
    # A counted repeat of \pL would take ten times as long to compile as the rest of a small table to read.
    parts = pc.extract_regex(
        sample, "^[-\N{MINUS SIGN}]?" + r"\d[\d.,]* ?(?P<unit>(?:sq |cu )?[^\d\s.,]{1,8}|[ckm]?m[23]|ft[23])$"
    ).drop_null()
    typed = Counter(pc.struct_field(parts, "unit").to_pylist())
    # 1 year and 2 years share a unit, but 1 m and 2 ms do not.
    plurals = {_singular(unit): unit for unit in sorted(typed, key=len)}
    units = Counter(plurals.get(unit, unit) for unit in typed.elements()).most_common(1)
    if not units or not re.fullmatch(r"(?:[^\W\d_²³]|°)(?:[^\W\d_]|[/ ])*[23]?", units[0][0]):
        return None
    # Beside 950 or 1.2M, the K of 350K is a thousand and not kelvin.
    scaled = units[0][0] in MAGNITUDES and is_number(with_exponents(sample)).sum() > units[0][1]
    return units[0][0] if units[0][1] >= 0.9 * len(sample) and not scaled else None


def _bare(text: pa.ChunkedArray) -> pa.ChunkedArray:
    return with_exponents(without_qualifiers(text))


def _without_unit(text: pa.ChunkedArray, unit: str | None) -> pa.ChunkedArray:
    if not unit:
        return text
    return pc.replace_substring_regex(text, rf"(\d) ?(?:\Q{unit}\E|\Q{_singular(unit)}\E)\s*$", r"\1")


def _singular(unit: str) -> str:
    return re.sub(r"(?<=...)(?:(?<=ch)es|s)$", "", unit)


def _kind_of(sample: pa.ChunkedArray) -> str:
    def mostly(fits: np.ndarray) -> bool:
        """A few stray cells, or a few words such as "refused" among many different figures, do not change the kind."""
        strays = len(fits) - fits.sum()
        if not fits.any() or (strays <= max(2, 0.05 * len(fits)) and strays < fits.sum()):
            return bool(fits.any())
        words, values = len(sample.filter(~fits).unique()), len(sample.filter(fits).unique())
        return values >= 10 and (words <= 3 or strays <= 0.15 * len(fits))

    figures = is_number(with_exponents(sample))
    # Among few figures, bounds such as "3+" mark bands, which are better ranked.
    if not figures.all() and len(sample.filter(figures).unique()) >= 8:
        figures = is_number(_bare(sample))
    if mostly(figures):
        # 0001 is a code, and a float cannot hold sixteen digits.
        coded = matches(sample, r"^(0\d\d+|\d{16,})$").sum() > 0.01 * len(sample)
        return "text" if coded and mostly(matches(sample, r"^\d+$")) else "number"
    if mostly(matches(sample, r"\d[-/.: ,年]|[-/ ]\d")):
        if any(mostly(~np.isnat(parse_dates(sample, order))) for order in ("dmy", "mdy")):
            return "date"
        if mostly(~np.isnat(parse_times(sample))):
            return "time"
    return "text"
