"""Temporary files, for what is too large to hold and too costly to compute again."""

import os
import tempfile
import threading
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import IO

import numpy as np

Place = list[tuple[int, tuple[int, ...], np.dtype]]  # the offset, shape and type of each array


def scratch_folder() -> str:
    """TMPDIR if it is set. Otherwise /var/tmp comes first, because /tmp is often held in memory."""
    return "/var/tmp" if not os.environ.get("TMPDIR") and os.access("/var/tmp", os.W_OK) else tempfile.gettempdir()


@contextmanager
def scratch_errors() -> Iterator[None]:
    """A temporary file has no name to show, so a full disk is reported by its folder."""
    try:
        yield
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else str(error)
        advice = "for a temporary file; set TMPDIR to a folder with more room"
        raise OSError(error.errno, f"{cause} {advice}", scratch_folder()) from None


class Spill:
    """Arrays in a file without a name, which the system removes however the process ends."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile(dir=scratch_folder())  # noqa: SIM115  it lives as long as this object
        self._lock = threading.Lock()
        weakref.finalize(self, _discard, self._file)

    def put(self, arrays: Iterable[np.ndarray]) -> Place:
        place = []
        with self._lock, scratch_errors():
            for array in arrays:
                place.append((self._file.seek(0, os.SEEK_END), array.shape, array.dtype))
                self._file.write(np.ascontiguousarray(array).reshape(-1).data)
            self._file.flush()
        return place

    def read(self, places: Iterable[Place]) -> Iterator[tuple[np.ndarray, ...]]:
        for place in places:
            arrays = tuple(np.empty(shape, dtype) for _, shape, dtype in place)
            with self._lock:
                for array, (offset, _, _) in zip(arrays, place, strict=True):
                    self._file.seek(offset)
                    self._file.readinto(array.reshape(-1).data)
            yield arrays


def _discard(file: IO[bytes]) -> None:
    with suppress(OSError):  # closing tries once more to write what a full disk refused
        file.close()
