"""The one way that kernels are compiled, and the form in which they take arrays."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic
from numpy.typing import DTypeLike

# Full fastmath would let LLVM assume that NaN and infinity never occur.
_FLAGS: dict[str, Any] = {"nogil": True, "fastmath": {"reassoc", "contract"}, "error_model": "numpy"}
_FLAGS["no_cfunc_wrapper"] = True  # an entry point for C callers would only take time to compile


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile at the first call, release the GIL, and cache on disk where that is possible."""
    try:
        return numba.njit(cache=True, **_FLAGS)(function)
    except RuntimeError:  # neither the install nor the user's cache directory is writable
        return numba.njit(**_FLAGS)(function)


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
