"""Infer the format of each column from some of its cells."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from agrupa.io.cells import as_text, is_numeric, name_words, tidy
from agrupa.io.numbers import (
    MAGNITUDES,
    cast_numbers,
    currencies_in,
    decimal_evidence,
    has_magnitudes,
    is_number,
    matches,
    parse_numbers,
    with_exponents,
)
from agrupa.io.source import ReadOptions
from agrupa.schema.column_format import ColumnFormat, bare_figures, singular, stored_numbers, without_unit
from agrupa.schema.dates import names_a_date, order_evidence, parse_dates, parse_times
from agrupa.schema.durations import DURATIONS, MINUTES, duration_unit

FORMAT_ROWS = 2_000
_REGIONS = "^(?:EU|EMEA|APAC|APJ|LATAM|ROW)$"


def infer_formats(
    cells: Mapping[str, pd.Series], options: ReadOptions, known: dict[str, ColumnFormat], rows: np.ndarray
) -> dict[str, ColumnFormat]:
    """``known`` fixes the kind of some columns, and says how to read those whose cells leave it open.

    Cells other than the ``rows`` count only in a column that is sparse, or whose dates are in doubt.
    """
    found = {name: _own_format(cells[name], rows, options, known.get(name)) for name in cells}
    lists = [
        name for name, form in found.items() if form.kind == "number" and form.decimal != "." and name not in known
    ]
    lists = [name for name in lists if not options.decimal and _lists_codes(cells[name].iloc[rows])]
    if not any(form.decimal == "," and not form.doubt for name, form in found.items() if name not in lists):
        found |= {name: ColumnFormat("text", missing=found[name].missing) for name in lists}
    # A column that leaves the decimal mark or the order of dates open follows the columns that show it.
    marks = Counter(form.decimal for form in found.values() if form.decimal and not form.doubt)
    orders = {form.order for form in found.values() if form.order}
    marks_given = parse_numbers(pa.chunked_array([options.missing], pa.large_string()), options.decimal or ".")
    for name, form in found.items():
        earlier = known.get(name, ColumnFormat(form.kind))
        if form.kind == "number":
            shown = form.decimal if not form.doubt else None
            decimal = options.decimal or shown or max(marks, key=marks.__getitem__, default=earlier.decimal)
            codes = tuple(dict.fromkeys((*earlier.codes, *marks_given[~np.isnan(marks_given)].tolist())))
            form = replace(form, codes=codes)
            if name in known:
                magnitudes = form.magnitudes or earlier.magnitudes
                form = replace(form, magnitudes=magnitudes, currency=earlier.currency)
            form = replace(form, decimal=decimal, doubt=None) if decimal else form
            found[name] = _with_percent(form, cells[name], rows, earlier)
        elif form.kind == "date":
            order = options.dates or form.order or (min(orders) if len(orders) == 1 else earlier.order)
            found[name] = replace(form, order=order, doubt=None) if order else form
    return found


def _lists_codes(cells: pd.Series) -> bool:
    """Whether cells like 2,5 are the boxes that were ticked: each part is a code, and none comes twice."""
    if is_numeric(cells) or not matches(text := as_text(cells), ",").any():
        return False
    text = tidy(text).drop_null()
    if not matches(text, r"^[1-9]\d?(?:, ?[1-9]\d?)*$").all():
        return False
    answers = [[*map(int, cell.split(","))] for cell in text.unique().to_pylist()]
    several, alone = [own for own in answers if len(own) > 1], [own[0] for own in answers if len(own) == 1]
    if any(len(set(own)) < len(own) for own in several):
        return False
    known = all(own == sorted(own) for own in several) or {code for own in several for code in own} <= set(alone)
    return max(map(len, answers)) > 2 or (known and len({own[1] for own in several}) > 1 and len(alone) > 1)


def _with_percent(form: ColumnFormat, cells: pd.Series, rows: np.ndarray, earlier: ColumnFormat) -> ColumnFormat:
    """45% and 0.45 are one value, whether they meet in a column or in a model and a new table."""
    if is_numeric(cells) and not earlier.percent:
        return form
    sample = cells.iloc[rows]
    signed = matches(as_text(sample), "%")
    if not (earlier.percent or signed.any()):
        return form
    sizes = form.parse(sample).abs()
    if earlier.shares:  # unless they look just like the model's values, as 0.2% does
        return replace(form, fractions=not _look_like_shares(sizes[signed]))
    percent = earlier.percent or bool(sizes[signed].median() > 1)
    return replace(form, percent=percent, fractions=percent and _look_like_shares(sizes[~signed]))


def _look_like_shares(sizes: pd.Series) -> bool:
    return bool(sizes.max() <= 1 and (sizes.dropna() % 1).any())


def could_be_shares(cells: pd.Series, values: np.ndarray) -> bool:
    """Whether a spreadsheet might show this column as percentages, in a table that comes later."""
    small = np.count_nonzero(np.abs(values) <= 1) > 9 * np.count_nonzero(np.abs(values) > 1)
    return bool(small and (is_numeric(cells) or not matches(as_text(cells)[:FORMAT_ROWS], "%").any()))


def _own_format(cells: pd.Series, rows: np.ndarray, options: ReadOptions, known: ColumnFormat | None) -> ColumnFormat:
    missing = tuple(dict.fromkeys((*options.missing, *(known.missing if known else ()))))
    stored = "number" if is_numeric(cells) else {"M": "date", "m": "time"}.get(cells.dtype.kind)
    if not known and stored in (None, "number") and names_a_date(name_words(str(cells.name))):
        dates = ColumnFormat("date", missing=missing).parse(cells.iloc[rows])
        if dates.count() > 0.9 * len(tidy(as_text(cells.iloc[rows]), missing).drop_null()):
            known = ColumnFormat("date")
    if stored == "time" and (not known or known.kind == "number"):
        return ColumnFormat("number", unit=MINUTES, missing=missing)
    if stored:
        return ColumnFormat(known.kind if known else stored, missing=missing, magnitudes=False)
    sample = as_text(cells).take(rows)
    if (not known or known.kind == "number") and _has_plain_decimals(sample):
        return ColumnFormat("number", decimal=None if cells.dtype == object else ".", missing=missing, magnitudes=False)
    sample = tidy(sample, missing).drop_null()
    if len(sample) < 100 < len(cells) - len(rows):  # a sparse column
        sample = tidy(as_text(cells), missing).drop_null()[:FORMAT_ROWS]
    if not known and not matches(sample, r"\pN").any():  # spares a dozen patterns, each slower to compile than to run
        return _text_format(sample, missing, known)
    if lasting := _duration_unit(str(cells.name), sample, known):
        return ColumnFormat("number", unit=lasting, missing=missing)
    unit = known.unit if known and known.unit not in (None, *DURATIONS) else _unit_of(sample)
    if known and not known.unit and unit in MAGNITUDES:
        unit = None
    magnitudes = not unit and has_magnitudes(sample)
    kind = known.kind if known else "number" if unit else _kind_of(sample, magnitudes)
    if kind == "number":
        if cells.dtype == object:
            sample = tidy(as_text(cells.iloc[rows][~stored_numbers(cells.iloc[rows])]), missing).drop_null()
        decimal, likely = decimal_evidence(bare_figures(without_unit(sample, unit), magnitudes))
        doubt = sample.filter(matches(sample, r"\d[.,]\d"))[0].as_py() if likely else None
        amounts = currencies_in(sample)
        currency = next((sign for sign, count in amounts.items() if count >= 0.9 * amounts.total()), None)
        form = ColumnFormat(kind, decimal=decimal or likely, doubt=doubt, unit=unit, missing=missing)
        return replace(form, magnitudes=magnitudes, currency=currency)
    if kind == "date":
        order, doubt = order_evidence(sample)
        if doubt and len(rows) < len(cells):
            order, doubt = order_evidence(tidy(as_text(cells), missing))
        return ColumnFormat(kind, order=order, doubt=doubt, missing=missing)
    return _text_format(sample, missing, known) if kind == "text" else ColumnFormat(kind, missing=missing)


def _text_format(sample: pa.ChunkedArray, missing: tuple[str, ...], known: ColumnFormat | None) -> ColumnFormat:
    regions = (known and known.regions) or 5 * matches(sample, _REGIONS).sum() > len(sample)
    return ColumnFormat("text", missing=missing, regions=bool(regions) and "NA" not in missing)


def _duration_unit(name: str, sample: pa.ChunkedArray, known: ColumnFormat | None) -> str | None:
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
    plurals = {singular(unit): unit for unit in sorted(typed, key=len)}
    units = Counter(plurals.get(unit, unit) for unit in typed.elements()).most_common(1)
    if not units or not re.fullmatch(r"(?:[^\W\d_²³]|°)(?:[^\W\d_]|[/ ])*[23]?", units[0][0]):
        return None
    # Beside 950 or 1.2M, the K of 350K is a thousand and not kelvin.
    scaled = units[0][0] in MAGNITUDES and is_number(with_exponents(sample)).sum() > units[0][1]
    return units[0][0] if units[0][1] >= 0.9 * len(sample) and not scaled else None


def _kind_of(sample: pa.ChunkedArray, magnitudes: bool) -> str:
    def mostly(fits: np.ndarray) -> bool:
        """A few stray cells, or a few words such as "refused" among many different figures, do not change the kind."""
        strays = len(fits) - fits.sum()
        if not fits.any() or (strays <= max(2, 0.05 * len(fits)) and strays < fits.sum()):
            return bool(fits.any())
        words, values = len(sample.filter(~fits).unique()), len(sample.filter(fits).unique())
        return values >= 10 and (words <= 3 or strays <= 0.15 * len(fits))

    figures = is_number(with_exponents(sample) if magnitudes else sample)
    # Among few figures, bounds such as "3+" mark bands, which are better ranked.
    if not figures.all() and len(sample.filter(figures).unique()) >= 8:
        figures = is_number(bare_figures(sample, magnitudes))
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
