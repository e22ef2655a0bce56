"""Apply a function to each chunk of rows on a thread pool, and combine the results in order.

Chunk borders depend on the data's shape alone, so the number of threads cannot change a result.
"""

import math
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from numbers import Integral
from typing import Any

import numpy as np
from joblib import cpu_count
from threadpoolctl import ThreadpoolController

_CHUNK_WORK = 1 << 24  # multiply-adds: enough to dwarf the cost of handing a chunk to a thread
_CHUNK_CELLS = 1 << 20  # keeps a chunk, and any temporary of its size, near the cache
_ROW_MULTIPLE = 256

_thread = threading.local()
_cores = cache(cpu_count)


def thread_count(n_jobs: int | None) -> int:
    """None and -1 mean every core, -2 all but one, and so on."""
    if n_jobs is None:
        return _cores()
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise ValueError(f"n_jobs must be None or an integer other than 0, not {n_jobs!r}.")
    return int(n_jobs) if n_jobs > 0 else max(1, _cores() + 1 + n_jobs)


@cache
def _pool(threads: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(threads, "agrupa", initializer=lambda: setattr(_thread, "in_pool", True))


class _BlasLimit:
    """The limit is process-wide, so the first caller in sets it and the last one out lifts it."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.callers = 0
        self.limiter: Any = None


_blas = _BlasLimit()


@cache
def _blas_libraries() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  SciPy brings its own BLAS, which must be loaded to be found

    return ThreadpoolController().select(user_api="blas")


def _release_blas() -> None:
    """The thread that set a limit controls OpenBLAS until a ``with`` of its own ends; this one changes nothing."""
    with _blas_libraries().limit(limits=None):
        pass


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Keep BLAS from competing with the pool, and from rounding differently on another machine size."""
    with _blas.lock:
        if not _blas.callers:
            _blas.limiter = _blas_libraries().limit(limits=1)
            _release_blas()  # the last caller out may be another thread
        _blas.callers += 1
    try:
        yield
    finally:
        with _blas.lock:
            _blas.callers -= 1
            if not _blas.callers:
                _blas.limiter.restore_original_limits()
                _release_blas()


def _forget_threads() -> None:
    _pool.cache_clear()
    _blas.lock = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_threads)


@contextmanager
def on_this_thread() -> Iterator[None]:
    """Run chunks in place, for a caller that is itself one of many threads."""
    before, _thread.in_pool = getattr(_thread, "in_pool", False), True
    try:
        yield
    finally:
        _thread.in_pool = before


def map_tasks[Item, Result](
    function: Callable[[Item], Result], items: Sequence[Item], n_jobs: int | None = None
) -> Iterator[Result]:
    """Yield ``function(item)`` in order. A call from inside a task runs in place, so nesting cannot deadlock."""
    threads = thread_count(n_jobs)
    in_place = threads == 1 or len(items) < 2 or getattr(_thread, "in_pool", False)
    with one_blas_thread():
        yield from map(function, items) if in_place else _pool(threads).map(function, items)


def chunk_slices(shape: tuple[int, ...], row_work: int = 1) -> list[slice]:
    """Cut the rows of an array of this shape; ``row_work`` is about the multiply-adds that one row costs."""
    rows = min(_CHUNK_WORK // max(row_work, 1), _CHUNK_CELLS // max(math.prod(shape[1:]), 1))
    if shape[0] > rows:  # an even number of equal chunks leaves no thread waiting for the last one
        rows = math.ceil(shape[0] / (2 * math.ceil(shape[0] / max(2 * rows, 1))))
    rows = max(math.ceil(rows / _ROW_MULTIPLE), 1) * _ROW_MULTIPLE
    return [slice(start, min(start + rows, shape[0])) for start in range(0, shape[0], rows)]


def map_chunks[Result](
    function: Callable[..., Result], *arrays: np.ndarray | None, row_work: int = 1, n_jobs: int | None = None
) -> Iterator[Result]:
    """Yield ``function(*chunks)``, cutting all arrays at the same rows; None is passed on as it is."""
    assert arrays[0] is not None

    def run(rows: slice) -> Result:
        return function(*(None if array is None else array[rows] for array in arrays))

    return map_tasks(run, chunk_slices(arrays[0].shape, row_work), n_jobs)


def fill_chunks(
    function: Callable[..., object], *arrays: np.ndarray | None, row_work: int = 1, n_jobs: int | None = None
) -> None:
    """Run a function that writes its results into chunks of some of the arrays."""
    for _ in map_chunks(function, *arrays, row_work=row_work, n_jobs=n_jobs):
        pass


def sum_chunks(
    function: Callable[..., tuple[Any, ...]], *arrays: Any, row_work: int = 1, n_jobs: int | None = None
) -> tuple[Any, ...]:
    """Add up, term by term and in chunk order, the tuples of new arrays or numbers that the function returns.

    The first array may be ``Rows`` that come in blocks, if the others are None.
    """
    if not isinstance(arrays[0], np.ndarray):
        others = arrays[1:]
        return arrays[0].total(lambda block: sum_chunks(function, block, *others, row_work=row_work, n_jobs=n_jobs))
    parts = map_chunks(function, *arrays, row_work=row_work, n_jobs=n_jobs)
    totals = list(next(parts))
    for part in parts:
        for position, term in enumerate(part):
            totals[position] += term
    return tuple(totals)
