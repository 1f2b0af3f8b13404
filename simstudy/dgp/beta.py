"""Patterns of true coefficients."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from simstudy.core.arrays import Vector
from simstudy.core.errors import OptionError
from simstudy.core.options import Number, Numbers, Options, Positive, Whole
from simstudy.core.streams import Stream

FLOOR = 1e-100  # a decay stops here: a coefficient that underflowed would count as a true zero


@dataclass(frozen=True)
class Pattern(Options, ABC):
    @abstractmethod
    def coefficients(self, p: int, seed: int) -> Vector:
        """β, before any rescaling to a signal-to-noise ratio."""

    @abstractmethod
    def describe(self) -> str:
        """A phrase that names the coefficients."""

    def check_length(self, p: int) -> None:
        """Raise an OptionError if the pattern does not fit in p coefficients."""

    @property
    def is_zero(self) -> bool:
        return False


def _check_leading(s: int, p: int) -> None:
    if s > p:
        raise OptionError("s", f"is {s}, but there are only p = {p} coefficients: lower it.")


@dataclass(frozen=True)
class Sparse(Pattern):
    """s coefficients equal `value`, and the rest are zero."""

    s: Whole = 5
    value: Number = 1.0
    support: Literal["first", "even", "random"] = "first"

    def check_length(self, p: int) -> None:
        _check_leading(self.s, p)

    @property
    def is_zero(self) -> bool:
        return not (self.s and self.value)

    def coefficients(self, p: int, seed: int) -> Vector:
        beta = np.zeros(p)
        if self.support == "first":
            beta[: self.s] = self.value
        elif self.support == "even":
            beta[np.linspace(0, p - 1, self.s).round().astype(int)] = self.value
        else:  # a larger s keeps the smaller one's support
            beta[Stream.BETA.generator(seed, columns=p).permutation(p)[: self.s]] = self.value
        return beta

    def describe(self) -> str:
        if self.is_zero:
            return "all coefficients zero"
        where = {"first": "leading", "even": "evenly spaced", "random": "randomly placed"}
        return f"{self.s} {where[self.support]} nonzero coefficient{'s' * (self.s > 1)}"


@dataclass(frozen=True)
class PolynomialDecay(Pattern):
    """βⱼ = j^(−power)."""

    power: Positive = 1.0

    def coefficients(self, p: int, seed: int) -> Vector:
        return (np.arange(1.0, p + 1) ** -self.power).clip(min=FLOOR)

    def describe(self) -> str:
        return f"coefficients that fall like j^(−{self.power:g})"


@dataclass(frozen=True)
class GeometricDecay(Pattern):
    """s ones, and then ratio, ratio², …"""

    s: Whole = 5
    ratio: Annotated[Number, Field(gt=0, lt=1)] = 0.5

    def check_length(self, p: int) -> None:
        _check_leading(self.s, p)

    def coefficients(self, p: int, seed: int) -> Vector:
        steps = (np.arange(1, p + 1) - self.s).clip(min=0)
        beta: Vector = self.ratio**steps
        return beta.clip(min=FLOOR)

    def describe(self) -> str:
        return f"{self.s} equal coefficients and then a geometric tail of ratio {self.ratio:g}"


@dataclass(frozen=True)
class Dense(Pattern):
    """‖β‖ = 1, with equal entries or in a uniformly random direction."""

    random: bool = False

    def coefficients(self, p: int, seed: int) -> Vector:
        if not self.random:
            return np.full(p, 1 / math.sqrt(p))
        direction = Stream.BETA.generator(seed, columns=p).standard_normal(p)
        return direction / math.sqrt(direction @ direction)

    def describe(self) -> str:
        return "dense coefficients in a random direction" if self.random else "equal coefficients"


@dataclass(frozen=True)
class GivenBeta(Pattern):
    """These values, and then zeros."""

    values: Numbers

    def check_length(self, p: int) -> None:
        if len(self.values) > p:
            raise OptionError("values", f"has {len(self.values)} entries, but p is only {p}.")

    @property
    def is_zero(self) -> bool:
        return not any(self.values)

    def coefficients(self, p: int, seed: int) -> Vector:
        beta = np.zeros(p)
        beta[: len(self.values)] = self.values
        return beta

    def describe(self) -> str:
        return "given coefficients"
