"""A file that is read several times, and so must stay as it was."""

import gzip
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from agrupa.tables.opening import naming


@dataclass(frozen=True)
class Stored:
    path: Path  # absolute, since a worker has its own current folder
    name: str
    size: int
    changed: int
    packed: bool = False

    @classmethod
    def at(cls, path: Path, name: str, packed: bool = False) -> "Stored":
        now = path.stat()
        return cls(path.absolute(), name, now.st_size, now.st_mtime_ns, packed)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The unpacked bytes. Mistakes found while they are read get the file's name."""
        with naming(self.name), self.path.open("rb") as file:
            self._check(file)
            unpacked: Any = gzip.GzipFile(fileobj=file) if self.packed else file
            try:
                yield unpacked
            except (EOFError, gzip.BadGzipFile, zlib.error):
                raise ValueError("The gzip file is damaged or cut short.") from None
            with self.path.open("rb") as again:
                self._check(again)

    def _check(self, file: IO[bytes]) -> None:
        now = os.fstat(file.fileno())
        if (now.st_size, now.st_mtime_ns) != (self.size, self.changed):
            raise ValueError("The file has changed since it was first read.")
