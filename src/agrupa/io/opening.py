"""Anything that a user may call a table, to a ``Source``. Only here is it decided whether to stream."""

import math
import os
import shutil
import sys
import tempfile
from contextlib import closing, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, Literal

from agrupa.io.frames import open_dask, open_frame
from agrupa.io.input_file import InputFile
from agrupa.io.limits import MAX_COLUMNS, MAX_UNPACKED_BYTES, check_limit
from agrupa.io.parquet import open_parquet, open_parquet_folder
from agrupa.io.source import Access, ReadOptions, Source
from agrupa.io.text_reader import open_text
from agrupa.io.workbook import open_workbook
from agrupa.kernels.blocks import is_dask
from agrupa.kernels.spill import scratch_errors, scratch_folder

type Streaming = bool | Literal["dask"] | None

LARGE_BYTES = 150_000_000  # of cells in memory; a run on a table that is read whole needs up to three times as much
_WORKBOOKS, _PARQUET = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"), (b"PAR1\x15", b"PAR1\x19")  # how files begin
_WIDE = 500


def open_table(data: Any, options: ReadOptions, stream: Streaming = None, n_jobs: int | None = None) -> Source:
    """A file is streamed if ``stream`` says so or, by default, if it is large. A workbook never is."""
    if stream not in (None, True, False, "dask"):
        raise ValueError(f'stream must be None, True, False or "dask", not {stream!r}.')
    if isinstance(data, str | os.PathLike):
        limit = LARGE_BYTES if stream is None else 0 if stream else math.inf
        source = _open_path(data, options, Access(limit, n_jobs, stream == "dask"))
    else:
        source = open_dask(data, n_jobs) if is_dask(data) else open_frame(data)
    check_limit(len(source.columns), MAX_COLUMNS, "The number of columns")
    if not len(source.blocks) or source.columns.empty:
        raise ValueError(f"{source.name + ': ' if source.identity else ''}The table has no rows of data.")
    if len(source.columns) > _WIDE:  # the work on short columns holds the GIL, so more threads would only take memory
        return replace(source, blocks=replace(source.blocks, n_jobs=1))
    return source


def _open_path(data: str | os.PathLike[str], options: ReadOptions, access: Access) -> Source:
    path, piped, scratch = Path(data).expanduser(), str(data) == "-", None
    if not piped and path.is_dir():
        return replace(open_parquet_folder(path, access), name=path.resolve().name, identity=path.stat())
    name = "standard input" if piped else path.name
    with nullcontext(sys.stdin.buffer) if piped else path.open("rb") as content:
        identity = os.fstat(content.fileno())
        if piped or not path.is_file():  # a pipe can be read only once
            if access.on_dask:
                raise ValueError("Workers cannot read a pipe; give --scheduler a file that they all can open.")
            scratch, path = _copied(content)
    file = InputFile.at(path, name)
    with file.open() as content:
        start = content.read(8)  # it tells the format more surely than the name does
        if file.compression and (access.limit == math.inf or start.startswith(_WORKBOOKS)):
            check_limit(content.seek(MAX_UNPACKED_BYTES + 1), MAX_UNPACKED_BYTES, "The unpacked size in bytes")
        if file.compression and start.startswith(_PARQUET):  # Parquet is read from its end
            content.seek(0)
            unpacked, path = _copied(content)
            scratch, file, access = (scratch, unpacked), InputFile.at(path, name), replace(access, on_dask=False)
    if start.startswith(_WORKBOOKS):
        source = open_workbook(file, options)
    else:
        source = open_parquet([(file, {})], access) if start.startswith(_PARQUET) else open_text(file, options, access)
    return replace(source, name=name, identity=identity, scratch=scratch)


def _copied(content: IO[bytes]) -> tuple[Any, Path]:
    """A temporary file with these bytes, and its path. It is deleted with the first of the two."""
    with scratch_errors():
        copy = tempfile.NamedTemporaryFile(dir=scratch_folder(), prefix="agrupa-", delete_on_close=False)  # noqa: SIM115
        with closing(copy):  # Windows lets no one else open it until then
            shutil.copyfileobj(content, copy)
    return copy, Path(copy.name)
