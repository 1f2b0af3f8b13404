"""What a worker is doing, in memory that its supervisor can read even while the worker hangs."""

import builtins
import mmap
import os
import sys
from collections.abc import Callable
from typing import Any

SIZE = 32  # bytes
IDLE, DRAWING, MEASURING = 0, -1, -2  # a step above zero is the fit of that method, from 1


def shared_memory(file: str) -> mmap.mmap:
    """Map a file, which Windows then deletes as soon as no process maps it."""
    descriptor = os.open(file, os.O_RDWR | getattr(os, "O_TEMPORARY", 0))
    try:
        return mmap.mmap(descriptor, SIZE)
    finally:
        os.close(descriptor)


class Activity:
    def __init__(self, memory: Any = None) -> None:
        self._cells = memoryview(bytearray(SIZE) if memory is None else memory).cast("q")

    def begin(self, step: int, replication: int = 0) -> None:
        cells = self._cells
        cells[0] += 1
        cells[1], cells[2] = step, replication

    @property
    def current(self) -> tuple[int, int, int]:
        """A count of the steps so far, the step, and its replication."""
        return self._cells[0], self._cells[1], self._cells[2]

    @property
    def is_loading(self) -> bool:
        return self._cells[3] > 0

    def watch_loading(self) -> None:
        """From now on, mark the time in which this process imports a module or numba compiles."""
        plain_import, listening = builtins.__import__, False

        def marked_import(*arguments: Any, **keywords: Any) -> Any:
            nonlocal listening
            self._cells[3] += 1
            try:
                return plain_import(*arguments, **keywords)
            finally:
                self._cells[3] -= 1
                events = sys.modules.get("numba.core.event")
                if not listening and hasattr(events, "register"):
                    listening = True
                    _listen_to_compiler(events, self._mark)

        builtins.__import__ = marked_import

    def _mark(self, change: int) -> None:
        self._cells[3] += change


def _listen_to_compiler(events: Any, mark: Callable[[int], None]) -> None:
    methods = {"on_start": lambda *_: mark(1), "on_end": lambda *_: mark(-1)}
    events.register("numba:compiler_lock", type("Compiling", (events.Listener,), methods)())
