"""What a reader is told, and what it hands back: the cells as typed, and the form in which they were saved."""

import os
from dataclasses import dataclass, field

import pandas as pd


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


@dataclass
class Source:
    """``suffix`` is that of the labelled file; ``notes`` say what was decided, in sentences."""

    cells: pd.DataFrame
    name: str = "the table"
    suffix: str = ".csv"
    identity: os.stat_result | None = None  # of the file, to know it again under any name
    given: pd.DataFrame | None = None  # the user's own frame, with its names and types untouched
    dialect: Dialect | None = None
    sheet: str | None = None
    notes: list[str] = field(default_factory=list)
