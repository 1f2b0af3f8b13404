"""What every data-generating process is: frozen options, a truth, and blocks of draws."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from simstudy.core.arrays import Vector
from simstudy.core.errors import OptionError
from simstudy.core.options import Options
from simstudy.core.truth import Block, Truth

TEST_ROWS = 1000  # at least so many score a prediction, where its risk has no formula


@dataclass(frozen=True, eq=False)
class DGP(Options, ABC):
    """Equal options give equal draws. Making one is cheap: the work starts with `truth`."""

    @abstractmethod
    def truth(self, seed: int) -> Truth:
        """Return what all replications share under this seed."""

    @abstractmethod
    def draw(self, truth: Truth, seed: int, block: int) -> Block:
        """Return the `block_size` replications of this block, given the truth and the seed."""

    @property
    def block_size(self) -> int:
        """It depends on the options alone, so replication r is always drawn the same way."""
        return 1

    def check_randomness(self, seed: int) -> None:
        """Raise an InputError unless the seed decides the draws, and they differ."""

    def test_rows(self, truth: Truth, seed: int, replication: int) -> tuple[Any, Vector] | None:
        """Return new rows of X, and E[y | x] at each, for this truth, seed and replication.

        They score a model that only predicts.
        """
        return None

    def caveats(self) -> list[str]:
        """Return sentences that a reader of the results needs beside the numbers."""
        return []

    @abstractmethod
    def memory(self) -> int:
        """Roughly, the bytes that drawing and fitting one block need."""

    @abstractmethod
    def describe(self) -> str:
        """A sentence for the reader of a report."""


def replications_per_block(width: int) -> int:
    """Enough for 2¹⁶ to 2¹⁷ numbers, when each replication has `width` of them."""
    return max(1, 2**17 >> (width - 1).bit_length())


def agreed_size(key: str, given: int | None, implied: int | None, source: str, default: int) -> int:
    """A size that may be set, or follow from another option, or both if they agree."""
    if given and implied and given != implied:
        raise OptionError(
            key, f"is {given}, but {source} makes it {implied}: leave it unset (dgp.{key}=null)."
        )
    return given or implied or default
