"""Decide how to read a streamed table, as ``interpret`` does for one in memory, from a sample and a pass over all."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from agrupa.tables.codes import find_codes
from agrupa.tables.dates import parse_dates
from agrupa.tables.fitting import Overview, sample_size
from agrupa.tables.read import Strays, Table, find_strays, reading_notes, seeks_codes
from agrupa.tables.reading import Reading, decide_readings, judged_rows
from agrupa.tables.source import ReadOptions, Source
from agrupa.tables.stream import Stream, stacked
from agrupa.tables.tally import Tally, Watch
from agrupa.tables.totals import Runs, labelled_rows
from agrupa.tables.words import as_text, spread_rows, tidy

_CELL_BYTES, _PROSE_BYTES, _FEWEST_ROWS = 32, 20_000_000, 2_000
_SPARSE, _TELLING_CELLS = 100, 200
_MANY_NAMED, _COMMON_LABEL, _LEAST_SUPPORT = 100, 20, 0.25

Tell = Callable[[str], object]  # told a few words as each stage begins


@dataclass(frozen=True, eq=False)
class Rules:
    """Enough to make a table of any rows of the stream. It is small, so that it can be sent to workers."""

    source: Source
    readings: dict[str, Reading]
    totals: np.ndarray  # row numbers

    def table(self, cells: pd.DataFrame, rows: np.ndarray, names: Iterable[str] | None = None) -> Table:
        """``rows`` are the numbers of these rows, and ``names`` the only columns whose values are needed."""
        cells = cells if cells.index.equals(pd.RangeIndex(len(cells))) else cells.reset_index(drop=True)
        values = {
            name: self.readings[name].values(cells[name]).array for name in (self.readings if names is None else names)
        }
        frame = pd.DataFrame(values, cells.index, copy=False)
        return Table(replace(self.source, cells=cells), frame, self.readings, np.isin(rows, self.totals), [])

    def block(self, cells: pd.DataFrame, start: int, names: Iterable[str] | None = None) -> Table:
        return self.table(cells, np.arange(start, start + len(cells)), names)


@dataclass(frozen=True, eq=False)
class Survey:
    rules: Rules
    sample: Table  # uniform among the rows that are not totals; its notes are about all rows
    rows: np.ndarray  # the numbers of the sample's rows
    overview: Overview


class _Found(NamedTuple):
    tallies: dict[str, Tally]
    runs: Runs
    held: list[pd.DataFrame]  # the cells of the rows that may be totals, which the tallies leave out

    def merged(self, later: "_Found") -> "_Found":
        tallies = {name: tally.merged(later.tallies[name]) for name, tally in self.tallies.items()}
        return _Found(tallies, self.runs + later.runs, self.held + later.held)


def survey(
    stream: Stream, options: ReadOptions, known: dict[str, Reading], settled: Iterable[str], tell: Tell
) -> Survey:
    n_rows, settled = len(stream.blocks), set(settled)
    width = stream.source.cells.shape[1]
    prose = max(stream.row_bytes - _CELL_BYTES * width, 1)  # long texts make the sample smaller
    size = min(sample_size(width), max(_FEWEST_ROWS, int(_PROSE_BYTES / prose)))
    tell("Drawing a sample")
    rows = spread_rows(n_rows, size)
    drawn = stream.take(np.union1d(rows, judged_rows(n_rows)))
    rules = Rules(stream.source, _readings(stream, drawn, options, known), np.zeros(0, int))
    seeking = [name for name, reading in rules.readings.items() if seeks_codes(name, reading, options, settled)]
    drawn = drawn.loc[rows]
    values = rules.table(drawn, rows).values
    coded = {name: find_codes(values[name].to_numpy()) for name in seeking}
    early = _with_codes(rules, coded)
    watches = {name: Watch.of(early.readings[name], _without(own, coded.get(name))) for name, own in values.items()}

    tell("Checking every row")
    found = stream.blocks.fold(partial(_look, early, watches, options, n_rows), _Found.merged)
    totals = np.zeros(0, int) if options.keep_totals else found.runs.totals(n_rows)
    tallies, strays = _settle(found, early, watches, totals)
    if len(totals):
        rows = spread_rows(n_rows - len(totals), size)
        rows = rows + np.searchsorted(totals - np.arange(len(totals)), rows, "right")
        drawn = drawn.loc[rows] if np.isin(rows, drawn.index).all() else stream.take(rows)
        values = rules.table(drawn, rows).values

    columns = {name: tallies[name].completed(column) for name, column in values.items()}
    del values
    gaps = {name: tally.gaps for name, tally in tallies.items()}
    for name in seeking:
        # The pass took the sample's codes for gaps, so those stay; the values that it missed may add others.
        column = _without(columns[name], coded[name])
        late = find_codes(column.to_numpy())
        columns[name], coded[name] = _without(column, late), coded[name] + late
        gaps[name] += int(tallies[name].counts[np.isin(tallies[name].missed, late)].sum())
    rules = replace(_with_codes(rules, coded), totals=totals)
    sample = rules.table(drawn, rows)
    sample.notes += [*stream.source.notes, *reading_notes(rules.readings, coded, strays, totals)]
    return Survey(rules, sample, rows, Overview(columns, np.arange(len(rows)), n_rows - len(totals), gaps))


def _without(column: pd.Series, codes: tuple[float, ...] | None) -> pd.Series:
    return column.mask(column.isin(codes)) if codes else column


def _with_codes(rules: Rules, coded: dict[str, tuple[float, ...]]) -> Rules:
    readings = {name: replace(own, codes=own.codes + coded.get(name, ())) for name, own in rules.readings.items()}
    return replace(rules, readings=readings)


def _readings(
    stream: Stream, drawn: pd.DataFrame, options: ReadOptions, known: dict[str, Reading]
) -> dict[str, Reading]:
    """A column that the sample leaves nearly empty, or whose dates it leaves in doubt, costs a pass."""
    judged, columns = drawn.index.get_indexer(judged_rows(len(stream.blocks))), dict(drawn.items())
    readings = decide_readings(columns, options, known, judged)
    unsure = {
        name: reading
        for name, reading in readings.items()
        if drawn[name].dtype.kind not in "biufMm"
        and ((reading.kind == "date" and reading.doubt) or len(tidy(as_text(drawn[name])).drop_null()) < _SPARSE)
    }
    if not unsure or len(drawn) == len(stream.blocks):
        return readings
    telling = stream.blocks.fold(
        lambda cells, _: [_telling(cells[name], reading) for name, reading in unsure.items()],
        lambda one, other: [pd.concat(pair).iloc[: 10 * _TELLING_CELLS] for pair in zip(one, other, strict=True)],
    )
    columns |= {name: pd.concat([drawn[name], more]) for name, more in zip(unsure, telling, strict=True)}
    return decide_readings(columns, options, known, judged)


def _telling(cells: pd.Series, reading: Reading) -> pd.Series:
    """The first cells that are filled or, among dates in doubt, that can be read in one way only."""
    text = tidy(as_text(cells), reading.missing)
    if reading.kind == "date" and reading.doubt:
        chosen = np.isnat(parse_dates(text, "dmy")) != np.isnat(parse_dates(text, "mdy"))
    else:
        chosen = text.is_valid().to_numpy(False)
    return cells.iloc[np.flatnonzero(chosen)[:_TELLING_CELLS]]


def _look(
    rules: Rules, watches: dict[str, Watch], options: ReadOptions, n_rows: int, cells: pd.DataFrame, start: int
) -> _Found:
    table = rules.block(cells, start)
    cells, values = table.source.cells, table.values
    labels = pd.Series(index=np.zeros(0, int), dtype="str") if options.keep_totals else labelled_rows(cells, values)
    runs = Runs.of(values, labels, start)
    # An everyday word, such as a rating of "average", must neither break up the runs nor fill the memory.
    for copies in (_COMMON_LABEL, 1):
        if len(labels) > _MANY_NAMED:
            doubtful = (runs.support() < _LEAST_SUPPORT).to_numpy() & (labels.map(labels.value_counts()) >= copies)
            labels = labels[~doubtful | (runs.labels.index == n_rows - 1)]
            runs = Runs.of(values, labels, start)
    held = labels.index.to_numpy()
    if start + len(cells) == n_rows:
        held = np.union1d(held, [len(cells) - 1])
    tallies = {
        name: watches[name].tally(typed, read, start, held)
        for (name, typed), (_, read) in zip(cells.items(), values.items(), strict=True)
    }
    return _Found(tallies, runs, [cells.iloc[held].set_axis(start + held)] if len(held) else [])


def _settle(
    found: _Found, rules: Rules, watches: dict[str, Watch], totals: np.ndarray
) -> tuple[dict[str, Tally], dict[str, Strays]]:
    """The tallies with the held rows that are no totals after all, and the strays that are not all in totals."""
    held = replace(rules, totals=totals).table(stacked(found.held), np.concatenate([own.index for own in found.held]))
    tallies, strays = {}, {}
    for name, tally in found.tallies.items():
        cells, values = held.source.cells[name], held.values[name]
        tallies[name] = tally.merged(watches[name].tally(cells, values, 0, np.flatnonzero(held.totals)))
        if tally.strays.number and (
            tally.strays.number > find_strays(cells[held.totals], values[held.totals], rules.readings[name]).number
        ):
            strays[name] = tally.strays
    return tallies, strays
