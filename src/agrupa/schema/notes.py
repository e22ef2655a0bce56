"""Sentences that say how a table's cells were read. They reach the report, so they never quote a cell."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from agrupa.messages import count_of, show_number, some_of
from agrupa.schema.column_format import ColumnFormat
from agrupa.schema.column_summary import ColumnSummary, Strays
from agrupa.schema.durations import DURATIONS


def reading_notes(
    formats: dict[str, ColumnFormat],
    codes: Mapping[str, tuple[float, ...]],
    summaries: Mapping[str, ColumnSummary],
    totals: np.ndarray,
) -> list[str]:
    """``codes`` are the missing-value codes found in each column, and ``totals`` the numbers of those rows."""
    having = defaultdict(list)
    for name, own in codes.items():
        for code in own:
            having[code].append(name)
    notes = _spelling_notes(formats)
    notes += [f"Read {show_number(code, 7)} as a gap in {some_of(having[code])} (--keep-codes)." for code in having]
    notes += [_stray_note(name, formats[name], own.strays) for name, own in summaries.items() if own.strays.number]
    if len(totals):
        notes.append(f"Set aside {count_of(len(totals), 'row')} of totals: row {some_of(totals + 1)} (--keep-totals).")
    return notes


def _stray_note(name: str, form: ColumnFormat, strays: Strays) -> str:
    others, kind = strays.number - 1, f"amount in {form.currency}" if form.currency else form.kind
    more = f", as {'is' if others == 1 else 'are'} {count_of(others, 'other cell')}" if others else ""
    return f"In row {strays.first_row + 1} of {name}, the cell is no {kind} and is read as a gap{more}."


def _spelling_notes(formats: dict[str, ColumnFormat]) -> list[str]:
    notes = []
    if any(form.decimal == "," and not form.doubt for form in formats.values()):
        notes.append("The decimal mark is a comma (--decimal).")
    doubts = {name: form for name, form in formats.items() if form.doubt and form.kind == "number"}
    if doubts:
        first = next(iter(doubts.values()))
        mark, taken = (
            (first.decimal, "the decimal") if str(first.decimal) in str(first.doubt) else (None, "a thousands")
        )
        example = f"1{mark or ('.' if first.decimal == ',' else ',')}234"
        notes.append(f"Numbers like {example} in {some_of(doubts)} read two ways; took it as {taken} mark (--decimal).")
    for percent, value in ((True, 45), (False, 0.45)):
        if names := [name for name, form in formats.items() if form.fractions and form.percent == percent]:
            notes.append(f"In {some_of(names)}, 45% and 0.45 are both read as {value}.")
    for unit, minutes in zip(DURATIONS, (6.5, 390), strict=True):
        if names := [name for name, form in formats.items() if form.unit == unit]:
            notes.append(f"Lengths of time in {some_of(names)} are read as minutes; 6:30 is {minutes} (--role).")
    for order, first_part in (("dmy", "day"), ("mdy", "month")):
        if names := [name for name, form in formats.items() if form.order == order]:
            notes.append(f"Dates in {some_of(names)} have the {first_part} first (--dates).")
    if names := [name for name, form in formats.items() if form.doubt and form.kind == "date"]:
        notes.append(f"Dates in {some_of(names)} could have the day or the month first (--dates).")
    return notes
