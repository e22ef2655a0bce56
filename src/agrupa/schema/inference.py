"""Give a source's columns types, from a sample and a pass over all rows."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from agrupa.io.cells import as_text, tidy
from agrupa.io.opening import open_table
from agrupa.io.source import ReadOptions, Source
from agrupa.kernels.blocks import Blocks
from agrupa.options import spread_rows
from agrupa.schema.batch import Batch, Schema, take_rows
from agrupa.schema.column_format import ColumnFormat
from agrupa.schema.column_summary import MOST_VALUES, ColumnSummary
from agrupa.schema.dates import parse_dates
from agrupa.schema.format_inference import FORMAT_ROWS, could_be_shares, infer_formats
from agrupa.schema.missing_codes import find_table_codes
from agrupa.schema.notes import reading_notes
from agrupa.schema.table import Table
from agrupa.schema.totals import Runs, find_runs

SAMPLE_ROWS = 50_000
_FEWEST_ROWS, _SAMPLE_CELLS, _CELL_BYTES, _PROSE_BYTES = 2_000, 5_000_000, 32, 20_000_000
_SPARSE, _DECIDING_CELLS = 100, 200

type Progress = Callable[[str], object]  # called with a few words as each stage begins
type _Scan = tuple[dict[str, ColumnSummary], Runs | None]


def quietly(stage: str) -> None:
    """A ``Progress`` that shows nothing."""


def read_table(data: Any, **options: Any) -> pd.DataFrame:
    """Read a file as agrupa does: numbers as numbers, dates as dates, missing values as NaN.

    The options are ``encoding``, ``delimiter``, ``decimal``, ``header``, ``sheet``, ``dates``, ``missing`` and
    ``keep_codes``. The frame's ``attrs["notes"]`` lists what was decided.
    """
    settings = ReadOptions(**options)
    table = infer_table(open_table(data, settings, stream=False), settings, {})
    table.refuse_doubtful_dates(table.columns)
    frame = table.frame()
    frame.attrs["notes"] = table.notes
    return frame


def infer_table(
    source: Source,
    options: ReadOptions,
    known: dict[str, ColumnFormat],
    settled: Collection[str] = (),
    progress: Progress = quietly,
) -> Table:
    """``known`` is as in ``infer_formats``. No new missing-value codes are sought in the ``settled`` columns."""
    batches, n_rows, width = source.blocks.map(Batch.of).cached(), len(source.blocks), len(source.columns)
    prose = max(source.n_bytes / n_rows - _CELL_BYTES * width, 1)  # long texts make the sample smaller
    size = min(SAMPLE_ROWS, max(_FEWEST_ROWS, int(min(_SAMPLE_CELLS / width, _PROSE_BYTES / prose))))
    sample = take_rows(batches, spread_rows(n_rows, size))
    schema = Schema(_formats(batches, sample, options, known), np.zeros(0, int))

    progress("Checking every row")
    partial_sample = len(sample) < n_rows
    worded = {name for name, form in schema.formats.items() if form.kind == "text" and partial_sample}
    counted = {name for name, own in schema.values(sample, worded).items() if own.nunique() <= MOST_VALUES}
    summaries, runs = batches.fold(partial(_scan, schema, counted, 0 if options.keep_totals else n_rows), _merged)
    if runs and len(totals := runs.totals(n_rows)):
        schema, sample = replace(schema, totals=totals), sample.without(totals)
        summaries = batches.fold(partial(_scan, schema, counted, 0), _merged)[0]

    columns, formats = schema.values(sample), dict(schema.formats)
    if partial_sample:
        columns = {name: summaries[name].completed(column) for name, column in columns.items()}
    numbers = [name for name, form in formats.items() if form.kind == "number" and name not in settled]
    found = {} if options.keep_codes else find_table_codes({name: columns[name].to_numpy() for name in numbers})
    for name, codes in found.items():
        columns[name], summary = columns[name].mask(columns[name].isin(codes)), summaries[name]
        formats[name] = replace(formats[name], codes=formats[name].codes + codes)
        n_coded = int(summary.counts[np.isin(summary.values, codes)].sum())
        summaries[name] = summary._replace(n_missing=summary.n_missing + n_coded)
    for name in numbers:
        formats[name] = replace(formats[name], shares=could_be_shares(sample.columns[name], columns[name].to_numpy()))
    notes = [*source.notes, *reading_notes(formats, found, summaries, schema.totals)]
    return Table(source, batches, replace(schema, formats=formats), sample, columns, summaries, notes)


def _formats(
    batches: Blocks, sample: Batch, options: ReadOptions, known: dict[str, ColumnFormat]
) -> dict[str, ColumnFormat]:
    """A column that the sample leaves nearly empty, or whose dates it leaves in doubt, costs a pass."""
    columns, rows = sample.columns, spread_rows(len(sample), FORMAT_ROWS)
    formats = infer_formats(columns, options, known, rows)
    unsure = {
        name: form
        for name, form in formats.items()
        if len(sample) < len(batches) and columns[name].dtype.kind not in "biufMm"
        if (form.kind == "date" and form.doubt) or len(tidy(as_text(columns[name])).drop_null()) < _SPARSE
    }
    if not unsure:
        return formats
    deciding = batches.fold(
        lambda batch, _: [_deciding_cells(batch.columns[name], form) for name, form in unsure.items()],
        lambda one, other: [pd.concat(pair).iloc[:_DECIDING_CELLS] for pair in zip(one, other, strict=True)],
    )
    longer = {name: pd.concat([columns[name], more]) for name, more in zip(unsure, deciding, strict=True)}
    return infer_formats(columns | longer, options, known, rows)


def _deciding_cells(cells: pd.Series, form: ColumnFormat) -> pd.Series:
    """The first cells that are filled or, among dates in doubt, that can be read in one way only."""
    text = tidy(as_text(cells), form.missing)
    if form.kind == "date" and form.doubt:
        chosen = np.isnat(parse_dates(text, "dmy")) != np.isnat(parse_dates(text, "mdy"))
    else:
        chosen = text.is_valid().to_numpy(False)
    return cells.iloc[np.flatnonzero(chosen)[:_DECIDING_CELLS]]


def _scan(schema: Schema, counted: set[str], n_rows: int, batch: Batch, start: int) -> _Scan:
    """Totals are sought if the table's ``n_rows`` are given. The words of the ``counted`` columns are listed."""
    batch = batch.without(schema.totals)
    cells, values = batch.columns, schema.values(batch)
    summaries = {
        name: ColumnSummary.of(cells[name], values[name], form, batch.rows, name in counted)
        for name, form in schema.formats.items()
    }
    return summaries, find_runs(cells, values, start, n_rows) if n_rows else None


def _merged(upper: _Scan, lower: _Scan) -> _Scan:
    summaries = {name: summary.merged(lower[0][name]) for name, summary in upper[0].items()}
    return summaries, upper[1] + lower[1] if upper[1] and lower[1] else None
