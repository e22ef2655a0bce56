"""Write an experiment's tables and page: all of them or none."""

import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import pandas as pd

from agrupa.io.frames import open_frame
from agrupa.io.output_files import write_files
from agrupa.io.writing import write_table


def write_outputs(contents: Mapping[Path, pd.DataFrame | str], source: os.stat_result | None = None) -> list[Path]:
    """A frame becomes CSV, without its index, and text is written as it is. ``source`` is never overwritten."""
    write_files({path: partial(_write, content) for path, content in contents.items()}, [source])
    return list(contents)


def _write(content: pd.DataFrame | str, path: Path) -> None:
    if isinstance(content, str):
        path.write_text(content, "utf-8", errors="replace")
    elif content.empty:
        content.to_csv(path, index=False)
    else:  # as a labelled table is written, so that no method's title can run as a formula
        source = open_frame(content)
        write_table(path, source.blocks, content, source)
