"""Whether a table is read whole or streamed."""

import os
import sys
import tempfile
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Any, Literal

import pandas as pd

from agrupa.kernels.blocks import is_dask
from agrupa.kernels.spill import scratch_errors, scratch_folder
from agrupa.tables.opening import GZIP, PARQUET, WORKBOOKS, open_source, source_of
from agrupa.tables.parquet_blocks import parquet_files
from agrupa.tables.source import ReadOptions, Source
from agrupa.tables.stored import Stored
from agrupa.tables.stream import Stream, stream_of_dask, stream_of_parquet, stream_of_text
from agrupa.tables.words import count_of

Streaming = bool | Literal["dask"] | None

LARGE_BYTES = 150_000_000  # of cells in memory; a run on a table that is read whole needs up to three times as much
_CELL_BYTES, _ROW_BYTES, _PROBE_BYTES = 12, 24, 1 << 20


def open_table(data: Any, options: ReadOptions, stream: Streaming = None, n_jobs: int | None = None) -> Source | Stream:
    """A file is streamed if ``stream`` says so or, by default, if it is large. A workbook never is."""
    if stream not in (None, True, False, "dask"):
        raise ValueError(f'stream must be None, True, False or "dask", not {stream!r}.')
    if is_dask(data):
        return stream_of_dask(data, n_jobs)
    if not isinstance(data, str | os.PathLike):
        return open_source(data, options)
    limit, path, on_dask = 0 if stream else LARGE_BYTES, Path(data).expanduser(), stream == "dask"
    if str(data) != "-" and path.is_dir():
        files = parquet_files(path)
        source = Source(pd.DataFrame(), path.resolve().name, ".parquet", path.stat())
        source.notes.append(f"Read {count_of(len(files), 'Parquet file')} as one table.")
        folder = stream_of_parquet(source, files, n_jobs, on_dask)
        return folder if stream is not False and _bytes_in_memory(folder) > limit else folder.whole()
    if stream is False:
        return open_source(data, options)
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
    found = open_table(data, options, stream=False)
    return found.whole() if isinstance(found, Stream) else found


def _bytes_in_memory(stream: Stream) -> float:
    return (stream.row_bytes + _ROW_BYTES) * len(stream.blocks)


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
        found = stream_of_parquet(replace(source, suffix=".parquet"), [(stored, {})], n_jobs, on_dask and not copy)
        if _bytes_in_memory(found) > limit:
            return replace(found, copy=copy)
    elif head and not head.startswith((*WORKBOOKS, b"PAR1")):
        marks, lines = max(map(head.count, b",;\t| ")), max(map(head.count, b"\r\n"))
        if size * (1 + (_CELL_BYTES * (marks + lines) + _ROW_BYTES * lines) / len(head)) > limit:
            return stream_of_text(source, stored, options, n_jobs, on_dask)
    return source_of(path.read_bytes(), source.name, source.identity, options)


def _copied(file: IO[bytes], head: bytes = b"") -> Any:
    copy = tempfile.NamedTemporaryFile(dir=scratch_folder(), prefix="agrupa-", buffering=0)  # noqa: SIM115
    for piece in chain([head], iter(partial(file.read, _PROBE_BYTES), b"")):
        with scratch_errors():
            while piece:
                piece = piece[copy.write(piece) :]
    return copy
