"""What every data-generating process is: frozen options, a truth, and blocks of draws."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from simstudy.core.options import Options
from simstudy.core.truth import Draws, Truth


@dataclass(frozen=True)
class DGP(Options, ABC):
    """Equal options give equal draws. Making one is cheap: the work starts with `truth`."""

    @abstractmethod
    def truth(self, seed: int) -> Truth:
        """What all replications share."""

    @abstractmethod
    def draw(self, truth: Truth, seed: int, block: int) -> Draws:
        """The `block_size` replications that start at block · block_size."""

    @property
    def block_size(self) -> int:
        """It depends on the options alone, so replication r is always drawn the same way."""
        return 1

    @abstractmethod
    def memory(self) -> int:
        """Roughly, the bytes that drawing and fitting one block need."""

    @abstractmethod
    def describe(self) -> str:
        """A sentence for the reader of a report."""
