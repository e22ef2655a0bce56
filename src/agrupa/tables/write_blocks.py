"""The labelled file of a streamed table, written a block at a time by this process or by Dask's workers."""

import shutil
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from agrupa.kernels.blocks import Blocks
from agrupa.tables.output import part_name
from agrupa.tables.write import TextForm, arrow_table

_REPEATING = 0.2  # the share of distinct values below which a dictionary is worth its time


def write_blocks(path: Path, frames: Blocks, sample: pd.DataFrame, form: TextForm) -> None:
    """``sample`` has some of the rows, to choose types and encodings that suit all blocks.

    Workers cannot share a Parquet file, so theirs is a folder with a file for each part.
    """
    path = path.absolute()
    if path.suffix.lower() == ".parquet":
        like = arrow_table(sample)
        schema = pa.schema(map(_roomy, like.schema), like.schema.metadata)
        few = [name for name in like.column_names if _repeats(like[name])]
        blocks, write = frames.map(partial(_cast, schema)), partial(_write_parquet, schema, few)
        if not frames.on_workers:
            return write(path, blocks)
        _in_parts(path, blocks, write)
    else:
        blocks, opening = frames.map(lambda frame, _: b"".join(form.lines(frame))), form.opening(sample.columns)
        if not frames.on_workers:
            return _write_text(opening, path, blocks)
        parts = _in_parts(path, blocks, partial(_write_text, b""))
        whole = frames.call(partial(_join, opening, parts, path / "whole"))
        # The one file takes the place of the folder that it was put together in.
        aside = path.rename(path.with_name(path.name + ".parts"))
        try:
            (aside / whole.name).rename(path)
        finally:
            shutil.rmtree(aside)


def _in_parts(folder: Path, blocks: Any, write: Any) -> list[Path]:
    folder.unlink()
    folder.mkdir()
    paths = [folder / part_name(number) for number in range(len(blocks.parts))]
    blocks.each_part(lambda own, number: write(folder / part_name(number), own))
    if not all(path.exists() for path in paths):
        raise ValueError(f"The workers' files are not in {folder.parent}; they must share that folder.")
    return paths


def _write_text(opening: bytes, path: Path, pieces: Iterable[bytes]) -> None:
    with path.open("wb") as file:
        file.write(opening)
        file.writelines(pieces)


def _join(opening: bytes, parts: list[Path], path: Path) -> Path:
    def pieces() -> Iterator[bytes]:
        for part in parts:
            with part.open("rb") as file:
                yield from iter(partial(file.read, 1 << 22), b"")

    _write_text(opening, path, pieces())
    return path


def _write_parquet(schema: pa.Schema, few: list[str], path: Path, tables: Iterable[pa.Table]) -> None:
    with parquet.ParquetWriter(path, schema, use_dictionary=few) as writer:
        for table in tables:
            writer.write_table(table)


def _cast(schema: pa.Schema, frame: pd.DataFrame, _: int) -> pa.Table:
    table = arrow_table(frame)
    return table if table.schema == schema else table.cast(schema)


def _roomy(field: pa.Field) -> pa.Field:
    """Other blocks may have more categories than the sample has."""
    if not pa.types.is_dictionary(field.type):
        return field
    return field.with_type(pa.dictionary(pa.int32(), field.type.value_type, field.type.ordered))


def _repeats(column: pa.ChunkedArray) -> bool:
    try:
        return len(column.unique()) <= _REPEATING * len(column)
    except pa.ArrowNotImplementedError:  # lists, structs and the like
        return False
