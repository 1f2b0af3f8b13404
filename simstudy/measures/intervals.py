"""Measures of a scalar estimand's standard errors, intervals and tests."""

import math
from typing import ClassVar

import numpy as np

from simstudy.core.arrays import Vector
from simstudy.measures.base import Mean, Proportion
from simstudy.measures.estimands import OfEstimand, Spread
from simstudy.measures.moments import JointMoments, Measured, Moments, complete_rows


class Coverage(OfEstimand, Proportion):
    name = "coverage"
    title = "Coverage"
    description = "The share of intervals that hold the truth."
    needs: ClassVar[tuple[str, ...]] = ("covered",)

    @property
    def nominal(self) -> float:
        return self.context.settings.level


class CentredCoverage(Coverage):
    name = "centred_coverage"
    title = "Coverage without the bias"
    description = "The share of intervals that hold the truth plus the mean error."
    needs = ("error", "truth", "low", "high")
    on_request = True
    pairing = None

    def result(self) -> Measured:
        bias, covered = self.moments.mean.value, Moments()
        for columns in filter(self.applies, self.context.second_pass()):
            _, truth, low, high = complete_rows([columns[name] for name in self.scores])
            covered.add(1.0 * ((low <= truth + bias) & (truth + bias <= high)))
        return covered.share


class Length(OfEstimand, Mean):
    name = "length"
    title = "Interval length"
    description = "The mean width of the intervals."
    needs = ("length",)
    error_power = 1
    tail_powers = (1,)


class Rejection(OfEstimand, Proportion):
    name = "rejection"
    title = "Rejection rate"
    description = "The share of tests that reject null_value: the size or the power."
    needs = ("rejected",)

    @property
    def nominal(self) -> float:
        return round(1 - self.context.settings.level, 12)


class ModelSe(OfEstimand, Mean):
    name = "model_se"
    title = "Model standard error"
    description = "The square root of the mean squared standard error."
    needs = ("se",)
    on_request = True
    error_power = 2
    tail_powers = (2,)
    pairing = None

    def add(self, *scores: Vector) -> None:
        self.moments.add(scores[0] ** 2)

    def result(self) -> Measured:
        return self.moments.mean.root()


class SeRatio(OfEstimand):
    name = "se_ratio"
    title = "Standard error over standard deviation"
    description = (
        "The root mean squared standard error over the standard deviation of the error. Below 1,"
        " the standard errors are too small."
    )
    needs = ("error", "se")
    error_power = 2
    tail_powers = (2, 2)

    def start(self) -> None:
        self.spread, self.joint = Spread(), JointMoments(3)

    def add(self, *scores: Vector) -> None:
        self.joint.add(*self.spread.scores(scores[0]), scores[1] ** 2)

    def result(self) -> Measured:
        first, second, squared_se = self.joint.means
        log_variance, gradient = self.spread.log_variance(first, second)
        ratio = np.sqrt(squared_se / np.exp(log_variance))
        own = ratio / (2 * squared_se) if squared_se else math.nan
        return self.joint.delta(ratio, [*(-ratio / 2 * gradient), own])

    @property
    def nominal(self) -> float:
        return 1.0
