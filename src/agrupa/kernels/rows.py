"""An array that exists only as blocks, and the few ways in which methods use all the rows of any array.

To these functions an array in memory is a single block, so a method that keeps to them serves both.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from agrupa.kernels.blocks import Blocks, Part, is_dask, one_block, slices
from agrupa.kernels.nearest import nearest


@dataclass(frozen=True, eq=False)
class Rows:
    blocks: Blocks
    like: np.ndarray  # one row of zeros, with the type and the columns of the blocks
    internal: bool = False  # nobody will read an estimator's results for each row, so they are left uncomputed

    def __len__(self) -> int:
        return len(self.blocks)

    @property
    def shape(self) -> tuple[int, ...]:
        return len(self), *self.like.shape[1:]

    @property
    def dtype(self) -> np.dtype:
        return self.like.dtype

    def __getitem__(self, rows: Any) -> np.ndarray:
        """Fetch a slice, or the rows with these numbers, in one pass."""
        rows = np.arange(*rows.indices(len(self))) if isinstance(rows, slice) else rows
        rising, places = np.unique(rows, return_inverse=True)
        return np.concatenate([self.like[:0], *self.blocks.take(rising)])[places]

    def map(self, function: Callable[[np.ndarray], np.ndarray]) -> Rows:
        like = np.zeros_like(function(self.like))
        return Rows(self.blocks.map(lambda block, _: function(block)), like, self.internal)

    def astype(self, dtype: DTypeLike, copy: bool = False) -> Rows:
        return self if self.dtype == dtype else self.map(lambda block: block.astype(dtype))

    def where(self, keep: Callable[[np.ndarray], np.ndarray]) -> Rows:
        """The rows that ``keep`` marks in each block. Counting them takes a pass."""
        counts = self.blocks.map(lambda block, _: np.count_nonzero(keep(block))).by_part()
        read = self.blocks.reader()
        blocks = replace(self.blocks, read=lambda what: (block[keep(block)] for block in read(what)), steps=())
        return replace(self, blocks=blocks.with_lengths([int(sum(own)) for own in counts]))

    def kept(self) -> Rows:
        """The same rows, computed now and cheap to go through again."""
        return replace(self, blocks=self.blocks.map(lambda block, _: (block,)).kept().map(lambda own, _: own[0]))

    def total(self, function: Callable[[np.ndarray], tuple[Any, ...]]) -> tuple[Any, ...]:
        return self.blocks.fold(lambda block, _: function(block), _added)


AnyRows = np.ndarray | Rows


def internal_rows(X: np.ndarray) -> Rows:
    return Rows(one_block(X), np.zeros((1, *X.shape[1:]), X.dtype), internal=True)


def rows_of(X: Any, n_jobs: int | None) -> Rows:
    """The blocks of a two-dimensional Dask array or memory map."""
    like = np.zeros((1, X.shape[1]), X.dtype)
    if not is_dask(X):
        return Rows(Blocks([Part(np.asarray(X), 0, len(X))], slices, n_jobs), like)
    from agrupa.kernels.dask_blocks import DaskBlocks

    if np.isnan(X.shape[0]):
        X = X.copy().compute_chunk_sizes()
    chunks = X.rechunk({1: -1}).to_delayed().ravel()
    return Rows(DaskBlocks([*map(Part, chunks)], slices).with_lengths(X.chunks[0]), like)


def fold[Result](
    X: AnyRows, step: Callable[[np.ndarray, int], Result], combine: Callable[[Result, Result], Result]
) -> Result:
    """``step`` gets a block and the number of its first row."""
    return X.blocks.fold(step, combine) if isinstance(X, Rows) else step(X, 0)


def per_row(X: AnyRows, function: Callable[[np.ndarray], np.ndarray]) -> Any:
    """A result for each row, to hand to the user: a lazy Dask array if X came from one."""
    if not isinstance(X, Rows):
        return function(X)
    results = X.map(function)
    return results if X.internal else results.blocks.joined(results.like)


def winners_and_hits(X: AnyRows, prototypes: np.ndarray, n_jobs: int | None) -> tuple[AnyRows, np.ndarray]:
    """Each row's nearest prototype, to be used through ``per_row``, and the number of rows that each one wins."""
    size = len(prototypes)

    def search(rows: np.ndarray) -> np.ndarray:
        return nearest(rows, prototypes, n_jobs)[0]

    winners = X.map(search) if isinstance(X, Rows) else search(X)
    return winners, fold(winners, lambda block, _: np.bincount(block, minlength=size), np.add)


def lowest(X: AnyRows, score: Callable[[np.ndarray, int], np.ndarray], count: int, limit: float = np.inf) -> Any:
    """The numbers and scores of at most ``count`` rows that score lowest, and no more than ``limit``.

    They are in rising order of score and then of number, so that where blocks end makes no difference.
    """

    def best(rows: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        order = np.argsort(scores, kind="stable")[:count]
        return rows[order], scores[order]

    def step(block: np.ndarray, start: int) -> tuple[np.ndarray, np.ndarray]:
        scores = score(block, start)
        rows = np.flatnonzero(scores <= limit) if limit < np.inf else None
        scores = scores if rows is None else scores[rows]
        bar = np.partition(scores, count - 1)[count - 1] if len(scores) > count else np.inf
        under = np.flatnonzero(scores <= bar)
        return best(start + (under if rows is None else rows[under]), scores[under])

    return fold(X, step, lambda one, other: best(*map(np.concatenate, zip(one, other, strict=True))))


def farthest(
    X: AnyRows, probes: np.ndarray, count: int, n_jobs: int | None, least: float = -np.inf
) -> tuple[np.ndarray, np.ndarray]:
    """The numbers of the rows farthest from every probe, the farthest first, and their squared distances."""
    rows, scores = lowest(X, lambda block, _: -nearest(block, probes, n_jobs)[1], count, -least)
    return rows, -scores


def different_rows(X: AnyRows, count: int) -> np.ndarray:
    """The numbers of ``count`` rows that all differ, or of as many as there are."""

    def first(rows: np.ndarray, numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        kept = np.unique(rows, axis=0, return_index=True)[1][:count]
        return rows[kept], numbers[kept]

    return fold(
        X,
        lambda block, start: first(block, start + np.arange(len(block))),
        lambda one, other: first(*map(np.concatenate, zip(one, other, strict=True))),
    )[1]


def _added(one: tuple[Any, ...], other: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(left + right for left, right in zip(one, other, strict=True))
