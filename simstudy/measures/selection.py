"""Measures of what was selected and tuned, and the means of users' own numbers."""

from collections.abc import Iterator
from typing import Self

from simstudy.measures.base import Mean, MeasureContext, Proportion
from simstudy.measures.moments import Measured


class ModelSize(Mean):
    name = "model_size"
    title = "Model size"
    description = "The mean number of slopes that are estimated as nonzero."
    needs = ("model_size",)


class TruePositives(Mean):
    name = "true_positives"
    title = "True positives"
    description = "The mean number of selected slopes that are truly nonzero."
    needs = ("true_positives",)


class FalsePositives(Mean):
    name = "false_positives"
    title = "False positives"
    description = "The mean number of selected slopes that are truly zero."
    needs = ("false_positives",)


class ExactSupport(Proportion):
    name = "exact_support"
    title = "Exact support"
    description = "The share of fits that select the truly nonzero slopes, and no others."
    needs = ("exact_support",)
    on_request = True


class MeanPenalty(Mean):
    name = "penalty"
    title = "Mean penalty"
    description = "The mean penalty that was used. One huge penalty can decide it."
    needs = ("penalty",)


class MeanRidgeWeight(Mean):
    name = "ridge_weight"
    title = "Ridge weight"
    description = "The mean weight on the elastic net's ridge term."
    needs = ("ridge_weight",)


class NamedNumber(Mean):
    name = ""  # each takes its name from its number
    title = ""
    description = "The mean of a metric, or of a further number that the method gave."
    needs = ()
    tail_powers = (1,)

    @classmethod
    def wanted(cls, context: MeasureContext) -> Iterator[Self]:
        for name in sorted(context.numbers):
            measure = cls(context)
            measure.metric, measure.scores = name, [name]
            yield measure

    @property
    def heading(self) -> str:
        return self.metric

    def result(self) -> Measured:
        mean = self.moments.mean
        # An event that never or always happened in these draws could go otherwise in others.
        return self.moments.share if mean in ((0, 0), (1, 0)) else mean
