"""Tables that are objects already: pandas, polars, Arrow, NumPy and Dask."""

from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from agrupa.io.layout import column_names
from agrupa.io.source import Access, Source
from agrupa.kernels.blocks import one_block, slices

_VIEWS = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}  # Arrow cannot take rows of these


def open_frame(data: Any) -> Source:
    cells = frame_of(data)
    given = data.copy(deep=False) if isinstance(data, pd.DataFrame) else None
    return Source(one_block(cells), cells.iloc[:0], given=given)


def open_dask(data: Any, n_jobs: int | None) -> Source:
    if hasattr(data, "chunks"):
        if data.ndim not in (1, 2):
            raise ValueError(f"A table must have rows and columns, not the shape {data.shape}.")
        data = data.rechunk({1: -1}) if data.ndim == 2 else data
        empty, tasks = np.empty((0, *data.shape[1:]), data.dtype), data.to_delayed().ravel()
    elif hasattr(data, "divisions"):
        from dask.dataframe.utils import make_meta

        data = data.to_frame() if data.ndim == 1 else data
        empty, tasks = make_meta(data), data.to_delayed()
        if len(tasks) != data.npartitions:  # results must line up with the user's partitions
            tasks = data.to_delayed(optimize_graph=False)
    else:
        raise ValueError(f"Of Dask's collections, only data frames and arrays are tables, not a {type(data).__name__}.")
    blocks = Access(0, n_jobs, on_dask=True).blocks(list(tasks), _partition_cells)
    found = blocks.map(lambda cells, _: (len(cells), cells.memory_usage(index=False, deep=True).sum())).by_part()
    blocks = blocks.with_lengths([sum(rows for rows, _ in own) for own in found])
    n_bytes = sum(size for _, size in chain(*found))
    return Source(blocks, frame_of(empty), n_bytes, suffix=".parquet", given=data)


def _partition_cells(partition: Any) -> Any:
    return (cells.reset_index(drop=True) for cells in slices(frame_of(partition)))


def frame_of(data: Any) -> pd.DataFrame:
    if hasattr(data, "toarray"):
        raise TypeError("A sparse matrix is not supported; pass a dense array.")
    if hasattr(data, "to_frame"):
        data = data.to_frame()
    if hasattr(data, "to_arrow"):
        data = data.to_arrow()
    if hasattr(data, "__arrow_c_stream__") and not isinstance(data, pd.DataFrame | pa.ChunkedArray):
        data = pa.table(data)
        if any(kind in _VIEWS for kind in data.schema.types):
            data = data.cast(pa.schema(field.with_type(_VIEWS.get(field.type, field.type)) for field in data.schema))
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
    return data.set_axis(column_names(names), axis=1).reset_index(drop=True)


def _frame_of_array(data: Any) -> pd.DataFrame:
    array = data if isinstance(data, list) else np.asanyarray(data)
    if np.ndim(array) not in (1, 2):
        raise ValueError(f"A table must be a path, a data frame, or an array of rows and columns, not {data!r:.60}.")
    frame = pd.DataFrame(array, copy=False)
    return frame.set_axis([""] * frame.shape[1], axis=1) if isinstance(frame.columns, pd.RangeIndex) else frame
