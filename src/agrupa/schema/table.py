"""A table whose columns have been given types."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from agrupa.io.source import Source, stacked
from agrupa.kernels.blocks import Blocks
from agrupa.schema.batch import Batch, Schema
from agrupa.schema.column_summary import ColumnSummary


@dataclass(frozen=True, eq=False)
class Table:
    """The sample, the summaries and ``n_rows`` leave out rows of totals."""

    source: Source
    batches: Blocks  # a ``Batch`` for each of the source's blocks
    schema: Schema
    sample: Batch  # uniform; all the rows of a small table
    columns: dict[str, pd.Series]  # the sample's values, as ``ColumnSummary.completed`` extends them
    summaries: dict[str, ColumnSummary]
    notes: list[str]

    @property
    def n_rows(self) -> int:
        return len(self.batches) - len(self.schema.totals)

    @property
    def decimal(self) -> str:
        """The mark to write new numbers with."""
        marks = [form.decimal for form in self.schema.formats.values() if form.decimal]
        semicolons = self.source.dialect is not None and self.source.dialect.delimiter == ";"
        return max(",.", key=marks.count) if marks else "," if semicolons else "."

    def frame(self) -> pd.DataFrame:
        """The values of all rows."""
        first, *others = self.batches
        return self.schema.frame(Batch.of(stacked([own.cells for own in (first, *others)]), 0) if others else first)

    def refuse_doubtful_dates(self, names: Iterable[str]) -> None:
        for name in names:
            form = self.schema.formats[name]
            if form.kind == "date" and form.doubt:
                raise ValueError(
                    f"In column {name!r}, {form.doubt} could have the day or the month first, and no other date "
                    "tells which; say so with --dates dmy or --dates mdy."
                )

    def refuse_unreadable(self, names: Iterable[str]) -> None:
        """A few stray words count as missing, but a column of nothing else holds something other than was expected."""
        for name in names:
            n_missing, strays, *_ = self.summaries[name]
            if strays.number >= 5 and n_missing == self.n_rows:
                form = self.schema.formats[name]
                kind = f"amounts in {form.currency}" if form.currency else f"{form.kind}s"
                raise ValueError(
                    f"Column {name!r} of {self.source.name} should hold {kind}, "
                    f"but has only cells such as {strays.first_text!r}."
                )
