"""Calling users' functions so that they harm neither each other nor reproducibility."""

import inspect
import random
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from simstudy.core.streams import Stream


@contextmanager
def own_global_generators(seed: int, replication: int, role: int) -> Iterator[None]:
    """Seed NumPy's and Python's global generators for one call, then put them back.

    DGPs, estimators and metrics have different roles, so they never see the same numbers.
    """
    saved_numpy, saved_python = np.random.get_state(), random.getstate()
    words = Stream.USER_CODE.generator(seed, replication, role).integers(2**32, size=4)
    np.random.seed(words)
    random.seed(words.tobytes())
    try:
        yield
    finally:
        np.random.set_state(saved_numpy)
        random.setstate(saved_python)


def parameters(function: Callable[..., object]) -> list[str]:
    """The names of a function's parameters, as far as Python can tell."""
    try:
        return list(inspect.signature(function).parameters)
    except (TypeError, ValueError):
        return []


@contextmanager
def without_bytecode() -> Iterator[None]:
    """For importing users' modules: a cached one would miss an edit made within the second."""
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        yield
    finally:
        sys.dont_write_bytecode = before
