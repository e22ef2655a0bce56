"""A table that is read a block of rows at a time, and the choice of when to read it so."""

import os
import sys
import tempfile
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from agrupa.kernels.blocks import Blocks, Part, is_dask, slices
from agrupa.kernels.spill import scratch_errors, scratch_folder
from agrupa.tables.layout import HEAD_ROWS, closing_marks, column_names, count_footnotes
from agrupa.tables.limits import MAX_COLUMNS, check_limit
from agrupa.tables.opening import GZIP, PARQUET, WORKBOOKS, frame_of, open_source, source_of
from agrupa.tables.parquet_blocks import memory_for, open_parquet, parquet_files
from agrupa.tables.source import ReadOptions, Source
from agrupa.tables.stored import Stored
from agrupa.tables.text_file import TextPlan, plan_text

Streaming = bool | Literal["dask"] | None

LARGE_BYTES = 150_000_000  # of cells in memory; a run on a table that is read whole needs up to three times as much
_CELL_BYTES, _PROBE_BYTES = 12, 1 << 20


@dataclass(frozen=True, eq=False)
class Stream:
    source: Source  # its cells have the columns, but no rows
    blocks: Blocks  # of cells
    row_bytes: float
    frame: Any = None  # the user's Dask collection
    copy: Any = None  # a temporary copy of the input, which lasts as long as this does

    def take(self, rows: np.ndarray) -> pd.DataFrame:
        """The cells of these rising row numbers, which become their index."""
        return stacked(self.blocks.take(rows) or [self.source.cells]).set_axis(rows)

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


def open_table(data: Any, options: ReadOptions, stream: Streaming = None, n_jobs: int | None = None) -> Source | Stream:
    """A file is streamed if ``stream`` says so or, by default, if it is large. A workbook never is."""
    if stream not in (None, True, False, "dask"):
        raise ValueError(f'stream must be None, True, False or "dask", not {stream!r}.')
    if is_dask(data):
        return _of_dask(data, n_jobs)
    if not isinstance(data, str | os.PathLike) or stream is False:
        return open_source(data, options)
    limit, path, on_dask = 0 if stream else LARGE_BYTES, Path(data).expanduser(), stream == "dask"
    if str(data) != "-" and path.is_dir():
        files = parquet_files(path)
        source = Source(pd.DataFrame(), path.resolve().name, ".parquet", path.stat())
        source.notes.append(f"Read {len(files):,} Parquet file{'s' * (len(files) > 1)} as one table.")
        folder = _of_parquet(source, files, n_jobs, on_dask)
        return folder if folder.row_bytes * len(folder.blocks) > limit else folder.whole()
    copy, name = None, "standard input" if str(data) == "-" else path.name
    with nullcontext(sys.stdin.buffer) if str(data) == "-" else path.open("rb") as file:
        source = Source(pd.DataFrame(), name, identity=os.fstat(file.fileno()))
        if str(data) == "-" or not path.is_file():
            if on_dask:
                raise ValueError("Workers cannot read a pipe; give --scheduler a file that they all can open.")
            head = file.read(limit // 100)
            if len(head) < limit // 100:
                return source_of(head, name, source.identity, options)
            copy = _copied(file, head)
    found = _of_file(source, Path(copy.name) if copy else path, options, limit, n_jobs, on_dask)
    return replace(found, copy=(found.copy, copy)) if isinstance(found, Stream) else found


def read_whole(data: Any, options: ReadOptions) -> Source:
    found = open_table(data, options)
    return found.whole() if isinstance(found, Stream) else found


def _of_file(
    source: Source, path: Path, options: ReadOptions, limit: int, n_jobs: int | None, on_dask: bool
) -> Source | Stream:
    with path.open("rb") as file:
        stored = Stored.at(path, source.name, packed=file.read(2) == GZIP)
    with stored.open() as file:
        head = file.read(_PROBE_BYTES)
        size = file.seek(limit + 1) if stored.packed else stored.size
    if head.startswith(PARQUET):
        copy = None
        if stored.packed:
            with stored.open() as file:
                copy = _copied(file)
            stored = Stored.at(Path(copy.name), source.name)
        found = _of_parquet(replace(source, suffix=".parquet"), [(stored, {})], n_jobs, on_dask and not copy)
        if found.row_bytes * len(found.blocks) > limit:
            return replace(found, copy=copy)
    elif head and not head.startswith((*WORKBOOKS, b"PAR1")):
        marks = max(head.count(mark) for mark in b",;\t| ") + head.count(b"\n")
        if size * (1 + _CELL_BYTES * marks / len(head)) > limit:
            return _of_text(source, stored, options, n_jobs, on_dask)
    return source_of(path.read_bytes(), source.name, source.identity, options)


def _copied(file: IO[bytes], head: bytes = b"") -> Any:
    copy = tempfile.NamedTemporaryFile(dir=scratch_folder(), prefix="agrupa-", buffering=0)  # noqa: SIM115
    for piece in chain([head], iter(partial(file.read, _PROBE_BYTES), b"")):
        with scratch_errors():
            while piece:
                piece = piece[copy.write(piece) :]
    return copy


def _blocks(parts: list[Any], read: Callable[[Any], Any], n_jobs: int | None, on_dask: bool) -> Blocks:
    if not on_dask:
        return Blocks([*map(Part, parts)], read, n_jobs)
    from agrupa.kernels.dask_blocks import DaskBlocks

    return DaskBlocks([*map(Part, parts)], read, n_jobs)


def _checked(source: Source, cells: pd.DataFrame, blocks: Blocks, n_bytes: float) -> Stream:
    check_limit(cells.shape[1], MAX_COLUMNS, "The number of columns")
    if not len(blocks) or not cells.shape[1]:
        raise ValueError(f"{source.name + ': ' if source.identity else ''}The table has no rows of data.")
    return Stream(replace(source, cells=cells), blocks, n_bytes / len(blocks))


def _of_parquet(
    source: Source, files: list[tuple[Stored, dict[str, Any]]], n_jobs: int | None, on_dask: bool
) -> Stream:
    reader, parts = open_parquet(files)
    parts = [part for part in parts if part.n_rows]
    blocks = _blocks(parts, reader.cells, n_jobs, on_dask).with_lengths([part.n_rows for part in parts])
    return _checked(source, frame_of(reader.schema.empty_table()), blocks, memory_for(parts) if parts else 0)


def _of_text(source: Source, stored: Stored, options: ReadOptions, n_jobs: int | None, on_dask: bool) -> Stream:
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


def _of_dask(data: Any, n_jobs: int | None) -> Stream:
    if hasattr(data, "chunks"):
        if data.ndim not in (1, 2):
            raise ValueError(f"A table must have rows and columns, not the shape {data.shape}.")
        data = data.rechunk({1: -1}) if data.ndim == 2 else data
    elif not hasattr(data, "divisions"):
        raise ValueError(f"Of Dask's collections, only data frames and arrays are tables, not a {type(data).__name__}.")
    elif data.ndim == 1:
        data = data.to_frame()
    tasks = data.to_delayed()
    if hasattr(data, "divisions") and len(tasks) != data.npartitions:
        tasks = data.to_delayed(optimize_graph=False)  # results must line up with the user's partitions
    blocks = _blocks(list(tasks.ravel() if hasattr(tasks, "ravel") else tasks), _partition_cells, n_jobs, True)
    found = blocks.map(lambda cells, _: (len(cells), _bytes_of(cells), cells.iloc[:0].copy())).by_part()
    cells = next((empty for _, _, empty in chain(*found)), pd.DataFrame())
    blocks = blocks.with_lengths([sum(rows for rows, _, _ in own) for own in found])
    return replace(_checked(Source(cells), cells, blocks, sum(size for _, size, _ in chain(*found))), frame=data)


def _partition_cells(partition: Any) -> Any:
    cells = frame_of(partition)
    return slices(cells, 8 * cells.shape[1])


def _bytes_of(cells: pd.DataFrame) -> int:
    return int(cells.memory_usage(index=False, deep=True).sum())
