"""A table that is read a block of rows at a time: from Parquet, from text, or on Dask."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from agrupa.kernels.blocks import Blocks, Part, slices
from agrupa.tables.layout import HEAD_ROWS, closing_marks, column_names, count_footnotes
from agrupa.tables.limits import MAX_COLUMNS, check_limit
from agrupa.tables.opening import frame_of
from agrupa.tables.parquet_blocks import memory_for, open_parquet
from agrupa.tables.source import ReadOptions, Source
from agrupa.tables.stored import Stored
from agrupa.tables.text_file import TextPlan, plan_text

_MOST_PIECES, _WIDE = 10_000, 500


@dataclass(frozen=True, eq=False)
class Stream:
    source: Source  # its cells have the columns, but no rows
    blocks: Blocks  # of cells
    row_bytes: float
    frame: Any = None  # the user's Dask collection
    copy: Any = None  # a temporary copy of the input, which lasts as long as this does

    def take(self, rows: np.ndarray) -> pd.DataFrame:
        """The cells of these rising row numbers, which become their index."""
        return stacked(self.blocks.take(rows, _compacted) or [self.source.cells]).set_axis(rows)

    def whole(self) -> Source:
        return replace(self.source, cells=stacked(list(self.blocks)))


def stacked(frames: list[pd.DataFrame]) -> pd.DataFrame:
    """One below another. Each block of a categorical column may list its own categories."""
    whole = pd.concat(frames, ignore_index=True)
    for name, dtype in frames[0].dtypes.items():
        if isinstance(dtype, pd.CategoricalDtype) and whole[name].dtype != dtype:
            listed = pd.concat([frame[name].astype("category").cat.categories.to_series() for frame in frames])
            whole[name] = pd.Categorical(whole[name], listed.unique(), dtype.ordered)
    return whole


def _compacted(upper: list[pd.DataFrame], lower: list[pd.DataFrame]) -> list[pd.DataFrame]:
    """Each column of each piece has a fixed cost, which in a wide table would outweigh its few cells."""
    pieces = upper + lower
    if len(pieces) < 4 or len(pieces) * (pieces[0].shape[1] + 200) < _MOST_PIECES:
        return pieces
    whole = stacked(pieces)
    rows = np.arange(len(whole))  # taking them all joins Arrow's chunks
    return [pd.DataFrame({name: pd.Series(own.array.take(rows), dtype=own.dtype) for name, own in whole.items()})]


def _blocks(parts: list[Any], read: Callable[[Any], Any], n_jobs: int | None, on_dask: bool) -> Blocks:
    if not on_dask:
        return Blocks([*map(Part, parts)], read, n_jobs)
    from agrupa.kernels.dask_blocks import DaskBlocks

    return DaskBlocks([*map(Part, parts)], read, n_jobs)


def _checked(source: Source, cells: pd.DataFrame, blocks: Blocks, n_bytes: float) -> Stream:
    check_limit(cells.shape[1], MAX_COLUMNS, "The number of columns")
    if not len(blocks) or not cells.shape[1]:
        raise ValueError(f"{source.name + ': ' if source.identity else ''}The table has no rows of data.")
    if cells.shape[1] > _WIDE:  # the work on short columns holds the GIL, so more threads would only take memory
        blocks = replace(blocks, n_jobs=1)
    return Stream(replace(source, cells=cells), blocks, n_bytes / len(blocks))


def stream_of_parquet(
    source: Source, files: list[tuple[Stored, dict[str, Any]]], n_jobs: int | None, on_dask: bool
) -> Stream:
    reader, parts = open_parquet(files)
    parts = [part for part in parts if part.n_rows]
    blocks = _blocks(parts, reader.cells, n_jobs, on_dask).with_lengths([part.n_rows for part in parts])
    return _checked(source, frame_of(reader.schema.empty_table()), blocks, memory_for(parts) if parts else 0)


def stream_of_text(source: Source, stored: Stored, options: ReadOptions, n_jobs: int | None, on_dask: bool) -> Stream:
    """The pass that counts the rows also meets any that cannot be parsed, before time is spent on the others."""
    from agrupa.tables.text_blocks import TextBlocks  # it loads Numba

    def begin() -> tuple[TextBlocks, list[Any]]:
        with stored.open() as file:
            text = TextBlocks(stored, plan_text(file, options))
        return text, text.spans(several=on_dask)

    text, spans = _blocks([], iter, n_jobs, on_dask).call(begin)
    found = _blocks(spans, text.tables, n_jobs, on_dask).map(partial(_outline, text.plan)).by_part()
    outlines, lengths = [*chain(*found)], [sum(rows for rows, *_ in own) for own in found]
    kept = sorted({at for _, _, filled, _ in outlines for at in filled})
    marks = (mark for *_, closing in reversed(outlines) for mark in closing)
    footnotes, notes = count_footnotes(marks, sum(lengths))
    ends = np.minimum(np.cumsum(lengths), sum(lengths) - footnotes)
    blocks = _blocks(spans, partial(text.cells, kept), n_jobs, on_dask).with_lengths(np.diff(ends, prepend=0).tolist())
    source = replace(source, dialect=text.plan.dialect, notes=text.plan.notes + notes)
    cells = pd.DataFrame(columns=column_names(text.plan.names[at] for at in kept), dtype="str")
    return _checked(source, cells, blocks, sum(size for _, size, *_ in outlines))


def _outline(plan: TextPlan, table: pa.Table, _: int) -> tuple[int, int, list[int], list[bool | None]]:
    filled = plan.filled(table)
    return len(table), table.nbytes, filled, closing_marks(plan.cells(table[-HEAD_ROWS:], filled))


def stream_of_dask(data: Any, n_jobs: int | None) -> Stream:
    if hasattr(data, "chunks"):
        if data.ndim not in (1, 2):
            raise ValueError(f"A table must have rows and columns, not the shape {data.shape}.")
        data = data.rechunk({1: -1}) if data.ndim == 2 else data
        empty = np.empty((0, *data.shape[1:]), data.dtype)
    elif hasattr(data, "divisions"):
        from dask.dataframe.utils import make_meta

        data = data.to_frame() if data.ndim == 1 else data
        empty = make_meta(data)
    else:
        raise ValueError(f"Of Dask's collections, only data frames and arrays are tables, not a {type(data).__name__}.")
    tasks = data.to_delayed()
    if hasattr(data, "divisions") and len(tasks) != data.npartitions:
        tasks = data.to_delayed(optimize_graph=False)  # results must line up with the user's partitions
    blocks = _blocks(list(tasks.ravel() if hasattr(tasks, "ravel") else tasks), _partition_cells, n_jobs, True)
    found = blocks.map(lambda cells, _: (len(cells), _bytes_of(cells))).by_part()
    blocks = blocks.with_lengths([sum(rows for rows, _ in own) for own in found])
    cells = frame_of(empty)
    stream = _checked(Source(cells, suffix=".parquet"), cells, blocks, sum(size for _, size in chain(*found)))
    return replace(stream, frame=data)


def _partition_cells(partition: Any) -> Any:
    return slices(frame_of(partition))


def _bytes_of(cells: pd.DataFrame) -> int:
    return int(cells.memory_usage(index=False, deep=True).sum())
