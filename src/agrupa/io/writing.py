"""Write blocks of cells in the format that a path's suffix names, in this process or on Dask's workers."""

import shutil
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from agrupa.io.output_files import part_name
from agrupa.io.parquet import ParquetWriter
from agrupa.io.source import Dialect, Source
from agrupa.io.text_writer import header_line, row_lines
from agrupa.io.workbook import write_workbook
from agrupa.kernels.blocks import Blocks

_FOR_FRAMES = Dialect("utf-8", ",", "\n", sep_line=False)


def write_table(path: Path, frames: Blocks, like: pd.DataFrame, source: Source, decimal: str = ".") -> None:
    """``like`` has some of the rows. Text takes the source's dialect, and new numbers in it this decimal mark."""
    path, suffix = path.absolute(), path.suffix.lower()
    if suffix == ".xlsx":
        write_workbook(path, frames, like.columns, source.sheet)
    elif suffix == ".parquet" and frames.on_workers:  # workers cannot share a file, so theirs is a folder of parts
        _write_parts(path, frames, ParquetWriter.like(like).write)
    elif suffix == ".parquet":
        first = next(blocks := iter(frames))
        ParquetWriter.like(first).write(path, chain([first], blocks))
    else:
        dialect, decimal = (source.dialect, decimal) if source.dialect else (_FOR_FRAMES, ".")
        header, lines = header_line(like.columns, dialect), frames.map(lambda own, _: row_lines(own, dialect, decimal))
        if not frames.on_workers:
            return _write_bytes(path, chain([header], lines))
        parts = _write_parts(path, lines, _write_bytes)
        frames.call(lambda: _write_bytes(path / "whole", chain([header], map(Path.read_bytes, parts))))
        folder = path.rename(path.with_name(path.name + ".parts"))
        try:
            (folder / "whole").rename(path)
        finally:
            shutil.rmtree(folder)


def _write_parts(folder: Path, blocks: Any, write: Any) -> list[Path]:
    folder.unlink()
    folder.mkdir()
    paths = [folder / part_name(number) for number in range(len(blocks.parts))]
    blocks.each_part(lambda own, number: write(folder / part_name(number), own))
    if not all(path.exists() for path in paths):
        raise ValueError(f"The workers' files are not in {folder.parent}; they must share that folder.")
    return paths


def _write_bytes(path: Path, pieces: Iterable[bytes]) -> None:
    with path.open("wb") as file:
        file.writelines(pieces)
