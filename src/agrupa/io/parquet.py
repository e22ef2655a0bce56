"""Read a Parquet file or a folder of them, a block at a time, and write one."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from agrupa.io.frames import frame_of
from agrupa.io.input_file import InputFile
from agrupa.io.source import Access, Source
from agrupa.kernels import blocks
from agrupa.messages import count_of, some_of

_SUFFIXES = (".parquet", ".parq", ".pq")
_TABLE_LOGS = {"Delta": "_delta_log", "Hudi": ".hoodie", "Iceberg": "metadata/*.metadata.json"}
_PROBE_ROWS, _PROBE_COLUMNS, _MOST_ROWS, _ROW_BYTES = 64, 64, 1 << 18, 24
_REPEATING = 0.2  # the share of distinct values below which a dictionary is worth its time


class _RowGroups(NamedTuple):
    file: InputFile
    groups: list[int]
    n_rows: int
    keys: dict[str, Any]  # from folders named like year=2024


def open_parquet_folder(folder: Path, access: Access) -> Source:
    """Files go in the order of their names, with 2 before 10. Hidden ones and agrupa's own are passed over."""
    paths = []
    for here, folders, names in folder.walk(on_error=_fail, follow_symlinks=True):
        if kind := next((kind for kind, log in _TABLE_LOGS.items() if any(here.glob(log))), None):
            raise ValueError(
                f"{here} is a table of {kind}, whose files may hold deleted rows; export it as plain Parquet first."
            )
        folders[:] = [name for name in folders if not _passed_over(here / name)]
        paths += [here / name for name in names if name[0] not in "._" and _is_parquet(here / name)]
    if not paths:
        raise ValueError(f"The folder {folder} holds no Parquet files; name a file, or a folder of Parquet files.")
    paths.sort(key=lambda path: [int(bit) if at % 2 else bit for at, bit in enumerate(re.split(r"(\d+)", str(path)))])
    inside = [path.relative_to(folder) for path in paths]
    files = [(InputFile.at(folder / name, str(name)), keys) for name, keys in zip(inside, _keys(inside), strict=True)]
    return replace(open_parquet(files, access), notes=[f"Read {count_of(len(files), 'Parquet file')} as one table."])


def _keys(paths: list[Path]) -> list[dict[str, Any]]:
    """Hive's partition keys for each file. Arrow's own reader fails on a key that is always null, and drops zeros."""
    pairs = ([part.split("=", 1) for part in path.parent.parts if "=" in part] for path in paths)
    given = [{unquote(name): unquote(value) for name, value in own} for own in pairs]
    columns = {}
    for name in dict.fromkeys(name for own in given for name in own):
        cells = [None if own.get(name) == "__HIVE_DEFAULT_PARTITION__" else own.get(name) for own in given]
        whole = all(cell is None or re.fullmatch(r"0|-?[1-9][0-9]{0,8}", cell) for cell in cells)
        columns[name] = pa.array(cells, pa.string()).cast(pa.int32() if whole else pa.string())
    return [{name: column[at] for name, column in columns.items()} for at in range(len(paths))]


def open_parquet(files: list[tuple[InputFile, dict[str, Any]]], access: Access) -> Source:
    parts: list[_RowGroups] = []
    schema, row_bytes = None, 0.0
    for file, keys in files:
        with _reading(file) as content:
            own, metadata = content.schema_arrow.remove_metadata(), content.metadata
            row_bytes = row_bytes or _row_bytes(content)
        own = pa.schema([*own, *(pa.field(name, key.type) for name, key in keys.items() if name not in own.names)])
        schema = own if schema is None else _unified(schema, own, file.name, files[0][0].name)
        for number in range(metadata.num_row_groups):
            groups, n_rows = [number], metadata.row_group(number).num_rows
            # Small row groups share a part, since each block has a fixed cost.
            if number and parts[-1].n_rows * row_bytes < 4 * blocks.BLOCK_BYTES:
                groups, n_rows = [*parts[-1].groups, number], parts.pop().n_rows + n_rows
            parts.append(_RowGroups(file, groups, n_rows, keys))
    size = int(min(blocks.BLOCK_BYTES / (row_bytes or 1) + 1, _MOST_ROWS))
    cells = access.blocks(parts, partial(_cells, schema, size)).with_lengths([part.n_rows for part in parts])
    source = Source(cells, frame_of(pa.schema(schema).empty_table()), row_bytes * len(cells), suffix=".parquet")
    return source.in_memory() if (row_bytes + _ROW_BYTES) * len(cells) <= access.limit else source


def _cells(schema: pa.Schema, size: int, part: _RowGroups) -> Iterator[pd.DataFrame]:
    with _reading(part.file) as content:
        for table in map(pa.table, content.iter_batches(size, part.groups)):
            for name in part.keys.keys() - table.column_names:
                table = table.append_column(name, pa.repeat(part.keys[name], len(table)))
            yield frame_of(table if table.schema == schema else table.select(schema.names).cast(schema, safe=False))


def _row_bytes(content: parquet.ParquetFile) -> float:
    """What a row takes in memory, where a dictionary of long texts is spelled out; 0 if there is none."""
    if not content.metadata.num_rows:
        return 0
    texts = [field.name for field in content.schema_arrow if not pa.types.is_primitive(field.type)][:_PROBE_COLUMNS]
    probe = next(content.iter_batches(_PROBE_ROWS, columns=texts), None) if texts else None
    spelled = sum(column.nbytes for column in probe if not hasattr(column, "dictionary")) / len(probe) if probe else 0
    first = content.metadata.row_group(0)
    return max(first.total_byte_size / max(first.num_rows, 1), 8 * content.metadata.num_columns + spelled)


@contextmanager
def _reading(file: InputFile) -> Iterator[parquet.ParquetFile]:
    with file.open():
        try:
            # Without a buffer, Arrow reads each column of a row group whole.
            # In nanoseconds, Spark's timestamps would wrap around past the year 2262.
            options = {"buffer_size": 1 << 16, "pre_buffer": False, "coerce_int96_timestamp_unit": "us"}
            with parquet.ParquetFile(file.path, **options) as content:
                yield content
        except (pa.ArrowException, OSError) as error:
            if getattr(error, "errno", None) or isinstance(error, MemoryError):
                raise
            raise ValueError("The Parquet file is damaged or cut short.") from None


def _unified(schema: pa.Schema, own: pa.Schema, name: str, first: str) -> pa.Schema:
    if odd := sorted(set(schema.names) ^ set(own.names)):
        raise ValueError(f"{name} and {first} do not have the same columns: only one has {some_of(odd)}.")
    try:
        return schema if own == schema else pa.unify_schemas([schema, own], promote_options="permissive")
    except pa.ArrowException as error:
        raise ValueError(f"{name} and the files before it give a column different types ({error}).") from None


def _passed_over(folder: Path) -> bool:
    hidden = folder.name[0] in "._" and "=" not in folder.name
    return hidden or folder.name.endswith("-agrupa") or (folder / "model.agrupa").exists()


def _is_parquet(path: Path) -> bool:
    """Some engines give their files no suffix."""
    if path.suffix.lower() in _SUFFIXES or not path.is_file():
        return path.suffix.lower() in _SUFFIXES
    with path.open("rb") as file:
        return file.read(4) == b"PAR1"


def _fail(error: OSError) -> None:
    raise error


class ParquetWriter(NamedTuple):
    schema: pa.Schema
    repeating: list[str]

    @classmethod
    def like(cls, frame: pd.DataFrame) -> ParquetWriter:
        """Types and encodings that suit these rows, and other blocks of the same table."""
        table = _arrow_table(frame)
        repeating = [name for name in table.column_names if _repeats(table[name][:_MOST_ROWS])]
        metadata = table.schema.metadata if all(map(_known_by_name, frame.dtypes)) else None
        return cls(pa.schema(map(_roomy, table.schema), metadata), repeating)

    def write(self, path: Path, frames: Iterable[pd.DataFrame]) -> None:
        with parquet.ParquetWriter(path, self.schema, use_dictionary=self.repeating) as writer:
            for table in map(_arrow_table, frames):
                writer.write_table(table if table.schema == self.schema else table.cast(self.schema))


def _arrow_table(frame: pd.DataFrame) -> pa.Table:
    mixed = {name: "str" for name, column in frame.items() if _lacks_a_parquet_type(column)}
    return pa.Table.from_pandas(frame.astype(mixed) if mixed else frame, preserve_index=False, nthreads=1)


def _lacks_a_parquet_type(column: pd.Series) -> bool:
    values = column.cat.categories if isinstance(column.dtype, pd.CategoricalDtype) else column
    return pd.api.types.infer_dtype(values) in ("mixed", "mixed-integer", "interval")


def _known_by_name(dtype: Any) -> bool:
    """pandas notes each type's name in the file, and cannot read one that has a name like list<string>[pyarrow]."""
    try:
        pd.api.types.pandas_dtype(str(dtype))
    except TypeError, ValueError, NotImplementedError:
        return False
    return True


def _roomy(field: pa.Field) -> pa.Field:
    """Other blocks may have more categories than these rows have."""
    if not pa.types.is_dictionary(field.type):
        return field
    return field.with_type(pa.dictionary(pa.int32(), field.type.value_type, field.type.ordered))


def _repeats(column: pa.ChunkedArray) -> bool:
    try:
        return len(column.unique()) <= _REPEATING * len(column)
    except pa.ArrowNotImplementedError:  # lists, structs and the like
        return False
