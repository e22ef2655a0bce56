"""A streamed table with the group of each row. Only counts and a sample are held in memory."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from agrupa.analysis.labelled import Counted, Judged, Labelled
from agrupa.kernels.blocks import Blocks, Part, read_part
from agrupa.tables.read import Table
from agrupa.tables.stream import Stream
from agrupa.tables.survey import Rules
from agrupa.tables.write import TextForm, check_workbook_rows, side_by_side
from agrupa.tables.write_blocks import write_blocks

Judge = Callable[[pd.DataFrame, int], Judged]  # of a block of cells, and the number of its first row


@dataclass(frozen=True, repr=False, eq=False)
class Streamed(Counted):
    """Offers what ``Labelled`` does. On Dask, whatever has a value for each row is lazy."""

    stream: Stream
    rules: Rules
    judge: Judge
    at_hand: Labelled  # a sample, whose notes are about all rows
    numbers: np.ndarray  # of the sample's rows
    n_clusters: int
    kept: Blocks | None = None  # what was judged of each block, if that is stored, before ``numbering``
    numbering: np.ndarray | None = None
    known_tally: np.ndarray | None = None

    @property
    def read(self) -> Table:
        return self.at_hand.read

    def row_numbers(self, places: np.ndarray) -> np.ndarray:
        return self.numbers[places]

    @cached_property
    def labels(self) -> Any:
        return self._for_each_row(0)

    @cached_property
    def confidence(self) -> Any:
        return self._for_each_row(1)

    @cached_property
    def outlier(self) -> Any:
        return self._for_each_row(2)

    @cached_property
    def tally(self) -> np.ndarray:
        n_clusters = self.n_clusters
        if self.known_tally is not None:
            return self.known_tally
        return self._judged().fold(lambda judged, _: judged.tally(n_clusters), np.add)

    @property
    def n_totals(self) -> int:
        return len(self.rules.totals)

    @property
    def table(self) -> Any:
        return self._lazy_table() if self.stream.blocks.on_workers else self._whole().table

    def write(self, path: Path) -> None:
        if path.suffix.lower() == ".xlsx":
            check_workbook_rows(len(self.stream.blocks))
            return self._whole().write(path)
        sample, judge, numbering = self.at_hand, self.judge, self.numbering
        if self.kept is None:
            frames = self.stream.blocks.map(lambda cells, start: _to_write(cells, judge(cells, start)))
        else:
            pairs = self.stream.blocks.beside(self.kept)
            frames = pairs.map(lambda pair, _: _to_write(pair[0], _final(numbering, pair[1])))
        write_blocks(path, frames, _to_write(sample.read.source.cells, sample.judged), TextForm.of(sample.read))

    def _judged(self) -> Blocks:
        if self.kept is None:
            return self.stream.blocks.map(self.judge)
        return self.kept.map(partial(_final, self.numbering))

    def _for_each_row(self, field: int) -> Any:
        return self._judged().map(lambda judged, _: judged[field]).joined(self.at_hand.judged[field][:0].copy())

    def _whole(self) -> Labelled:
        cells = self.stream.whole().cells
        judged = self.judge(cells, 0) if self.kept is None else map(np.concatenate, zip(*self._judged(), strict=True))
        return Labelled(self.rules.block(cells, 0), Judged(*judged), self.n_clusters)

    def _lazy_table(self) -> Any:
        import dask
        import dask.dataframe as dd

        frame, blocks = self.stream.frame, self.stream.blocks
        given = hasattr(frame, "divisions")
        rows = dd.utils.make_meta(frame) if given else self.read.values.iloc[:0].copy()
        empty = pd.concat([rows, self.at_hand.added().iloc[:0].set_axis(rows.index)], axis=1)
        label = dask.delayed(partial(_labelled_part, blocks.read, self.judge, None if given else self.rules, empty))
        divisions = frame.divisions if given and frame.known_divisions else None
        return dd.from_delayed([label(*part) for part in blocks.parts], empty, divisions, verify_meta=False)


def _final(numbering: np.ndarray | None, arrays: tuple[np.ndarray, ...], _: int = 0) -> Judged:
    return Judged(*arrays) if numbering is None else Judged(*arrays).renumbered(numbering)


def _to_write(cells: pd.DataFrame, judged: Judged) -> pd.DataFrame:
    return side_by_side(cells, judged.frame(cells.columns).round(4))


def _labelled_part(read: Callable[..., Any], judge: Judge, rules: Rules | None, empty: pd.DataFrame, *part: Any) -> Any:
    """Without ``rules``, the part is a partition of the user's frame, which keeps its cells and its index."""

    def frames() -> Iterator[pd.DataFrame]:
        for cells, start in read_part(read, Part(*part)):
            if rules is None:
                rows = part[0].iloc[start - part[1] :][: len(cells)]
            else:
                rows = rules.block(cells, start).values.set_axis(pd.RangeIndex(start, start + len(cells)))
            yield pd.concat([rows, judge(cells, start).frame(cells.columns).set_axis(rows.index)], axis=1)

    return pd.concat(list(frames()) or [empty])
