"""Blocks whose parts are Dask's tasks. This module is imported only once a Dask object or a scheduler is given."""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any, ClassVar, Self

import cloudpickle
import dask
import numpy as np

from agrupa.kernels.blocks import Blocks, Part, Step, read_part, through, watcher
from agrupa.kernels.chunks import on_this_thread

_FAN_IN = 16


class Sealed:
    """A function that Dask does not search for collections, and that plain pickle can store though it has closures."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.__name__ = "agrupa"  # what Dask calls the tasks

    def __call__(self, *arguments: Any) -> Any:
        return self.function(*arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return cloudpickle.loads, (cloudpickle.dumps(self.function),)


@dataclass(frozen=True, eq=False)
class DaskBlocks(Blocks):
    """Every task is a pure function of its part, so Dask can repeat those of a lost worker."""

    on_workers: ClassVar[bool] = True

    def tasks(self, finish: Callable[[Iterator[Any], int], Any]) -> list[Any]:
        """For each part, a delayed call of ``finish`` on its blocks and its number."""
        run = dask.delayed(Sealed(partial(_run_part, self.read, self.steps, finish)), pure=False)
        return [run(number, *part) for number, part in enumerate(self.parts)]

    def __iter__(self) -> Iterator[Any]:
        return (block for task in self.tasks(_listed) for block in compute(task)[0])

    def by_part(self) -> list[list[Any]]:
        return self.each_part(_listed)

    def each_part(self, finish: Callable[[Iterator[Any], int], Any]) -> list[Any]:
        return list(compute(*self.tasks(finish)))

    def fold[Result](self, step: Callable[[Any, int], Result], combine: Callable[..., Any]) -> Result:
        """The workers combine results in a tree of fixed shape, and the client gets only its root."""
        tasks = self.map(step).tasks(partial(_folded, combine))
        merge = dask.delayed(partial(_merged, combine), pure=False)
        while len(tasks) > 1:
            tasks = [merge(*tasks[start : start + _FAN_IN]) for start in range(0, len(tasks), _FAN_IN)]
        return compute(tasks[0])[0][0]

    def kept(self) -> Self:
        if not has_client():  # Dask's own threads would keep everything in this process's memory
            with dask.config.set(scheduler="threads"):
                return super().kept()
        held = dask.persist(*self.tasks(_listed))
        parts = [part._replace(what=own) for part, own in zip(self.parts, held, strict=True)]
        return replace(self, parts=parts, read=iter, steps=())

    def call[Result](self, function: Callable[[], Result]) -> Result:
        return compute(dask.delayed(function, pure=False)())[0]

    def joined(self, like: np.ndarray) -> Any:
        """A lazy Dask array, with a chunk for each part."""
        import dask.array as da

        pairs = zip(self.tasks(partial(_concatenated, like[:0])), self.parts, strict=True)
        return da.concatenate(
            [da.from_delayed(task, (part.length, *like.shape[1:]), like.dtype) for task, part in pairs]
        )


def has_client() -> bool:
    if "distributed" not in sys.modules:
        return False
    try:
        return bool(sys.modules["distributed"].get_client())
    except ValueError:
        return False


def compute(*tasks: Any) -> tuple[Any, ...]:
    watcher.get()(0, None)
    return dask.compute(*tasks)


def _run_part(
    read: Callable[..., Any], steps: Sequence[Step], finish: Callable[..., Any], number: int, *part: Any
) -> Any:
    with on_this_thread():  # Dask already runs a task on each core
        return finish((through(steps, block, start) for block, start in read_part(read, Part(*part))), number)


def _listed(blocks: Iterator[Any], _: int) -> list[Any]:
    return list(blocks)


def _concatenated(empty: np.ndarray, blocks: Iterator[np.ndarray], _: int) -> np.ndarray:
    return np.concatenate([empty, *blocks])


def _folded(combine: Callable[[Any, Any], Any], results: Iterator[Any], _: int = 0) -> list[Any]:
    """A list of the one result, or an empty list for a part without rows."""
    return next(([reduce(combine, results, first)] for first in results), [])


def _merged(combine: Callable[[Any, Any], Any], *folded: list[Any]) -> list[Any]:
    return _folded(combine, (result for own in folded for result in own))
