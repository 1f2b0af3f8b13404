"""Calling users' functions so that they harm neither each other nor reproducibility."""

import inspect
import random
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from enum import IntEnum
from typing import Any, TypeVar

import numpy as np

from simstudy.core.streams import Stream

T = TypeVar("T")


class Role(IntEnum):
    """Each role has its own seeds for the global generators. Never change these numbers."""

    DGP = 0
    METHOD = 1
    METRIC = 2
    VALIDATION = 3
    TEST = 4


class GlobalGenerators:
    """Seeds NumPy's and Python's global generators for a call, and puts them back afterwards."""

    def call(self, function: Callable[[], T], seed: int, replication: int, role: Role) -> T:
        saved_numpy, saved_python = np.random.get_state(), random.getstate()
        _seed(_words(seed, replication, role), np.random, random)
        try:
            return function()
        finally:
            np.random.set_state(saved_numpy)
            random.setstate(saved_python)


class WatchedGenerators(GlobalGenerators):
    """Gives the same results much sooner, in a process where nothing else needs the generators.

    Seeding costs more than a small fit, and few functions use these generators. So twins follow
    them, and a call that leaves them in step with their twins was not affected by them. Once a
    call does use them it is made again, seeded, and so are all later calls in its role.
    """

    def __init__(self) -> None:
        self._numpy, self._python = np.random.RandomState(), random.Random()
        self._uses: dict[Role, bool] = {}
        self._in_step = self._busy = False

    def call(self, function: Callable[[], T], seed: int, replication: int, role: Role) -> T:
        if self._busy:  # the outer call may be in the middle of its own stream
            return super().call(function, seed, replication, role)
        self._busy = True
        try:
            if self._uses.get(role) is False:
                if not self._in_step:
                    self._reseed(_words(0, 0, role), twins=True)
                try:
                    result = function()
                    if self._untouched():
                        return result
                except Exception:
                    if self._untouched():
                        raise
                self._uses[role] = True
            is_first = role not in self._uses
            self._reseed(_words(seed, replication, role), twins=is_first)
            try:
                return function()
            finally:
                self._uses[role] = not (is_first and self._untouched())
        finally:
            self._busy = False

    def _reseed(self, words: Any, twins: bool) -> None:
        _seed(words, np.random, random)
        self._in_step = twins
        if twins:
            _seed(words, self._numpy, self._python)

    def _untouched(self) -> bool:
        self._in_step = (
            random.random() == self._python.random() and np.random.random() == self._numpy.random()
        )
        return self._in_step


_generators = GlobalGenerators()


def call_seeded(function: Callable[[], T], seed: int, replication: int, role: Role) -> T:
    """Call with the global generators seeded. It may be called twice, so it makes its inputs."""
    return _generators.call(function, seed, replication, role)


def own_the_generators() -> None:
    """Declare that this process is a worker, whose global generators need not be put back."""
    global _generators
    _generators = WatchedGenerators()


def _words(seed: int, replication: int, role: Role) -> Any:
    return Stream.USER_CODE.generator(seed, replication, role).integers(2**32, size=4)


def _seed(words: Any, numpy: Any, python: Any) -> None:
    numpy.seed(words)
    python.seed(words.tobytes())


def parameters(function: Callable[..., object]) -> list[inspect.Parameter]:
    """Return a function's named parameters, as far as Python can tell."""
    try:
        found = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return []
    return [one for one in found if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)]


def copied(value: Any) -> Any:
    """Return a copy that a user's function may write to."""
    if type(value) is np.ndarray or hasattr(value, "iloc"):
        return value.copy()
    if isinstance(value, Mapping):
        return {name: copied(entry) for name, entry in value.items()}
    return deepcopy(value)


@contextmanager
def without_bytecode() -> Iterator[None]:
    """For importing users' modules: a cached one would miss an edit made within the second."""
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        yield
    finally:
        sys.dont_write_bytecode = before
