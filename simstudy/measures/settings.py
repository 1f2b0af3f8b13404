"""What a study asks to have measured, and users' own metrics."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from simstudy.core.arrays import Indices, Vector
from simstudy.core.describe import name_of
from simstudy.core.errors import OptionError, UsageError
from simstudy.core.fits import Fits
from simstudy.core.options import Count, Number, Numbers, Options, Table
from simstudy.core.outputs import Outputs
from simstudy.core.truth import Block, RegressionTruth, Truth
from simstudy.core.user_code import Role, call_seeded, copied, parameters
from simstudy.core.weights import Identity, Weight, given_weight
from simstudy.measures.columns import TAKEN

MOST_COEFFICIENTS = 2000


@dataclass(frozen=True, eq=False)
class Metric(Options, ABC):
    """A further number for each replication. The summary gives its mean."""

    has_all_moments: ClassVar[bool] = False  # if so, the draws need not judge its tail

    @abstractmethod
    def score(self, draws: Block, fits: Any) -> Vector | None:
        """Return a value for each replication in the block, or None if it does not apply."""

    @property
    def needs_data(self) -> bool:
        """Whether the data must be drawn again to score stored fits."""
        return True


@dataclass(frozen=True, eq=False)
class CustomMetric(Metric):
    """A user's function of the estimate and the truth, and perhaps of `data`."""

    function: Any

    def check(self) -> None:
        found = parameters(self.function)
        unfilled = [one.name for one in found[2:] if one.default is one.empty]
        if len(found) == 1 or set(unfilled) - {"data"}:
            raise OptionError(
                "function",
                f"{name_of(self.function)} should take (estimate, truth), and may also take data."
                " Give any other parameter a value.",
            )

    @cached_property
    def needs_data(self) -> bool:
        found = parameters(self.function)[2:]
        return any(one.name == "data" and one.default is one.empty for one in found)

    def score(self, draws: Block, fits: Outputs) -> Vector | None:
        truth: Any = draws.truth.estimands
        estimates: Any = [{name: estimate.value for name, estimate in fits.estimates.items()}]
        if draws.truth.vector:
            truth, estimates = draws.truth.coef, fits.coef if isinstance(fits, Fits) else []
        elif len(truth) == 1:
            (truth,), estimates = truth.values(), list(estimates[0].values())
        if not len(estimates):
            return None

        def values() -> Vector:
            return np.array([self._value(draws, *pair, truth) for pair in enumerate(estimates)])

        return call_seeded(values, draws.data.seed, draws.data.first, Role.METRIC)

    def _value(self, draws: Block, row: int, estimate: Any, truth: Any) -> float:
        data = {"data": copied(draws.data.one(row).by_name())} if self.needs_data else {}
        value = self.function(copied(estimate), copied(truth), **data)
        try:
            return float(value)
        except (TypeError, ValueError):
            raise UsageError(f"It returned {type(value).__name__}, not one number.") from None


@dataclass(frozen=True, kw_only=True)
class Measures(Options):
    weight: Literal["identity"] | Numbers | Table | None = None  # W; None is the DGP's own
    coefficients: Literal["all"] | tuple[Count, ...] = ()  # to follow one by one, counting from 1
    level: Annotated[Number, Field(gt=0, lt=1)] = 0.95  # of intervals and tests
    null_value: Number = 0.0  # what `rejection` tests
    measures: tuple[str, ...] = ()  # further ones, by name
    metrics: tuple[tuple[str, Metric], ...] = ()  # each under its name

    def check(self) -> None:
        for name, _ in self.metrics:
            if name in TAKEN or "[" in name:
                raise OptionError(f"metrics.{name}", "is a name that is taken: choose another.")

    def check_against(self, truth: Truth, taken: set[str]) -> None:
        """Refuse the settings that act on no estimand, and that no method has `taken`."""
        if not truth.vector:
            self.refuse_unused("without a vector estimand", "weight", "coefficients")
        if not (self.coefficients or truth.others):
            unused = sorted({"level", "null_value"} - taken)
            self.refuse_unused("unless some coefficients are chosen", *unused)
        self.weight_for(truth)

    def for_each_fit(self, truth: Truth) -> "Measures":
        """Return the settings that change the stored scores. The others act in the summary."""
        needs_test_rows = isinstance(truth, RegressionTruth) and truth.mean_x is None
        return Measures(
            weight=self.weight,
            coefficients=tuple((self.followed(truth.p) + 1).tolist()),
            measures=("prediction_risk",) if needs_test_rows and self.asks_risk else (),
            metrics=self.metrics,
        )

    @property
    def asks_risk(self) -> bool:
        return any(name.removeprefix("median_") == "prediction_risk" for name in self.measures)

    def estimands(self, truth: Truth) -> list[str]:
        """Return the names of what is measured one by one: coefficients, then other estimands."""
        return [*map(str, self.followed(truth.p) + 1), *truth.others]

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
        """Return the chosen coefficients, counting from 0."""
        chosen = np.arange(p) if self.coefficients == "all" else np.array(self.coefficients) - 1
        if len(chosen) and chosen.max() >= p:
            raise OptionError("coefficients", f"counts from 1, and there are only {p}.")
        if len(chosen) > MOST_COEFFICIENTS:
            raise OptionError(
                "coefficients", f"can follow {MOST_COEFFICIENTS} at most: list fewer."
            )
        return np.unique(chosen.astype(int))
