"""Decide which columns to use and how, and fit the preparation."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from agrupa.tables.access import read_whole
from agrupa.tables.categories import common_levels, place_levels
from agrupa.tables.choices import Choices, match_choices
from agrupa.tables.curves import fit_curve
from agrupa.tables.gaps import choose_donors
from agrupa.tables.numbers import cast_numbers, currencies_in
from agrupa.tables.preparation import BLANK, Feature, Preparation, encode_rows, figures_of
from agrupa.tables.read import Table, interpret
from agrupa.tables.reading import Reading, judged_rows
from agrupa.tables.roles import FEATURE_ROLES, guess_role
from agrupa.tables.scales import TICKS, YES_NO, answers_among, order_of_answers
from agrupa.tables.source import ReadOptions
from agrupa.tables.words import SAMPLE_ROWS, as_text, at_rows, is_numeric, key_of, levels_of, some_of, spread_rows, tidy
from agrupa.tables.write import earlier_results

_SAMPLE_CELLS = 5_000_000
_YES_NO_LEVELS = {key: float(value) for key, value in YES_NO.items()}
_REASONS = {"date": "date", "identifier": "identifier", "text": "free text", "constant": "constant"}


@dataclass(frozen=True)
class Column:
    """What became of a column. ``reason`` says why it was set aside, and is None for one in use."""

    name: str
    role: str
    gaps: int
    reason: str | None


@dataclass(frozen=True)
class Overview:
    """The rows that are not totals. Of a streamed table, a column is the sample and then the values that it missed."""

    columns: Mapping[str, pd.Series]
    rows: np.ndarray  # the places of a uniform sample in each column
    n_rows: int
    gaps: Mapping[str, int]


@dataclass(frozen=True)
class Prepared:
    table: Table
    columns: list[Column]
    preparation: Preparation


def prepare(data: Any, options: ReadOptions, **choice: Any) -> Prepared:
    """Read a table and fit its preparation. The keywords are those of ``match_choices``."""
    source = read_whole(data, options)
    choices = match_choices(source.cells.columns, **choice)
    table = interpret(source, options, declared_readings(source.cells, choices))
    values = table.values[~table.totals] if table.totals.any() else table.values
    rows = spread_rows(len(values), sample_size(values.shape[1]))
    gaps = {name: int(column.isna().sum()) for name, column in values.items()}
    return fit_columns(table, Overview(dict(values.items()), rows, len(values), gaps), choices, options)


def sample_size(n_columns: int) -> int:
    return min(SAMPLE_ROWS, max(2_000, _SAMPLE_CELLS // n_columns))


def fit_columns(
    table: Table,
    overview: Overview,
    choices: Choices,
    options: ReadOptions,
    rescale: Callable[[list[Feature]], list[Feature]] = list,
) -> Prepared:
    """``rescale`` may replace the curves of the features, before anything is built on them."""
    source, rows, names = table.source, overview.rows, table.source.cells.columns
    sample = pd.DataFrame({name: at_rows(column, rows) for name, column in overview.columns.items()}, copy=False)
    earlier, judged = earlier_results(names), judged_rows(len(source.cells))

    columns, features = [], []
    for name, column in overview.columns.items():
        cells = source.cells[name]
        role = choices.roles.get(name) or guess_role(_telling_name(name, names), column, sample[name], cells.dtype)
        if role == "identifier" and name not in choices.roles and choices.asks_for(name) and is_numeric(column):
            role = "number"
        found = Column(name, role, 0 if _is_ticked(role, column) else overview.gaps[name], None)
        reason = _reason_to_skip(found, overview.n_rows, choices, name in earlier)
        if reason is None and role == "number" and not is_numeric(cells) and not choices.asks_for(name):
            reason = _mixed_currencies(cells, judged)
        if reason is None:
            feature = Feature(name, role, table.readings[name], choices.weights.get(name, 1.0))
            fitted = _fit_feature(feature, column, rows, cells.dtype, choices)
            if isinstance(fitted, Feature):
                features.append(fitted)
            else:
                reason = fitted
        columns.append(replace(found, reason=reason))
    if not features:
        raise ValueError(_why_no_columns(source.name, overview.n_rows, columns))
    table.refuse_doubtful_dates(feature.name for feature in features)

    table.notes += _answer_notes(features, sample)
    features = _place_categories(rescale(features), sample)
    # Standardised values need no more than float32; raw coordinates may.
    dtype = np.dtype(np.float64 if choices.scale == "none" else np.float32)
    donors = choose_donors(encode_rows(features, sample, dtype)[0])
    return Prepared(table, columns, Preparation(features, donors, options.keep_totals))


def _why_no_columns(table: str, n_rows: int, columns: list[Column]) -> str:
    if n_rows == 1:
        return f"There is only 1 row in {table}, and finding groups takes 3 or more."
    asked = [column for column in columns if column.reason != "not chosen"]
    guessed = any(own.reason in _REASONS.values() and own.role != "constant" for own in asked)
    advice = " If a guess is wrong, give the column's --role." if guessed else ""
    reasons = some_of(f"{own.name} ({own.reason})" for own in asked)
    return f"There is no column to cluster on in {table}: {reasons}.{advice}"


def _telling_name(name: str, names: pd.Index) -> str:
    """A first column without a name, in a table with a header, is how pandas and R write their row index."""
    return "index" if name == names[0] == "column_1" and len(names) > 1 and names[1] != "column_2" else name


def _is_ticked(role: str, column: pd.Series) -> bool:
    """Whether a column holds nothing but ticks, so that its empty cells say no."""
    if role not in ("yes/no", "asymmetric") or is_numeric(column):
        return False
    keys = levels_of(column)[1]
    return bool(keys) and TICKS.issuperset(keys)


def _answer_notes(features: list[Feature], sample: pd.DataFrame) -> list[str]:
    ticked, off_scale = [], defaultdict(list)
    for feature in features:
        if feature.levels and BLANK in feature.levels:
            ticked.append(feature.name)
        elif feature.levels and feature.role != "category":
            for key, spelling in zip(*levels_of(sample[feature.name])[1:], strict=True):
                if key not in feature.levels:
                    off_scale[spelling].append(feature.name)
    notes = [f"Empty cells in {some_of(ticked)} count as no, since the others are all ticks."] if ticked else []
    if off_scale:
        names = dict.fromkeys(name for names in off_scale.values() for name in names)
        notes.append(f"Answers off the scale count as gaps in {some_of(names)}: {some_of(map(repr, off_scale))}.")
    return notes


def declared_readings(cells: pd.DataFrame, choices: Choices) -> dict[str, Reading]:
    known = {}
    for name, role in choices.roles.items():
        if role == "number" and cells[name].dtype.kind not in "Mm":
            known[name] = Reading("number")
        elif (role in ("category", "identifier", "text") or name in choices.orders) and not is_numeric(cells[name]):
            known[name] = Reading("text")
    return known


def _reason_to_skip(column: Column, n_rows: int, choices: Choices, earlier: bool) -> str | None:
    name, asked = column.name, choices.asks_for(column.name)
    if name in choices.ignore or choices.weights.get(name) == 0:
        return "ignored"
    if choices.columns is not None and name not in choices.columns:
        return "not chosen"
    if column.gaps == n_rows:
        if choices.roles.get(name) == "number":
            raise ValueError(f"Column {name!r} does not hold numbers.")
        return "empty"
    if earlier and not asked:
        return "an earlier result"
    # Dates mostly say when a row was recorded, and would sort rows by season or batch.
    if column.role not in FEATURE_ROLES and not (column.role == "date" and asked):
        return _REASONS[column.role]
    return "mostly gaps" if 2 * column.gaps > n_rows and not asked else None


def _mixed_currencies(cells: pd.Series, rows: np.ndarray) -> str | None:
    """Amounts in dollars and in yen cannot be compared, and would be grouped by their currency."""
    text = as_text(at_rows(cells, rows))
    signs = [] if cast_numbers(text) is not None else currencies_in(tidy(text))
    return f"mixes {some_of(signs)}" if len(signs) > 1 else None


def _fit_feature(feature: Feature, column: pd.Series, rows: np.ndarray, stored: Any, choices: Choices) -> Feature | str:
    """The feature with its curve or levels, or the reason why the column cannot be used."""
    name, role, worded = feature.name, feature.role, feature.reading.kind == "text"
    if role == "date" and worded:
        raise ValueError(f"Column {name!r} does not hold dates in a known spelling, such as 2024-01-31.")
    if role in ("number", "date") or (role == "ordinal" and not worded and name not in choices.orders):
        return replace(feature, curve=fit_curve(figures_of(column), choices.scale, rows, may_bend=role == "number"))
    if role == "category":
        codes, keys, _ = levels_of(column.iloc[rows])
        common = common_levels(codes, keys)
        if len(common) < 2 or (2 * np.isin(codes, common).sum() < (codes >= 0).sum() and not choices.asks_for(name)):
            return "too few rows share a value"
        return replace(feature, levels={keys[code]: float(place) for place, code in enumerate(common)})

    codes, keys, spellings = levels_of(column)
    if _is_ticked(role, column):
        return replace(feature, levels={**_YES_NO_LEVELS, **dict.fromkeys(sorted(TICKS), 1.0), BLANK: 0.0})
    if role != "ordinal":
        if set(keys) <= YES_NO.keys() or {*map(YES_NO.get, answers_among(codes, keys))} == {0, 1}:
            return replace(feature, levels=_YES_NO_LEVELS)
        if len(keys) > 2:
            raise ValueError(f"Column {name!r} cannot be {role}, as it has more than two values: {some_of(spellings)}.")
        rarest_last = np.argsort(-np.bincount(codes[codes >= 0]), kind="stable")
        return replace(feature, levels={keys[code]: float(place) for place, code in enumerate(rarest_last)})

    ordered = isinstance(stored, pd.CategoricalDtype) and stored.ordered
    given = choices.orders.get(name) or ([*map(key_of, stored.categories)] if ordered else None)
    order = given or order_of_answers(codes, keys) or order_of_answers(*levels_of(column.iloc[rows])[:2])
    if order is None:
        raise ValueError(f"The order of the values of {name!r} is not known; give it as --role '{name}=ordinal:A<B<C'.")
    unplaced = [spelling for key, spelling in zip(keys, spellings, strict=True) if key not in order]
    if given and unplaced:
        raise ValueError(f"The order given for column {name!r} lacks {some_of(unplaced)}.")
    ranks = np.array([*(order.index(key) if key in order else np.nan for key in keys), np.nan])[codes]
    places = fit_curve(ranks, choices.scale, rows, may_bend=False).apply(np.arange(len(order)))
    return replace(feature, levels={key: float(place) for key, place in zip(order, places, strict=True)})


def _place_categories(features: list[Feature], sample: pd.DataFrame) -> list[Feature]:
    """Replace each category's running numbers by the places of its values."""
    categories = [feature for feature in features if feature.role == "category"]
    if not categories:
        return features
    numbers = np.zeros((len(sample), 0))
    if others := [feature for feature in features if feature.role != "category"]:
        frame = pd.DataFrame(encode_rows(others, sample, np.dtype(float))[0])
        numbers = ((frame - frame.mean()) / frame.std()).fillna(0).to_numpy()
    codes = [np.nan_to_num(feature.encode(sample[feature.name]), nan=-1).astype(int) for feature in categories]
    placed = {
        feature.name: replace(feature, levels=dict(zip(feature.levels or (), places.tolist(), strict=True)))
        for feature, places in zip(categories, place_levels(codes, numbers), strict=True)
    }
    return [placed.get(feature.name, feature) for feature in features]
