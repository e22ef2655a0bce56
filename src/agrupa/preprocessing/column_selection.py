"""Decide which columns to use, and fit a feature to each by its role."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from agrupa.io.cells import as_text, is_numeric, tidy
from agrupa.io.numbers import currencies_in
from agrupa.messages import some_of
from agrupa.options import spread_rows
from agrupa.preprocessing.answers import fit_ordered, fit_yes_no, is_ticked
from agrupa.preprocessing.categories import fit_category
from agrupa.preprocessing.feature import Feature, figures_of
from agrupa.preprocessing.numbers import fit_scaler
from agrupa.schema.choices import Choices
from agrupa.schema.format_inference import FORMAT_ROWS
from agrupa.schema.result_columns import earlier_results
from agrupa.schema.roles import FEATURE_ROLES, guess_role
from agrupa.schema.table import Table

_LEAST_PRESENT = 0.15
_REASONS = {"date": "date", "identifier": "identifier", "text": "free text", "constant": "constant"}


@dataclass(frozen=True)
class Column:
    """What became of a column. ``reason`` says why it was set aside, and is None for one in use."""

    name: str
    role: str
    n_missing: int
    reason: str | None


def select_columns(table: Table, choices: Choices) -> tuple[list[Column], list[Feature]]:
    names, sample = table.source.columns, table.schema.values(table.sample)
    columns, features, earlier = [], [], earlier_results(names)
    # In a survey where each person gets some of the questions, every column has many missing cells.
    present = [table.n_rows - own.n_missing for own in table.summaries.values() if own.n_missing < table.n_rows]
    fewest = max(float(np.median(present or [0])) / 2, _LEAST_PRESENT * table.n_rows)
    for name, column in table.columns.items():
        cells = table.sample.columns[name]
        role = choices.roles.get(name) or guess_role(_name_for_role(name, names), column, sample[name], cells.dtype)
        if role == "identifier" and name not in choices.roles and choices.asks_for(name) and is_numeric(column):
            role = "number"
        found = Column(name, role, 0 if is_ticked(role, column) else table.summaries[name].n_missing, None)
        reason = _reason_to_skip(found, table.n_rows, fewest, choices, name in earlier)
        if reason is None and role == "number" and not is_numeric(cells) and not choices.asks_for(name):
            reason = None if table.schema.formats[name].currency else _mixed_currencies(cells)
        if reason is None:
            feature = Feature(name, role, table.schema.formats[name], choices.weights.get(name, 1.0))
            fitted = _fit_feature(feature, column, cells, choices)
            features += [fitted] if fitted else []
            reason = None if fitted else "too few rows share a value"
        columns.append(replace(found, reason=reason))
    if not features:
        raise ValueError(_why_no_columns(table.source.name, table.n_rows, columns))
    return columns, features


def _fit_feature(feature: Feature, column: pd.Series, cells: pd.Series, choices: Choices) -> Feature | None:
    """``cells`` are those of the sample, with which the column starts."""
    name, role, worded = feature.name, feature.role, feature.form.kind == "text"
    if role == "date" and worded:
        raise ValueError(f"Column {name!r} does not hold dates in a known spelling, such as 2024-01-31.")
    if role in ("number", "date") or (role == "ordinal" and not worded and name not in choices.orders):
        figures = figures_of(column)
        is_count = role == "number" and np.fmin.reduce(figures) == 0 and not (figures > np.floor(figures)).any()
        scaler = fit_scaler(figures, choices.scale, len(cells), may_log=role == "number")
        return replace(feature, scaler=scaler, is_count=bool(is_count))
    if role == "category":
        return fit_category(feature, column.iloc[: len(cells)], choices.asks_for(name))
    if role == "ordinal":
        return fit_ordered(feature, column, len(cells), cells.dtype, choices)
    return fit_yes_no(feature, column)


def _mixed_currencies(cells: pd.Series) -> str | None:
    """Amounts in dollars and in yen cannot be compared, and would be grouped by their currency."""
    text = as_text(cells.iloc[spread_rows(len(cells), FORMAT_ROWS)])
    signs = sorted(currencies_in(tidy(text)))
    return f"mixes {some_of(signs)}" if len(signs) > 1 else None


def _why_no_columns(table: str, n_rows: int, columns: list[Column]) -> str:
    if n_rows == 1:
        return f"There is only 1 row in {table}, and finding groups takes 3 or more."
    asked = [column for column in columns if column.reason != "not chosen"]
    guessed = any(own.reason in _REASONS.values() and own.role != "constant" for own in asked)
    advice = " If a guess is wrong, give the column's --role." if guessed else ""
    reasons = some_of(f"{own.name} ({own.reason})" for own in asked)
    return f"There is no column to cluster on in {table}: {reasons}.{advice}"


def _name_for_role(name: str, names: pd.Index) -> str:
    """A first column without a name, in a table with a header, is how pandas and R write their row index."""
    return "index" if name == names[0] == "column_1" and len(names) > 1 and names[1] != "column_2" else name


def _reason_to_skip(column: Column, n_rows: int, fewest: float, choices: Choices, earlier: bool) -> str | None:
    name, asked = column.name, choices.asks_for(column.name)
    if name in choices.ignore or choices.weights.get(name) == 0:
        return "ignored"
    if choices.columns is not None and name not in choices.columns:
        return "not chosen"
    if column.n_missing == n_rows:
        if choices.roles.get(name) == "number":
            raise ValueError(f"Column {name!r} does not hold numbers.")
        return "empty"
    if earlier and not asked:
        return "an earlier result"
    # Dates mostly say when a row was recorded, and would sort rows by season or batch.
    if column.role not in FEATURE_ROLES and not (column.role == "date" and asked):
        return _REASONS[column.role]
    return "mostly gaps" if n_rows - column.n_missing < fewest and not asked else None
