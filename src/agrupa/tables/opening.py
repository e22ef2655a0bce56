"""Anything that a user may call a table, to its cells."""

import gzip
import io
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from agrupa.tables.layout import column_names, without_footnotes
from agrupa.tables.limits import MAX_COLUMNS, MAX_GZIP_BYTES, check_limit
from agrupa.tables.source import ReadOptions, Source
from agrupa.tables.text_file import read_text
from agrupa.tables.workbook import read_workbook

GZIP, WORKBOOKS, PARQUET = b"\x1f\x8b", (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"), b"PAR1\x15"  # how files begin


def open_source(data: Any, options: ReadOptions) -> Source:
    """``data`` is a path ("-" for standard input), a pandas, polars or Arrow table, or an array."""
    if isinstance(data, Source):
        return data
    if not isinstance(data, str | os.PathLike):
        return _checked(Source(frame_of(data), given=data.copy(deep=False) if isinstance(data, pd.DataFrame) else None))
    piped, path = str(data) == "-", Path(data).expanduser()
    name = "standard input" if piped else path.name
    with nullcontext(sys.stdin.buffer) if piped else path.open("rb") as file:
        content, identity = file.read(), os.fstat(file.fileno())
    return source_of(content, name, identity, options)


def source_of(content: bytes, name: str, identity: os.stat_result | None, options: ReadOptions) -> Source:
    with naming(name):
        return _checked(replace(_read_bytes(content, options), name=name, identity=identity))


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Say which file a mistake is in."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None


def _checked(source: Source) -> Source:
    check_limit(source.cells.shape[1], MAX_COLUMNS, "The number of columns")
    if source.cells.empty:
        raise ValueError("The table has no rows of data.")
    return source


def _read_bytes(content: bytes, options: ReadOptions) -> Source:
    """A file's first bytes tell its format more surely than its name does."""
    if content.startswith(GZIP):
        content = _gunzip(content)
    if content.startswith(WORKBOOKS):
        return without_footnotes(read_workbook(content, options))
    if content.startswith(PARQUET) or (content.startswith(b"PAR1") and content.endswith(b"PAR1")):
        try:
            table = parquet.ParquetFile(pa.BufferReader(content)).read()
        except (pa.ArrowException, OSError):
            raise ValueError("The Parquet file is damaged or cut short.") from None
        return Source(frame_of(table), suffix=".parquet")
    return without_footnotes(read_text(content, options))


def _gunzip(content: bytes) -> bytes:
    try:
        # Counted before anything is kept, so that a file past the limit costs no memory.
        size = gzip.GzipFile(fileobj=io.BytesIO(content)).seek(MAX_GZIP_BYTES + 1)
        check_limit(size, MAX_GZIP_BYTES, "The unpacked size in bytes")
        return gzip.decompress(content)
    except (EOFError, gzip.BadGzipFile, zlib.error):
        raise ValueError("The gzip file is damaged or cut short.") from None


def frame_of(data: Any) -> pd.DataFrame:
    if hasattr(data, "toarray"):
        raise TypeError("A sparse matrix is not supported; pass a dense array.")
    if hasattr(data, "to_frame"):
        data = data.to_frame()
    if hasattr(data, "to_arrow"):
        data = data.to_arrow()
    if isinstance(data, pa.Table):
        # Arrow's own types let a column be written back as it came: integers with gaps stay integers.
        data = data.to_pandas(
            ignore_metadata=True,
            types_mapper=lambda kind: None if pa.types.is_dictionary(kind) else pd.ArrowDtype(kind),
        )
    elif isinstance(data, dict):
        data = pd.DataFrame(data)
    elif not isinstance(data, pd.DataFrame):
        data = _frame_of_array(data)
    if any(dtype.kind == "c" for dtype in data.dtypes):
        raise ValueError("Complex data not supported: put the real and imaginary parts in columns of their own.")
    if any(isinstance(dtype, pd.SparseDtype) for dtype in data.dtypes):
        data = data.apply(lambda column: column.sparse.to_dense() if hasattr(column, "sparse") else column)
    names = (" ".join(map(str, name)) if isinstance(name, tuple) else name for name in data.columns)
    return data.set_axis(column_names(names), axis=1)


def _frame_of_array(data: Any) -> pd.DataFrame:
    array = data if isinstance(data, list) else np.asanyarray(data)
    if np.ndim(array) not in (1, 2):
        raise ValueError(f"A table must be a path, a data frame, or an array of rows and columns, not {data!r:.60}.")
    frame = pd.DataFrame(array, copy=False)
    return frame.set_axis([""] * frame.shape[1], axis=1) if isinstance(frame.columns, pd.RangeIndex) else frame
