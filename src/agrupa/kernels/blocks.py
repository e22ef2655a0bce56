"""Rows that come a block at a time, from files or from Dask. Rows in memory are one block.

A source has parts (a row group, a range of bytes, a partition), each of which one reader turns into blocks. Work is
a function of a block and the number of its first row, and only its small results are brought together.
"""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import accumulate
from operator import add
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from agrupa.kernels.chunks import thread_count
from agrupa.kernels.spill import Spill

type Step = Callable[[Any, int], Any]

BLOCK_BYTES = 1 << 24
_MOST_AT_ONCE = 2  # bounds the memory on any machine; the kernels spread each block over the other cores

# Told the rows that a pass has done, and how many it has in all if that is known.
watcher: ContextVar[Callable[[int, int | None], None]] = ContextVar("watcher", default=lambda done, total: None)


class Part(NamedTuple):
    what: Any
    first: int = 0
    length: int | None = None  # rows past it are left out


@dataclass(frozen=True, eq=False)
class Blocks:
    """A block is an array, a data frame, or a tuple of them that have the same rows."""

    parts: Sequence[Part]
    read: Callable[[Any], Iterable[Any]]
    n_jobs: int | None = None
    steps: tuple[Step, ...] = ()
    on_workers: ClassVar[bool] = False

    def __len__(self) -> int:
        return sum(part.length or 0 for part in self.parts)

    def with_lengths(self, lengths: Sequence[int]) -> Self:
        places = zip(self.parts, accumulate(lengths, initial=0), lengths, strict=False)
        return replace(self, parts=[Part(part.what, first, length) for part, first, length in places])

    def map(self, step: Step) -> Self:
        """Nothing is computed until the blocks are asked for."""
        return replace(self, steps=(*self.steps, step))

    def beside(self, other: Blocks) -> Self:
        """Pairs of these blocks, as they are read, and of others that were made from them and then kept."""
        pairs = zip(self.parts, other.parts, strict=True)
        parts = [part._replace(what=(part.what, twin.what)) for part, twin in pairs]
        return replace(self, parts=parts, read=partial(_read_pair, self.read, other.reader()))

    def reader(self) -> Callable[[Any], Iterable[Any]]:
        """``read`` followed by the steps, for steps that do not need row numbers."""
        read, steps = self.read, self.steps
        return lambda what: (through(steps, block, 0) for block in read(what))

    def __iter__(self) -> Iterator[Any]:
        return (block for _, block in self._numbered())

    def by_part(self) -> list[list[Any]]:
        """Every block, for blocks that are small."""
        found: list[list[Any]] = [[] for _ in self.parts]
        for number, block in self._numbered():
            found[number].append(block)
        return found

    def fold[Result](self, step: Callable[[Any, int], Result], combine: Callable[..., Any]) -> Result:
        """Combine the results of all blocks in their order. ``combine`` must be associative."""
        return reduce(combine, self.map(step))

    def take(self, rows: np.ndarray, join: Callable[[list[Any], list[Any]], list[Any]] = add) -> list[Any]:
        """The pieces of the blocks that hold these rising row numbers. Parts that hold none are not read."""
        ends = np.searchsorted(rows, [(part.first, part.first + (part.length or 0)) for part in self.parts])
        parts = [part for part, (low, high) in zip(self.parts, ends, strict=True) if low < high]
        return replace(self, parts=parts).fold(partial(_pick, rows), join) if parts else []

    def kept(self) -> Self:
        """The same blocks, which must be tuples of arrays, computed now and cheap to go through again."""
        spill = Spill()
        places = self.map(lambda arrays, _: spill.put(arrays)).by_part()
        parts = [part._replace(what=own) for part, own in zip(self.parts, places, strict=True)]
        return replace(self, parts=parts, read=spill.read, steps=())

    def cached(self) -> Self:
        """``kept`` if the rows are in memory already; otherwise the blocks are computed on each pass."""
        return self

    def call[Result](self, function: Callable[[], Result]) -> Result:
        """Run a function where the blocks are read."""
        return function()

    def joined(self, like: np.ndarray) -> Any:
        """Blocks that have the type and the columns of ``like``, as one array."""
        whole, start = np.empty((len(self), *like.shape[1:]), like.dtype), 0
        for block in self:
            whole[start : start + len(block)] = block
            start += len(block)
        return whole

    def _numbered(self) -> Iterator[tuple[int, Any]]:
        """One thread reads and others work on the blocks, while the caller may write what comes of them."""
        threads, tell, done, total = min(thread_count(self.n_jobs), _MOST_AT_ONCE), watcher.get(), 0, len(self)
        source = ((number, *read) for number, part in enumerate(self.parts) for read in read_part(self.read, part))
        waiting: deque[tuple[int, Future[Any]]] = deque()
        reader, pool = ThreadPoolExecutor(1, "agrupa-reader"), ThreadPoolExecutor(threads, "agrupa-blocks")
        try:
            ahead = reader.submit(next, source, None)
            while read := ahead.result():
                ahead = reader.submit(next, source, None)
                number, block, start = read
                waiting.append((number, pool.submit(through, self.steps, block, start)))
                done += _length(block)
                tell(done, total or None)
                if len(waiting) > threads:
                    yield waiting[0][0], waiting.popleft()[1].result()
            while waiting:
                yield waiting[0][0], waiting.popleft()[1].result()
        finally:
            for executor in (reader, pool):
                executor.shutdown(cancel_futures=True)
            source.close()


class HeldBlocks(Blocks):
    """Blocks in memory, which need neither a reading thread nor a temporary file."""

    def kept(self) -> Self:
        parts = [part._replace(what=own) for part, own in zip(self.parts, self.by_part(), strict=True)]
        return replace(self, parts=parts, read=iter, steps=())

    cached = kept

    def _numbered(self) -> Iterator[tuple[int, Any]]:
        for number, part in enumerate(self.parts):
            yield from ((number, through(self.steps, *read)) for read in read_part(self.read, part))


def one_block(rows: Any) -> Blocks:
    return HeldBlocks([Part([rows], 0, len(rows))], iter)


def is_dask(data: Any) -> bool:
    dask = sys.modules.get("dask")
    return dask is not None and dask.is_dask_collection(data)


def read_part(read: Callable[[Any], Iterable[Any]], part: Part) -> Iterator[tuple[Any, int]]:
    """The blocks of a part that have rows, each with the number of its first."""
    done = 0
    for block in read(part.what) if part.length != 0 else ():
        if part.length is not None and done + _length(block) > part.length:
            block = _head(block, part.length - done)
        if _length(block):
            yield block, part.first + done
            done += _length(block)
    if part.length is not None and done < part.length:
        raise ValueError("The data changed while they were being read: some rows are gone.")


def through(steps: Sequence[Step], block: Any, start: int) -> Any:
    for step in steps:
        block = step(block, start)
    return block


def rows_in_a_block(n_columns: int) -> int:
    """The results for a row, and the steps towards them, take about as much room as eight cells."""
    return max(BLOCK_BYTES // (8 * (n_columns + 8)), 1)


def slices(whole: Any) -> Iterator[Any]:
    """An array or a data frame, cut into blocks."""
    step = rows_in_a_block(whole.shape[1])
    rows = getattr(whole, "iloc", whole)
    return (rows[start : start + step] for start in range(0, len(whole), step))


def _length(block: Any) -> int:
    return _length(block[0]) if isinstance(block, tuple) else len(block)


def _head(block: Any, count: int) -> Any:
    if isinstance(block, tuple):
        return tuple(_head(member, count) for member in block)
    return getattr(block, "iloc", block)[:count]


def _pick(rows: np.ndarray, block: Any, start: int) -> list[Any]:
    low, high = np.searchsorted(rows, [start, start + len(block)])
    if high - low == len(block):
        return [block]
    return [getattr(block, "iloc", block)[rows[low:high] - start]] if low < high else []


def _read_pair(read: Callable[[Any], Iterable[Any]], other: Callable[[Any], Iterable[Any]], what: Any) -> Iterator[Any]:
    return zip(filter(_length, read(what[0])), other(what[1]), strict=False)
