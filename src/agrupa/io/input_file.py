"""A file that is read several times, and so must stay as it was."""

import gzip
import os
import zlib
from collections.abc import Iterator
from compression import zstd
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

_COMPRESSIONS = {b"\x1f\x8b": "gzip", b"\x28\xb5\x2f\xfd": "zstd"}  # by how a file begins
_UNPACKERS: dict[str, Any] = {"gzip": gzip.open, "zstd": zstd.open}


@dataclass(frozen=True)
class InputFile:
    path: Path  # absolute, since a worker has its own current folder
    name: str
    size: int
    changed: int
    compression: str | None

    @classmethod
    def at(cls, path: Path, name: str) -> InputFile:
        with path.open("rb") as file:
            now, start = os.fstat(file.fileno()), file.read(4)
        compression = next((kind for mark, kind in _COMPRESSIONS.items() if start.startswith(mark)), None)
        return cls(path.absolute(), name, now.st_size, now.st_mtime_ns, compression)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The unpacked bytes. Mistakes found while they are read get the file's name."""
        try:
            self._check()
            with self.path.open("rb") as file:
                yield _UNPACKERS[self.compression](file) if self.compression else file
            self._check()
        except EOFError, gzip.BadGzipFile, zlib.error, zstd.ZstdError:
            raise ValueError(f"{self.name}: The {self.compression} file is damaged or cut short.") from None
        except ValueError as error:
            raise ValueError(f"{self.name}: {error}") from None

    def _check(self) -> None:
        now = self.path.stat()
        if (now.st_size, now.st_mtime_ns) != (self.size, self.changed):
            raise ValueError("The file has changed since it was first read.")
