"""How a column's cells become values."""

import re
from dataclasses import dataclass, field
from numbers import Real

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from agrupa.io.cells import as_text, is_numeric, tidy
from agrupa.io.numbers import (
    cast_numbers,
    in_another_currency,
    matches,
    parse_numbers,
    with_exponents,
    without_qualifiers,
)
from agrupa.schema.dates import parse_dates, parse_times
from agrupa.schema.durations import DURATIONS, parse_durations


@dataclass(frozen=True)
class ColumnFormat:
    kind: str
    decimal: str | None = None  # None if no cell has a mark
    order: str | None = None  # of day and month; None if the cells do not depend on it or do not show it
    doubt: str | None = None  # a cell that could be read in two ways
    unit: str | None = None  # typed after every number, as in "12 kg"
    codes: tuple[float, ...] = ()
    missing: tuple[str, ...] = ()
    percent: bool = False  # cells with a percent sign, mostly over 1%, have been seen
    fractions: bool = False  # 45% and 0.45 meet; both are 45 if ``percent``, and otherwise 0.45
    regions: bool = False  # of the world, where NA is North America and not missing
    magnitudes: bool = True  # 350K is 350,000
    currency: str | None = None  # amounts in any other are strays
    shares: bool = field(default=False, compare=False)  # the values could be shares of 1; parsing does not ask

    def parse(self, cells: pd.Series) -> pd.Series:
        """Floats, datetimes, times since midnight or text, missing for each cell that is not one."""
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
            text = without_unit(as_text(cells), self.unit)
            quick = cast_numbers(_with_points(text) if self.decimal == "," else text)
            values = self._ornate(tidy(text, self.missing)) if quick is None else quick
            if cells.dtype == object:
                stored = stored_numbers(cells)
                values = np.where(stored, cells.where(stored).to_numpy(np.float64, na_value=np.nan), values)
        missing = np.isinf(values)
        for code in self.codes:
            missing |= values == code
        if self.fractions:
            signed = matches(as_text(cells), "%")
            values = np.where(signed, values, 100 * values) if self.percent else np.where(signed, values / 100, values)
        return np.where(missing, np.nan, values) if missing.any() else values

    def _ornate(self, text: pa.ChunkedArray) -> np.ndarray:
        values = parse_numbers(bare_figures(text, self.magnitudes), self.decimal or ".")
        return np.where(in_another_currency(text, self.currency), np.nan, values) if self.currency else values


def _timedeltas(cells: pd.Series) -> np.ndarray:
    return cells.to_numpy("timedelta64[us]", na_value=np.timedelta64("NaT", "us"))


def _with_points(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """Decimal commas as points. A point that was there marks thousands, so it is made to fail the quick cast."""
    return pc.replace_substring(pc.replace_substring(text, ".", "_"), ",", ".")


def stored_numbers(cells: pd.Series) -> np.ndarray:
    """In a column of mixed types, the cells that are numbers already, and so follow no decimal mark."""
    return np.fromiter((isinstance(cell, Real) for cell in cells), bool, len(cells))


def bare_figures(text: pa.ChunkedArray, magnitudes: bool) -> pa.ChunkedArray:
    return with_exponents(without_qualifiers(text)) if magnitudes else without_qualifiers(text)


def without_unit(text: pa.ChunkedArray, unit: str | None) -> pa.ChunkedArray:
    if not unit:
        return text
    return pc.replace_substring_regex(text, rf"(\d) ?(?:\Q{unit}\E|\Q{singular(unit)}\E)\s*$", r"\1")


def singular(unit: str) -> str:
    return re.sub(r"(?<=...)(?:(?<=ch)es|s)$", "", unit)
