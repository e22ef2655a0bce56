"""What a method is told of each column of its matrix."""

from typing import Literal, NamedTuple

type Kind = Literal["number", "count", "ordered", "category", "yes/no"]


class ColumnType(NamedTuple):
    kind: Kind = "number"
    weight: float = 1.0  # the column's values are multiplied by it already
    levels: tuple[float, ...] = ()  # the value that stands for each answer of a category
