"""Decide which columns to use and how, and fit the preparation."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from agrupa.tables.categories import common_levels, place_levels
from agrupa.tables.choices import Choices, match_choices
from agrupa.tables.curves import fit_curve
from agrupa.tables.gaps import choose_donors
from agrupa.tables.opening import open_source
from agrupa.tables.preparation import Feature, Preparation, encode_rows, figures_of
from agrupa.tables.read import Table, interpret
from agrupa.tables.reading import Reading
from agrupa.tables.roles import FEATURE_ROLES, YES_NO, guess_role, natural_order
from agrupa.tables.source import ReadOptions
from agrupa.tables.words import SAMPLE_ROWS, is_numeric, key_of, levels_of, some_of, spread_rows
from agrupa.tables.write import earlier_results

_SAMPLE_CELLS = 5_000_000
_REASONS = {"date": "date", "identifier": "identifier", "text": "free text", "constant": "constant"}


@dataclass(frozen=True)
class Column:
    """What became of a column. ``reason`` says why it was set aside, and is None for one in use."""

    name: str
    role: str
    gaps: int
    reason: str | None


@dataclass(frozen=True)
class Prepared:
    table: Table
    columns: list[Column]
    preparation: Preparation


def prepare(data: Any, options: ReadOptions, **choice: Any) -> Prepared:
    """Read a table and fit its preparation. The keywords are those of ``match_choices``."""
    source = open_source(data, options)
    choices = match_choices(source.cells.columns, **choice)
    table = interpret(source, options, _declared_readings(source.cells, choices))
    values = table.values[~table.totals] if table.totals.any() else table.values
    rows = spread_rows(len(values), min(SAMPLE_ROWS, max(2_000, _SAMPLE_CELLS // values.shape[1])))
    sample = values.iloc[rows] if len(rows) < len(values) else values
    earlier = earlier_results(values.columns)

    columns, features = [], []
    for name, column in values.items():
        cells = source.cells[name]
        role = choices.roles.get(name) or guess_role(name, column, sample[name], cells.dtype)
        if role == "identifier" and name not in choices.roles and choices.asks_for(name) and is_numeric(column):
            role = "number"
        found = Column(name, role, int(column.isna().sum()), None)
        reason = _reason_to_skip(found, len(column), choices, name in earlier)
        if reason is None:
            feature = Feature(name, role, table.readings[name], choices.weights.get(name, 1.0))
            fitted = _fit_feature(feature, column, rows, cells.dtype, choices)
            if isinstance(fitted, Feature):
                features.append(fitted)
            else:
                reason = fitted
        columns.append(replace(found, reason=reason))
    if not features:
        reasons = some_of(f"{column.name} ({column.reason})" for column in columns)
        raise ValueError(f"There is no column to cluster on in {source.name}: {reasons}.")
    table.refuse_doubtful_dates(feature.name for feature in features)

    features = _place_categories(features, sample)
    # Standardised values need no more than float32; raw coordinates may.
    dtype = np.dtype(np.float64 if choices.scale == "none" else np.float32)
    donors = choose_donors(encode_rows(features, sample, dtype)[0])
    return Prepared(table, columns, Preparation(features, donors, options.keep_totals))


def _declared_readings(cells: pd.DataFrame, choices: Choices) -> dict[str, Reading]:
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
    if role != "ordinal":
        if set(keys) <= YES_NO.keys():
            return replace(feature, levels={key: float(value) for key, value in YES_NO.items()})
        if len(keys) > 2:
            raise ValueError(f"Column {name!r} cannot be {role}, as it has more than two values: {some_of(spellings)}.")
        rarest_last = np.argsort(-np.bincount(codes[codes >= 0]), kind="stable")
        return replace(feature, levels={keys[code]: float(place) for place, code in enumerate(rarest_last)})

    ordered = isinstance(stored, pd.CategoricalDtype) and stored.ordered
    order = choices.orders.get(name) or ([*map(key_of, stored.categories)] if ordered else natural_order(keys))
    if order is None:
        raise ValueError(f"The order of the values of {name!r} is not known; give it as --role '{name}=ordinal:A<B<C'.")
    if unplaced := [spelling for key, spelling in zip(keys, spellings, strict=True) if key not in order]:
        raise ValueError(f"The order given for column {name!r} lacks {some_of(unplaced)}.")
    ranks = np.array([*map(order.index, keys), np.nan])[codes]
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
