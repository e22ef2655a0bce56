"""Fit the preparation of a streamed table, and make its matrix."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from agrupa.tables.choices import match_choices
from agrupa.tables.curves import Curve
from agrupa.tables.fitting import Prepared, declared_readings, fit_columns
from agrupa.tables.preparation import Encoded, Feature, Preparation, figures_of
from agrupa.tables.source import ReadOptions
from agrupa.tables.stream import Stream
from agrupa.tables.survey import Rules, Survey, Tell, survey


def prepare_stream(stream: Stream, options: ReadOptions, tell: Tell, **choice: Any) -> tuple[Prepared, Survey]:
    """As ``prepare``; the prepared table is the survey's sample."""
    choices = match_choices(stream.source.cells.columns, **choice)
    found = survey(stream, options, declared_readings(stream.source.cells, choices), (), tell)
    rescale = partial(_exact_scales, stream, found.rules, choices.scale)
    return fit_columns(found.sample, found.overview, choices, options, rescale), found


def block_matrix(
    rules: Rules, preparation: Preparation, n_jobs: int | None, cells: pd.DataFrame, start: int
) -> Encoded:
    return preparation.matrix(rules.block(cells, start, preparation.names), n_jobs)


def _exact_scales(stream: Stream, rules: Rules, scale: str, features: list[Feature]) -> list[Feature]:
    """A few wild values move a mean and a deviation, so a sample's are only the scale on which all rows are summed."""
    curves = {feature.name: feature.curve for feature in features if feature.levels is None}
    if scale not in ("zscore", "mad") or not curves:
        return features
    count, total, _, squares = stream.blocks.fold(partial(_moments, rules, curves), np.add).T
    means = total / count
    curves = {
        name: Curve(own.centre + mean * own.spread, own.spread)
        for (name, own), mean in zip(curves.items(), means, strict=True)
    }
    if scale == "mad":
        spreads = stream.blocks.fold(partial(_moments, rules, curves), np.add)[:, 2] / count
    else:
        spreads = np.sqrt(np.maximum(squares - total * means, 0) / np.maximum(count - 1, 1))
    exact = {
        name: Curve(float(own.centre), float(own.spread * spread) or 1.0)
        for (name, own), spread in zip(curves.items(), spreads, strict=True)
    }
    return [replace(feature, curve=exact.get(feature.name, feature.curve)) for feature in features]


def _moments(rules: Rules, curves: dict[str, Curve], cells: pd.DataFrame, start: int) -> np.ndarray:
    """For each column: the number, the sum, the absolute sum and the sum of squares of its scaled values."""
    table, moments = rules.block(cells, start, curves), []
    for name, curve in curves.items():
        scaled = curve.apply(figures_of(table.values[name]))
        scaled = scaled[~np.isnan(scaled) & ~table.totals]
        moments.append((len(scaled), scaled.sum(), np.abs(scaled).sum(), np.square(scaled).sum()))
    return np.array(moments)
