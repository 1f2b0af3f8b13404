"""Sparing the garbage collector the objects that a process keeps to its end."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def starting_up() -> Iterator[None]:
    """For the imports of a process that is our own. Searching them adds a sixth to their time."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
