"""Patterns of true coefficients."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from simstudy.core.arrays import Vector
from simstudy.core.errors import OptionError
from simstudy.core.options import Number, Numbers, Options, Positive, Whole
from simstudy.core.streams import Stream

FLOOR = 1e-100  # a decay stops here: a coefficient that underflowed would count as a true zero


@dataclass(frozen=True)
class BetaPattern(Options, ABC):
    """The shape of β. A subclass writes `coefficients` and `describe`."""

    @abstractmethod
    def coefficients(self, p: int, seed: int, replication: int = 0) -> Vector:
        """Return the p entries of β for this seed and replication, before any rescaling."""

    @abstractmethod
    def describe(self) -> str:
        """Return a phrase that names the coefficients."""

    def check_length(self, p: int) -> None:
        """Raise an OptionError if the pattern does not fit in p coefficients."""

    @property
    def is_zero(self) -> bool:
        """Whether every entry of β is zero."""
        return False

    @property
    def is_random(self) -> bool:
        """Whether β depends on the seed."""
        return False

    @property
    def is_redrawn(self) -> bool:
        """Whether each replication has a β of its own."""
        return False


@dataclass(frozen=True)
class RandomPattern(BetaPattern):
    """A pattern that can be random, and is then drawn once or in every replication."""

    redraw: bool = field(default=False, kw_only=True)

    def check(self) -> None:
        if not self.is_random:
            self.refuse_unused("unless the coefficients are random", "redraw")

    @property
    def is_redrawn(self) -> bool:
        return self.redraw

    @property
    def _how_often(self) -> str:
        return ", drawn anew each time" if self.redraw else ""


def _check_leading(s: int, p: int) -> None:
    if s > p:
        raise OptionError("s", f"is {s}, but there are only p = {p} coefficients: lower it.")


@dataclass(frozen=True)
class Sparse(RandomPattern):
    """A β in which s coefficients equal `value`, and the rest are zero.

    Args:
        s: How many coefficients are not zero.
        value: What each of them equals, unless the DGP rescales β.
        support: Where they are: the "first" s, "even"ly spaced, or at "random".
        redraw: Whether a random support is drawn in every replication, and not once for the seed.

    Example:
        >>> import simstudy
        >>> simstudy.Regression(p=4, beta=simstudy.Sparse(2)).truth(seed=1).coef.round(2)
        array([1., 1., 0., 0.])
    """

    s: Whole = 5
    value: Number = 1.0
    support: Literal["first", "even", "random"] = "first"

    def check_length(self, p: int) -> None:
        _check_leading(self.s, p)

    @property
    def is_zero(self) -> bool:
        return not (self.s and self.value)

    @property
    def is_random(self) -> bool:
        return self.support == "random"

    def coefficients(self, p: int, seed: int, replication: int = 0) -> Vector:
        beta = np.zeros(p)
        if self.support == "first":
            beta[: self.s] = self.value
        elif self.support == "even":
            beta[np.linspace(0, p - 1, self.s).round().astype(int)] = self.value
        else:  # a larger s keeps the smaller one's support
            rng = Stream.BETA.generator(seed, replication, columns=p)
            beta[rng.permutation(p)[: self.s]] = self.value
        return beta

    def describe(self) -> str:
        if self.is_zero:
            return "all coefficients zero"
        where = {"first": "leading", "even": "evenly spaced", "random": "randomly placed"}
        noun = "coefficients" if self.s > 1 else "coefficient"
        return f"{self.s} {where[self.support]} nonzero {noun}{self._how_often}"


@dataclass(frozen=True)
class PolynomialDecay(BetaPattern):
    """A β whose entries fall like βⱼ = j^(−power), so that none is zero.

    Args:
        power: How fast they fall.

    Example:
        >>> import simstudy
        >>> simstudy.Regression(p=4, beta=simstudy.PolynomialDecay(1)).truth(seed=1).coef.round(2)
        array([1.  , 0.5 , 0.33, 0.25])
    """

    power: Positive = 1.0

    def coefficients(self, p: int, seed: int, replication: int = 0) -> Vector:
        return (np.arange(1.0, p + 1) ** -self.power).clip(min=FLOOR)

    def describe(self) -> str:
        return f"coefficients that fall like j^(−{self.power:g})"


@dataclass(frozen=True)
class GeometricDecay(BetaPattern):
    """A β that has s ones, and then ratio, ratio², and so on.

    Args:
        s: How many ones lead.
        ratio: The factor by which each later entry falls, between 0 and 1.

    Example:
        >>> import simstudy
        >>> simstudy.Regression(p=4, beta=simstudy.GeometricDecay(2)).truth(seed=1).coef.round(2)
        array([1.  , 1.  , 0.5 , 0.25])
    """

    s: Whole = 5
    ratio: Annotated[Number, Field(gt=0, lt=1)] = 0.5

    def check_length(self, p: int) -> None:
        _check_leading(self.s, p)

    def coefficients(self, p: int, seed: int, replication: int = 0) -> Vector:
        steps = (np.arange(1, p + 1) - self.s).clip(min=0)
        beta: Vector = self.ratio**steps
        return beta.clip(min=FLOOR)

    def describe(self) -> str:
        return f"{self.s} equal coefficients and then a geometric tail of ratio {self.ratio:g}"


@dataclass(frozen=True)
class Dense(RandomPattern):
    """A β of norm one, with equal entries or in a uniformly random direction.

    Args:
        random: Whether the direction is random.
        redraw: Whether a random direction is drawn in every replication, and not once for the seed.

    Example:
        >>> import simstudy
        >>> simstudy.Regression(p=4, beta=simstudy.Dense()).truth(seed=1).coef.round(2)
        array([0.5, 0.5, 0.5, 0.5])
    """

    random: bool = False

    @property
    def is_random(self) -> bool:
        return self.random

    def coefficients(self, p: int, seed: int, replication: int = 0) -> Vector:
        if not self.random:
            return np.full(p, 1 / math.sqrt(p))
        direction = Stream.BETA.generator(seed, replication, columns=p).standard_normal(p)
        return direction / math.sqrt(direction @ direction)

    def describe(self) -> str:
        if not self.random:
            return "equal coefficients"
        return f"dense coefficients in a random direction{self._how_often}"


@dataclass(frozen=True)
class GivenBeta(BetaPattern):
    """A β that starts with the given values, and is zero after them.

    Args:
        values: The leading coefficients, at most p of them.

    Example:
        >>> import simstudy
        >>> simstudy.Regression(p=4, beta=simstudy.GivenBeta([3, 1.5])).truth(seed=1).coef.round(2)
        array([3. , 1.5, 0. , 0. ])
    """

    values: Numbers

    def check_length(self, p: int) -> None:
        if len(self.values) > p:
            raise OptionError("values", f"has {len(self.values)} entries, but p is only {p}.")

    @property
    def is_zero(self) -> bool:
        return not any(self.values)

    def coefficients(self, p: int, seed: int, replication: int = 0) -> Vector:
        beta = np.zeros(p)
        beta[: len(self.values)] = np.array(self.values)
        return beta

    def describe(self) -> str:
        return "given coefficients"
