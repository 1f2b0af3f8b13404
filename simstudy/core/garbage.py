"""Sparing the garbage collector the objects that a process keeps to its end."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def starting_up() -> Iterator[None]:
    """Keep the collector from searching what is imported here. Use it in our own processes only."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
