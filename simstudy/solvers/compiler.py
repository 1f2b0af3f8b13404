"""The one way that kernels are compiled."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba import extending

Kernel = TypeVar("Kernel", bound=Callable[..., Any])

# No fastmath. With it, the order of a sum is the optimiser's choice, and a kernel that has just
# been compiled gives other last digits than the same kernel read from the cache.
_SETTINGS: dict[str, Any] = {"error_model": "numpy", "nogil": True}
_SOURCES = b"".join(file.read_bytes() for file in sorted(Path(__file__).parent.rglob("*.py")))
_VERSION = hashlib.sha256(_SOURCES).hexdigest()[:12]


def compiled(function: Kernel) -> Kernel:
    """A kernel that Python calls."""
    # numba names its cache after the function, and watches only the function's own file.
    function.__qualname__ += f"_{_VERSION}"
    try:
        return cast(Kernel, numba.njit(cache=True, **_SETTINGS)(function))
    except RuntimeError:  # no folder can be written to, so each process compiles for itself
        return cast(Kernel, numba.njit(**_SETTINGS)(function))


def inner(function: Kernel) -> Kernel:
    """A kernel that only kernels call. It cannot allocate, so it need not count references."""
    bare: dict[str, Any] = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Kernel, numba.njit(**bare, **_SETTINGS)(function))


def inlined(function: Kernel) -> Kernel:
    """A kernel that is compiled as part of its caller.

    Every kernel optimises anew all those that it calls, so a flatter call tree compiles sooner.
    """
    return cast(Kernel, numba.njit(inline="always", **_SETTINGS)(function))


def intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]:
    """An operation for kernels. Given the arguments' types, it returns how to write its code."""
    return cast(Callable[..., Any], extending.intrinsic(definition))
