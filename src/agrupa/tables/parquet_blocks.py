"""A Parquet file, or a folder of them, as row groups that are read a block at a time."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from agrupa.kernels import blocks
from agrupa.kernels.spill import scratch_errors, scratch_folder
from agrupa.tables.opening import frame_of
from agrupa.tables.stored import Stored
from agrupa.tables.words import some_of

_SUFFIXES = (".parquet", ".parq", ".pq")
_BAND_COLUMNS = 64  # a reader holds a page and a dictionary of each column, about a megabyte each
_PROBE_ROWS, _MOST_ROWS = 64, 1 << 18


class RowGroups(NamedTuple):
    stored: Stored
    groups: list[int]
    n_rows: int
    stored_bytes: int  # unpacked, but still encoded
    keys: dict[str, Any]  # from folders named like year=2024


@dataclass(frozen=True)
class ParquetBlocks:
    schema: pa.Schema

    def cells(self, part: RowGroups) -> Iterator[pd.DataFrame]:
        with _reading(part.stored) as file:
            for table in _tables(file, part):
                for name, key in part.keys.items():
                    if name not in table.column_names:
                        table = table.append_column(name, pa.repeat(key, len(table)))
                if table.schema != self.schema:
                    table = table.select(self.schema.names).cast(self.schema, safe=False)
                yield frame_of(table)


def open_parquet(files: list[tuple[Stored, dict[str, Any]]]) -> tuple[ParquetBlocks, list[RowGroups]]:
    """Small row groups share a part, since each block has a fixed cost."""
    parts: list[RowGroups] = []
    schema = None
    for stored, keys in files:
        with _reading(stored) as file:
            own, metadata = file.schema_arrow.remove_metadata(), file.metadata
            for name, key in keys.items():
                own = own if name in own.names else own.append(pa.field(name, key.type))
        schema = own if schema is None else _unified(schema, own, stored.name, files[0][0].name)
        for number in range(metadata.num_row_groups):
            group = metadata.row_group(number)
            part = RowGroups(stored, [number], group.num_rows, group.total_byte_size, keys)
            if number and parts[-1].stored_bytes + 8 * parts[-1].n_rows * len(own) < 8 * blocks.BLOCK_BYTES:
                last = parts.pop()
                sizes = last.n_rows + part.n_rows, last.stored_bytes + part.stored_bytes
                part = RowGroups(stored, [*last.groups, number], *sizes, keys)
            parts.append(part)
    return ParquetBlocks(schema), parts


def parquet_files(folder: Path) -> list[tuple[Stored, dict[str, Any]]]:
    """In the order of their names, with 2 before 10. Hidden files and agrupa's own folders are passed over."""
    from pyarrow import dataset

    paths = []
    for here, folders, names in os.walk(folder, onerror=_fail, followlinks=True):
        folders[:] = [name for name in folders if not _passed_over(Path(here, name))]
        paths += [Path(here, name) for name in names if name[0] not in "._" and _is_parquet(Path(here, name))]
    if not paths:
        raise ValueError(f"The folder {folder} holds no Parquet files; name a file, or a folder of Parquet files.")
    paths.sort(key=lambda path: [int(bit) if at % 2 else bit for at, bit in enumerate(re.split(r"(\d+)", str(path)))])
    keys: list[dict[str, Any]] = [{} for _ in paths]
    if any("=" in str(path.parent.relative_to(folder)) for path in paths):
        # An empty schema keeps Arrow from opening the files, which are checked later, and by name.
        found = dataset.FileSystemDatasetFactory(
            pa.fs.LocalFileSystem(),
            [str(path.absolute()) for path in paths],
            dataset.ParquetFileFormat(),
            dataset.FileSystemFactoryOptions(str(folder.absolute()), dataset.HivePartitioning.discover()),
        )
        fields = found.inspect(fragments=0)
        given = (dataset.get_partition_keys(file.partition_expression) for file in found.finish(fields).get_fragments())
        keys = [{field.name: pa.scalar(own.get(field.name), field.type) for field in fields} for own in given]
    return [(Stored.at(path, str(path.relative_to(folder))), own) for path, own in zip(paths, keys, strict=True)]


def row_bytes(file: parquet.ParquetFile, part: RowGroups) -> float:
    """What a row takes in memory, where a dictionary of long texts is spelled out."""
    texts = [field.name for field in file.schema_arrow if not pa.types.is_primitive(field.type)][:_BAND_COLUMNS]
    probe = next(file.iter_batches(_PROBE_ROWS, part.groups, texts), None) if texts else None
    spelled = sum(column.nbytes for column in probe if not hasattr(column, "dictionary")) / len(probe) if probe else 0
    return max(part.stored_bytes / max(part.n_rows, 1), 8 * file.metadata.num_columns + spelled)


def memory_for(parts: list[RowGroups]) -> float:
    with _reading(parts[0].stored) as file:
        return row_bytes(file, parts[0]) * sum(part.n_rows for part in parts)


@contextmanager
def _reading(stored: Stored) -> Iterator[parquet.ParquetFile]:
    with stored.open():
        try:
            # Without a buffer, Arrow reads each column of a row group whole.
            with parquet.ParquetFile(stored.path, buffer_size=1 << 16, pre_buffer=False) as file:
                yield file
        except (pa.ArrowException, OSError) as error:
            if getattr(error, "errno", None) or isinstance(error, MemoryError):
                raise
            raise ValueError("The Parquet file is damaged or cut short.") from None


def _tables(file: parquet.ParquetFile, part: RowGroups) -> Iterator[pa.Table]:
    size, names = int(min(max(blocks.BLOCK_BYTES / row_bytes(file, part), 1), _MOST_ROWS)), file.schema_arrow.names
    largest = max(file.metadata.row_group(number).total_byte_size for number in part.groups)
    if len(names) <= _BAND_COLUMNS or largest < 8 * blocks.BLOCK_BYTES or len(set(names)) < len(names):
        yield from (pa.table(batch) for batch in file.iter_batches(size, part.groups))
        return
    # A row group that is both wide and long is copied, a band of columns at a time, to files that are cheap to read.
    with ExitStack() as stack:
        bands = []
        for first in range(0, len(names), _BAND_COLUMNS):
            copy = stack.enter_context(tempfile.TemporaryFile(dir=scratch_folder(), buffering=0))
            band, schema = names[first : first + _BAND_COLUMNS], file.schema_arrow
            with pa.ipc.new_stream(copy, pa.schema(map(schema.field, band))) as writer:
                for batch in file.iter_batches(size, part.groups, band):
                    with scratch_errors():
                        writer.write_batch(batch)
            copy.seek(0)
            pa.default_memory_pool().release_unused()
            bands.append(pa.ipc.open_stream(copy))
        for batches in zip(*bands, strict=True):
            pa.default_memory_pool().release_unused()  # Arrow would keep hundreds of megabytes for later
            yield pa.table([column for batch in batches for column in batch], names)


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
