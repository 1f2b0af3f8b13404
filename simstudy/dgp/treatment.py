"""A treatment whose effect is confounded by many controls."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Annotated

from pydantic import Field

from simstudy.core.arrays import Vector, read_only
from simstudy.core.draws import Regressors, Sample
from simstudy.core.errors import OptionError
from simstudy.core.options import Count, Number
from simstudy.core.streams import Stream
from simstudy.core.treatment_truth import EFFECT, TreatmentTruth
from simstudy.core.truth import Block, RegressionTruth, Truth
from simstudy.dgp.base import DGP
from simstudy.dgp.beta import BetaPattern, PolynomialDecay, Sparse
from simstudy.dgp.noise import Noise, Normal
from simstudy.dgp.regression import Regression
from simstudy.dgp.x import AR1, Design

RSquared = Annotated[Number, Field(ge=0, lt=1)]


@dataclass(frozen=True)
class Treatment(DGP):
    """The model y = θd + X'β + e with d = X'γ + v, whose estimand is the `effect` θ.

    Both β and γ are multiples of one pattern, and their sizes follow from the two R². The errors e
    and v are independent draws of one kind of noise, each of average variance one. The defaults
    are the first design of Belloni, Chernozhukov and Hansen (2014).

    Args:
        n: The number of rows. By default it is the design's own, or else 100.
        p: The number of controls. By default it is the design's own, or else 200.
        effect: The effect θ of the treatment d on the outcome y.
        r2_d: The share of the variance of d that the controls explain.
        r2_y: The share of the variance of y that the controls explain, directly or through d.
        fixed_x: Whether X is drawn once for the seed. The treatment is always drawn anew.
        x: The design of the controls.
        beta: The pattern of β and γ.
        noise: The law of e and of v.
        validation: How many further rows are drawn when a tuning rule asks. By default it is n.

    Example:
        >>> import simstudy
        >>> dgp = simstudy.Treatment(n=50, effect=2.0)
        >>> sample = dgp.draw(dgp.truth(seed=1), seed=1, block=0).data
        >>> sample.X.shape, sample.d.shape, dgp.truth(seed=1).estimands
        ((50, 200), (50,), {'effect': 2.0})
    """

    n: Annotated[Count, Field(ge=2)] | None = None
    p: Count | None = None
    effect: Annotated[Number, Field(ge=-1e6, le=1e6)] = 0.5  # e must not be lost in y's round-off
    r2_d: RSquared = 0.5
    r2_y: RSquared = 0.5
    fixed_x: bool = False
    x: Design = field(default=AR1(0.5))
    beta: BetaPattern = field(default=PolynomialDecay(2))
    noise: Noise = field(default=Normal())
    validation: Count | None = None

    @cached_property
    def _controls(self) -> Regression:
        """A regression that draws X, the pattern and the noise."""
        p = self.p or self.x.shape[1] or 200
        return Regression(
            self.n, p, fixed_x=self.fixed_x, x=self.x, beta=self.beta, noise=self.noise
        )

    def check(self) -> None:
        _ = self._controls
        if self.beta.is_zero:
            raise OptionError("beta", "is zero, so it has no pattern: set r2_d and r2_y to 0.")
        if isinstance(self.beta, Sparse) and self.beta.value != 1:
            raise OptionError("beta.value", "has no effect, as r2_d and r2_y set the sizes.")

    def memory(self) -> int:
        return 3 * self._controls.memory()  # X with d beside it, and a training set

    def truth(self, seed: int) -> TreatmentTruth:
        return self._scaled(self._controls.truth(seed))

    def draw(self, truth: Truth, seed: int, block: int) -> Block:
        assert isinstance(truth, TreatmentTruth)
        controls = self._controls
        if truth.treatment.redrawn:
            truth = self._scaled(controls.truth_in(truth.treatment, seed, block))
        # The truth of the equation for d has errors of variance one, as e and v are.
        unit = truth.treatment
        regressors = controls.regressors(unit, seed, block)
        e, v = (
            controls.errors(unit, regressors.X, stream.generator(seed, block, unit.n))[0]
            for stream in (Stream.NOISE, Stream.TREATMENT)
        )
        return Block(self._sample(truth, regressors, e, v, seed, block), truth)

    def caveats(self) -> list[str]:
        return self._controls.caveats()

    def describe(self) -> str:
        n, p = self._controls.shape
        return (
            f"A treatment effect of {self.effect:g} with n = {n} and p = {p} controls, which give"
            f" an R² of {self.r2_d:g} for the treatment and {self.r2_y:g} for the outcome:"
            f" {self._controls.describe_parts()}."
        )

    def _scaled(self, pattern: RegressionTruth) -> TreatmentTruth:
        """Return the truth in which multiples of this pattern give the two R²."""
        signal = pattern.weight.form(pattern.coef)
        if not signal > 0:
            raise OptionError("beta", "explains nothing, as Xβ is constant: change beta or x.")

        def equation(r2: float, sigma: float) -> RegressionTruth:
            coef = pattern.coef * (sigma * math.sqrt(r2 / (1 - r2) / signal))
            noise = pattern.fixed_noise
            noise = noise and replace(noise, sd=sigma * noise.sd)
            return replace(pattern, coef=read_only(coef), sigma=sigma, fixed_noise=noise)

        return TreatmentTruth(
            others={EFFECT: self.effect},
            noise_moments=pattern.noise_moments,
            treatment_shape=self._controls.shape,
            no_validation=None,
            outcome=equation(self.r2_y, math.hypot(1, self.effect)),
            treatment=equation(self.r2_d, 1.0),
        )

    def _sample(
        self,
        truth: TreatmentTruth,
        regressors: Regressors,
        e: Vector,
        v: Vector,
        seed: int,
        replication: int,
    ) -> Sample:
        d = regressors.X @ truth.treatment.coef + v
        y = regressors.X @ truth.outcome.coef + self.effect * v + e
        return Sample(
            regressors,
            read_only(y[None]),
            read_only(d),
            seed=seed,
            first=replication,
            draw_validation=partial(self._validation, truth, seed),
        )

    def _validation(self, truth: TreatmentTruth, seed: int, replication: int) -> Sample:
        n, p = self._controls.shape
        rng = Stream.VALIDATION.generator(seed, replication, n, p)
        X, (e, v) = self._controls.further_rows(truth.treatment, rng, self.validation or n, 2)
        return self._sample(truth, Regressors(X), e, v, seed, replication)
