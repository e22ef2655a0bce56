"""Turn yes and no, ticks and ordered answers into numbers."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from agrupa.io.cells import is_numeric, key_of, levels_of
from agrupa.messages import shortened, some_of
from agrupa.preprocessing.feature import BLANK, Feature
from agrupa.preprocessing.numbers import fit_scaler
from agrupa.schema.answer_scales import TICKS, YES_NO, answers_among, order_of_answers
from agrupa.schema.choices import Choices

_YES_NO_LEVELS = {key: float(value) for key, value in YES_NO.items()}


def fit_yes_no(feature: Feature, column: pd.Series) -> Feature:
    codes, keys, spellings = levels_of(column)
    if is_ticked(feature.role, column):
        return replace(feature, levels={**_YES_NO_LEVELS, **dict.fromkeys(sorted(TICKS), 1.0), BLANK: 0.0})
    if set(keys) <= YES_NO.keys() or {*map(YES_NO.get, answers_among(codes, keys))} == {0, 1}:
        return replace(feature, levels=_YES_NO_LEVELS)
    if len(keys) > 2:
        raise ValueError(
            f"Column {feature.name!r} cannot be {feature.role}, as it has more than two values: {some_of(spellings)}."
        )
    rarest_last = np.argsort(-np.bincount(codes[codes >= 0]), kind="stable")
    return replace(feature, levels={keys[code]: float(place) for place, code in enumerate(rarest_last)})


def fit_ordered(feature: Feature, column: pd.Series, n_sampled: int, stored: Any, choices: Choices) -> Feature:
    """``stored`` is the type of the column's cells, which may hold their order."""
    name, (codes, keys, spellings) = feature.name, levels_of(column)
    ordered = isinstance(stored, pd.CategoricalDtype) and stored.ordered
    given = choices.orders.get(name) or ([*map(key_of, stored.categories)] if ordered else None)
    order = given or order_of_answers(codes, keys) or order_of_answers(*levels_of(column.iloc[:n_sampled])[:2])
    if order is None:
        raise ValueError(f"The order of the values of {name!r} is not known; give it as --role '{name}=ordinal:A<B<C'.")
    unplaced = [spelling for key, spelling in zip(keys, spellings, strict=True) if key not in order]
    if given and unplaced:
        raise ValueError(f"The order given for column {name!r} lacks {some_of(unplaced)}.")
    ranks = np.array([*(order.index(key) if key in order else np.nan for key in keys), np.nan])[codes]
    places = fit_scaler(ranks, choices.scale, n_sampled, may_log=False).apply(np.arange(len(order)))
    return replace(feature, levels={key: float(place) for key, place in zip(order, places, strict=True)})


def is_ticked(role: str, column: pd.Series) -> bool:
    """Whether a column holds nothing but ticks, so that its empty cells say no."""
    if role not in ("yes/no", "asymmetric") or is_numeric(column):
        return False
    keys = levels_of(column)[1]
    return bool(keys) and TICKS.issuperset(keys)


def answer_notes(features: list[Feature], sample: Mapping[str, pd.Series], rows: np.ndarray) -> list[str]:
    """``rows`` are the numbers of the sample's rows."""
    ticked, off_scale = [], []
    for feature in features:
        if feature.levels and BLANK in feature.levels:
            ticked.append(feature.name)
        elif feature.levels and feature.role != "category":
            column = sample[feature.name]
            for row in rows[np.isnan(feature.unscaled(column)) & column.notna().to_numpy()][:1]:
                off_scale.append(f"{shortened(feature.name, 40)} (row {row + 1})")
    notes = [f"Empty cells in {some_of(ticked)} count as no, since the others are all ticks."] if ticked else []
    return notes + [f"Answers off the scale count as gaps, as in {some_of(off_scale)}."] * bool(off_scale)
