"""The one way that kernels are compiled, and the form in which they take arrays."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.extending import intrinsic
from numpy.typing import DTypeLike

# Full fastmath would let LLVM assume that NaN and infinity never occur.
_FLAGS: dict[str, Any] = {"nogil": True, "fastmath": {"reassoc", "contract"}, "error_model": "numpy"}
_FLAGS["no_cfunc_wrapper"] = True  # an entry point for C callers would only take time to compile


@cache
def _source_stamp() -> bytes:
    """A hash of this package's files, and of every other file that defines a kernel."""
    here = Path(__file__).parent
    files = ((path.parent, path.read_bytes()) for path in sorted(here.parent.rglob("*.py")))
    return hashlib.sha256(b"".join(text for folder, text in files if folder == here or b"kernels.jit" in text)).digest()


class _CacheFiles(IndexDataCacheFile):
    """Numba writes the index before the code, so a failed write can leave it pointing to older code."""

    def save(self, key: Any, data: Any) -> None:
        super().save(key, (self._source_stamp, key, data))

    def load(self, key: Any) -> Any:
        found = super().load(key)
        return found[2] if found and found[:2] == (self._source_stamp, key) else None


class _Cache(FunctionCache):
    """Numba's own cache misses a change to a helper in another file, and raises if its files are damaged."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp(), _source_stamp()
        self._cache_file = _CacheFiles(self.cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # unpickling a damaged file can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):  # a full disk, or a damaged index that could not be replaced
            super().save_overload(signature, compiled)


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile at the first call, release the GIL, and cache on disk where that is possible."""
    compiled = numba.njit(**_FLAGS)(function)
    with suppress(RuntimeError, OSError):  # neither the install nor the user's cache directory is writable
        compiled._cache = _Cache(function)
    return compiled


def inlined(function: Callable[..., Any]) -> Callable[..., Any]:
    """A helper that is pasted into the kernels that call it, so its vectors stay in registers.

    Only kernels may call it: it has no entry point for Python, which would take as long to compile as its body.
    """
    return numba.njit(forceinline=True, no_cpython_wrapper=True, **_FLAGS)(function)


def frozen(array: np.ndarray, dtype: DTypeLike | None = None) -> np.ndarray:
    """A C-contiguous, read-only view, so that writable and read-only data share one compiled signature."""
    view = np.ascontiguousarray(array, dtype).view()
    view.flags.writeable = False
    return view


@intrinsic
def read_only(typing: Any, array: Any) -> Any:
    """``frozen`` for use inside a kernel, so that a kernel it calls is not compiled a second time."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        context.nrt.incref(builder, array, args[0])
        return args[0]

    return array.copy(readonly=True)(array), emit
