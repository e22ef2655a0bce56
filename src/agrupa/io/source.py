"""What a reader is told, and what it hands back: the cells as typed, and the form in which they were saved."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from agrupa.kernels.blocks import Blocks, Part, one_block


@dataclass(frozen=True)
class ReadOptions:
    """Each one overrules a decision that the reader would otherwise make."""

    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    header: int | None = None  # the line that holds the names, counted from 1; 0 if there is none
    sheet: str | int | None = None
    dates: str | None = None
    missing: tuple[str, ...] = ()
    keep_codes: bool = False
    keep_totals: bool = False

    def __post_init__(self) -> None:
        marks = [self.missing] if isinstance(self.missing, str | int | float) else self.missing or ()
        object.__setattr__(self, "missing", tuple(str(mark) for mark in marks))
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"The decimal mark must be '.' or ',', not {self.decimal!r}.")
        if self.dates not in (None, "dmy", "mdy"):
            raise ValueError(f"The order of dates must be dmy or mdy, not {self.dates!r}.")
        if self.header is not None and self.header < 0:
            raise ValueError("The header must be a line number from 1, or 0 for a table without one.")


@dataclass(frozen=True)
class Dialect:
    encoding: str
    delimiter: str  # a space stands for any run of spaces and tabs
    line_end: str
    sep_line: bool  # the file opens with Excel's "sep=;"


@dataclass(frozen=True)
class Access:
    """Which tables are streamed, and by whom."""

    limit: float  # the bytes of cells that may be held in memory
    n_jobs: int | None = None
    on_dask: bool = False

    def blocks(self, parts: list[Any], read: Callable[[Any], Any]) -> Blocks:
        if not self.on_dask:
            return Blocks([*map(Part, parts)], read, self.n_jobs)
        from agrupa.kernels.dask_blocks import DaskBlocks

        return DaskBlocks([*map(Part, parts)], read, self.n_jobs)


@dataclass(frozen=True, eq=False)
class Source:
    """A table's cells in blocks, which are data frames. A table in memory is one block."""

    blocks: Blocks
    header: pd.DataFrame  # the columns and their types, with no rows
    n_bytes: float = 0  # about what the cells take in memory
    name: str = "the table"
    suffix: str = ".csv"  # of the labelled file
    identity: os.stat_result | None = None  # of the file, to know it again under any name
    given: Any = None  # the user's pandas frame or Dask collection, with its names and types untouched
    dialect: Dialect | None = None
    sheet: str | None = None
    notes: list[str] = field(default_factory=list)  # what was decided, in sentences
    scratch: Any = None  # temporary copies of the input, which last as long as this does

    @property
    def columns(self) -> pd.Index:
        return self.header.columns

    def in_memory(self) -> Source:
        return replace(self, blocks=one_block(stacked(list(self.blocks)))) if len(self.blocks) else self


def stacked(frames: list[pd.DataFrame]) -> pd.DataFrame:
    """One below another. Each block of a categorical column may list its own categories."""
    if len(frames) == 1:
        return frames[0]
    whole = pd.concat(frames, ignore_index=True)
    for name, dtype in frames[0].dtypes.items():
        if isinstance(dtype, pd.CategoricalDtype) and whole[name].dtype != dtype:
            listed = pd.concat([frame[name].astype("category").cat.categories.to_series() for frame in frames])
            whole[name] = pd.Categorical(whole[name], listed.unique(), dtype.ordered)
    return whole
