"""What every check is: frozen settings, and the claims that its theorem makes at them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, ClassVar

from pydantic import Field

from simstudy.checks.claims import Claim, equal
from simstudy.checks.simulation import Quantity
from simstudy.core.errors import OptionError
from simstudy.core.options import Count, Number, Options, Whole

GROWTH = 3  # an undecided claim gets this many times the replications

# Within these limits, rounding stays far below the tolerance of the exact claims.
Size = Annotated[Count, Field(le=500)]
SampleSize = Annotated[Size, Field(ge=3)]
Scale = Annotated[Number, Field(ge=0.01, le=100)]
ModeratePenalty = Annotated[Number, Field(ge=1e-6, le=1e6)]
Rho = Annotated[Number, Field(ge=-0.99, le=0.99)]
Fraction = Annotated[Number, Field(ge=0, le=0.99)]
DataSets = Annotated[Count, Field(le=10_000)]
CheckReplications = Annotated[Count, Field(ge=2, le=10**8)]


@dataclass(frozen=True, kw_only=True)
class Check(Options, ABC):
    """The field `x_rho` is the setting `dgp.x.rho`. The defaults are in conf/verify."""

    fewest: ClassVar[int] = 0  # a simulated claim with fewer replications is inconclusive

    seed: Whole

    @abstractmethod
    def claims(self) -> Iterator[Claim]: ...

    def example(self) -> Iterator[Claim]:
        """Yield claims about one worked example, which the `dgp` settings do not change."""
        return iter(())

    @property
    def stages(self) -> list[int]:
        """The numbers of replications at which a simulated claim is judged, until it is decided."""
        return []


@dataclass(frozen=True, kw_only=True)
class SimulatedCheck(Check):
    fewest: ClassVar[int] = 2000
    first_stage: ClassVar[int] = 20_000

    replications: CheckReplications | None  # None is as many as each claim needs
    max_replications: CheckReplications | None  # None is five stages after the first

    def check(self) -> None:
        if self.replications and self.max_replications:
            raise OptionError("max_replications", "has no effect with replications: leave it out.")

    @property
    def stages(self) -> list[int]:
        if self.replications:
            return [self.replications]
        most = self.max_replications or self.first_stage * GROWTH**5
        growing = (self.first_stage * GROWTH**stage for stage in range(most.bit_length()))
        return [*(count for count in growing if count < most), most]


@dataclass(frozen=True, kw_only=True)
class FormulaCheck(SimulatedCheck):
    """A check that compares simulated values with closed forms."""

    tolerance: Annotated[Number, Field(gt=0, le=0.1)]

    def near(
        self, statement: str, quantity: Quantity, expected: float, scale: float | None = None
    ) -> Claim:
        """The tolerance is a share of the exact value, or of `scale` if that value can be zero."""
        return equal(statement, quantity, expected, self.tolerance * abs(scale or expected))


def assume(holds: bool, key: str, value: object, assumption: str) -> None:
    if not holds:
        raise OptionError(key, f"is {value}, but the check assumes {assumption}.")
