"""The connection that ``--scheduler`` asks for. Dask is imported only then."""

from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Literal

from agrupa import __version__

_PATIENCE = 15  # seconds


def _version() -> str:
    return __version__


@contextmanager
def connected(address: str | None, stream: bool | None) -> Iterator[bool | Literal["dask"] | None]:
    """Yield the ``stream`` option to run with."""
    if address is None:
        yield stream
        return
    if stream is False:
        raise ValueError("Workers always read a block at a time, so --scheduler cannot go with --no-stream.")
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise ValueError("--scheduler needs Dask; install it with: pip install 'agrupa[dask]'") from None
    try:
        client = Client(address, timeout=_PATIENCE)
    except (OSError, ValueError) as error:
        raise ValueError(f"No Dask scheduler answers at {address} ({error}).") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=4 * _PATIENCE)
        except TimeoutError:
            raise ValueError(f"The scheduler at {address} has no workers.") from None
        if set(map(str, client.run(_version, on_error="return").values())) != {__version__}:
            raise ValueError(f"Every worker at {address} needs agrupa {__version__} installed.")
        try:
            yield "dask"
        except KilledWorker:
            raise ValueError("Several workers died on the same rows; they may need more memory.") from None
        except CancelledError:
            raise ValueError(f"The scheduler at {address} dropped the work, or the connection was lost.") from None
