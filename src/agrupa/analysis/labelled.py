"""A table with the group of each row. On Dask, whatever has a value for each row is lazy."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from agrupa.assignment.grouping import Assignment, Grouping
from agrupa.io.source import stacked
from agrupa.io.writing import write_table
from agrupa.kernels.blocks import Blocks, Part, is_dask, read_part
from agrupa.kernels.rows import Rows
from agrupa.matrix.sampling import rows_of_rare_groups
from agrupa.messages import count_of
from agrupa.preprocessing.preparer import TablePreparer
from agrupa.schema.batch import Batch, Schema, take_rows
from agrupa.schema.result_columns import free_names
from agrupa.schema.table import Table

_ROWS_TO_DESCRIBE, _MOST_ADDED = 100, 10_000

type Assign = Callable[[Batch], Assignment]


@dataclass(frozen=True, repr=False, eq=False)
class Labelled:
    table: Table
    assign: Assign
    assigned: Blocks  # the arrays of an ``Assignment`` for each block
    n_clusters: int

    @cached_property
    def labels(self) -> Any:
        return self._for_each_row(0, np.intp)

    @cached_property
    def confidence(self) -> Any:
        return self._for_each_row(1, float)

    @cached_property
    def outlier(self) -> Any:
        return self._for_each_row(2, bool)

    @cached_property
    def counts(self) -> dict[str, Any]:
        k = self.n_clusters
        found = self.assigned.fold(lambda own, _: np.r_[own[2].sum(), np.bincount(own[0] + 1, minlength=k + 1)], np.add)
        outliers, unlabelled, *sizes = found.tolist()
        n_rows = len(self.assigned)
        return {"rows": n_rows, "n_clusters": k, "sizes": sizes, "unlabelled": unlabelled, "outliers": outliers}

    def row_notes(self) -> list[str]:
        n_totals = len(self.table.schema.totals)
        counts = {
            "Left without a group (-1), for want of a usable value": self.counts["unlabelled"] - n_totals,
            "Flagged as outliers, unlike any group": self.counts["outliers"],
        }
        return [f"{what}: {count_of(count, 'row')}." for what, count in counts.items() if count]

    def described_rows(self) -> Batch:
        """The table's sample, with more rows of each group that it hardly holds."""
        sample, enough = self.table.sample, min(_ROWS_TO_DESCRIBE, _MOST_ADDED // self.n_clusters)
        labels = Rows(self.assigned.map(lambda own, _: own[0]), np.zeros(1, np.intp))
        more = np.setdiff1d(rows_of_rare_groups(labels, self.counts["sizes"], len(sample), enough), sample.rows)
        if not len(more):
            return sample
        both = Batch(stacked([sample.cells, take_rows(self.table.batches, more).cells]), np.append(sample.rows, more))
        return both[np.argsort(both.rows)]

    def frame(self) -> Any:
        """The rows as read, then cluster, confidence and outlier."""
        source = self.table.source
        if source.blocks.on_workers:
            return self._lazy_frame()
        assigned = [*map(np.concatenate, zip(*self.assigned, strict=True))]
        return _with_results(self.table.frame() if source.given is None else source.given, assigned, source.columns)

    def write(self, path: Path) -> None:
        """Every row with its cells as typed, then our columns."""
        source, sample, assign = self.table.source, self.table.sample, self.assign
        if is_dask(source.given):
            pairs = self.table.batches.map(lambda batch, _: (batch.cells, assign(batch)))
        else:
            pairs = source.blocks.beside(self.assigned)
        frames = pairs.map(lambda pair, _: _with_results(pair[0], pair[1], pair[0].columns, digits=4))
        blank = [own.repeat(len(sample), axis=0) for own in assign(sample[np.arange(1)])]
        write_table(path, frames, _with_results(sample.cells, blank, source.columns), source, self.table.decimal)

    def _for_each_row(self, field: int, dtype: type) -> Any:
        return self.assigned.map(lambda own, _: own[field]).joined(np.empty(0, dtype))

    def _lazy_frame(self) -> Any:
        import dask
        import dask.dataframe as dd

        source, schema, first = self.table.source, self.table.schema, self.table.sample[np.arange(1)]
        given = hasattr(source.given, "divisions")
        rows = dd.utils.make_meta(source.given) if given else pd.DataFrame(schema.values(first))[:0]
        empty = _with_results(rows, [own[:0] for own in self.assign(first)], source.columns)
        label = dask.delayed(partial(_labelled_part, source.blocks.read, self.assign, None if given else schema, empty))
        divisions = source.given.divisions if given and source.given.known_divisions else None
        return dd.from_delayed([label(*part) for part in source.blocks.parts], empty, divisions, verify_meta=False)


def label_table(
    table: Table, preparer: TablePreparer, grouping: Grouping, n_jobs: int | None = None, matrix: Rows | None = None
) -> Labelled:
    """``matrix`` has the table's prepared rows, if they are at hand."""
    encode = preparer.encoder(table)

    def assign(batch: Batch) -> Assignment:
        return grouping.assign(encode(batch), n_jobs)

    assigned = table.batches.map(lambda batch, _: assign(batch))
    # A Dask frame may give its rows in another order each time, as after a shuffle, so its labels are never stored.
    if not is_dask(table.source.given):
        assigned = (assigned if matrix is None else matrix.blocks.map(lambda X, _: grouping.assign(X, n_jobs))).kept()
    return Labelled(table, assign, assigned, grouping.n_clusters)


def _with_results(rows: pd.DataFrame, assigned: Any, taken: pd.Index, digits: int | None = None) -> pd.DataFrame:
    """The rows, then our columns under names that are not taken."""
    ours = dict(zip(("cluster", "confidence", "outlier"), assigned, strict=False))
    ours |= {f"membership_{group}": column for group, column in enumerate(assigned[3].T)}
    added = pd.DataFrame(dict(zip(free_names(ours, taken), ours.values(), strict=True)), rows.index)
    return pd.concat([rows, added if digits is None else added.round(digits)], axis=1)


def _labelled_part(read: Callable[..., Any], assign: Assign, schema: Schema | None, empty: Any, *part: Any) -> Any:
    """Without a schema, the part is a partition of the user's frame, which keeps its cells and its index."""

    def frames() -> Iterator[pd.DataFrame]:
        for cells, start in read_part(read, Part(*part)):
            batch = Batch.of(cells, start)
            if schema is None:
                rows = part[0].iloc[start - part[1] :][: len(cells)]
            else:
                rows = pd.DataFrame(schema.values(batch)).set_axis(batch.rows)
            yield _with_results(rows, assign(batch), cells.columns)

    return pd.concat(list(frames()) or [empty])
