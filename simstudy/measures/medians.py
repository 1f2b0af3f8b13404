"""Medians. Unlike the other measures, they hold every value in memory."""

import math
from collections.abc import Iterator
from typing import Self

import numpy as np

from simstudy.core.arrays import Vector
from simstudy.measures.base import Mean, Measure, MeasureContext, all_measures
from simstudy.measures.estimands import OfEstimand
from simstudy.measures.moments import UNKNOWN, Measured

Z = 1.959964
PENALTIES_READ = 10_000


class Median(Measure):
    on_request = True

    def start(self) -> None:
        self.values = [np.empty(0)]

    def add(self, *scores: Vector) -> None:
        self.values.append(scores[0].copy())  # a view would keep its whole file in memory

    def result(self) -> Measured:
        """The error is that of the 95% interval between two order statistics."""
        values, self.values = np.concatenate(self.values), []
        if not len(values):
            return UNKNOWN
        reach = min(Z / (2 * math.sqrt(len(values))), 0.5)
        # Hazen's quantiles. NumPy's are NaN beside an infinite value, such as an open interval's.
        shares = np.array([0.5 - reach, 0.5, 0.5 + reach])
        places = np.clip(shares * len(values) - 0.5, 0, len(values) - 1)
        below, above = np.floor(places).astype(int), np.ceil(places).astype(int)
        values.partition([*below, *above])
        lower, upper, weight = values[below], values[above], places - below
        low, median, high = np.where(lower == upper, lower, (1 - weight) * lower + weight * upper)
        return Measured(float(median), (high - low) / (2 * Z) if len(values) > 1 else math.nan)


class MedianOfScore(Median):
    name = "median_SCORE"
    title = "Median"
    description = "The median of a score of one fit, as in median_wmse or median_model_size."
    needs = ()

    @classmethod
    def wanted(cls, context: MeasureContext) -> Iterator[Self]:
        taken = {kind.name for kind in all_measures()}
        for name in dict.fromkeys(context.settings.measures):
            if name.startswith("median_") and name not in taken:
                measure = cls(context)
                measure.metric, measure.scores = name, [name.removeprefix("median_")]
                yield measure

    @property
    def heading(self) -> str:
        means = (kind for kind in all_measures() if issubclass(kind, Mean) and not kind.of_estimand)
        title = next((kind.title for kind in means if kind.needs == tuple(self.scores)), None)
        return f"Median {title.lower().replace('mean ', '') if title else self.scores[0]}"


class MedianPenalty(Median):
    name = "median_penalty"
    title = "Median penalty"
    description = (
        f"The median penalty that was used: of the first {PENALTIES_READ:,} fits, unless"
        " `measures` names it."
    )
    needs = ("penalty",)
    on_request = False

    def start(self) -> None:
        super().start()
        if self.name not in self.context.settings.measures:
            self.most_fits = PENALTIES_READ


class MedianBias(OfEstimand, Median):
    name = "median_bias"
    title = "Median bias"
    description = "The median of the estimate minus the truth."
    needs = ("error",)

    @property
    def nominal(self) -> float:
        return 0.0


class MedianAbsoluteError(OfEstimand, Median):
    name = "median_absolute_error"
    title = "Median absolute error"
    description = "The median size of the error."
    needs = ("error",)

    def add(self, *scores: Vector) -> None:
        self.values.append(np.abs(scores[0]))


class MedianEstimate(OfEstimand, Median):
    name = "median_estimate"
    title = "Median estimate"
    description = "The median of the estimates."
    needs = ("estimate",)


class MedianSe(OfEstimand, Median):
    name = "median_se"
    title = "Median standard error"
    description = "The median of the standard errors."
    needs = ("se",)


class MedianLength(OfEstimand, Median):
    name = "median_length"
    title = "Median interval length"
    description = "The median width of the intervals."
    needs = ("length",)
