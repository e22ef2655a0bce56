"""What a method is told of each column of its matrix."""

from typing import Literal, NamedTuple

import numpy as np

type Kind = Literal["number", "count", "ordered", "category", "yes/no"]

_MOST_RANKS = 7


class ColumnType(NamedTuple):
    kind: Kind = "number"  # a category's values are mere names
    weight: float = 1.0  # the column's values are multiplied by it already


def infer_column_types(X: np.ndarray) -> list[ColumnType]:
    """For a bare array, which has no schema. None of its columns is taken for a category."""
    ordered = np.sort(X.T, axis=1)
    steps = np.diff(ordered, axis=1)
    types = []
    for values, own in zip(ordered, steps, strict=True):
        own, lowest = own[own > 0], np.mean(values == values[0])
        even = 0 < len(own) < min(_MOST_RANKS, len(X) / 4) and own.max() < 2.5 * own.min()
        kind: Kind = "count" if lowest > max(0.05, 2 / len(X)) else "number"
        types.append(ColumnType("yes/no" if len(own) == 1 else "ordered" if even else kind))
    return types
