"""Measures of a whole vector of coefficients, and of predictions."""

import math

from simstudy.core.arrays import Vector
from simstudy.core.truth import Tail
from simstudy.measures.base import Mean, Measure, Theory
from simstudy.measures.comparisons import Difference, OfMainMeasure, Ratio
from simstudy.measures.moments import Measured


def _unknown(theory: Theory) -> float:
    return math.inf if theory.tail == Tail.NO_MEAN else math.nan


class Risk(Mean):
    ranked = True
    error_power = 2
    tail_powers = (1,)


class Wmse(Risk):
    name = "wmse"
    title = "Weighted mean squared error"
    description = "The mean of e′We, where e is the error in the vector of coefficients."
    needs = ("wmse",)

    def exact(self, theory: Theory) -> float:
        if theory.error is None:
            return _unknown(theory)
        return theory.weight.form(theory.error.bias) + theory.error.weighted_variance


class Mse(Risk):
    name = "mse"
    title = "Mean squared error"
    description = "The mean of e′e."
    needs = ("mse",)

    def exact(self, theory: Theory) -> float:
        if theory.error is None:
            return _unknown(theory)
        return float((theory.error.bias**2 + theory.error.variances).sum())


class PartOfWmse(Measure):
    needs = ("wmse",)

    def add(self, *scores: Vector) -> None:
        """Both parts come from `context.grouped`, which knows each replication's group."""


class SquaredBias(PartOfWmse):
    name = "bias2"
    title = "Squared bias"
    description = (
        "ē′Wē − tr(WS)/R, for the mean ē and covariance S of R errors. It is unbiased, so it can"
        " fall just below zero."
    )
    error_power = 1
    tail_powers = (0.5,)

    def result(self) -> Measured:
        return self.context.grouped.bias2_and_variance[0]

    def exact(self, theory: Theory) -> float:
        return math.nan if theory.error is None else theory.weight.form(theory.error.bias)


class TotalVariance(PartOfWmse):
    name = "variance"
    title = "Variance"
    description = "tr(WS), for the covariance S of the errors. With bias2 it adds up to wmse."
    error_power = 2
    tail_powers = (1,)

    def result(self) -> Measured:
        return self.context.grouped.bias2_and_variance[1]

    def exact(self, theory: Theory) -> float:
        return _unknown(theory) if theory.error is None else theory.error.weighted_variance


class WmseDifference(Difference):
    name = "wmse_difference"
    title = "Risk minus the baseline's"
    description = "wmse minus the baseline's, on the same draws."
    of, needs = Wmse, Wmse.needs


class WmseRatio(Ratio):
    name = "wmse_ratio"
    title = "Risk relative to the baseline"
    description = "wmse over the baseline's, on the same draws."
    of, needs = Wmse, Wmse.needs


class PredictionRisk(Risk):
    name = "prediction_risk"
    title = "Prediction risk"
    description = "The mean squared gap between the prediction and E[y | x], at a new row."
    needs = ("prediction_risk",)


class PredictionRiskDifference(Difference, OfMainMeasure):
    name = "prediction_risk_difference"
    title = "Prediction risk minus the baseline's"
    description = "prediction_risk minus the baseline's, on the same draws."
    of, needs = PredictionRisk, PredictionRisk.needs


class PredictionRiskRatio(Ratio, OfMainMeasure):
    name = "prediction_risk_ratio"
    title = "Prediction risk relative to the baseline"
    description = "prediction_risk over the baseline's, on the same draws."
    of, needs = PredictionRisk, PredictionRisk.needs
