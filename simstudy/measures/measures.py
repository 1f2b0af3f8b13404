"""What a study measures in each replication."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from simstudy.core.arrays import Indices, Vector
from simstudy.core.errors import OptionError
from simstudy.core.fits import Fits
from simstudy.core.options import Count, Number, Numbers, Options, Table
from simstudy.core.truth import Block, Truth
from simstudy.core.user_code import own_global_generators
from simstudy.core.weights import Identity, Weight, given_weight

BUILT_IN = (
    *("wmse", "mse", "bias2", "variance", "wmse_difference", "wmse_ratio"),
    *("model_size", "true_positives", "false_positives", "penalty", "ridge_weight"),
)
MOST_COEFFICIENTS = 2000


@dataclass(frozen=True)
class Metric(Options, ABC):
    """A further number for each replication. The summary gives its mean."""

    @abstractmethod
    def score(self, draws: Block, fits: Fits) -> Vector:
        """One value for each replication in the block."""


@dataclass(frozen=True, eq=False)
class CustomMetric(Metric):
    """A user's function of the estimated and the true coefficients."""

    function: Any

    def score(self, draws: Block, fits: Fits) -> Vector:
        with own_global_generators(draws.data.seed, draws.data.first, role=2):
            truth = draws.truth.coef
            return np.array([float(self.function(row.copy(), truth.copy())) for row in fits.coef])


@dataclass(frozen=True, kw_only=True)
class Measures(Options):
    weight: Literal["identity"] | Numbers | Table | None = None  # W; None is the DGP's own
    coefficients: Literal["all"] | tuple[Count, ...] = ()  # to follow one by one, counting from 1
    level: Annotated[Number, Field(gt=0, lt=1)] = 0.95  # of intervals and tests
    null_value: Number = 0.0  # what `rejection` tests
    measures: tuple[str, ...] = ()  # further ones, by name
    metrics: tuple[tuple[str, Metric], ...] = ()  # each under its name

    def check(self) -> None:
        if not self.coefficients:
            self.refuse_unused("unless some coefficients are chosen", "level")
        for name, _ in self.metrics:
            if name in (*BUILT_IN, "replication", "failure") or "[" in name:
                raise OptionError(f"metrics.{name}", "is a name that is taken: choose another.")

    def weight_for(self, truth: Truth) -> Weight:
        if self.weight is None:
            return truth.weight
        if self.weight == "identity":
            return Identity(truth.p)
        if len(self.weight) != truth.p:
            size = len(self.weight)
            raise OptionError("weight", f"is of size {size}, but there are {truth.p} coefficients.")
        return given_weight(self.weight, "weight", singular_allowed=True)

    def followed(self, p: int) -> Indices:
        """The chosen coefficients, counting from 0."""
        chosen = np.arange(p) if self.coefficients == "all" else np.array(self.coefficients) - 1
        if len(chosen) and chosen.max() >= p:
            raise OptionError("coefficients", f"counts from 1, and there are only {p}.")
        if len(chosen) > MOST_COEFFICIENTS:
            raise OptionError(
                "coefficients", f"can follow {MOST_COEFFICIENTS} at most: list fewer."
            )
        return np.unique(chosen.astype(int))
