"""The start of every job: open a table, give its columns types, and prepare its rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from agrupa.io.opening import Streaming, open_table
from agrupa.io.source import ReadOptions
from agrupa.kernels.rows import Rows
from agrupa.matrix.typed_rows import TypedRows
from agrupa.messages import count_of, some_of
from agrupa.preprocessing.preparer import TablePreparer
from agrupa.schema.inference import Progress
from agrupa.schema.table import Table


@dataclass(frozen=True, eq=False)
class Prepared:
    table: Table
    preparer: TablePreparer
    rows: TypedRows

    def notes(self, unmentioned: str | None = None) -> list[str]:
        """Which columns and rows a job on the complete rows works on, and how the table was read."""
        used, set_aside = self.preparer.get_feature_names_out(), self.preparer.set_aside_
        notes = [f"Used {count_of(len(used), 'column')}: {some_of(used, 8)}."]
        if aside := [f"{name} ({reason})" for name, reason in set_aside.items() if name != unmentioned]:
            notes.append(f"Set aside: {some_of(aside)}.")
        if n_left_out := len(self.rows.every) - len(self.rows.complete):
            notes.append(f"Left out {count_of(n_left_out, 'row')} of totals or with many gaps.")
        return notes + self.table.notes


def prepare(
    data: Any,
    reading: ReadOptions,
    choices: dict[str, Any],
    progress: Progress,
    stream: Streaming = None,
    n_jobs: int | None = None,
) -> Prepared:
    """``choices`` are the parameters of ``TablePreparer``. The matrix is kept, as methods read it several times."""
    progress("Reading the table")
    preparer = TablePreparer(**choices)
    table = preparer.fit_source(open_table(data, reading, stream, n_jobs), reading, progress)
    progress("Preparing the rows")
    encode = preparer.encoder(table)
    matrix = Rows(table.batches.map(lambda batch, _: encode(batch)), np.zeros_like(preparer.donors_[:1]), internal=True)
    return Prepared(table, preparer, preparer.typed(matrix.kept()))
