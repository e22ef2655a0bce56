"""Some rows of a table, and the schema that turns their cells into values."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from agrupa.io.source import stacked
from agrupa.kernels.blocks import Blocks
from agrupa.schema.column_format import ColumnFormat

_MOST_PIECES = 10_000


@dataclass(frozen=True, eq=False)
class Batch:
    """A column is parsed when it is first needed, and then kept."""

    cells: pd.DataFrame
    rows: np.ndarray  # their numbers in the table
    parsed: dict[tuple[str, ColumnFormat], pd.Series] = field(default_factory=dict)

    @classmethod
    def of(cls, cells: pd.DataFrame, start: int) -> Batch:
        return cls(cells, np.arange(start, start + len(cells)))

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, places: np.ndarray) -> Batch:
        return Batch(self.cells.iloc[places].reset_index(drop=True), self.rows[places])

    @cached_property
    def columns(self) -> dict[str, pd.Series]:
        return dict(self.cells.items())

    def values(self, name: str, form: ColumnFormat) -> pd.Series:
        if (found := self.parsed.get((name, form))) is None:
            found = self.parsed[name, form] = form.parse(self.columns[name])
        return found

    def without(self, rows: np.ndarray) -> Batch:
        kept = ~np.isin(self.rows, rows)
        return self if kept.all() else self[np.flatnonzero(kept)]


def take_rows(batches: Blocks, rows: np.ndarray) -> Batch:
    """The rows with these rising numbers, in one pass."""
    pieces = batches.take(rows, _compacted)
    return pieces[0] if len(pieces) == 1 else Batch(stacked([piece.cells for piece in pieces]), rows)


def _compacted(upper: list[Batch], lower: list[Batch]) -> list[Batch]:
    """Each column of each piece has a fixed cost, which in a wide table would outweigh its few cells."""
    pieces = upper + lower
    if len(pieces) < 4 or len(pieces) * (pieces[0].cells.shape[1] + 200) < _MOST_PIECES:
        return pieces
    whole, rows = stacked([piece.cells for piece in pieces]), np.concatenate([piece.rows for piece in pieces])
    places = np.arange(len(whole))  # taking them all joins Arrow's chunks
    cells = pd.DataFrame({name: pd.Series(own.array.take(places), dtype=own.dtype) for name, own in whole.items()})
    return [Batch(cells, rows)]


@dataclass(frozen=True, eq=False)
class Schema:
    """It is small, so that it can be sent to workers."""

    formats: dict[str, ColumnFormat]
    totals: np.ndarray  # the numbers of the rows that sum up others

    def values(self, batch: Batch, names: Iterable[str] | None = None) -> dict[str, pd.Series]:
        return {name: batch.values(name, self.formats[name]) for name in (self.formats if names is None else names)}

    def frame(self, batch: Batch) -> pd.DataFrame:
        """The values for a user: whole numbers with none missing are integers, and a date in doubt stays text."""
        columns = self.values(batch)
        for name, column in columns.items():
            form, cells = self.formats[name], batch.columns[name]
            if form.kind == "date" and form.doubt:
                columns[name] = cells
            elif form.kind == "number" and cells.dtype.kind in "biu" and not column.hasnans:
                columns[name] = cells.astype(cells.to_numpy().dtype)
            elif form.kind == "number" and _are_whole(column.to_numpy()):
                columns[name] = column.astype(np.int64)
        return pd.DataFrame(columns, copy=False)


def _are_whole(numbers: np.ndarray) -> bool:
    return bool((numbers == np.floor(numbers)).all() and (np.abs(numbers) < 2**53).all())
