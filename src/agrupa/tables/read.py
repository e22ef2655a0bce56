"""A table as read: its cells, their values, the rows that are totals, and what was decided on the way."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from agrupa.tables.access import read_whole
from agrupa.tables.codes import find_codes
from agrupa.tables.durations import DURATIONS
from agrupa.tables.reading import Reading, decide_readings, judged_rows
from agrupa.tables.source import ReadOptions, Source
from agrupa.tables.totals import find_totals
from agrupa.tables.words import as_text, count_of, shortened, show_number, some_of, tidy

_NO_TEXT = pa.chunked_array([], pa.large_string())


class Strays(NamedTuple):
    """The cells of a column that hold something which could not be read."""

    number: int
    first_row: int
    first_text: str


@dataclass
class Table:
    source: Source
    values: pd.DataFrame
    readings: dict[str, Reading]
    totals: np.ndarray
    notes: list[str]

    @property
    def decimal(self) -> str:
        """The mark to write new numbers with."""
        marks = [reading.decimal for reading in self.readings.values() if reading.decimal]
        semicolons = self.source.dialect is not None and self.source.dialect.delimiter == ";"
        return max(",.", key=marks.count) if marks else "," if semicolons else "."

    def refuse_doubtful_dates(self, names: Iterable[str]) -> None:
        for name in names:
            reading = self.readings[name]
            if reading.kind == "date" and reading.doubt:
                raise ValueError(
                    f"In column {name!r}, {reading.doubt} could have the day or the month first, and no other date "
                    "tells which; say so with --dates dmy or --dates mdy."
                )

    def refuse_unreadable(self, names: Iterable[str]) -> None:
        """A few stray words are gaps, but a column of nothing else holds something other than was expected."""
        for name in names:
            reading, values = self.readings[name], self.values[name]
            rows, text = _unread(self.source.cells[name], values, reading)
            if len(rows) >= 5 and not values.count():
                raise ValueError(
                    f"Column {name!r} of {self.source.name} should hold {reading.kind}s, "
                    f"but has only cells such as {shortened(text[0].as_py())!r}."
                )

    def frame(self) -> pd.DataFrame:
        """The values for a user: whole numbers without gaps are integers, and a date that is in doubt stays text."""
        columns = {}
        for name, column in self.values.items():
            reading, cells = self.readings[name], self.source.cells[name]
            if reading.kind == "date" and reading.doubt:
                column = cells
            elif reading.kind == "number" and cells.dtype.kind in "biu" and not column.hasnans:
                column = cells.astype(cells.to_numpy().dtype)
            elif reading.kind == "number" and _are_whole(column.to_numpy()):
                column = column.astype(np.int64)
            columns[name] = column
        return pd.DataFrame(columns, copy=False)


def _are_whole(numbers: np.ndarray) -> bool:
    return bool((numbers == np.floor(numbers)).all() and (np.abs(numbers) < 2**53).all())


def read_table(data: Any, **options: Any) -> pd.DataFrame:
    """Read a file as agrupa does: numbers as numbers, dates as dates, gaps as NaN.

    The options are ``encoding``, ``delimiter``, ``decimal``, ``header``, ``sheet``, ``dates``, ``missing`` and
    ``keep_codes``. The frame's ``attrs["notes"]`` lists what was decided.
    """
    settings = ReadOptions(**options)
    table = interpret(read_whole(data, settings), settings)
    table.refuse_doubtful_dates(table.readings)
    frame = table.frame()
    frame.attrs["notes"] = table.notes
    return frame


def interpret(
    source: Source, options: ReadOptions, known: dict[str, Reading] | None = None, settled: Iterable[str] = ()
) -> Table:
    """``known`` is as in ``decide_readings``; no new codes for a gap are looked for in the ``settled`` columns."""
    cells, settled = source.cells, set(settled)
    readings = decide_readings(dict(cells.items()), options, known or {}, judged_rows(len(cells)))
    columns, unread, coded = {}, {}, {}
    for name, reading in readings.items():
        columns[name] = column = reading.values(cells[name])
        unread[name] = _unread(cells[name], column, reading)
        if seeks_codes(name, reading, options, settled) and (codes := find_codes(column.to_numpy())):
            readings[name], coded[name] = replace(reading, codes=reading.codes + codes), codes
            columns[name] = column.mask(column.isin(codes))
    values = pd.DataFrame(columns, copy=False)
    totals = np.zeros(len(cells), bool) if options.keep_totals else find_totals(cells, values)
    strays = {name: _counted(rows, text, 0) for name, (rows, text) in unread.items() if not totals[rows].all()}
    notes = [*source.notes, *reading_notes(readings, coded, strays, np.flatnonzero(totals))]
    return Table(source, values, readings, totals, notes)


def seeks_codes(name: str, reading: Reading, options: ReadOptions, settled: Iterable[str]) -> bool:
    return reading.kind == "number" and not options.keep_codes and name not in settled


def reading_notes(
    readings: dict[str, Reading],
    coded: Mapping[str, tuple[float, ...]],
    strays: Mapping[str, Strays],
    totals: np.ndarray,
) -> list[str]:
    """``coded`` has the codes for a gap that were found in each column, and ``totals`` the numbers of those rows."""
    having = defaultdict(list)
    for name, codes in coded.items():
        for code in codes:
            having[code].append(name)
    notes = _spelling_notes(readings)
    notes += [f"Read {show_number(code, 7)} as a gap in {some_of(having[code])} (--keep-codes)." for code in having]
    notes += [_stray_note(name, readings[name].kind, own) for name, own in strays.items()]
    if len(totals):
        notes.append(f"Set aside {count_of(len(totals), 'row')} of totals: row {some_of(totals + 1)} (--keep-totals).")
    return notes


def find_strays(cells: pd.Series, values: pd.Series, reading: Reading, start: int = 0) -> Strays:
    """``start`` is the number of the first of these rows."""
    return _counted(*_unread(cells, values, reading), start)


def _counted(rows: np.ndarray, text: pa.ChunkedArray, start: int) -> Strays:
    return Strays(len(rows), start + int(rows[0]), text[0].as_py()[:40]) if len(rows) else Strays(0, 0, "")


def _unread(cells: pd.Series, values: pd.Series, reading: Reading) -> tuple[np.ndarray, pa.ChunkedArray]:
    """The rows whose cells hold something that could not be read, and those cells."""
    plain = reading.kind == "text" or cells.dtype.kind in "biufMm"
    gaps = np.zeros(0, int) if plain else np.flatnonzero(pd.isna(values.to_numpy()))
    if not len(gaps):
        return gaps, _NO_TEXT
    text = tidy(as_text(cells.iloc[gaps]), reading.missing)
    unread = pc.is_valid(text).to_numpy(False)
    if reading.codes:
        unread &= replace(reading, codes=()).values(cells.iloc[gaps]).isna().to_numpy()
    return gaps[unread], text.filter(unread)


def _stray_note(name: str, kind: str, strays: Strays) -> str:
    others = strays.number - 1
    more = f", as {'is' if others == 1 else 'are'} {count_of(others, 'other cell')}" if others else ""
    return f"In row {strays.first_row + 1} of {name}, {strays.first_text!r} is no {kind} and is read as a gap{more}."


def _spelling_notes(readings: dict[str, Reading]) -> list[str]:
    notes = []
    if any(reading.decimal == "," and not reading.doubt for reading in readings.values()):
        notes.append("The decimal mark is a comma (--decimal).")
    doubts = {name: reading for name, reading in readings.items() if reading.doubt and reading.kind == "number"}
    if doubts:
        first = next(iter(doubts.values()))
        taken = "the decimal mark" if str(first.decimal) in str(first.doubt) else "a thousands mark"
        notes.append(f"Numbers like {first.doubt} in {some_of(doubts)} read two ways; took it as {taken} (--decimal).")
    if names := [name for name, reading in readings.items() if reading.fractions]:
        notes.append(f"Shares such as 0.45 in {some_of(names)} are read as percentages, such as 45.")
    for unit, minutes in zip(DURATIONS, (6.5, 390), strict=True):
        if names := [name for name, reading in readings.items() if reading.unit == unit]:
            notes.append(f"Lengths of time in {some_of(names)} are read as minutes; 6:30 is {minutes} (--role).")
    for order, first_part in (("dmy", "day"), ("mdy", "month")):
        if names := [name for name, reading in readings.items() if reading.order == order]:
            notes.append(f"Dates in {some_of(names)} have the {first_part} first (--dates).")
    if names := [name for name, reading in readings.items() if reading.doubt and reading.kind == "date"]:
        notes.append(f"Dates in {some_of(names)} could have the day or the month first (--dates).")
    return notes
