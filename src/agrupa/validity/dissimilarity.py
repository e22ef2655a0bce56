"""Dissimilarities of rows with numeric, binary, nominal, ordinal or mixed columns.

The formulas are those of Kaufman & Rousseeuw (1990) and Gower (1971). A column in which either row has a gap is
skipped, and two rows with no column to compare get NaN.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from agrupa.kernels.chunks import fill_chunks
from agrupa.kernels.jit import frozen
from agrupa.kernels.pairs import mean_differences
from agrupa.options import check_choice
from agrupa.validity.matrices import check_matrix_size
from agrupa.validity.scaling import Scaling, fit_scaling, scale

KINDS = ("numeric", "binary", "asymmetric", "nominal", "ordinal")
Levels = Mapping[Any, Sequence[Any]]


@dataclass(frozen=True, eq=False)
class _Column:
    name: Hashable
    kind: str
    weight: float
    scaling: Scaling | None  # of a numeric column
    levels: pd.Index | None  # of an ordinal one

    def encode(self, values: pd.Series) -> np.ndarray:
        """Numbers whose difference, capped at 1, is this column's term. Gaps become NaN."""
        if self.scaling is not None:
            return self.scaling.apply(_numbers(values)) / 2
        if self.levels is not None:
            ranks = self.levels.get_indexer(values)
            self._refuse(values[(ranks < 0) & values.notna()], "is not one of its levels")
            return np.where(ranks < 0, np.nan, ranks / max(len(self.levels) - 1, 1))
        if self.kind == "asymmetric":
            numbers = _numbers(values)
            self._refuse(values[(numbers != 0) & (numbers != 1) & values.notna()], "is neither 0 nor 1")
            return numbers
        codes, distinct = pd.factorize(values)
        if self.kind == "binary":
            self._refuse(distinct[2:], "is a third value in a binary column")
        return np.where(codes < 0, np.nan, codes)

    def _refuse(self, wrong: pd.Series | pd.Index, reason: str) -> None:
        if len(wrong):
            raise ValueError(f"Column {self.name!r} holds {wrong.tolist()[0]!r}, which {reason}.")


@dataclass(frozen=True, eq=False)
class Gower:
    """The kinds, ranges, levels and weights of a table's columns, kept to compare new rows."""

    columns: tuple[_Column, ...]

    def between(self, table: Any, others: Any = None) -> np.ndarray:
        """The dissimilarity of each row of the table to each of ``others``, by default the table's own."""
        frames = [_frame(rows) for rows in (table, others) if rows is not None]
        for column in self.columns:
            if any(column.name not in frame for frame in frames):
                raise ValueError(f"The rows have no column {column.name!r}.")
        # Encoding both tables at once gives a category the same code in each.
        codes = self.encode(pd.concat(frames, ignore_index=True))
        rows, rest = np.split(codes, [len(frames[0])])
        weights = np.array([column.weight for column in self.columns], np.float64)
        asymmetric = np.array([column.kind == "asymmetric" for column in self.columns])
        return _compare(rows, None if others is None else rest, weights, asymmetric, cap=1.0, squared=False)

    def encode(self, frame: pd.DataFrame) -> np.ndarray:
        return np.column_stack([column.encode(frame[column.name]) for column in self.columns])


def fit_gower(
    table: Any,
    kinds: str | Mapping[Any, str] | None = None,
    *,
    levels: Levels | None = None,
    weights: Mapping[Any, float] | None = None,
) -> Gower:
    """Learn how to compare the rows of a DataFrame or array. The mappings go by column name, or position in an array.

    ``kinds`` gives one of ``KINDS`` for all columns or for some. Otherwise a column is ordinal if it has ``levels``
    or is an ordered categorical, numeric if it holds numbers or times, and else nominal. Asymmetry (0 and 1, where
    two zeros say nothing) is never guessed. Undeclared levels are the sorted distinct values; weights default to 1.
    """
    frame = _frame(table)
    kinds = dict.fromkeys(frame.columns, kinds) if isinstance(kinds, str) else kinds or {}
    levels, weights = levels or {}, weights or {}
    for name in (*kinds, *levels, *weights):
        if name not in frame:
            raise ValueError(f"The table has no column {name!r}.")
    columns = tuple(_fit_column(frame[name], kinds.get(name), levels.get(name), weights.get(name, 1)) for name in frame)
    if not any(column.weight for column in columns):
        raise ValueError("At least one column needs a weight above 0.")
    return Gower(columns)


def gower_dissimilarity(table: Any, kinds: str | Mapping[Any, str] | None = None, **options: Any) -> np.ndarray:
    """The weighted mean of a term in [0, 1] for each column; the options are those of ``fit_gower``."""
    return fit_gower(table, kinds, **options).between(table)


def binary_dissimilarity(table: Any, *, asymmetric: bool = False) -> np.ndarray:
    """The share of columns that differ; if ``asymmetric``, of those in which either row has a 1 (Jaccard)."""
    return gower_dissimilarity(table, "asymmetric" if asymmetric else "binary")


def nominal_dissimilarity(table: Any) -> np.ndarray:
    """The share of columns that differ."""
    return gower_dissimilarity(table, "nominal")


def ordinal_dissimilarity(table: Any, metric: str = "euclidean", *, levels: Levels | None = None) -> np.ndarray:
    """The distance between rows once each column's ranks are spread evenly over [0, 1]."""
    ranks = fit_gower(table, "ordinal", levels=levels).encode(_frame(table))
    return numeric_dissimilarity(ranks, metric, scaling=None)


def numeric_dissimilarity(X: ArrayLike, metric: str = "euclidean", *, scaling: str | None = "zscore") -> np.ndarray:
    """The ``"euclidean"`` or ``"manhattan"`` distance after scaling. With gaps, the sum is scaled up to all columns."""
    check_choice(metric, "metric", "euclidean", "manhattan")
    X = np.column_stack([_numbers(values) for _, values in _frame(X).items()])
    d, squared = X.shape[1], metric == "euclidean"
    distances = _compare(
        X if scaling is None else scale(X, scaling), None, np.ones(d), np.zeros(d, bool), np.inf, squared
    )
    distances *= d
    return np.sqrt(distances, out=distances) if squared else distances


def _fit_column(values: pd.Series, kind: str | None, levels: Sequence[Any] | None, weight: float) -> _Column:
    if levels is None and isinstance(values.dtype, pd.CategoricalDtype) and values.cat.ordered:
        levels = values.cat.categories
    if kind is None:
        kind = "ordinal" if levels is not None else "numeric" if values.dtype.kind in "iufmM" else "nominal"
    check_choice(kind, f"The kind of column {values.name!r}", *KINDS)
    if not 0 <= weight < np.inf:
        raise ValueError(f"The weight of column {values.name!r} must be finite and not negative.")
    order = None
    if kind == "ordinal":
        order = pd.Index(sorted(values.dropna().unique()) if levels is None else levels)
        if not order.is_unique:
            raise ValueError(f"The levels of column {values.name!r} repeat.")
    scaling = fit_scaling(_numbers(values), "range") if kind == "numeric" else None
    return _Column(values.name, kind, weight, scaling, order)


def _frame(table: Any) -> pd.DataFrame:
    frame = pd.DataFrame(table.to_pandas() if hasattr(table, "to_pandas") else table).infer_objects()
    if frame.empty or not frame.columns.is_unique:
        raise ValueError("The table needs at least one row and one column, and no two columns of the same name.")
    return frame


def _numbers(values: pd.Series) -> np.ndarray:
    if values.dtype.kind == "M":
        values = values - pd.Timestamp(0, unit="s", tz=values.dt.tz)
    if values.dtype.kind == "m":
        values = values.dt.total_seconds()
    try:
        numbers = values.to_numpy(np.float64, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise ValueError(f"Column {values.name!r} must hold numbers: {error}") from None
    if np.isinf(numbers).any():
        raise ValueError(f"Column {values.name!r} contains infinity.")
    return numbers


def _compare(
    rows: np.ndarray, others: np.ndarray | None, weights: np.ndarray, asymmetric: np.ndarray, cap: float, squared: bool
) -> np.ndarray:
    columns = frozen((rows if others is None else others).T)
    check_matrix_size(len(rows), columns.shape[1])
    matrix = np.empty((len(rows), columns.shape[1]))
    fill_chunks(
        lambda rows, out: mean_differences(frozen(rows), columns, weights, asymmetric, cap, squared, out),
        rows,
        matrix,
        row_work=columns.size,
    )
    if others is None:
        np.fill_diagonal(matrix, 0)
    return matrix
