"""What the command line chose."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

CHECKOUT = Path(__file__).resolve().parents[1]
PEERS, OWN = CHECKOUT / "benchmarks/peers", CHECKOUT / "benchmarks/own"


class BenchmarkError(Exception):
    """A program that was being timed failed."""


class Shape(NamedTuple):
    n: int
    p: int

    def __str__(self) -> str:
        return f"{self.n:,} × {self.p:,}"


@dataclass(frozen=True)
class Settings:
    quick: bool
    shapes: tuple[Shape, ...]
    given_rounds: int | None
    rscript: str
    adelie_python: str
    releases: Path

    def size(self, full: int, quick: int) -> int:
        return quick if self.quick else full

    def rounds(self, usual: int) -> range:
        """The rounds' numbers, from 1. They serve as seeds too."""
        return range(1, 1 + (self.given_rounds or self.size(usual, quick=1)))

    def shapes_or(self, usual: Sequence[Shape]) -> Sequence[Shape]:
        """Return the shapes asked for, or else the usual ones: in a quick run, the first alone."""
        return self.shapes or (usual[:1] if self.quick else usual)

    @property
    def patience(self) -> float:
        """The seconds for which a short call is repeated."""
        return 0.0 if self.quick else 0.1
