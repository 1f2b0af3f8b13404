"""What the measures against a baseline share."""

import math
from collections.abc import Container
from typing import ClassVar

from simstudy.core.arrays import Vector
from simstudy.measures.base import Measure, Theory
from simstudy.measures.moments import Measured, Pairs


class AgainstBaseline(Measure):
    """A measure of risk beside the baseline's, on the draws where both succeeded."""

    against_baseline = True
    error_power = 2
    tail_powers = (1,)
    of: ClassVar[type[Measure]]

    def start(self) -> None:
        self.pairs = Pairs(roots=self.of.pairing == "root")

    def add(self, *scores: Vector) -> None:
        self.pairs.add(*scores)

    def exact_risks(self, theory: Theory) -> tuple[float, float]:
        assert self.context.baseline
        risk = self.of(self.context, self.estimand)
        return risk.exact(theory), risk.exact(self.context.baseline.theory)


class Difference(AgainstBaseline):
    def result(self) -> Measured:
        return self.pairs.result.difference

    def exact(self, theory: Theory) -> float:
        own, baseline = self.exact_risks(theory)
        return own - baseline

    @property
    def nominal(self) -> float:
        return 0.0


class Ratio(AgainstBaseline):
    def result(self) -> Measured:
        return self.pairs.result.ratio

    def exact(self, theory: Theory) -> float:
        own, baseline = self.exact_risks(theory)
        return own / baseline if baseline else math.nan

    @property
    def nominal(self) -> float:
        return 1.0


class OfMainMeasure(AgainstBaseline):
    """A comparison that is reported only where it concerns the scenario's main measure."""

    def applies(self, columns: Container[str]) -> bool:
        return self.context.main == self.of.name and super().applies(columns)
