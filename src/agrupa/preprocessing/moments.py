"""Scale by the mean and deviation of all rows. A few wild values move those, so a sample's would not do."""

from dataclasses import replace
from functools import partial

import numpy as np

from agrupa.preprocessing.feature import Feature, encode_rows
from agrupa.preprocessing.numbers import Scaler
from agrupa.schema.batch import Batch, Schema
from agrupa.schema.table import Table


def with_exact_moments(features: list[Feature], table: Table, scale: str) -> list[Feature]:
    """The sample's scalers only keep the sums in range. ``scale`` is "zscore" or "mad"."""
    numeric = [replace(feature, weight=1.0) for feature in features if feature.levels is None]
    if not numeric:
        return features
    means = np.divide(*table.batches.fold(partial(_sums, table.schema, numeric, 0, None), np.add))
    power = 1 if scale == "mad" else 2
    total, count = table.batches.fold(partial(_sums, table.schema, numeric, means, power), np.add)
    spreads = (total / np.maximum(count + 1 - power, 1)) ** (1 / power)
    exact = {
        own.name: Scaler(own.scaler.centre + own.scaler.spread * mean, own.scaler.spread * spread or 1.0)
        for own, mean, spread in zip(numeric, means.tolist(), spreads.tolist(), strict=True)
    }
    return [replace(feature, scaler=exact.get(feature.name, feature.scaler)) for feature in features]


def _sums(
    schema: Schema, features: list[Feature], centres: np.ndarray | int, power: int | None, batch: Batch, _: int
) -> np.ndarray:
    """The sum of each column's offsets, or of this power of their sizes; and their number."""
    values = schema.values(batch.without(schema.totals), (feature.name for feature in features))
    offsets = encode_rows(features, values, float) - centres
    return np.array([np.nansum(np.abs(offsets) ** power if power else offsets, axis=0), (offsets == offsets).sum(0)])
