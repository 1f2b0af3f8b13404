"""Measures of the error in one scalar estimand. All allow the truth to change between draws."""

import math

import numpy as np

from simstudy.core.arrays import Vector
from simstudy.measures.base import Mean, Measure, Theory
from simstudy.measures.comparisons import Difference, OfMainMeasure, Ratio
from simstudy.measures.moments import JointMoments, Measured, Moments


class OfEstimand(Measure):
    of_estimand = True

    def exact_moments(self, theory: Theory) -> tuple[float, float]:
        """Return the exact bias and variance, which theory gives for coefficients only."""
        if theory.error is None or not (self.estimand and self.estimand.isdigit()):
            return math.nan, math.nan
        j = int(self.estimand) - 1
        return float(theory.error.bias[j]), float(theory.error.variances[j])


class Bias(OfEstimand, Mean):
    name = "bias"
    title = "Bias"
    description = "The mean of the estimate minus the truth."
    needs = ("error",)
    error_power = 1
    tail_powers = (1,)

    def exact(self, theory: Theory) -> float:
        return self.exact_moments(theory)[0]

    @property
    def nominal(self) -> float:
        return 0.0


class Variance(OfEstimand):
    name = "variance"
    title = "Variance"
    description = "The variance of the estimate's error."
    needs = ("error",)
    error_power = 2
    tail_powers = (2,)

    def start(self) -> None:
        self.moments = Moments(4)

    def add(self, *scores: Vector) -> None:
        self.moments.add(scores[0])

    def result(self) -> Measured:
        return self.moments.variance

    def exact(self, theory: Theory) -> float:
        return self.exact_moments(theory)[1]


class StandardDeviation(Variance):
    name = "sd"
    title = "Standard deviation"
    description = "The square root of the variance, also called the empirical standard error."
    on_request = True

    def result(self) -> Measured:
        return super().result().root()

    def exact(self, theory: Theory) -> float:
        return math.sqrt(super().exact(theory))


class MeanSquaredError(OfEstimand, Mean):
    name = "mse"
    title = "Mean squared error"
    description = "The mean of the squared error."
    needs = ("squared_error",)
    ranked = True
    error_power = 2
    tail_powers = (1,)

    def exact(self, theory: Theory) -> float:
        bias, variance = self.exact_moments(theory)
        return bias * bias + variance


class Rmse(MeanSquaredError):
    name = "rmse"
    title = "Root mean squared error"
    description = "The square root of the mean squared error."
    pairing = "root"

    def result(self) -> Measured:
        return super().result().root()

    def exact(self, theory: Theory) -> float:
        return math.sqrt(super().exact(theory))


class RmseDifference(OfEstimand, Difference, OfMainMeasure):
    name = "rmse_difference"
    title = "Root mean squared error minus the baseline's"
    description = "rmse minus the baseline's, on the same draws."
    of, needs = Rmse, Rmse.needs


class RmseRatio(OfEstimand, Ratio, OfMainMeasure):
    name = "rmse_ratio"
    title = "Root mean squared error relative to the baseline"
    description = "rmse over the baseline's, on the same draws."
    of, needs = Rmse, Rmse.needs


class MeanEstimate(OfEstimand, Mean):
    name = "mean_estimate"
    title = "Mean estimate"
    description = "The mean of the estimates."
    needs = ("estimate",)
    on_request = True
    error_power = 1
    tail_powers = (1,)


class RelativeBias(OfEstimand, Mean):
    name = "relative_bias"
    title = "Relative bias"
    description = "The mean of the error over the truth. It is undefined at a truth of zero."
    needs = ("error", "truth")
    on_request = True
    error_power = 1
    tail_powers = (1, 0)
    pairing = None

    def add(self, *scores: Vector) -> None:
        error, truth = scores
        self.moments.add(error / np.where(truth, truth, np.nan))


class Spread:
    """Turns errors into two scores whose means give the errors' variance."""

    def __init__(self) -> None:
        self._moments = Moments(1)

    def scores(self, errors: Vector) -> tuple[Vector, Vector]:
        deviations = self._moments.add(errors)
        return deviations, deviations**2

    def log_variance(self, first: float, second: float) -> tuple[float, Vector]:
        """Given those means, return the logarithm of the sample variance and its gradient."""
        R, variance = self._moments.count, np.float64(second - first * first)
        return np.log(variance * R / (R - 1)), np.array([-2 * first, 1]) / variance


class RelativePrecision(OfEstimand):
    name = "relative_precision"
    title = "Precision relative to the baseline"
    description = "The baseline's variance over this estimator's, on the same draws."
    needs = ("error",)
    on_request = against_baseline = True
    error_power = 2
    tail_powers = (2,)

    def start(self) -> None:
        self.own, self.baseline, self.joint = Spread(), Spread(), JointMoments(4)

    def add(self, *scores: Vector) -> None:
        self.joint.add(*self.own.scores(scores[0]), *self.baseline.scores(scores[1]))

    def result(self) -> Measured:
        own, own_gradient = self.own.log_variance(*self.joint.means[:2])
        other, other_gradient = self.baseline.log_variance(*self.joint.means[2:])
        ratio = np.exp(other - own)
        return self.joint.delta(ratio, [*(-ratio * own_gradient), *(ratio * other_gradient)])

    @property
    def nominal(self) -> float:
        return 1.0
