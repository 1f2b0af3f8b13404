"""The one way that kernels are compiled."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial, wraps
from pathlib import Path
from typing import Any, NoReturn, TypeVar, cast

import numba
from numba import extending
from numba.core import codegen, compiler, types
from numba.core.registry import cpu_target

from simstudy.core.errors import RunError
from simstudy.solvers.kernel_cache import KernelCache

Kernel = TypeVar("Kernel", bound=Callable[..., Any])

# No fastmath. With it, the order of a sum is the optimiser's choice, and a kernel that has just
# been compiled gives other last digits than the same kernel read from the cache.
_SETTINGS: dict[str, Any] = {"error_model": "numpy", "nogil": True, "no_cfunc_wrapper": True}
_SOURCES = b"".join(file.read_bytes() for file in sorted(Path(__file__).parent.rglob("*.py")))
_VERSION = hashlib.sha256(_SOURCES).hexdigest()[:12]
HAS_AVX512 = "+avx512f" in (numba.config.CPU_FEATURES or codegen.get_host_cpu_features())


def compiled(function: Kernel) -> Kernel:
    """A kernel that Python calls."""
    return _cached(function, _SETTINGS)


def in_place(function: Kernel) -> Kernel:
    """A kernel that Python calls, and that makes no array. It is quicker to compile and to call."""
    return _cached(function, _SETTINGS | {"_nrt": False})


def _cached(function: Kernel, settings: dict[str, Any]) -> Kernel:
    # numba names its cache after the function, and watches only the function's own file.
    function.__qualname__ += f"_{_VERSION}"
    kernel: Any = numba.njit(**settings)(function)
    if not extending.is_jitted(kernel):
        return cast(Kernel, _refuse_to_interpret)
    with suppress(RuntimeError):  # no folder can be written to, so each process compiles for itself
        kernel._cache = KernelCache(function)
        kernel.compile = partial(kernel._cache.load_or_compile, kernel.compile)
    return cast(Kernel, kernel)


def inner(function: Kernel) -> Kernel:
    """A kernel that only kernels call. It cannot allocate, so it need not count references."""

    def signature_for(*arguments: Any) -> Any:
        return _compile_part(function, tuple(map(types.unliteral, arguments))).signature

    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        part = _compile_part(function, signature.args)
        context.add_linking_libs([part.library])
        return context.call_internal(builder, part.fndesc, signature, arguments)

    extending.type_callable(function)(lambda _: wraps(function)(signature_for))
    extending.lower_builtin(function, types.VarArg(types.Any))(call)
    return function


def intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]:
    """An operation for kernels. Given the arguments' types, it returns how to write its code."""
    return cast(Callable[..., Any], extending.intrinsic(definition))


def _refuse_to_interpret(*_: object) -> NoReturn:
    raise RunError(
        "numba's compiler is switched off, and simstudy's solvers cannot run without it."
        " Unset the environment variable NUMBA_DISABLE_JIT, and run again."
    )


class _Part(codegen.JITCodeLibrary):
    """Code that is left as it is, to be optimised once, within the kernel that Python calls.

    numba would otherwise make machine code of each inner kernel, with all those that it calls.
    """

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


@cache
def _compile_part(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    flags, target = compiler.Flags(), cpu_target.target_context
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = flags.no_rewrites = True
    flags.error_model = _SETTINGS["error_model"]
    library = _Part(target.codegen(), function.__qualname__)
    return compiler.compile_extra(
        cpu_target.typing_context, target, function, arguments, None, flags, {}, library
    )
