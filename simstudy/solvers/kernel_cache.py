"""numba's cache of machine code, made safe against damage and shared between processes."""

import gc
import hashlib
import pickle
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from numba.core import caching, serialize
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys

LONGEST_WAIT = 120  # seconds, for another process to compile a kernel


class _NotCachedError(Exception):
    """The kernel has to be compiled, by this process or by another."""


class _Checksummed(caching.CompileResultCacheImpl):
    """One flipped bit in machine code could crash a fit, or change its numbers."""

    def reduce(self, result: Any) -> tuple[bytes, bytes]:
        content = serialize.dumps(super().reduce(result))
        return hashlib.sha256(content).digest(), content

    def rebuild(self, context: Any, stored: tuple[bytes, bytes]) -> Any:
        checksum, content = stored
        if hashlib.sha256(content).digest() != checksum:
            return None
        return super().rebuild(context, pickle.loads(content))


class KernelCache(caching.FunctionCache):
    """A cache in which whatever cannot be read is compiled again, by one process at a time."""

    _impl_class = _Checksummed
    _may_compile = False

    def load_or_compile(self, compile_kernel: Callable[[Any], Any], signature: Any) -> Any:
        """Run numba's own `compile_kernel`, which asks this cache first."""
        with suppress(_NotCachedError):
            return compile_kernel(signature)
        from filelock import FileLock  # slow to import, and seldom needed

        lock = FileLock(Path(self.cache_path, f"{self._py_func.__name__}.lock"), LONGEST_WAIT)
        # Under numba's own lock, whoever listens to it sees the wait as time spent compiling.
        with global_compiler_lock, ExitStack() as stack:
            with suppress(OSError, NotImplementedError):  # without a lock, work is only repeated
                stack.enter_context(lock)
            if gc.isenabled():  # compiling makes millions of objects, and little garbage
                gc.disable()
                stack.callback(gc.enable)
            self._may_compile = True
            stack.callback(setattr, self, "_may_compile", False)
            return compile_kernel(signature)

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba would first import all that it needs to compile, which takes longer than loading.
        rtsys.initialize(context)
        try:
            found = self._load_overload(signature, context)
        except Exception:  # a damaged pickle can raise anything
            found = None
        if found is not None and found.signature.args == tuple(signature):
            return found
        if not self._may_compile:
            raise _NotCachedError
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(OSError):  # on a full disk, the kernel still serves this process
            try:
                super().save_overload(signature, result)
            except Exception:  # the index is damaged
                self.flush()
                super().save_overload(signature, result)
